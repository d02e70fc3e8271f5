#pragma once

#include "app/desktop/lab_link.hpp"

#include <QWidget>

class QPushButton;
class QStackedLayout;

namespace warproom::desktop {

class Banner;
class Entrance;
class Rail;

/// The application's one window. Making it applies the remembered theme and starts connecting to the lab.
class MainWindow : public QWidget {
    Q_OBJECT

public:
    explicit MainWindow(const Home& home);
    ~MainWindow() override;

    LabLink& link() { return link_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    void save_work(const std::function<void()>& then);
    void show_state();
    void make_pages();
    void remove_pages();

    LabLink link_;
    Rail* rail_;
    QPushButton* retry_;
    Banner* away_;
    Banner* refusal_;
    Entrance* entrance_;
    QStackedLayout* stack_;
    std::vector<QWidget*> pages_;
    std::string pages_owner_; ///< the hub, person and role for which they were made
    bool is_closing_ = false;
};

} // namespace warproom::desktop

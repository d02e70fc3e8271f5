#pragma once

#include "app/desktop/lab_link.hpp"

#include <QCoreApplication>

class QPushButton;

namespace warproom::desktop {

class Banner;
class Rail;

/// What belongs to the person rather than to a page: their hand, their messages and their password.
class OwnControls : public QObject {
    Q_DECLARE_TR_FUNCTIONS(OwnControls)

public:
    /// Its buttons go into the rail, and its dialogs open over `window`.
    OwnControls(LabLink& link, Rail& rail, QWidget* window);

    /// Shows new messages, for the window to place.
    Banner* banner() const { return banner_; }

private:
    void refresh();
    void show_new_messages();
    bool hand_is_up() const;
    void toggle_hand();
    void list_messages();
    void change_password(bool has_password);

    LabLink& link_;
    QWidget* window_;
    QPushButton* hand_;
    QPushButton* messages_;
    Banner* banner_;
    Timestamp read_until_ = 0;
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/pages/page.hpp"
#include "app/desktop/program_runner.hpp"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QListWidget;

namespace warproom::desktop {

class RunPanel;
struct Finding;

/// Runs a bundled example or any .cu file.
class RunPage : public Page {
    Q_OBJECT

public:
    explicit RunPage(LabLink& link);

    /// Adds a file to the list of programs, and selects it.
    void open_file(const QString& file);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* make_program_card();
    void add_program(const Example& program, const QString& icon);
    void choose_file();
    void run();
    void show_line(const Finding& finding);

    std::vector<Example> programs_; ///< one for each row of `list_`
    QListWidget* list_;
    QComboBox* device_;
    QLineEdit* arguments_;
    QCheckBox* exclusive_;
    QCheckBox* explain_;
    RunPanel* panel_;
    QString last_run_;
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/pages/page.hpp"
#include "app/desktop/source/own_tools.hpp"
#include "app/desktop/study/work_folder.hpp"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace warproom::desktop {

class AttemptsCard;
class BriefView;
class CheckPanel;
class RunPanel;
class SourcePane;
struct Finding;

/// One exercise, open: its brief and code beside what Run, Check and Submit make of it.
class Workspace : public Page {
    Q_OBJECT

public:
    Workspace(LabLink& link, const api::MyExercise& exercise);

    void follow(const api::MyExercise& exercise);
    void fetch() { folder_.fetch(); }
    /// Calls `then` once the hub has been offered all the work.
    void flush(std::function<void()> then);

signals:
    void left();

private:
    void add_actions();
    QWidget* make_reading_side();
    QWidget* make_results_side();
    QLayout* make_input_row();
    void show_folder();
    void show_line(const Finding& finding);
    void enable_actions();
    OwnTools::Place place() const;
    void run();
    void check();
    void confirm_submission();

    api::MyExercise exercise_;
    WorkFolder folder_;
    std::optional<Exercise> handout_;

    QPushButton* run_ = nullptr;
    QPushButton* check_ = nullptr;
    QPushButton* submit_ = nullptr;
    QCheckBox* explain_;
    QComboBox* input_;
    QLineEdit* arguments_;
    QLabel* saved_ = make_line({}, "caption");
    QLabel* trouble_ = make_paragraph({}, "error");
    QLabel* damage_ = make_paragraph({}, "error"); ///< why the folder cannot be run
    QStackedLayout* reading_;
    QStackedLayout* results_;
    BriefView* brief_;
    SourcePane* source_;
    RunPanel* output_;
    CheckPanel* tests_;
    AttemptsCard* attempts_;
};

} // namespace warproom::desktop

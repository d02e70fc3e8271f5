#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/program_runner.hpp"
#include "app/desktop/source/findings.hpp"
#include "app/desktop/widgets/parts.hpp"

class QStackedLayout;

namespace warproom::desktop {

class Badge;
class OutputView;
class SplitBar;

/// Runs one program at a time and shows its state, its output, and then its findings and where its time
/// went.
class RunPanel : public Card {
    Q_OBJECT

public:
    /// `advice` is shown until the first run.
    RunPanel(LabLink& link, const QString& advice);

    bool is_running() const { return runner_.is_running(); }
    void start(const RunRequest& request);

signals:
    void running_changed(bool running);
    void finding_chosen(const warproom::desktop::Finding& finding);

private:
    void finish(int status);
    void follow_queue();
    void find_record();
    void follow_record();
    void show_record(const Run& run);
    bool is_ours(const Run& run) const;

    LabLink& link_;
    ProgramRunner runner_;
    QString program_;
    RunId newest_before_{}; ///< our record has a higher id
    bool stopped_ = false;
    bool is_checked_ = false;
    int exit_status_ = 0;
    int starts_ = 0;
    std::optional<RunId> record_;

    Badge* status_;
    QLabel* summary_;
    QPushButton* stop_;
    QPushButton* timeline_;
    FindingList* findings_ = new FindingList;
    QStackedLayout* content_;
    OutputView* output_;
    QLabel* overflow_;
    QLabel* detail_;
    SplitBar* split_;
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/widgets/parts.hpp"
#include "core/protocol/statistics/routes.hpp"

class QComboBox;

namespace warproom::desktop {

class GraphCard;
class RecordTable;
class RunModel;

/// The newest of some runs as a table, under where the time of each went.
class RunsView : public QWidget {
    Q_OBJECT

public:
    /// `beside` goes to the left of the chart.
    RunsView(Role role, QWidget* beside);

    /// `origin` names the part of a graph that they stand behind, if any.
    void show_runs(const api::FoundRuns& found, const QString& origin);

    /// A column for each of the newest that were timed: its queue, forwarding, device and host time. As
    /// shares, a short run's parts can be seen beside a long run.
    static Graph run_times(const std::vector<Run>& runs, bool as_shares);

signals:
    void wants_all();

private:
    QWidget* make_runs_card(Role role);

    GraphCard* times_;
    QComboBox* scale_;
    RunModel* model_;
    RecordTable* table_;
    QLabel* count_ = make_line({}, "muted");
    QPushButton* show_all_;
    QStackedLayout* stack_; ///< an empty state, then the table
    std::vector<Run> runs_;
};

} // namespace warproom::desktop

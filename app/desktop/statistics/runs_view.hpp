#pragma once

#include "app/desktop/widgets/parts.hpp"
#include "core/protocol/statistics/routes.hpp"

namespace warproom::desktop {

class RunModel;
class SplitChart;

/// The newest of some runs as a table, under where the time of each went.
class RunsView : public QWidget {
    Q_OBJECT

public:
    /// `beside` goes to the left of the chart.
    RunsView(Role role, QWidget* beside);

    /// `origin` names the part of a graph that they stand behind, if any.
    void show_runs(const api::FoundRuns& found, const QString& origin);

signals:
    void wants_all();

private:
    QWidget* make_split_card();
    QWidget* make_runs_card(Role role);

    SplitChart* split_;
    RunModel* runs_;
    QLabel* count_ = make_line({}, "muted");
    QPushButton* show_all_;
    // Each holds an empty state, then the content.
    QStackedLayout* split_stack_ = nullptr;
    QStackedLayout* runs_stack_ = nullptr;
};

} // namespace warproom::desktop

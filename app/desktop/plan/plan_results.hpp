#pragma once

#include "core/statistics/planning/plan.hpp"

#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

class GraphCard;
class RecordModel;

/// A plan's answer, its graph and its table, or else a message.
class PlanResults : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(PlanResults)

public:
    PlanResults();

    /// `source` completes "replayed from".
    void show_plan(const planning::Plan& plan, const QString& source);
    /// A plan that is shown stays meanwhile.
    void show_working();
    void show_message(const QString& title, const QString& advice);

private:
    void show_answer(const planning::Plan& plan);
    void show_graph(const planning::Plan& plan, const QString& source);
    void show_table(const planning::Plan& plan);

    QStackedLayout* stack_;
    EmptyState* message_;
    QLabel* fewest_;
    QLabel* slowdown_;
    QLabel* wait_;
    QLabel* saving_;
    QLabel* verdict_ = make_paragraph();
    GraphCard* graph_;
    RecordModel* labs_;
};

} // namespace warproom::desktop

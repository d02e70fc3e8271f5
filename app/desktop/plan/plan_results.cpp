#include "app/desktop/plan/plan_results.hpp"

#include "app/desktop/charts/graph_card.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QStackedLayout>

namespace warproom::desktop {
namespace {

/// "+3%", "−27%"
QString change(double share) {
    const QString size = QLocale().toString(std::abs(100 * share), 'f', std::abs(share) < 0.0995 ? 1 : 0);
    return (share < 0 ? QStringLiteral("−%1%") : QStringLiteral("+%1%")).arg(size);
}

QString money(double amount) {
    return QLocale().toString(amount, 'f', 0);
}

} // namespace

PlanResults::PlanResults()
    : stack_(new QStackedLayout(this)), message_(new EmptyState("usage", tr("Replaying the class…"), {})),
      graph_(new GraphCard("plan_graph", tr("Slowdown against a GPU each"), {})),
      labs_(new RecordModel({{tr("GPUs"), true},
                             {tr("Mean run"), true},
                             {tr("Mean wait"), true},
                             {tr("95% wait"), true},
                             {tr("Busy"), true},
                             {tr("Slowdown"), true}},
                            this)) {
    auto* answer = new Card;
    answer->body().setSpacing(space::tight);
    const auto add_figure = [&](const QString& caption, const char* name) {
        QLabel* figure = make_line({}, "figure");
        figure->setObjectName(name);
        figure->setAccessibleName(caption);
        auto* column = make_column(0);
        column->addWidget(make_line(caption, "caption"));
        column->addWidget(figure);
        answer->header().addLayout(column, 1);
        return figure;
    };
    fewest_ = add_figure(tr("Fewest GPUs"), "plan_fewest");
    slowdown_ = add_figure(tr("Slowdown"), "plan_slowdown");
    wait_ = add_figure(tr("Wait, 95th percentile"), "plan_wait");
    saving_ = add_figure(tr("Saving"), "plan_saving");
    verdict_->setObjectName("plan_verdict");
    answer->body().addWidget(verdict_);

    auto* table = new RecordTable(*labs_, "plan_labs", {0, 1, 2, 3, 4, 5});
    table->setAccessibleName(tr("Each number of GPUs"));
    table->sortByColumn(0, Qt::AscendingOrder);
    table->fit_rows(4);
    table->setProperty("look", ""); // the card frames it
    auto* table_card = new Card;
    table_card->body().setSpacing(0);
    table_card->body().setContentsMargins(space::large, space::tight, space::large, space::small);
    table_card->body().addWidget(table);

    auto* column = make_column(space::medium);
    column->addWidget(answer);
    column->addWidget(graph_, 1);
    column->addWidget(table_card);
    auto* message_card = new Card;
    message_->setObjectName("plan_message");
    message_card->body().addWidget(message_, 1);
    stack_->addWidget(message_card);
    stack_->addWidget(make_scrolling(column));
}

void PlanResults::show_working() {
    message_->set_words(tr("Replaying the class…"), {});
    verdict_->setText(tr("Replaying the class…"));
}

void PlanResults::show_message(const QString& title, const QString& advice) {
    message_->set_words(title, advice);
    message_->setAccessibleName(title + ". " + advice);
    stack_->setCurrentIndex(0);
}

void PlanResults::show_plan(const planning::Plan& plan, const QString& source) {
    show_answer(plan);
    show_graph(plan, source);
    show_table(plan);
    stack_->setCurrentIndex(1);
}

void PlanResults::show_answer(const planning::Plan& plan) {
    const auto& fewest = plan.fewest;
    fewest_->setText(fewest ? QString::number(fewest->gpus) : Wording::unknown());
    slowdown_->setText(fewest ? change(fewest->slowdown) : Wording::unknown());
    wait_->setText(fewest ? Wording::duration(fewest->p95_wait_s) : Wording::unknown());
    saving_->setText(plan.costs ? money(plan.costs->saving()) : Wording::unknown());
    if (!fewest) {
        verdict_->setText(tr("No number of GPUs keeps the slowdown under 5%: with no waiting it is %1. %2")
                              .arg(change(plan.least_slowdown),
                                   plan.least_slowdown >= planning::most_slowdown
                                       ? tr("A faster link or smaller copies would help.")
                                       : tr("GPUs with more memory would keep more workers warm.")));
    } else if (plan.costs) {
        verdict_->setText(
            tr("For a class of %1, a GPU each costs %2, and sharing costs %3.")
                .arg(QString::number(plan.students), money(plan.costs->gpu_each), money(plan.costs->shared)));
    } else {
        verdict_->setText(tr("That keeps a class of %1 under 5% slower than a GPU each. Enter both prices to "
                             "see the saving.")
                              .arg(plan.students));
    }
}

void PlanResults::show_graph(const planning::Plan& plan, const QString& source) {
    // Not the slowdown itself, which is under 0 where sharing is faster.
    Graph graph{.name = "plan",
                .title = tr("Run time, as a share of that with a GPU each").toStdString(),
                .note = tr("An estimate: %1 runs, replayed from %2 through the lab’s own queue.")
                            .arg(QLocale().toString(qulonglong{plan.forecasts.front().runs}), source)
                            .toStdString(),
                .form = GraphForm::columns,
                .unit = GraphUnit::share,
                .place_title = "GPUs",
                .series = {{tr("Running").toStdString()}, {tr("Waiting").toStdString()}},
                .marks = {{tr("5% slower").toStdString(), 1 + planning::most_slowdown}}};
    // A hopeless lab's column would flatten the rest.
    const double most_shown = 4 * std::max(1 + plan.forecasts.back().slowdown, 1.0) - 1;
    if (plan.forecasts.front().slowdown > most_shown) {
        graph.note += " " + tr("Far slower labs are in the table alone.").toStdString();
    }
    for (const planning::Forecast& lab : plan.forecasts) {
        if (lab.slowdown > most_shown) {
            continue;
        }
        graph.places.push_back((lab.gpus == 1 ? tr("1 GPU") : tr("%1 GPUs").arg(lab.gpus)).toStdString());
        const double waiting = lab.mean_run_s > 0 ? (1 + lab.slowdown) * lab.mean_wait_s / lab.mean_run_s : 0;
        graph.series[0].values.emplace_back(1 + lab.slowdown - waiting);
        graph.series[1].values.emplace_back(waiting);
    }
    graph_->set_caption(tr("A class of %1").arg(plan.students));
    graph_->set_graph(std::move(graph));
}

void PlanResults::show_table(const planning::Plan& plan) {
    std::vector<RecordModel::Row> rows;
    for (const planning::Forecast& lab : plan.forecasts) {
        const auto time = [](double seconds) {
            return RecordModel::Cell{Wording::duration(seconds), seconds};
        };
        rows.push_back({lab.gpus,
                        {RecordModel::number_cell(lab.gpus),
                         time(lab.mean_run_s),
                         time(lab.mean_wait_s),
                         time(lab.p95_wait_s),
                         {Wording::percent(lab.gpu_busy), lab.gpu_busy},
                         {change(lab.slowdown), lab.slowdown}}});
    }
    labs_->set_rows(std::move(rows));
}

} // namespace warproom::desktop

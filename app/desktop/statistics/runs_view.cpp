#include "app/desktop/statistics/runs_view.hpp"

#include "app/desktop/charts/graph_card.hpp"
#include "app/desktop/models/run_model.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QComboBox>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

constexpr std::size_t most_columns = 20;

} // namespace

RunsView::RunsView(Role role, QWidget* beside)
    : times_(new GraphCard("run_times_graph", tr("Time of each run"),
                           tr("Each run gets a column of its queue, forwarding, device and host time."))),
      scale_(new QComboBox), model_(new RunModel(this)),
      table_(new RecordTable(*model_, "runs", {RunModel::program})),
      show_all_(make_button(tr("Show all"), "show_all", "quiet")), stack_(new QStackedLayout) {
    scale_->setObjectName("scale");
    scale_->setAccessibleName(tr("Scale"));
    scale_->addItems({tr("As time"), tr("As shares")});
    times_->header().insertWidget(1, scale_);
    auto* column = make_column(space::medium, this);
    auto* graphs = make_row(space::medium);
    graphs->addWidget(beside, 1);
    graphs->addWidget(times_, 1);
    column->addLayout(graphs, 2);
    column->addWidget(make_runs_card(role), 3);
    show_all_->hide();
    connect(show_all_, &QPushButton::clicked, this, &RunsView::wants_all);
    connect(scale_, &QComboBox::currentIndexChanged, this,
            [this](int index) { times_->set_graph(run_times(runs_, index == 1)); });
    connect(&times_->view(), &GraphView::opened, this, [this](GraphSpot spot) {
        table_->select_ids({std::stoll(times_->view().graph().places.at(spot.place))});
        table_->scrollTo(table_->selectionModel()->selectedRows().value(0));
    });
}

QWidget* RunsView::make_runs_card(Role role) {
    auto* card = new Card;
    card->body().setSpacing(space::tight);
    count_->setObjectName("run_count");
    card->header().setSpacing(space::medium);
    card->header().addWidget(make_label(role == Role::student ? tr("Your runs") : tr("Runs"), "heading"));
    card->header().addWidget(count_, 1);
    card->header().addWidget(show_all_);
    table_->setAccessibleName(tr("Runs"));
    table_->sortByColumn(RunModel::run, Qt::DescendingOrder);
    table_->setColumnHidden(RunModel::person, role == Role::student);
    card->body().addLayout(stack_, 1);
    stack_->addWidget(
        new EmptyState("terminal", tr("No runs"),
                       tr("Run a program from the Run page, or with “warproom run” in a terminal, "
                          "and it is listed here.")));
    stack_->addWidget(table_);
    return card;
}

void RunsView::show_runs(const api::FoundRuns& found, const QString& origin) {
    runs_ = found.runs;
    model_->set_runs(runs_);
    stack_->setCurrentIndex(runs_.empty() ? 0 : 1);
    const QString count = std::ssize(runs_) < found.total
                              ? tr("The newest %L1 of %L2").arg(runs_.size()).arg(found.total)
                              : tr("%L1 in all").arg(found.total);
    count_->setText(origin.isEmpty() ? count : count + " · " + origin);
    show_all_->setVisible(!origin.isEmpty());
    times_->set_graph(run_times(runs_, scale_->currentIndex() == 1));
}

Graph RunsView::run_times(const std::vector<Run>& runs, bool as_shares) {
    std::vector<const Run*> timed;
    for (auto run = runs.rbegin(); run != runs.rend() && timed.size() < most_columns; ++run) {
        if (run->report && run->report->wall_s > 0) {
            timed.insert(timed.begin(), &*run);
        }
    }
    Graph graph{.name = "run_times",
                .form = GraphForm::columns,
                .unit = as_shares ? GraphUnit::share : GraphUnit::seconds,
                .place_title = "run"};
    for (const QString& part : Wording::part_names()) {
        graph.series.push_back({part.toStdString()});
    }
    for (const Run* run : timed) {
        const RunReport& report = *run->report;
        graph.places.push_back(std::to_string(number(run->id)));
        graph.details.push_back(tr("Run %1: %2, by %3\n%4 after %5")
                                    .arg(text(graph.places.back()), text(run->program), text(run->person),
                                         Wording::outcome(report.outcome).text,
                                         Wording::duration(report.wall_s))
                                    .toStdString());
        auto series = graph.series.begin();
        for (const std::optional<double>& part : time_parts(report)) {
            series++->values.push_back(part && as_shares ? *part / *report.wall_s : part);
        }
    }
    // Unmeasured time, which few runs have.
    if (std::ranges::none_of(graph.series.back().values, &std::optional<double>::has_value)) {
        graph.series.pop_back();
    }
    return graph;
}

} // namespace warproom::desktop

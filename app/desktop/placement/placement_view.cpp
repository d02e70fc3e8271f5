#include "app/desktop/placement/placement_view.hpp"

#include "app/desktop/charts/graph_card.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "app/desktop/widgets/table_card.hpp"

#include <algorithm>

namespace warproom::desktop {
namespace {

constexpr std::size_t most_points = 30;
constexpr int person_column = 2;

} // namespace

PlacementView::PlacementView(LabLink& link, Role role)
    : link_(link), times_(new GraphCard("placement_times", tr("Predicted against actual"),
                                        tr("Each run that ends adds its two times."))),
      why_(new GraphCard("placement_why", tr("Why this device"),
                         tr("Select a run to see what was predicted on each device."))),
      table_(new TableCard(
          role == Role::student ? tr("Where your runs went") : tr("Where runs went"), "placements",
          {{tr("Run"), true},
           {tr("When")},
           {tr("Person")},
           {tr("Program")},
           {tr("Device")},
           {tr("Why")},
           {tr("Predicted"), true},
           {tr("Actual"), true}},
          {3},
          new EmptyState("terminal", tr("No runs"),
                         tr("Each run that gets a device is listed here, with the reason.")))) {
    explanation_->setObjectName("placement_explanation");
    why_->body().insertWidget(1, explanation_);
    table_->add_filter();
    table_->setMinimumHeight(200);
    table_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored); // it scrolls, so the page need not
    table_->table().sortByColumn(0, Qt::DescendingOrder);
    table_->table().setColumnHidden(person_column, role == Role::student);
    auto* graphs = make_row(space::medium);
    graphs->addWidget(times_, 1);
    graphs->addWidget(why_, 1);
    QVBoxLayout* column = make_column(space::medium, this);
    column->addLayout(graphs, 1);
    column->addWidget(table_, 1);

    table_->on_selection([this] { show_why(); });
    connect(&times_->view(), &GraphView::opened, this, [this](GraphSpot spot) {
        table_->select({std::stoll(times_->view().graph().places.at(spot.place))});
    });
    fetch_timer_.setSingleShot(true);
    fetch_timer_.setInterval(1000);
    connect(&fetch_timer_, &QTimer::timeout, this, [this] { fetch(); });
    connect(&link, &LabLink::runs_changed, this, [this] {
        if (isVisible() && !fetch_timer_.isActive()) {
            fetch_timer_.start();
        }
    });
}

QString PlacementView::in_words(Reason reason) {
    switch (reason) {
    case Reason::assigned:
        return tr("Assigned to it");
    case Reason::named:
        return tr("Asked for it");
    case Reason::only:
        return tr("No other could take it");
    case Reason::others_busy:
        return tr("A quicker one was busy");
    case Reason::waited:
        return tr("Worth waiting for");
    case Reason::kept_worker:
        return tr("Kept worker");
    case Reason::trial:
        return tr("Not tried before");
    case Reason::earliest:
        break;
    }
    return tr("Earliest finish");
}

QString PlacementView::in_words(const Prediction& prediction) {
    switch (prediction.basis) {
    case Basis::history:
        return prediction.runs == 1 ? tr("From 1 run on this model")
                                    : tr("From %L1 runs on this model").arg(prediction.runs);
    case Basis::inference:
        return tr("From runs on other models");
    case Basis::calibration:
        return tr("From calibration alone");
    case Basis::guess:
        break;
    }
    return tr("From the device’s size alone");
}

void PlacementView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    fetch();
}

void PlacementView::fetch() {
    const auto on_reply = [this](api::Placements reply) {
        placed_ = std::move(reply.placements);
        show_table();
        show_times();
        show_why();
    };
    link_.ask(api::ListPlacements{}, this, on_reply, [this](const Failure& failure) {
        // The banner says when the hub is away.
        if (failure.cause() != Cause::unreachable) {
            times_->show_message(tr("Not available"), failure.what());
        }
    });
}

void PlacementView::show_table() {
    std::vector<RecordModel::Row> rows;
    rows.reserve(placed_.size());
    for (const PlacedRun& placed : placed_) {
        rows.push_back({number(placed.run),
                        {RecordModel::number_cell(number(placed.run)),
                         RecordModel::moment_cell(placed.time),
                         {text(placed.person)},
                         {text(placed.program)},
                         {text(placed.device)},
                         {.text = in_words(placed.reason), .tooltip = text(placed.explanation)},
                         {Wording::duration(placed.predicted_s), placed.predicted_s},
                         {Wording::duration(placed.actual_s), placed.actual_s.value_or(-1)}}});
    }
    table_->set_rows(std::move(rows));
}

void PlacementView::show_times() {
    Graph graph{.name = "placement_times",
                .note = tr("From getting a device to the end, for the latest runs.").toStdString(),
                .unit = GraphUnit::seconds,
                .place_title = "run",
                .series = {{tr("Predicted").toStdString()}, {tr("Actual").toStdString()}}};
    auto left = static_cast<std::size_t>(
        std::ranges::count_if(placed_, [](const PlacedRun& placed) { return placed.actual_s.has_value(); }));
    for (const PlacedRun& placed : placed_) {
        if (placed.actual_s && left-- <= most_points) {
            graph.places.push_back(std::to_string(number(placed.run)));
            graph.details.push_back(
                tr("Run %1: %2 on %3")
                    .arg(text(graph.places.back()), text(placed.program), text(placed.device))
                    .toStdString());
            graph.series.front().values.emplace_back(placed.predicted_s);
            graph.series.back().values.push_back(placed.actual_s);
        }
    }
    times_->set_graph(std::move(graph));
}

/// Of the latest run, until one is selected.
void PlacementView::show_why() {
    const TableCard::Ids selected = table_->selected();
    const auto found = selected.empty()
                           ? placed_.end()
                           : std::ranges::find(placed_, RunId{selected.front()}, &PlacedRun::run);
    explanation_->setVisible(!placed_.empty());
    if (placed_.empty()) {
        why_->set_graph({.name = "placement_why", .title = tr("Why this device").toStdString()});
        return;
    }
    const PlacedRun& placed = found != placed_.end() ? *found : placed_.back();
    Graph graph{
        .name = "placement_why",
        .title = tr("Why run %1 went to %2").arg(number(placed.run)).arg(text(placed.device)).toStdString(),
        .form = GraphForm::bars,
        .unit = GraphUnit::seconds,
        .place_title = "device",
        .series = {{tr("Queue").toStdString()},
                   {tr("Start").toStdString()},
                   {tr("Transfer").toStdString()},
                   {tr("Run").toStdString()}}};
    QStringList sentences{text(placed.explanation)};
    for (const Candidate& candidate : placed.candidates) {
        if (const auto& time = candidate.prediction) {
            graph.places.push_back(candidate.device);
            graph.details.push_back(candidate.device + "\n" + in_words(*time).toStdString());
            auto series = graph.series.begin();
            for (const double part : {time->queue_s, time->start_s, time->transfer_s, time->run_s}) {
                series++->values.emplace_back(part);
            }
        } else {
            sentences.push_back(text(candidate.device + " " + candidate.obstacle.value_or("") + "."));
        }
    }
    if (placed.actual_s) {
        graph.marks.push_back({tr("Actual").toStdString(), *placed.actual_s});
    }
    explanation_->setText(sentences.join(' '));
    why_->set_caption(text(placed.program));
    why_->set_graph(std::move(graph));
}

} // namespace warproom::desktop

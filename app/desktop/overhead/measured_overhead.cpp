#include "app/desktop/overhead/measured_overhead.hpp"

#include "app/desktop/charts/graph_card.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/table_card.hpp"
#include "core/statistics/paired_overhead.hpp"

#include <QComboBox>
#include <QSpinBox>

#include <algorithm>
#include <ranges>

namespace warproom::desktop {
namespace {

constexpr std::size_t most_bars = 12;

QString signed_percent(double share) {
    return QString(share < 0 ? "−%1%" : "+%1%").arg(std::abs(share) * 100, 0, 'f', 0);
}

} // namespace

MeasuredOverhead::MeasuredOverhead(LabLink& link)
    : link_(link),
      graph_(new GraphCard(
          "measured_overhead", tr("Measured overhead"),
          tr("Measure overhead runs a program directly on the GPU server and forwarded from a PC."))),
      table_(
          new TableCard(tr("Measurements"), "measurements",
                        {{tr("When")},
                         {tr("Program")},
                         {tr("From")},
                         {tr("GPU")},
                         {tr("Direct"), true},
                         {tr("Forwarded"), true},
                         {tr("Overhead"), true},
                         {tr("Pairs")}},
                        {7},
                        new EmptyState("usage", tr("Nothing measured yet"),
                                       tr("It takes about a minute, and has the GPU alone for each run.")))),
      measure_(make_button(tr("Measure overhead…"), "measure_overhead", "primary")) {
    measure_->setEnabled(false); // until the hub has said what can be measured
    connect(measure_, &QPushButton::clicked, this, [this] { ask_what_to_measure(); });
    graph_->header().addWidget(measure_);
    table_->setMinimumHeight(240);
    QVBoxLayout* column = make_column(space::large, this);
    column->addWidget(graph_, 1);
    column->addWidget(table_, 1);

    while_running_.setSingleShot(true);
    while_running_.setInterval(1000);
    connect(&while_running_, &QTimer::timeout, this, [this] { fetch(); });
}

void MeasuredOverhead::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    fetch();
}

void MeasuredOverhead::fetch() {
    link_.ask(api::ListMeasurements{}, this, [this](api::Measurements all) {
        known_ = std::move(all);
        measure_->setEnabled(true);
        show_graph();
        show_table();
        if (isVisible() && std::ranges::any_of(known_.measurements, &Measurement::is_running)) {
            while_running_.start();
        }
    });
}

void MeasuredOverhead::show_graph() {
    Graph graph{.name = "measured_overhead",
                .note = tr("Measured: whole-process times in pairs, the latest for each program and PC. "
                           "Below 0, forwarding is "
                           "faster. The lines are those that Reaño and Silla published in 2015.")
                            .toStdString(),
                .form = GraphForm::bars,
                .unit = GraphUnit::share,
                .place_title = "program, PC and GPU",
                .series = {{.name = tr("Measured overhead").toStdString()}},
                .marks = {{tr("5%: forwarding").toStdString(), published_forwarding_overhead},
                          {tr("30%: remote login").toStdString(), published_remote_login_overhead}}};
    for (const Measurement& each : std::views::reverse(known_.measurements)) {
        const std::string place = each.program + ", " + each.machine + ", " + each.device;
        const auto paired = summarise(each.pairs);
        if (paired && graph.places.size() < most_bars && std::ranges::count(graph.places, place) == 0) {
            graph.places.push_back(place);
            graph.series.front().values.emplace_back(paired->overhead);
        }
    }
    graph_->set_graph(std::move(graph));
}

void MeasuredOverhead::show_table() {
    std::vector<RecordModel::Row> rows;
    for (const Measurement& each : known_.measurements) {
        const auto paired = summarise(each.pairs);
        const PairedOverhead figures = paired.value_or(PairedOverhead{});
        const auto cell = [&paired](const QString& words, double value) {
            return RecordModel::Cell{.text = paired ? words : Wording::unknown(), .sort_key = value};
        };
        const QString count = QString::number(each.pairs.size());
        const QString state =
            each.failure      ? tr("Failed: %1").arg(text(*each.failure))
            : each.is_running ? tr("%1 of %2 so far").arg(count).arg(each.repeats)
                              : tr("%1, from %2 to %3")
                                    .arg(count, signed_percent(figures.least), signed_percent(figures.most));
        RecordModel::Cell when = RecordModel::moment_cell(each.started);
        when.sort_key = -each.started;
        rows.push_back({number(each.id),
                        {when,
                         {text(each.program)},
                         {text(each.machine)},
                         {text(each.device)},
                         cell(Wording::duration(figures.direct_s), figures.direct_s),
                         cell(Wording::duration(figures.forwarded_s), figures.forwarded_s),
                         cell(signed_percent(figures.overhead), figures.overhead),
                         {state}}});
    }
    table_->set_rows(std::move(rows));
}

void MeasuredOverhead::ask_what_to_measure() {
    auto* dialog = new Dialog(tr("Measure overhead"), "overhead_dialog", this);
    QComboBox* program = dialog->add_choice(tr("Exercise or demo"), "program");
    for (const std::string& name : known_.programs) {
        program->addItem(text(name));
    }
    QHBoxLayout* row = dialog->add_row();
    QComboBox* pc = dialog->add_choice(tr("From the PC"), "pc", row);
    for (const Machine& machine : link_.lab().machines) {
        if (machine.kind == MachineKind::pc && machine.online) {
            pc->addItem(text(machine.name), qlonglong{number(machine.id)});
        }
    }
    QComboBox* gpu = dialog->add_choice(tr("On the GPU"), "gpu", row);
    gpu->addItem(tr("The first that I may use"));
    for (const Device& device : link_.lab().devices) {
        if (device.description.kind == DeviceKind::cuda && device.online) {
            gpu->addItem(text(device.label), qlonglong{number(device.id)});
        }
    }
    const QSpinBox* repeats = dialog->add_number(tr("Pairs of runs"), "repeats",
                                                 api::MeasureOverhead().repeats, 1, api::most_repeats);
    dialog->add_note(
        tr("Each run waits to have the GPU alone, so a class that is using it will wait a little."));
    dialog->open_with(tr("Measure"), [this, dialog, program, pc, gpu, repeats] {
        if (pc->count() == 0) {
            dialog->show_error(tr("No lab PC is online. Start one, and try again."));
            return;
        }
        const auto device =
            gpu->currentIndex() > 0 ? std::optional(DeviceId{gpu->currentData().toLongLong()}) : std::nullopt;
        dialog->submit(link_,
                       api::MeasureOverhead{program->currentText().toStdString(),
                                            MachineId{pc->currentData().toLongLong()}, device,
                                            repeats->value()},
                       [this](const Measurement&) { fetch(); });
    });
}

} // namespace warproom::desktop

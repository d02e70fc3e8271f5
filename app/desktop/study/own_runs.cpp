#include "app/desktop/study/own_runs.hpp"

#include "app/desktop/timeline/timeline_dialog.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/record_table.hpp"

namespace warproom::desktop {

OwnRuns::OwnRuns(LabLink& link, std::optional<std::string> exercise)
    : TableCard(tr("My runs"), "my_runs",
                {{tr("Started")},
                 {exercise ? tr("Ran on") : tr("What")},
                 {tr("Outcome")},
                 {tr("Total"), true},
                 {tr("Device"), true}},
                {1},
                new EmptyState("timeline", tr("No runs yet"),
                               tr("Each run is listed here, with a timeline of its copies and kernels."))),
      link_(link), exercise_(std::move(exercise)) {
    table().sortByColumn(0, Qt::DescendingOrder);
    add_action(
        tr("Timeline"), "run_timeline", Needs::one, [this](const Ids& ids) { open(RunId{ids.front()}); },
        true);
    connect(&link_, &LabLink::runs_changed, this, [this] {
        if (isVisible()) {
            refresh();
        }
    });
}

void OwnRuns::refresh() {
    std::vector<RecordModel::Row> rows;
    for (const Run& run : link_.runs()) {
        const bool is_own = run.person == link_.identity().person.login &&
                            (run.purpose == Purpose::own || run.purpose == Purpose::on_server);
        if (is_own && run.report && (!exercise_ || run.exercise == exercise_)) {
            const RunReport& report = *run.report;
            rows.push_back({number(run.id),
                            {RecordModel::moment_cell(run.started),
                             exercise_ ? RecordModel::optional_cell(run.device, Wording::unknown())
                                       : RecordModel::Cell{text(run.exercise.value_or(run.program))},
                             RecordModel::badge_cell(Wording::outcome(report.outcome), text(report.detail)),
                             {Wording::duration(report.wall_s), report.wall_s.value_or(-1)},
                             {Wording::duration(report.gpu_s), report.gpu_s.value_or(-1)}}});
        }
    }
    set_rows(std::move(rows));
}

void OwnRuns::open(RunId id) {
    if (const Run* run = find_by_id(link_.runs(), id); run != nullptr && has_timeline(link_.home(), *run)) {
        show_timeline(link_.home(), id, this);
        return;
    }
    auto* dialog = new Dialog(tr("This run has no timeline here"), "no_timeline", this);
    dialog->body().addWidget(make_paragraph(tr("Timelines are kept where the runs were started, for the "
                                               "newest 50. A program that did not compile or "
                                               "made no CUDA call has none."),
                                            ""));
    dialog->add_close_button(tr("Close"));
    dialog->open();
}

} // namespace warproom::desktop

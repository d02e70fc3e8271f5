#include "app/desktop/models/run_model.hpp"

#include "core/statistics/time_split.hpp"

namespace warproom::desktop {

TimeParts time_parts(const RunReport& report) {
    const std::optional<TimeSplit> split = split_time(report);
    if (!split) {
        return {};
    }
    const auto known = [](bool is_known, double seconds) {
        return is_known ? std::optional(seconds) : std::nullopt;
    };
    return {known(report.queue_s.has_value(), split->queue_s),
            known(report.forwarding_s.has_value(), split->forwarding_s),
            known(report.gpu_s.has_value(), split->device_s), known(split->unknown_s == 0, split->host_s),
            known(split->unknown_s > 0, split->unknown_s)};
}

RunModel::RunModel(QObject* parent)
    : RecordModel({{tr("Run")},
                   {tr("Started")},
                   {tr("Person")},
                   {tr("PC")},
                   {tr("Program")},
                   {tr("Ran on")},
                   {tr("Outcome")},
                   {tr("Total"), true},
                   {tr("Queue"), true},
                   {tr("Forwarding"), true},
                   {tr("Device"), true},
                   {tr("Host"), true}},
                  parent) {}

void RunModel::set_runs(const std::vector<Run>& runs) {
    std::vector<Row> rows;
    for (const Run& record : runs) {
        if (!record.report) {
            continue;
        }
        const RunReport& report = *record.report;
        const qlonglong id = number(record.id);
        const TimeParts parts = time_parts(report);
        const QString detail = report.detail.empty() && report.exit_code
                                   ? tr("Exit status %1").arg(*report.exit_code)
                                   : text(report.detail);
        rows.push_back({id,
                        {number_cell(id),
                         moment_cell(record.started),
                         {text(record.person)},
                         optional_cell(record.machine, Wording::unknown()),
                         {text(record.program)},
                         optional_cell(record.device, Wording::unknown()),
                         badge_cell(Wording::outcome(report.outcome), detail),
                         duration_cell(report.wall_s),
                         duration_cell(parts[0]),
                         duration_cell(parts[1]),
                         duration_cell(parts[2]),
                         duration_cell(parts[3])}});
    }
    set_rows(std::move(rows));
}

RecordModel::Cell RunModel::duration_cell(std::optional<double> seconds) {
    return {.text = Wording::duration(seconds), .sort_key = seconds.value_or(-1), .faint = !seconds};
}

} // namespace warproom::desktop

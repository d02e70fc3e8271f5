#pragma once

#include "core/protocol/json_fields.hpp"
#include "core/protocol/statistics/routes.hpp"

// clang-format off
#define WARPROOM_STATISTICS_RECORDS(RECORD) \
    RECORD(Series, (name, values)) \
    RECORD(GraphMark, (name, value)) \
    RECORD(Graph, (name, title, note, form, unit, place_title, places, edges, series, marks, runs, \
                   standing_out, details))

#define WARPROOM_STATISTICS_API_RECORDS(RECORD) \
    RECORD(UseFilter, (from, to, course, pool, machine, person, exercise)) \
    RECORD(UseSummary, (runs, people, ok_share, gpu_s, lab_gpu_s, median_queue_s, p95_queue_s, \
                        median_length_s, median_pause_s)) \
    RECORD(Statistics, (from, to, time_zone, graphs, summary, exercises)) \
    RECORD(FoundRuns, (runs, total)) \
    RECORD(MetricsToken, (token)) \
    RECORD(PersonData, (document)) \
    RECORD(Erased, (runs))

#define WARPROOM_STATISTICS_REQUESTS(REQUEST) \
    REQUEST(GetStatistics, (graphs, filter, steps, summary, exercises), "graphs filter steps summary exercises") \
    REQUEST(FindRuns, (filter, graph, place, series, last), "filter last") \
    REQUEST(MakeMetricsToken, (), "") \
    REQUEST(RevokeMetricsToken, (), "") \
    REQUEST(ExportPersonData, (login), "") \
    REQUEST(ErasePersonData, (login), "")
// clang-format on

namespace warproom {

WARPROOM_STATISTICS_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_STATISTICS_API_RECORDS(WARPROOM_DESCRIBE)
WARPROOM_STATISTICS_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_STATISTICS_REQUESTS(WARPROOM_DEFAULTS)

} // namespace warproom

#pragma once

#include "core/protocol/json_description.hpp"
#include "core/protocol/overhead/routes.hpp"

// clang-format off
#define WARPROOM_OVERHEAD_RECORDS(RECORD) \
    RECORD(TimedPair, (direct_s, forwarded_s)) \
    RECORD(Measurement, (id, program, machine, device, started, repeats, is_running, failure, pairs))

#define WARPROOM_OVERHEAD_REPLIES(RECORD) \
    RECORD(Measurements, (measurements, programs))

#define WARPROOM_OVERHEAD_REQUESTS(REQUEST) \
    REQUEST(MeasureOverhead, (program, machine, device, repeats), "repeats") \
    REQUEST(ListMeasurements, (), "") \
    REQUEST(GetErrand, (), "") \
    REQUEST(ReportPair, (pair), "") \
    REQUEST(GiveUpErrand, (reason), "")
// clang-format on

namespace warproom {

WARPROOM_OVERHEAD_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_OVERHEAD_REPLIES(WARPROOM_DESCRIBE)
WARPROOM_OVERHEAD_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_OVERHEAD_REQUESTS(WARPROOM_DEFAULTS)

} // namespace warproom

#pragma once

#include "core/protocol/json_description.hpp"
#include "core/protocol/placement/routes.hpp"

// clang-format off
#define WARPROOM_PLACEMENT_RECORDS(RECORD) \
    RECORD(Calibration, (gflop_s, memory_gb_s, copy_gb_s)) \
    RECORD(Prediction, (queue_s, start_s, transfer_s, run_s, basis, runs)) \
    RECORD(Candidate, (device, prediction, obstacle)) \
    RECORD(PlacedRun, (run, person, program, device, time, reason, explanation, waited_s, predicted_s, \
                       actual_s, candidates)) \
    RECORD(CalibratedDevice, (id, label, name, calibration, calibrated, is_due, failure))

#define WARPROOM_PLACEMENT_REPLIES(RECORD) \
    RECORD(Placements, (placements)) \
    RECORD(OwnDevice, (label, name, is_gpu, runs_cuda, runs_opencl)) \
    RECORD(OwnDevices, (devices)) \
    RECORD(Calibrations, (devices)) \
    RECORD(DueDevices, (keys))

#define WARPROOM_PLACEMENT_REQUESTS(REQUEST) \
    REQUEST(ListPlacements, (last), "last") \
    REQUEST(GetPlacement, (id), "") \
    REQUEST(ListOwnDevices, (voucher), "") \
    REQUEST(ListCalibrations, (), "") \
    REQUEST(Recalibrate, (id), "") \
    REQUEST(ListDueDevices, (), "") \
    REQUEST(ReportCalibration, (key, calibration, failure), "")
// clang-format on

namespace warproom {

WARPROOM_PLACEMENT_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_PLACEMENT_REPLIES(WARPROOM_DESCRIBE)
WARPROOM_PLACEMENT_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_PLACEMENT_REQUESTS(WARPROOM_DEFAULTS)

} // namespace warproom

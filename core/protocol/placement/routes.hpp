#pragma once

// Why each run went where it did, and how quick each device is.

#include "core/lab/ids.hpp"
#include "core/protocol/routes/replies.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warproom {

/// What a device did in a fraction of a second, with nothing else on it.
struct Calibration {
    double gflop_s = 0;     ///< single-precision multiply-adds, counted as two
    double memory_gb_s = 0; ///< read and written, in a copy within the device
    double copy_gb_s = 0;   ///< from its server's memory
};

/// What a predicted run time rests on, from the best to the worst.
enum class Basis {
    history,     ///< the program's runs on that model of device
    inference,   ///< its runs on other models, and how the models compare
    calibration, ///< it has not run before
    guess,       ///< nor has the device been calibrated
};

enum class Reason {
    assigned,    ///< the assignment names one device
    named,       ///< the run asked for that device
    only,        ///< no other could take it
    earliest,    ///< the earliest predicted finish
    others_busy, ///< a quicker device would have kept it waiting for longer than it saves
    waited,      ///< for that device, though a slower one was free
    kept_worker, ///< its person's worker tipped the balance
    trial,       ///< nearly as good, and never tried for this program
};

std::string to_string(Basis value);
std::string to_string(Reason value);

/// In seconds. A run that starts now would finish after the sum.
struct Prediction {
    double queue_s = 0; ///< for a slot, and for other runs' turns on the device
    double start_s = 0; ///< of a worker that has not served the person
    double transfer_s = 0;
    double run_s = 0;
    Basis basis = Basis::guess;
    int runs = 0; ///< of the program on that model

    double finish_s() const { return queue_s + start_s + transfer_s + run_s; }
};

/// A device that was considered: it has a prediction, or else an obstacle.
struct Candidate {
    std::string device; ///< label
    std::optional<Prediction> prediction;
    std::optional<std::string> obstacle; ///< follows the label: "has no double precision"
};

struct PlacedRun {
    RunId run{};
    std::string person;
    std::string program;
    std::string device;
    Timestamp time = 0;
    Reason reason = Reason::only;
    std::string explanation;
    double waited_s = 0;               ///< in the queue, before it was placed
    double predicted_s = 0;            ///< from then to its end
    std::optional<double> actual_s;    ///< the same span; empty until it has ended
    std::vector<Candidate> candidates; ///< the chosen one first
};

struct CalibratedDevice {
    DeviceId id{};
    std::string label;
    std::string name;
    std::optional<Calibration> calibration;
    std::optional<Timestamp> calibrated;
    bool is_due = false;                ///< its node will calibrate it when idle
    std::optional<std::string> failure; ///< of the last attempt
};

namespace api {

inline constexpr int most_placements_listed = 1000;

struct Placements {
    std::vector<PlacedRun> placements;
};
/// The newest within reach, oldest first.
struct ListPlacements {
    static constexpr std::string_view route = "GET /v1/placements";
    using Reply = Placements;
    int last = 200;
};
struct GetPlacement {
    static constexpr std::string_view route = "GET /v1/runs/{id}/placement";
    using Reply = PlacedRun;
    RunId id{};
};

struct OwnDevice {
    std::string label;
    std::string name;
    bool is_gpu = false;
    bool runs_cuda = false;
    bool runs_opencl = false;
};
struct OwnDevices {
    std::vector<OwnDevice> devices;
};
/// Those that a run of the caller's could get now, whatever it speaks. Refused as a run would be.
struct ListOwnDevices {
    static constexpr std::string_view route = "POST /v1/own-devices";
    using Reply = OwnDevices;
    std::optional<std::string> voucher;
};

struct Calibrations {
    std::vector<CalibratedDevice> devices;
};
struct ListCalibrations {
    static constexpr std::string_view route = "GET /v1/calibrations";
    using Reply = Calibrations;
};
/// Makes it due again.
struct Recalibrate {
    static constexpr std::string_view route = "POST /v1/devices/{id}/calibrate";
    using Reply = Done;
    DeviceId id{};
};

// For a node, of its own devices.

struct DueDevices {
    std::vector<std::string> keys;
};
struct ListDueDevices {
    static constexpr std::string_view route = "GET /v1/calibrations/due";
    using Reply = DueDevices;
};
/// With a calibration, or else a failure.
struct ReportCalibration {
    static constexpr std::string_view route = "POST /v1/calibrations";
    using Reply = Done;
    std::string key;
    std::optional<Calibration> calibration;
    std::optional<std::string> failure;
};

} // namespace api
} // namespace warproom

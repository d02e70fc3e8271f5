#pragma once

// Measuring overhead: one program is run directly on a GPU server and forwarded from a PC, in turns.

#include "core/lab/ids.hpp"
#include "core/protocol/routes/replies.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warproom {

/// The whole-process times of two runs, one straight after the other.
struct TimedPair {
    double direct_s = 0;
    double forwarded_s = 0;
};

enum class MeasurementId : std::int64_t {};

struct Measurement {
    MeasurementId id{};
    std::string program;
    std::string machine;
    std::string device;
    Timestamp started = 0;
    int repeats = 0;
    bool is_running = false;
    std::optional<std::string> failure; ///< why it stopped early
    std::vector<TimedPair> pairs;
};

/// Gives `warproom-overhead errand` its token.
inline constexpr const char* errand_variable = "WARPROOM_ERRAND";

namespace api {

inline constexpr int most_repeats = 30;
inline constexpr std::string_view psystem_demo = "psystem-demo";
inline constexpr std::string_view random_demo = "random-demo";

/// The PC's agent begins within a heartbeat. The device is a GPU that the caller may use from that PC.
struct MeasureOverhead {
    static constexpr std::string_view route = "POST /v1/overhead";
    using Reply = Measurement;
    std::string program;
    MachineId machine{};
    std::optional<DeviceId> device; ///< else the first
    int repeats = 5;
};
struct Measurements {
    std::vector<Measurement> measurements;
    std::vector<std::string> programs; ///< that can be measured
};
/// The newest 200, oldest first.
struct ListMeasurements {
    static constexpr std::string_view route = "GET /v1/overhead";
    using Reply = Measurements;
};

// For the holder of an errand's token.

struct GetErrand {
    static constexpr std::string_view route = "GET /v1/errand";
    using Reply = Measurement;
};
/// Straight after its forwarded run, whose wait in the queue the hub takes off.
struct ReportPair {
    static constexpr std::string_view route = "POST /v1/errand/pairs";
    using Reply = Done;
    TimedPair pair;
};
/// The last pair ends it too.
struct GiveUpErrand {
    static constexpr std::string_view route = "POST /v1/errand/failure";
    using Reply = Done;
    std::string reason;
};

} // namespace api
} // namespace warproom

#pragma once

// The hub's API. Each struct is one route's request; its fields are the JSON body, or for GET the query.
// `{id}` in a path is the field `id`.

#include "core/protocol/routes/machines.hpp"
#include "core/protocol/routes/people.hpp"
#include "core/protocol/routes/pools.hpp"
#include "core/protocol/routes/room.hpp"
#include "core/protocol/routes/runs.hpp"

namespace warproom::api {

inline constexpr int default_port = 7420;
/// The hub hangs up on a connection that has been unused for this long.
inline constexpr int idle_seconds = 60;

struct Lab {
    std::vector<Person> people;
    std::vector<Machine> machines;
    std::vector<Device> devices;
    std::vector<Pool> pools;
    std::vector<Assignment> assignments;
    std::vector<Run> running;
    Timestamp now = 0;
    std::string time_zone = "UTC";
    std::vector<QueuedRun> queue;
    std::vector<RaisedHand> hands; ///< the longest raised first
    std::vector<Message> messages; ///< sent to the caller in the last hour, oldest first
};
/// Only the people within the caller's reach, with their assignments, seats and runs.
struct GetLab {
    static constexpr std::string_view route = "GET /v1/lab";
    using Reply = Lab;
};

/// `GET /v1/events` is a stream of server-sent events, each naming what to fetch again.
enum class Change { lab, runs, utilisation, exercises };
/// The stream is never silent for longer than this.
inline constexpr int event_pulse_seconds = 5;

} // namespace warproom::api

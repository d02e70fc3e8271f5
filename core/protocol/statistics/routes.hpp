#pragma once

#include "core/protocol/hub_routes.hpp"
#include "core/protocol/statistics/graph.hpp"

namespace warproom {

enum class Statistic {
    load,
    memory,
    runs_at_once,
    queue_wait,
    runs,
    outcomes,
    run_length,
    pause,
    week,
    gpu_by_person,
    gpu_by_section,
    gpu_by_exercise,
    gpu_by_pool,
    forwarding_by_exercise,
    forwarding_by_pc,
};
inline constexpr int statistic_count = static_cast<int>(Statistic::forwarding_by_pc) + 1;
std::string to_string(Statistic value);

} // namespace warproom

namespace warproom::api {

/// Narrows the runs that are within the caller's reach. A run belongs to the period in which it started.
struct UseFilter {
    std::optional<Timestamp> from; ///< if empty, the first run
    std::optional<Timestamp> to;   ///< if empty, now
    std::optional<CourseId> course;
    std::optional<PoolId> pool;
    std::optional<MachineId> machine; ///< a PC or a GPU server
    std::optional<PersonId> person;
    std::optional<std::string> exercise;

    bool operator==(const UseFilter&) const = default;
};

/// Of people's own runs, but for `lab_gpu_s`.
struct UseSummary {
    std::int64_t runs = 0;
    std::int64_t people = 0;
    std::optional<double> ok_share;
    std::optional<double> gpu_s;
    std::optional<double> lab_gpu_s; ///< marking and measuring
    std::optional<double> median_queue_s;
    std::optional<double> p95_queue_s;
    std::optional<double> median_length_s;
    std::optional<double> median_pause_s; ///< of those under an hour
};
struct Statistics {
    Timestamp from = 0;
    Timestamp to = 0;
    std::string time_zone;
    std::vector<Graph> graphs;
    std::optional<UseSummary> summary;
    std::vector<std::string> exercises; ///< if asked for: those that the caller can filter by
};
inline constexpr int most_steps = 2000;
struct GetStatistics {
    static constexpr std::string_view route = "POST /v1/statistics";
    using Reply = Statistics;
    std::vector<Statistic> graphs;
    UseFilter filter;
    int steps = 150; ///< at most, for a graph over time
    bool summary = false;
    bool exercises = false;
};

struct FoundRuns {
    std::vector<Run> runs; ///< the newest, oldest first
    std::int64_t total = 0;
};
/// The runs behind a graph, or one of its places. A step of time is given as the filter's period.
struct FindRuns {
    static constexpr std::string_view route = "POST /v1/statistics/runs";
    using Reply = FoundRuns;
    UseFilter filter;
    std::optional<Statistic> graph;
    std::optional<std::string> place;
    std::optional<std::string> series; ///< a heat map's row
    int last = 500;
};

struct MetricsToken {
    std::string token;
};
/// Replaces the earlier one.
struct MakeMetricsToken {
    static constexpr std::string_view route = "POST /v1/metrics-token";
    using Reply = MetricsToken;
};
struct RevokeMetricsToken {
    static constexpr std::string_view route = "DELETE /v1/metrics-token";
    using Reply = Done;
};
/// Prometheus's text format, for the holder of that token.
inline constexpr std::string_view metrics_route = "GET /metrics";

struct PersonData {
    std::string document; ///< JSON, to be saved as it is
};
/// By login, so that it also finds what remains of someone who has been removed.
struct ExportPersonData {
    static constexpr std::string_view route = "POST /v1/person-data/export";
    using Reply = PersonData;
    std::string login;
};
struct Erased {
    std::int64_t runs = 0;
};
/// Removes the person too.
struct ErasePersonData {
    static constexpr std::string_view route = "POST /v1/person-data/erase";
    using Reply = Erased;
    std::string login;
};

} // namespace warproom::api

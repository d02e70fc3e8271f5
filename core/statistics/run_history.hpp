#pragma once

#include "core/lab/records.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>

namespace warproom {

inline constexpr float unknown_figure = std::numeric_limits<float>::quiet_NaN();
inline constexpr Timestamp for_ever = std::numeric_limits<Timestamp>::infinity();

inline bool is_known(double figure) {
    return !std::isnan(figure);
}

/// A finished run, kept small: every graph passes over all of those in its period.
struct RunFact {
    RunId id{};
    Timestamp started = 0;
    // Ids, with 0 for none.
    std::int32_t person = 0;
    std::int32_t machine = 0;
    std::int32_t device = 0;
    std::int32_t exercise = 0; ///< its place in `RunHistory::exercises`
    float wall_s = unknown_figure;
    float queue_s = unknown_figure;
    float forwarding_s = unknown_figure;
    float gpu_s = unknown_figure;
    Outcome outcome = Outcome::ok;
    Purpose purpose = Purpose::own;

    /// Marking and measuring are the lab's use, and say nothing of anyone's habits.
    bool is_labs() const { return purpose == Purpose::marking || purpose == Purpose::measuring; }
    /// The time that it ran, without its wait.
    float length_s() const { return is_known(queue_s) ? wall_s - std::min(queue_s, wall_s) : wall_s; }
    Timestamp ended() const { return is_known(wall_s) ? started + wall_s : started; }
};

/// Every finished run, in memory and in the order of their starts.
class RunHistory {
public:
    /// Null unless one with that id and start is here.
    const RunFact* find(RunId id, Timestamp started) const;
    /// Adds them, or replaces those that are here. None may be given twice.
    void put(std::vector<RunFact> facts);
    void remove(RunId id, Timestamp started);
    void remove_runs_of(PersonId person);

    /// Those that started at or after `from`, and before `to`.
    std::span<const RunFact> between(Timestamp from, Timestamp to) const;
    double longest_s() const { return longest_s_; }

    /// The first is empty, for runs without one.
    const std::vector<std::string>& exercises() const { return exercises_; }
    std::int32_t number_exercise(const std::string& exercise);

private:
    std::vector<RunFact> facts_;
    double longest_s_ = 0;
    std::vector<std::string> exercises_{""};
    std::map<std::string, std::int32_t> exercise_numbers_{{"", 0}};
};

/// As a spreadsheet's PERCENTILE: exact, and between the two nearest values. None may be negative.
std::optional<double> percentile(std::span<const float> values, double share);

} // namespace warproom

#pragma once

#include "core/lab/ids.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warproom {

inline constexpr double hour_s = 3600;
inline constexpr double day_s = 24 * hour_s;

/// A period, cut where the lab's clock shows a round time. A day may so have 23 or 25 hours.
struct Steps {
    double step_s = 0;
    std::vector<Timestamp> edges;    ///< from the period's start to its end
    std::vector<std::string> starts; ///< the round time at or before each step's start

    std::size_t size() const { return starts.size(); }
};

/// Finds the steps of times that never fall.
class StepCursor {
public:
    explicit StepCursor(const std::vector<Timestamp>& edges) : edges_(edges) {}

    std::size_t reach(Timestamp time) {
        while (step_ + 2 < edges_.size() && time >= edges_[step_ + 1]) {
            ++step_;
        }
        return step_;
    }

private:
    const std::vector<Timestamp>& edges_;
    std::size_t step_ = 0;
};

/// The clock on the lab's wall. Once made it is a plain table, which any thread may read.
class WallClock {
public:
    /// Knows the zone's changes from 2000 until ten years after `now`. It sets TZ for a moment.
    WallClock(std::string zone, Timestamp now);

    const std::string& zone() const { return zone_; }
    /// Seconds ahead of UTC.
    int offset_at(Timestamp time) const;
    /// From 0, which is Monday's first, to 167.
    int hour_of_week(Timestamp time) const;
    /// "2026-10-25T02:00:00+02:00"
    std::string format(Timestamp time) const;
    /// "2026-10-25", or that with a time such as " 14:30" or "T14:30:00", which may end in "Z" or an offset.
    /// A day alone stands for its start, or with `end_of_day` for its end.
    std::optional<Timestamp> parse(std::string_view text, bool end_of_day = false) const;

    /// Into about `most` steps or fewer, of at least `least_s`.
    Steps cut(Timestamp from, Timestamp to, int most, double least_s) const;

private:
    /// Of a time that the clock shows twice, the first; of one that it skips, the moment of the skip.
    Timestamp when_it_shows(double wall) const;

    std::string zone_;
    std::vector<Timestamp> changes_;
    std::vector<int> offsets_; ///< before each change, and after the last
};

} // namespace warproom

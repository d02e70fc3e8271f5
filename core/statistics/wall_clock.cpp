#include "core/statistics/wall_clock.hpp"

#include "core/lab/timetable.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>

namespace warproom {
namespace {

constexpr double week_s = 7 * day_s;
constexpr double first_monday = 4 * day_s;
constexpr std::time_t year_2000 = 946'684'800;

// Each is a whole number of minutes and of quarter hours once it is as long, as the roll-ups are.
constexpr std::array<double, 19> round_steps{
    5,      10,         15,         30,         60,          120,   300,    600,        900,        1800,
    hour_s, 2 * hour_s, 3 * hour_s, 6 * hour_s, 12 * hour_s, day_s, week_s, 4 * week_s, 52 * week_s};

int local_offset(std::time_t time) {
    std::tm parts{};
    ::localtime_r(&time, &parts);
    return static_cast<int>(parts.tm_gmtoff);
}

} // namespace

WallClock::WallClock(std::string zone, Timestamp now) : zone_(std::move(zone)) {
    constexpr auto stride = static_cast<std::time_t>(week_s);
    const auto last = static_cast<std::time_t>(now + 3660 * day_s);
    in_time_zone(zone_, [&] {
        offsets_.push_back(local_offset(year_2000));
        for (std::time_t time = year_2000; time < last; time += stride) {
            if (local_offset(time + stride) == offsets_.back()) {
                continue;
            }
            std::time_t before = time;
            std::time_t after = time + stride;
            while (after - before > 1) {
                const std::time_t middle = before + (after - before) / 2;
                (local_offset(middle) == offsets_.back() ? before : after) = middle;
            }
            changes_.push_back(static_cast<Timestamp>(after));
            offsets_.push_back(local_offset(after));
        }
    });
}

int WallClock::offset_at(Timestamp time) const {
    return offsets_[std::ranges::upper_bound(changes_, time) - changes_.begin()];
}

int WallClock::hour_of_week(Timestamp time) const {
    const double since_monday = time + offset_at(time) - first_monday + week_s;
    return static_cast<int>(static_cast<std::int64_t>(since_monday / hour_s) % 168);
}

Timestamp WallClock::when_it_shows(double wall) const {
    const Timestamp early = wall - offset_at(wall - day_s);
    const Timestamp late = wall - offset_at(wall + day_s);
    for (const Timestamp time : {early, late}) {
        if (time + offset_at(time) == wall) {
            return time;
        }
    }
    const auto skip = std::ranges::upper_bound(changes_, std::min(early, late));
    return skip != changes_.end() ? *skip : late;
}

std::string WallClock::format(Timestamp time) const {
    const int offset = offset_at(time);
    const std::time_t wall = static_cast<std::time_t>(std::floor(time)) + offset;
    std::tm parts{};
    ::gmtime_r(&wall, &parts);
    // Not strftime, which reads TZ while the hub's other thread may be setting it.
    char text[96];
    std::snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d%c%02d:%02d", parts.tm_year + 1900,
                  parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                  offset < 0 ? '-' : '+', std::abs(offset) / 3600, std::abs(offset) % 3600 / 60);
    return text;
}

std::optional<Timestamp> WallClock::parse(std::string_view text, bool end_of_day) const {
    std::string given(text);
    std::ranges::replace(given, 'T', ' ');
    for (const std::string_view form :
         {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M%z", "%Y-%m-%d %H:%M:%S%z"}) {
        std::tm parts{};
        const char* end = ::strptime(given.c_str(), std::string(form).c_str(), &parts);
        if (end == nullptr || *end != '\0' || parts.tm_year < 70) {
            continue;
        }
        const std::tm written = parts;
        const auto wall = static_cast<double>(::timegm(&parts));
        if (parts.tm_mday != written.tm_mday) {
            return std::nullopt; // such as 30 February
        }
        if (form.ends_with('z')) {
            return wall - static_cast<double>(written.tm_gmtoff);
        }
        return when_it_shows(wall + (end_of_day && form.ends_with('d') ? day_s : 0));
    }
    return std::nullopt;
}

Steps WallClock::cut(Timestamp from, Timestamp to, int most, double least_s) const {
    const auto fitting = std::ranges::lower_bound(round_steps, std::max(least_s, (to - from) / most));
    Steps steps{.step_s = fitting != round_steps.end() ? *fitting : round_steps.back()};
    const int offset = offset_at(from);
    const double first =
        std::floor((from + offset - first_monday) / steps.step_s) * steps.step_s + first_monday;
    for (int step = 0;; ++step) {
        const double wall = first + step * steps.step_s;
        // Short steps go on through a repeated hour, so that both of its passes are seen.
        const Timestamp start = steps.step_s <= hour_s ? wall - offset : when_it_shows(wall);
        if (start >= to && step > 0) {
            break;
        }
        if (steps.edges.empty() || start > steps.edges.back()) {
            steps.edges.push_back(std::max(start, from));
            steps.starts.push_back(format(start));
        }
    }
    steps.edges.push_back(to);
    return steps;
}

} // namespace warproom

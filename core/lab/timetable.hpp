#pragma once

// The week, as the clock on the lab's wall shows it.

#include "core/lab/records.hpp"

#include <ctime>
#include <functional>
#include <string_view>

namespace warproom {

struct MinuteOfWeek {
    int weekday = 1; ///< 1 is Monday
    int minute = 0;  ///< since midnight
};

bool covers(const WeeklyTime& time, MinuteOfWeek now);
bool overlap(const WeeklyTime& one, const WeeklyTime& other);
/// Throws Failure (bad_input).
void check_weekly(const WeeklyTime& time);

/// "Tue 10:00-12:00"
std::string format_weekly(const WeeklyTime& time);
/// That form, for one day or several: "mon,wed 9-10:30", "Monday-Friday 18:00-24:00". Throws Failure
/// (bad_input).
std::vector<WeeklyTime> parse_weekly(std::string_view text);

/// The IANA name of this machine's zone, or "UTC".
std::string machine_time_zone();
/// Throws Failure (bad_input) unless this machine has the zone's rules.
void check_time_zone(const std::string& name);
/// The C library knows one zone at a time, so this sets TZ for a moment: no other thread may be reading the
/// environment.
void in_time_zone(const std::string& zone, const std::function<void()>& work);

// These call it.
std::tm wall_clock(Timestamp time, const std::string& zone);
MinuteOfWeek minute_of_week(Timestamp time, const std::string& zone);
/// "14:02 on 3 Feb"
std::string format_moment(Timestamp time, const std::string& zone);

} // namespace warproom

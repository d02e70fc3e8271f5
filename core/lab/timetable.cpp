#include "core/lab/timetable.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <set>

namespace warproom {
namespace {

constexpr int minutes_a_day = 24 * 60;
constexpr std::array<std::string_view, 7> weekdays{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                   "Friday", "Saturday", "Sunday"};

std::string format_minute(int minute) {
    return std::to_string(100 + minute / 60).substr(1) + ":" + std::to_string(100 + minute % 60).substr(1);
}

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    return part;
}

/// In small letters, without spaces, and with a word processor's dashes made plain.
std::string squeezed(std::string_view text) {
    std::string plain = folded(text);
    for (const std::string_view dash : {"–", "—"}) {
        for (std::size_t at = 0; (at = plain.find(dash)) != std::string::npos;) {
            plain.replace(at, dash.size(), "-");
        }
    }
    std::erase(plain, ' ');
    return plain;
}

std::optional<int> parse_day(std::string_view word) {
    for (std::size_t index = 0; index < weekdays.size() && word.size() >= 2; ++index) {
        if (folded(weekdays.at(index)).starts_with(word)) {
            return static_cast<int>(index) + 1;
        }
    }
    return std::nullopt;
}

/// Empty if any of them is not a day.
std::set<int> parse_days(std::string_view list) {
    std::set<int> days;
    while (!list.empty()) {
        std::string_view range = take_until(list, ',');
        const auto first = parse_day(take_until(range, '-'));
        const auto last = range.empty() ? first : parse_day(range);
        if (!first || !last) {
            return {};
        }
        for (int day = *first; day != *last; day = day % 7 + 1) {
            days.insert(day);
        }
        days.insert(*last);
    }
    return days;
}

std::optional<int> parse_digits(std::string_view text, unsigned most) {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() && value <= most ? std::optional(static_cast<int>(value))
                                                                      : std::nullopt;
}

std::optional<int> parse_minute(std::string_view text) {
    const auto hours = parse_digits(take_until(text, text.find('.') == std::string::npos ? ':' : '.'), 24);
    const auto minutes = text.empty() ? 0 : text.size() == 2 ? parse_digits(text, 59) : std::nullopt;
    return hours && minutes ? std::optional(*hours * 60 + *minutes) : std::nullopt;
}

bool is_zone(const std::string& name) {
    const auto fits = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("/_+-").find(static_cast<char>(c)) != std::string::npos;
    };
    if (name.empty() || name.front() == '/' || !std::ranges::all_of(name, fits)) {
        return false;
    }
    const char* folder = std::getenv("TZDIR");
    std::string magic(4, ' ');
    std::ifstream(std::filesystem::path(folder != nullptr ? folder : "/usr/share/zoneinfo") / name)
        .read(magic.data(), 4);
    return name == "UTC" || magic == "TZif";
}

} // namespace

bool covers(const WeeklyTime& time, MinuteOfWeek now) {
    return time.weekday == now.weekday && time.from_minute <= now.minute && now.minute < time.to_minute;
}

bool overlap(const WeeklyTime& one, const WeeklyTime& other) {
    return one.weekday == other.weekday && one.from_minute < other.to_minute &&
           other.from_minute < one.to_minute;
}

void check_weekly(const WeeklyTime& time) {
    if (time.weekday < 1 || time.weekday > 7) {
        throw Failure(Cause::bad_input, "A weekday is from 1, for Monday, to 7, for Sunday.");
    }
    if (time.from_minute < 0 || time.to_minute <= time.from_minute || time.to_minute > minutes_a_day) {
        throw Failure(Cause::bad_input, "A weekly time must end after it starts, within 00:00 to 24:00. Give "
                                        "one that passes midnight as two.");
    }
}

std::string format_weekly(const WeeklyTime& time) {
    return std::string(weekdays.at(static_cast<std::size_t>(time.weekday - 1)).substr(0, 3)) + " " +
           format_minute(time.from_minute) + "-" + format_minute(time.to_minute);
}

std::vector<WeeklyTime> parse_weekly(std::string_view text) {
    const std::string plain = squeezed(text);
    const std::size_t split = std::min(plain.find_first_of("0123456789"), plain.size());
    const std::set<int> days = parse_days(std::string_view(plain).substr(0, split));
    std::string_view hours = std::string_view(plain).substr(split);
    const auto from = parse_minute(take_until(hours, '-'));
    const auto to = parse_minute(hours);
    if (days.empty() || !from || !to) {
        throw Failure(Cause::bad_input, "'" + plain_text(text, 80) +
                                            "' is not a weekly time. Give days and 24-hour times, as in "
                                            "'tue 10:00-12:00', 'mon,wed 9-11' or 'mon-fri 18-24'.");
    }
    std::vector<WeeklyTime> times;
    for (const int day : days) {
        check_weekly(times.emplace_back(WeeklyTime{day, *from, *to == 0 ? minutes_a_day : *to}));
    }
    return times;
}

std::string machine_time_zone() {
    const char* variable = std::getenv("TZ");
    std::error_code ignored;
    std::string written;
    std::ifstream("/etc/timezone") >> written;
    constexpr std::string_view folder = "zoneinfo/";
    for (std::string name : {std::string(variable != nullptr ? variable : ""),
                             std::filesystem::read_symlink("/etc/localtime", ignored).string(), written}) {
        const std::size_t inside = name.find(folder);
        name.erase(0, inside != std::string::npos ? inside + folder.size() : name.find_first_not_of(':'));
        if (is_zone(name)) {
            return name;
        }
    }
    return "UTC";
}

void check_time_zone(const std::string& name) {
    if (!is_zone(name)) {
        throw Failure(Cause::bad_input, "The hub's machine knows no time zone '" + plain_text(name, 80) +
                                            "'. Give a name such as Europe/Madrid or America/New_York; "
                                            "the package tzdata holds them.");
    }
}

void in_time_zone(const std::string& zone, const std::function<void()>& work) {
    const char* variable = std::getenv("TZ");
    const auto before = variable != nullptr ? std::optional<std::string>(variable) : std::nullopt;
    ::setenv("TZ", (":" + zone).c_str(), 1);
    ::tzset();
    work();
    before ? ::setenv("TZ", before->c_str(), 1) : ::unsetenv("TZ");
    ::tzset();
}

std::tm wall_clock(Timestamp time, const std::string& zone) {
    const auto seconds = static_cast<std::time_t>(time);
    std::tm parts{};
    in_time_zone(zone, [&] { ::localtime_r(&seconds, &parts); });
    return parts;
}

std::string format_moment(Timestamp time, const std::string& zone) {
    const std::tm parts = wall_clock(time, zone);
    char text[64];
    return {text, std::strftime(text, sizeof text, "%H:%M on %-d %b", &parts)};
}

MinuteOfWeek minute_of_week(Timestamp time, const std::string& zone) {
    const std::tm parts = wall_clock(time, zone);
    return {parts.tm_wday == 0 ? 7 : parts.tm_wday, parts.tm_hour * 60 + parts.tm_min};
}

} // namespace warproom

#include "core/lab/coursework/terms.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/timetable.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <set>

namespace warproom {
namespace {

constexpr Timestamp year_2200 = 7'258'118'400;
constexpr int day_seconds = 24 * 3600;

void check_time(std::optional<Timestamp> time) {
    require(!time || (*time >= 0 && *time < year_2200), "A time must lie between the years 1970 and 2199.");
}

void check_size(const Files& files, std::size_t most, const std::string& what, const char* remedy) {
    std::size_t bytes = 0;
    for (const auto& [path, content] : files) {
        bytes += content.size();
    }
    if (bytes > most) {
        const auto largest =
            std::ranges::max_element(files, {}, [](const auto& file) { return file.second.size(); });
        throw Failure(Cause::bad_input, what + " takes " + std::to_string((bytes + 1023) >> 10U) +
                                            " KiB, and the hub takes at most " + std::to_string(most >> 20U) +
                                            " MiB. Its largest file is " + plain_text(largest->first, 200) +
                                            ". " + remedy);
    }
}

/// When the last of those who sit the exam must stop.
Timestamp end_of_sittings(const Release& release) {
    Timestamp end = 0;
    for (const Terms& terms : release.terms) {
        end = std::max(end, terms.closes.value_or(terms.due.value_or(0)));
    }
    for (const Extension& extension : release.extensions) {
        end = std::max(end, extension.due);
    }
    return end;
}

/// Reads a time from left to right.
class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(text) {}

    bool at_end() const { return rest_.empty(); }

    bool skip(std::string_view any_of) {
        const bool is_there = !rest_.empty() && any_of.find(rest_.front()) != std::string_view::npos;
        rest_.remove_prefix(is_there ? 1 : 0);
        return is_there;
    }

    void skip_all(std::string_view any_of) {
        while (skip(any_of)) {
        }
    }

    /// -1 unless it has that many digits, and is at most `largest`.
    int number(std::size_t least_digits, std::size_t most_digits, int largest) {
        int value = 0;
        std::size_t digits = 0;
        for (; digits < most_digits && !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9';
             ++digits) {
            value = value * 10 + (rest_.front() - '0');
            rest_.remove_prefix(1);
        }
        return digits >= least_digits && value <= largest ? value : -1;
    }

private:
    std::string_view rest_;
};

struct TypedTime {
    std::time_t as_if_utc = 0;
    std::optional<int> offset_s;
};

std::optional<TypedTime> read_time(std::string_view text, DayEdge edge) {
    Cursor cursor(text);
    cursor.skip_all(" ");
    std::tm date{};
    date.tm_year = cursor.number(4, 4, 2199) - 1900;
    date.tm_mon = (cursor.skip("-/") ? cursor.number(1, 2, 12) : -1) - 1;
    const int day = date.tm_mday = cursor.skip("-/") ? cursor.number(1, 2, 31) : -1;
    if (date.tm_year < 70 || date.tm_mon < 0) {
        return std::nullopt;
    }
    TypedTime typed{::timegm(&date)};
    if (date.tm_mday != day) {
        return std::nullopt;
    }
    cursor.skip_all(" Tt");
    if (cursor.at_end()) {
        return TypedTime{typed.as_if_utc + (edge == DayEdge::end ? day_seconds - 1 : 0)};
    }
    const int hours = cursor.number(1, 2, 24);
    const int minutes = cursor.skip(":") ? cursor.number(2, 2, hours == 24 ? 0 : 59) : -1;
    const int seconds = cursor.skip(":") ? cursor.number(2, 2, 59) : 0;
    if (cursor.skip(".")) {
        cursor.skip_all("0123456789");
    }
    typed.as_if_utc += hours * 3600 + minutes * 60 + seconds;
    cursor.skip_all(" ");
    if (cursor.skip("Zz")) {
        typed.offset_s = 0;
    } else if (const int sign = cursor.skip("+") ? 1 : cursor.skip("-") ? -1 : 0; sign != 0) {
        const int offset_hours = cursor.number(2, 2, 14);
        const int offset_minutes = cursor.skip(":") || !cursor.at_end() ? cursor.number(2, 2, 59) : 0;
        if (offset_hours < 0 || offset_minutes < 0) {
            return std::nullopt;
        }
        typed.offset_s = sign * (offset_hours * 3600 + offset_minutes * 60);
    }
    cursor.skip_all(" ");
    return hours >= 0 && minutes >= 0 && seconds >= 0 && cursor.at_end() ? std::optional(typed)
                                                                         : std::nullopt;
}

} // namespace

void check_work_files(const Files& work) {
    if (work.size() > most_work_files) {
        throw Failure(Cause::bad_input, "The work has " + std::to_string(work.size()) +
                                            " files, and the hub takes at most " +
                                            std::to_string(most_work_files) +
                                            ". Move what is not source code out of the folder.");
    }
    for (const auto& [path, content] : work) {
        const auto refuse = [shown = plain_text(path, 200)](const char* reason) {
            throw Failure(Cause::bad_input, "The path '" + shown + "' " + reason);
        };
        if (!stays_inside(path)) {
            refuse("leaves the folder, or has a backslash or a control character. Rename the file.");
        }
        if (path.size() > 200 || path.starts_with('.') || path.find("/.") != std::string::npos) {
            refuse("is over 200 bytes long, or has a name that begins with a dot. Rename the file.");
        }
        if (const auto inner = work.lower_bound(path + "/");
            inner != work.end() && inner->first.starts_with(path + "/")) {
            refuse("is both a file and a folder. Rename one of them.");
        }
    }
    check_size(work, most_work_bytes, "The work", "Move what is not source code out of the folder.");
}

void check_release_size(const Files& files) {
    check_size(files, most_release_bytes, "The exercise", "Have the program make large inputs from a seed.");
}

void check_terms(const std::vector<Terms>& terms) {
    std::set<std::optional<std::string>> sections;
    for (const Terms& one : terms) {
        require(sections.insert(one.section).second, "A section has two sets of terms. Keep one of them.");
        for (const auto time : {one.opens, one.due, one.closes}) {
            check_time(time);
        }
        require(!one.opens || !one.due || *one.opens < *one.due,
                "It would be due before it opens. Change one of the two times.");
        require(!one.closes || *one.closes >= one.due.value_or(one.opens.value_or(0)),
                "It would close before it opens or is due. Change one of the times.");
        require(one.late_percent >= 0 && one.late_percent <= 100,
                "The late penalty must be from 0 to 100 percent a day.");
        require(one.late_percent == 0 || one.due, "A late penalty needs a deadline. Say when it is due.");
        require(!one.is_exam() || (one.opens && one.due),
                "An exam hides a student's other work while it lasts. Say when it opens and when it is due.");
    }
}

void check_extension(const Extension& extension) {
    check_time(extension.due);
    check_time(extension.opens);
    require(!extension.opens || *extension.opens < extension.due,
            "It would be due before it opens. Change one of the two times.");
}

std::optional<Terms> terms_for(const Release& release, PersonId person,
                               const std::optional<std::string>& section) {
    auto found = std::ranges::find(release.terms, section, &Terms::section);
    if (found == release.terms.end()) {
        found = std::ranges::find_if(release.terms, [](const Terms& terms) { return !terms.section; });
    }
    if (found == release.terms.end()) {
        return std::nullopt;
    }
    Terms own = *found;
    if (const auto extension = std::ranges::find(release.extensions, person, &Extension::person);
        extension != release.extensions.end()) {
        // A deadline that has since moved past the extension is theirs too, unless they sit on their own day.
        own.due = extension->opens ? extension->due : std::max(extension->due, own.due.value_or(0));
        own.opens = extension->opens ? extension->opens : own.opens;
        own.closes = own.closes ? std::max(own.closes, own.due) : std::nullopt;
    }
    if (own.is_exam() && !own.closes) {
        own.closes = own.due;
    }
    return own;
}

bool is_sitting(const Terms& own, Timestamp now) {
    return own.is_exam() && now >= own.opens && now <= own.closes;
}

Access access_to(const Release& release, const Terms& own, std::optional<MachineId> pc, bool sits_exam,
                 Timestamp now) {
    if (own.opens && now < *own.opens) {
        return Access::not_yet;
    }
    if (sits_exam && !is_sitting(own, now)) {
        return Access::exam_only;
    }
    // Its paper stays in the room for as long as anyone has yet to sit it.
    if (own.is_exam() && now <= end_of_sittings(release) && std::ranges::count(own.exam_pcs, pc) == 0) {
        return Access::other_pc;
    }
    return own.closes && now > *own.closes ? Access::closed : Access::open;
}

std::string format_deadline(Timestamp time, const std::string& zone) {
    const std::tm parts = wall_clock(time, zone);
    char text[96];
    return {text, std::strftime(text, sizeof text, "%a %-d %b %Y %H:%M %Z", &parts)};
}

Timestamp parse_deadline(const std::string& text, const std::string& zone, DayEdge edge) {
    const std::string shown = "'" + plain_text(text, 80) + "'";
    const auto typed = read_time(text, edge);
    if (!typed) {
        throw Failure(Cause::bad_input, shown + " is not a date and time. Write the year first and use the " +
                                            "24-hour clock, as in '2027-02-05 17:00'.");
    }
    const auto as_if_utc = static_cast<Timestamp>(typed->as_if_utc);
    if (typed->offset_s) {
        return as_if_utc - *typed->offset_s;
    }
    // Around a change of the clocks, the offsets before and after it may both fit, or neither.
    std::set<Timestamp> fitting;
    for (const int shift : {-day_seconds, day_seconds}) {
        const long offset = wall_clock(as_if_utc + shift, zone).tm_gmtoff;
        if (const Timestamp time = as_if_utc - static_cast<double>(offset);
            wall_clock(time, zone).tm_gmtoff == offset) {
            fitting.insert(time);
        }
    }
    if (fitting.size() != 1) {
        throw Failure(Cause::bad_input, "The clocks of " + zone + " change around " + shown +
                                            (fitting.empty() ? ", and skip it" : ", and show it twice") +
                                            ". Choose another time, or add an offset such as +01:00.");
    }
    return *fitting.begin();
}

} // namespace warproom

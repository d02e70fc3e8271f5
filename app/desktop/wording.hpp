#pragma once

#include "app/desktop/theme.hpp"
#include "core/protocol/hub_routes.hpp"

#include <QCoreApplication>
#include <QMetaType>

namespace warproom::desktop {

/// A state, told three ways so that colour is never the only one.
struct Status {
    QString text;
    QString icon;
    Tone tone = Tone::neutral;
};

/// How the lab's figures and states read, the same on every page. An unknown figure reads as a dash.
class Wording {
    Q_DECLARE_TR_FUNCTIONS(Wording)

public:
    static QString unknown() { return QStringLiteral("–"); }
    static QString duration(std::optional<double> seconds);
    static QString bytes(std::uint64_t count);
    static QString percent(std::optional<double> fraction);
    /// The time of day, after the date unless it is today's.
    static QString moment(Timestamp time);
    static QString role(Role role);
    static Status outcome(Outcome outcome);
    static Status state(const Device& device);
    /// Queue, forwarding, device, host and unmeasured time, in the order of `Colours::parts`.
    static QStringList part_names();
    /// The pool or device that an assignment gives.
    static QString grant(const api::Lab& lab, const Assignment& assignment);
    /// Rounded as a person would say it: "40 s", "3 min".
    static QString span(double seconds);
    /// A queued run's place and likely wait.
    static QString wait(const QueuedRun& run);
    /// "Name (login)", or the login alone if that is their name.
    static QString person(const Person& person);
    /// The first few, and how many more there are.
    static QString some_of(const QStringList& names);
    static QString logins(const std::vector<Person>& people);
    /// A course, or one section of it.
    static QString group(const Course& course, const std::optional<std::string>& section);
    static QStringList sections(const Course& course);
    static QString devices(const api::Lab& lab, const Pool& pool);
    static QString why_offline(const Machine& machine);
    /// "09:30"
    static QString time_of_day(int minute);
    /// "Mon 09:00–11:00"
    static QString weekly(const WeeklyTime& time);
};

inline QString text(const std::string& utf8) {
    return QString::fromStdString(utf8);
}

/// Tooltips take anything that looks like HTML for HTML; this keeps `plain` as it is.
QString plain_tooltip(const QString& plain);

/// Menus and buttons take an ampersand for the mark of a shortcut key; this keeps `plain` as it is.
QString plain_entry(QString plain);

/// Puts pc-2 before pc-10.
bool comes_before(const QString& one, const QString& other);

/// The record with this id, or null.
template <class Record, class Id>
const Record* find_by_id(const std::vector<Record>& records, Id id) {
    const auto found = std::ranges::find(records, id, &Record::id);
    return found == records.end() ? nullptr : &*found;
}

/// The hub also lists the courses that a person only takes.
inline bool may_manage(const Person& person, const Course& course) {
    return person.role == Role::admin || find_by_id(course.instructors, person.id) != nullptr;
}

} // namespace warproom::desktop

Q_DECLARE_METATYPE(warproom::desktop::Status)

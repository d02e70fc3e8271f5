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
};

inline QString text(const std::string& utf8) {
    return QString::fromStdString(utf8);
}

/// Tooltips take anything that looks like HTML for HTML; this keeps `plain` as it is.
QString plain_tooltip(const QString& plain);

/// The record with this id, or null.
template <class Record, class Id>
const Record* find_by_id(const std::vector<Record>& records, Id id) {
    const auto found = std::ranges::find(records, id, &Record::id);
    return found == records.end() ? nullptr : &*found;
}

} // namespace warproom::desktop

Q_DECLARE_METATYPE(warproom::desktop::Status)

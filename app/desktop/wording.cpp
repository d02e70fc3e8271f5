#include "app/desktop/wording.hpp"

#include <QDateTime>
#include <QLocale>

namespace warproom::desktop {

QString Wording::duration(std::optional<double> seconds) {
    if (!seconds) {
        return unknown();
    }
    const QLocale locale;
    if (*seconds < 0.9995) {
        return tr("%1 ms").arg(locale.toString(*seconds * 1000, 'f', *seconds < 0.00995 ? 1 : 0));
    }
    if (*seconds < 59.95) {
        return tr("%1 s").arg(locale.toString(*seconds, 'f', *seconds < 9.995 ? 2 : 1));
    }
    const qint64 whole = qRound64(*seconds);
    return whole < 3600 ? tr("%1 min %2 s").arg(whole / 60).arg(whole % 60)
                        : tr("%1 h %2 min").arg(whole / 3600).arg(whole % 3600 / 60);
}

QString Wording::bytes(std::uint64_t count) {
    return QLocale().formattedDataSize(static_cast<qint64>(count), 1);
}

QString Wording::percent(std::optional<double> fraction) {
    return fraction ? tr("%1%").arg(qRound(*fraction * 100)) : unknown();
}

QString Wording::moment(Timestamp time) {
    const QDateTime when = QDateTime::fromMSecsSinceEpoch(qRound64(time * 1000));
    return QLocale().toString(when, when.date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm");
}

QString Wording::role(Role role) {
    switch (role) {
    case Role::admin:
        return tr("Admin");
    case Role::instructor:
        return tr("Instructor");
    case Role::student:
        break;
    }
    return tr("Student");
}

Status Wording::outcome(Outcome outcome) {
    switch (outcome) {
    case Outcome::ok:
        return {tr("Succeeded"), "tick", Tone::good};
    case Outcome::failed:
        return {tr("Failed"), "cross", Tone::bad};
    case Outcome::crashed:
        return {tr("Crashed"), "cross", Tone::bad};
    case Outcome::compile_error:
        return {tr("Compile error"), "cross", Tone::bad};
    case Outcome::gpu_fault:
        return {tr("GPU fault"), "cross", Tone::bad};
    case Outcome::time_limit:
        return {tr("Time limit"), "warning", Tone::warning};
    case Outcome::memory_limit:
        return {tr("Memory limit"), "warning", Tone::warning};
    case Outcome::cancelled:
        return {tr("Stopped"), "stop", Tone::neutral};
    case Outcome::lab_failure:
        break;
    }
    return {tr("Lab failure"), "warning", Tone::warning};
}

Status Wording::state(const Device& device) {
    if (!device.online) {
        return {tr("Offline"), "ring", Tone::neutral};
    }
    return device.running > 0 ? Status{tr("%1 running").arg(device.running), "play", Tone::accent}
                              : Status{tr("Ready"), "dot", Tone::good};
}

QStringList Wording::part_names() {
    return {tr("Queue"), tr("Forwarding"), tr("Device"), tr("Host"), tr("Not measured")};
}

QString Wording::grant(const api::Lab& lab, const Assignment& assignment) {
    if (const Pool* pool = assignment.pool ? find_by_id(lab.pools, *assignment.pool) : nullptr) {
        return tr("Pool %1").arg(text(pool->name));
    }
    const Device* device = assignment.device ? find_by_id(lab.devices, *assignment.device) : nullptr;
    return device != nullptr ? text(device->label) : unknown();
}

QString plain_tooltip(const QString& plain) {
    const char* wrapping = plain.size() > 240 ? "pre-wrap" : "pre";
    return QString("<p style='white-space:%1'>%2</p>").arg(wrapping, plain.toHtmlEscaped());
}

} // namespace warproom::desktop

#include "app/desktop/wording.hpp"

#include <QCollator>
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
    if (device.problem) {
        return {tr("Problem"), "warning", Tone::bad};
    }
    if (device.draining) {
        return {device.running > 0 ? tr("Draining") : tr("Drained"), "stop", Tone::warning};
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

QString Wording::span(double seconds) {
    const qint64 whole = std::max<qint64>(qRound64(seconds), 1);
    if (whole < 60) {
        return tr("%1 s").arg(whole);
    }
    const qint64 minutes = (whole + 30) / 60;
    return minutes < 60 ? tr("%1 min").arg(minutes) : tr("%1 h %2 min").arg(minutes / 60).arg(minutes % 60);
}

QString Wording::wait(const QueuedRun& run) {
    return run.wait_s ? tr("Place %1, about %2 to wait").arg(run.place).arg(span(*run.wait_s))
                      : tr("Place %1 in the queue").arg(run.place);
}

QString Wording::person(const Person& person) {
    return person.name.empty() || person.name == person.login
               ? text(person.login)
               : tr("%1 (%2)").arg(text(person.name), text(person.login));
}

QString Wording::some_of(const QStringList& names) {
    constexpr qsizetype most = 6;
    return names.size() <= most
               ? names.join(", ")
               : tr("%1 and %2 more")
                     .arg(names.first(most - 1).join(", "), QString::number(names.size() - most + 1));
}

QString Wording::logins(const std::vector<Person>& people) {
    QStringList names;
    for (const Person& each : people) {
        names << text(each.login);
    }
    return some_of(names);
}

QString Wording::group(const Course& course, const std::optional<std::string>& section) {
    return section ? tr("%1, %2").arg(text(course.name), text(*section)) : text(course.name);
}

QStringList Wording::sections(const Course& course) {
    QStringList names;
    for (const Student& student : course.students) {
        if (student.section) {
            names << text(*student.section);
        }
    }
    names.removeDuplicates();
    std::sort(names.begin(), names.end(), comes_before);
    return names;
}

QString Wording::devices(const api::Lab& lab, const Pool& pool) {
    QStringList labels;
    for (const DeviceId id : pool.devices) {
        if (const Device* device = find_by_id(lab.devices, id)) {
            labels << text(device->label);
        }
    }
    return labels.isEmpty() ? tr("No devices") : labels.join(", ");
}

QString Wording::why_offline(const Machine& machine) {
    if (machine.offline_reason) {
        return text(*machine.offline_reason);
    }
    return machine.last_seen ? tr("Last seen %1").arg(moment(*machine.last_seen)) : QString();
}

QString Wording::time_of_day(int minute) {
    return QString::asprintf("%02d:%02d", minute / 60, minute % 60);
}

QString Wording::weekly(const WeeklyTime& time) {
    return tr("%1 %2–%3")
        .arg(QLocale().dayName(time.weekday, QLocale::ShortFormat), time_of_day(time.from_minute),
             time_of_day(time.to_minute));
}

QString plain_entry(QString plain) {
    return plain.replace('&', "&&");
}

bool comes_before(const QString& one, const QString& other) {
    static const QCollator order = [] {
        QCollator collator;
        if (collator.locale() == QLocale::c()) {
            collator.setLocale(QLocale::English); // the C locale compares digits one by one
        }
        collator.setNumericMode(true);
        return collator;
    }();
    return order(one, other);
}

QString plain_tooltip(const QString& plain) {
    const char* wrapping = plain.size() > 240 ? "pre-wrap" : "pre";
    return QString("<p style='white-space:%1'>%2</p>").arg(wrapping, plain.toHtmlEscaped());
}

} // namespace warproom::desktop

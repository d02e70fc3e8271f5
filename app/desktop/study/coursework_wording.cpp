#include "app/desktop/study/coursework_wording.hpp"

#include <QLocale>

#include <cmath>

namespace warproom::desktop {

QTimeZone CourseworkWording::zone(const api::Lab& lab) {
    const QTimeZone named(QByteArray::fromStdString(lab.time_zone));
    return named.isValid() ? named : QTimeZone::utc();
}

QString CourseworkWording::time(const api::Lab& lab, Timestamp time) {
    const QTimeZone there = zone(lab);
    const QDateTime when = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(time), there);
    const int this_year = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(lab.now), there).date().year();
    return QLocale().toString(when, when.date().year() == this_year ? "ddd d MMM HH:mm "
                                                                    : "ddd d MMM yyyy HH:mm ") +
           there.abbreviation(when);
}

QString CourseworkWording::distance(double seconds) {
    constexpr double day = 24 * 3600;
    const double size = std::abs(seconds);
    const QString span =
        size >= 2 * day ? tr("%1 days").arg(static_cast<int>(size / day)) : Wording::span(size);
    return (seconds >= 0 ? tr("in %1") : tr("%1 ago")).arg(span);
}

Status CourseworkWording::verdict(Verdict verdict) {
    switch (verdict) {
    case Verdict::passed:
        return {tr("Passed"), "tick", Tone::good};
    case Verdict::wrong_output:
        return {tr("Wrong output"), "cross", Tone::bad};
    case Verdict::too_slow:
        return {tr("Too slow"), "clock", Tone::warning};
    case Verdict::ended_badly:
        return {tr("Ended badly"), "warning", Tone::bad};
    case Verdict::time_limit:
        return {tr("Time limit"), "stop", Tone::bad};
    case Verdict::compile_error:
        return {tr("Compile error"), "code", Tone::bad};
    case Verdict::skipped:
        return {tr("Skipped"), "ring", Tone::neutral};
    case Verdict::lab_failure:
        break;
    }
    return {tr("Lab failure"), "server", Tone::warning};
}

QString CourseworkWording::points(double points) {
    return QLocale().toString(std::round(points * 100) / 100, 'f', QLocale::FloatingPointShortest);
}

QString CourseworkWording::points(double points, double possible) {
    return tr("%1 of %2").arg(CourseworkWording::points(points), CourseworkWording::points(possible));
}

QString CourseworkWording::mark(const Mark& mark) {
    return mark.points ? points(*mark.points, mark.possible) : Wording::unknown();
}

QString CourseworkWording::lateness(const Submission& submission) {
    const QString days =
        submission.days_late == 1 ? tr("1 day late") : tr("%1 days late").arg(submission.days_late);
    return submission.penalty_percent > 0 ? tr("%1, −%2%").arg(days, points(submission.penalty_percent))
                                          : days;
}

Status CourseworkWording::state(const api::MyExercise& exercise, Timestamp now) {
    switch (exercise.access) {
    case Access::not_yet:
        return {tr("Not open yet"), "clock", Tone::neutral};
    case Access::other_pc:
        return {tr("Exam PCs only"), "pc", Tone::warning};
    case Access::exam_only:
        return {tr("After the exam"), "key", Tone::neutral};
    case Access::open:
    case Access::closed:
        break;
    }
    if (exercise.mark.unmarked > 0) {
        return {tr("Being marked"), "clock", Tone::accent};
    }
    if (exercise.mark.points) {
        return {tr("Marked"), "tick", Tone::good};
    }
    if (exercise.access == Access::closed) {
        return {tr("Closed"), "stop", Tone::neutral};
    }
    if (exercise.due && now > *exercise.due) {
        return {tr("Overdue"), "warning", Tone::bad};
    }
    return exercise.saved ? Status{tr("Started"), "play", Tone::accent}
                          : Status{tr("Open"), "ring", Tone::accent};
}

QString CourseworkWording::terms(const api::Lab& lab, const api::MyExercise& exercise, Timestamp now) {
    QStringList facts;
    if (exercise.exam) {
        facts << tr("Exam");
    }
    if (exercise.access == Access::not_yet && exercise.opens) {
        facts << tr("Opens %1").arg(time(lab, *exercise.opens));
    }
    facts << (exercise.due ? (exercise.extended ? tr("Extended to %1, %2") : tr("Due %1, %2"))
                                 .arg(time(lab, *exercise.due), distance(*exercise.due - now))
                           : tr("No deadline"));
    if (exercise.access == Access::closed) {
        facts << tr("Closed");
    } else if (exercise.closes && exercise.closes != exercise.due) {
        facts << tr("Closes %1").arg(time(lab, *exercise.closes));
    }
    if (exercise.due && exercise.late_percent > 0 && exercise.closes != exercise.due) {
        facts << tr("−%1% a day late").arg(points(exercise.late_percent));
    }
    return facts.join("  ·  ");
}

} // namespace warproom::desktop

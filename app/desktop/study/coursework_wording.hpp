#pragma once

#include "app/desktop/wording.hpp"
#include "core/protocol/coursework/routes.hpp"

#include <QTimeZone>

namespace warproom::desktop {

/// How deadlines, verdicts and marks read, the same for students and instructors.
class CourseworkWording {
    Q_DECLARE_TR_FUNCTIONS(CourseworkWording)

public:
    static QTimeZone zone(const api::Lab& lab);
    /// "Fri 5 Feb 17:00 CET", in the lab's zone whatever this machine's is.
    static QString time(const api::Lab& lab, Timestamp time);
    /// "in 3 days", "2 h 5 min ago"
    static QString distance(double seconds);
    /// "2.5", with at most two decimals.
    static QString points(double points);
    /// "2.5 of 8"
    static QString points(double points, double possible);
    static QString mark(const Mark& mark);
    static QString lateness(const Submission& submission);
    static Status verdict(Verdict verdict);
    static Status state(const api::MyExercise& exercise, Timestamp now);
    /// Its times and penalty, in one line.
    static QString terms(const api::Lab& lab, const api::MyExercise& exercise, Timestamp now);
};

/// Whether the student may see it here and now.
inline bool is_readable(const api::MyExercise& exercise) {
    return exercise.access == Access::open || exercise.access == Access::closed;
}

} // namespace warproom::desktop

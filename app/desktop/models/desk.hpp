#pragma once

#include "app/desktop/models/record_model.hpp"

namespace warproom::desktop {

/// All that the room shows of one lab PC, on the map and in the table alike.
struct Desk {
    MachineId id{};
    QString name;
    QString address;
    std::optional<Seat> seat;
    Status status;
    QString brief;               ///< the status in a word or two, with the device or the place in the queue
    QString detail;              ///< what runs or waits there, or why it is offline
    QString login;               ///< of who is seated
    QString person;              ///< their name and login
    std::optional<QString> hand; ///< the note of a raised hand
    std::vector<RunId> runs;     ///< running or queued
    RecordModel::Cell assigned;

    /// Several lines, for a tooltip or a screen reader.
    QString description() const;
};

/// This many failed runs in a row are pointed out to the instructor.
inline constexpr int failures_worth_a_look = 3;

/// The lab's PCs, in the order of their names.
std::vector<Desk> make_desks(const api::Lab& lab, const std::vector<Course>& courses = {});

/// The machine's own assignment outside the timetable, or null.
const Assignment* assignment_of(const api::Lab& lab, MachineId machine);

} // namespace warproom::desktop

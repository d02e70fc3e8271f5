#include "server/hub/assignments.hpp"

#include "core/lab/naming.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

constexpr const char* time_zone_setting = "time_zone";

/// As the roster spells it.
std::string section_of(const Course& course, const std::string& name) {
    std::set<std::string> known;
    for (const Student& student : course.students) {
        if (student.section) {
            known.insert(*student.section);
        }
    }
    std::string list;
    for (const std::string& section : known) {
        if (known.contains(name) ? section == name : folded(section) == folded(name)) {
            return section;
        }
        list += (list.empty() ? "" : ", ") + section;
    }
    throw Failure(Cause::not_found,
                  "The course '" + course.name + "' has no section '" + plain_text(name, 80) + "'. " +
                      (list.empty() ? "Assign the whole course, or import a roster with sections."
                                    : "It has " + list + "."));
}

} // namespace

Assignments::Assignments(Store& store, const Fleet& fleet, const Pools& pools, Announce announce)
    : store_(store), fleet_(fleet), pools_(pools), announce_(std::move(announce)),
      time_zone_(store.setting(time_zone_setting).value_or(machine_time_zone())) {}

MinuteOfWeek Assignments::now() {
    const Timestamp time = time_now();
    if (const auto minute = static_cast<std::int64_t>(time / 60); std::exchange(minute_, minute) != minute) {
        minute_of_week_ = minute_of_week(time, time_zone_);
    }
    return minute_of_week_;
}

Assignment Assignments::with_activity(Assignment assignment) {
    assignment.active = !assignment.weekly || covers(*assignment.weekly, now());
    return assignment;
}

Entitlement Assignments::entitlement_of(const Assignment& assignment) {
    return {with_activity(assignment), assignment.course       ? std::vector{*assignment.course}
                                       : assignment.instructor ? store_.courses_taught(*assignment.instructor)
                                                               : std::vector<CourseId>()};
}

std::vector<Assignment> Assignments::reservations() {
    std::vector<Assignment> today = store_.timetable(now().weekday);
    std::erase_if(today, [this](const Assignment& entry) { return !covers(*entry.weekly, now()); });
    return today;
}

void Assignments::follow_timetable() {
    std::vector<AssignmentId> in_force;
    for (const Assignment& reservation : reservations()) {
        in_force.push_back(reservation.id);
    }
    if (std::exchange(in_force_, in_force) != in_force) {
        announce_(api::Change::lab);
    }
}

std::vector<Assignment> Assignments::seen_by(const Caller& caller, const std::vector<Person>& people) {
    const Role role = caller.person->role;
    std::vector<Assignment> seen =
        role == Role::student ? store_.assignments_of(caller.person->id, std::nullopt) : store_.assignments();
    if (role == Role::instructor) {
        std::set<PersonId> ids;
        for (const Person& person : people) {
            ids.insert(person.id);
        }
        const std::vector<CourseId> taught = store_.courses_taught(caller.person->id);
        std::erase_if(seen, [&](const Assignment& assignment) {
            return !assignment.weekly &&
                   ((assignment.person && !ids.contains(*assignment.person)) ||
                    (assignment.course && std::ranges::count(taught, *assignment.course) == 0));
        });
    }
    for (Assignment& assignment : seen) {
        assignment = with_activity(std::move(assignment));
    }
    return seen;
}

Offer Assignments::offer_for(const Person& person, std::optional<MachineId> machine,
                             DevicePreference preference, bool exclusive,
                             const std::vector<DeviceKind>& builds) {
    Requester requester{
        .login = person.login, .preference = preference, .exclusive = exclusive, .builds = builds};
    if (machine) {
        requester.machine = fleet_.find(*machine)->machine.name;
    }
    for (const Assignment& assignment : store_.assignments_of(person.id, machine)) {
        requester.entitlements.push_back(entitlement_of(assignment));
    }
    const std::vector<Pool> pools = store_.pools();
    return make_offer_with(pools_.prospects(), requester, reservations(), pools, pools_.devices(pools));
}

Offer Assignments::offer_for(const Caller& caller, std::optional<MachineId> machine,
                             DevicePreference preference, bool exclusive,
                             const std::vector<DeviceKind>& builds) {
    if (!caller.is_errand) {
        return offer_for(*caller.person, machine, preference, exclusive, builds);
    }
    Offer offer = offer_for(*caller.person, caller.errand_route.machine, DevicePreference::gpu, exclusive);
    std::erase_if(offer.devices, [&](const OfferedDevice& offered) {
        return offered.device.id != caller.errand_route.device;
    });
    if (offer.devices.empty()) {
        throw Failure(Cause::no_device, "The GPU that was being measured takes no runs now. Measure again.");
    }
    return offer;
}

std::string Assignments::describe(const Assignment& assignment) {
    const std::string holder = assignment.person ? "person " + store_.person(*assignment.person).login
                               : assignment.machine
                                   ? "machine " + fleet_.find(*assignment.machine)->machine.name
                                   : "course " + assignment.course_name.value_or("");
    return holder + (assignment.section ? ", section " + *assignment.section : "") +
           (assignment.pool ? ": pool " + name_of(store_.pools(), *assignment.pool, &Pool::name)
                            : ": device " + name_of(fleet_.devices(), *assignment.device, &Device::label)) +
           (assignment.weekly ? ", " + format_weekly(*assignment.weekly) : "");
}

Assignment Assignments::checked(const api::Assign& request, const Caller& caller) {
    const int holders = (request.person ? 1 : 0) + (request.machine ? 1 : 0) + (request.course ? 1 : 0);
    if (holders != 1 || request.pool.has_value() == request.device.has_value()) {
        throw Failure(Cause::bad_input,
                      "Give exactly one of 'person', 'machine' and 'course', and exactly one "
                      "of 'pool' and 'device'.");
    }
    if (request.section && !request.course) {
        throw Failure(Cause::bad_input, "A 'section' needs its 'course'.");
    }
    if (request.weekly) {
        check_weekly(*request.weekly);
    }
    const EnrolledMachine* holder = request.machine ? &fleet_.get(*request.machine) : nullptr;
    if (holder != nullptr && holder->machine.kind == MachineKind::server) {
        throw Failure(Cause::bad_input, "'" + holder->machine.name +
                                            "' is a GPU server. Assign devices to a lab PC or to a person.");
    }
    if (request.person) {
        person_in_reach(store_, caller, *request.person);
    }
    Assignment assignment{.person = request.person,
                          .machine = request.machine,
                          .pool = request.pool,
                          .device = request.device,
                          .course = request.course,
                          .weekly = request.weekly};
    if (request.course) {
        const Course course = course_in_reach(store_, caller, *request.course);
        if (request.section) {
            assignment.section = section_of(course, *request.section);
        }
    } else if (!caller.is_admin()) {
        assignment.instructor = caller.person->id;
    }
    return assignment;
}

bool Assignments::caller_has_say(const Caller& caller, const Assignment& assignment) {
    return caller.is_admin() ||
           has_say(entitlement_of({.instructor = caller.person->id}), entitlement_of(assignment));
}

void Assignments::require_say(const Caller& caller, const Assignment& assignment) {
    if (!caller_has_say(caller, assignment)) {
        throw Failure(
            Cause::forbidden,
            assignment.course ? "That assignment belongs to the course '" + *assignment.course_name +
                                    "'. Ask one of its instructors, or an admin, to remove it."
            : assignment.instructor ? "That is assigned by '" + store_.person(*assignment.instructor).login +
                                          "', for another course. Ask them, or an admin, to remove it."
                                    : "An admin made that timetable entry. Ask one to remove it.");
    }
}

void Assignments::require_free_time(const Caller& caller, const Assignment& assignment) {
    const std::vector<Pool> pools = store_.pools();
    const std::vector<DeviceId> wanted = devices_of(assignment, pools);
    for (const Assignment& entry : store_.timetable(assignment.weekly->weekday)) {
        const std::vector<DeviceId> reserved = devices_of(entry, pools);
        const auto shared = std::ranges::find_first_of(wanted, reserved);
        if (overlap(*entry.weekly, *assignment.weekly) && shared != wanted.end() &&
            !caller_has_say(caller, entry)) {
            throw Failure(Cause::conflict,
                          name_of(fleet_.devices(), *shared, &Device::label) + " is reserved on " +
                              format_weekly(*entry.weekly) +
                              (entry.course ? " for the course '" + *entry.course_name + "'" : "") +
                              ". Choose another time or device, or ask an admin to share it.");
        }
    }
}

Assignment Assignments::handle(const api::Assign& request, const Caller& caller) {
    Assignment assignment = checked(request, caller);
    if (assignment.weekly) {
        require_free_time(caller, assignment);
    }
    if (const auto replaced = store_.replaced_by(assignment)) {
        require_say(caller, *replaced);
    }
    audited(store_, caller, "assign", [&] {
        assignment = store_.assign(assignment);
        return describe(assignment);
    });
    announce_(api::Change::lab);
    return with_activity(assignment);
}

api::Done Assignments::handle(const api::Unassign& request, const Caller& caller) {
    const std::vector<Assignment> reached = seen_by(caller, people_in_reach(store_, caller));
    const auto found = std::ranges::find(reached, request.id, &Assignment::id);
    if (found == reached.end()) {
        throw Failure(Cause::not_found, "There is no assignment with the id " +
                                            std::to_string(number(request.id)) +
                                            ". `warproom assign list` shows those within your reach.");
    }
    require_say(caller, *found);
    audited(store_, caller, "assign.remove", [&] {
        store_.unassign(request.id);
        return describe(*found);
    });
    announce_(api::Change::lab);
    return {};
}

api::Done Assignments::handle(const api::SetTimeZone& request, const Caller& caller) {
    check_time_zone(request.name);
    audited(store_, caller, "timetable.zone", [&] {
        store_.save_setting(time_zone_setting, request.name);
        return request.name;
    });
    time_zone_ = request.name;
    minute_.reset();
    announce_(api::Change::lab);
    return {};
}

} // namespace warproom

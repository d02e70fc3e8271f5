#include "core/statistics/selection.hpp"

#include "core/failure/failure.hpp"

namespace warproom {
namespace {

template <class Entry, class Id>
void require_known(const std::vector<Entry>& entries, const std::optional<Id>& id, const char* kind) {
    if (id && std::ranges::count(entries, number(*id), &Entry::id) == 0) {
        throw Failure(Cause::not_found, std::string("There is no ") + kind + " with the id " +
                                            std::to_string(number(*id)) +
                                            " within your reach. Take it out of the filter.");
    }
}

} // namespace

Selection::Selection(const Directory& directory, const std::vector<std::string>& exercises,
                     const api::UseFilter& filter) {
    require_known(directory.people, filter.person, "person");
    require_known(directory.courses, filter.course, "course");
    require_known(directory.pools, filter.pool, "pool");
    require_known(directory.machines, filter.machine, "machine");
    choose_people(directory, filter);
    choose_devices(directory, filter);
    if (filter.exercise) {
        exercise_ = std::ranges::find(exercises, *filter.exercise) - exercises.begin();
    }
}

void Selection::choose_people(const Directory& directory, const api::UseFilter& filter) {
    since_.assign(id_limit(directory.people), for_ever);
    until_.assign(since_.size(), for_ever);
    std::vector<Timestamp> in_course(since_.size(), filter.course ? for_ever : -for_ever);
    for (const Directory::CoursePlace& place : directory.course_places) {
        if (filter.course == CourseId{place.course} && place.person < std::ssize(in_course)) {
            in_course[place.person] = place.since;
            until_[place.person] = place.until;
        }
    }
    for (const Directory::PersonEntry& person : directory.people) {
        if (!filter.person || filter.person == PersonId{person.id}) {
            since_[person.id] = std::max(person.since, in_course[person.id]);
            until_[person.id] = std::min(person.until, until_[person.id]);
        }
    }
}

void Selection::choose_devices(const Directory& directory, const api::UseFilter& filter) {
    const auto is_on_machine = [&](const Directory::DeviceEntry& device) {
        return filter.machine == MachineId{device.machine};
    };
    const bool is_server = std::ranges::any_of(directory.devices, is_on_machine);
    if (filter.machine && !is_server) {
        pc_ = number(*filter.machine);
    }
    any_device_ = !filter.pool && !is_server;
    devices_.resize(id_limit(directory.devices));
    for (const Directory::DeviceEntry& device : directory.devices) {
        const auto is_its_place = [&](const Directory::PoolPlace& place) {
            return filter.pool == PoolId{place.pool} && place.device == device.id;
        };
        if ((!is_server || is_on_machine(device)) &&
            (!filter.pool || std::ranges::any_of(directory.pool_places, is_its_place))) {
            devices_[device.id] = 1;
        }
    }
}

} // namespace warproom

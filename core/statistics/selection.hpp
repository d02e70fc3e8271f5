#pragma once

#include "core/protocol/statistics/routes.hpp"
#include "core/statistics/run_history.hpp"

namespace warproom {

/// The lab's names and groups as they are now, as far as one viewer may know them.
struct Directory {
    struct Entry {
        std::int32_t id = 0;
        std::string name;
    };
    struct PersonEntry {
        std::int32_t id = 0;
        std::string name;
        Timestamp since = 0;        ///< the viewer may see their runs from then on
        Timestamp until = for_ever; ///< and up to then
    };
    struct DeviceEntry {
        std::int32_t id = 0;
        std::string name;
        std::int32_t machine = 0;
    };
    struct PoolPlace {
        std::int32_t pool = 0;
        std::int32_t device = 0;
    };
    struct CoursePlace {
        std::int32_t course = 0;
        std::int32_t person = 0;
        std::optional<std::string> section;
        Timestamp since = 0;
        Timestamp until = for_ever; ///< the end of an archived course's term
    };

    // Those with ids are in the order of them.
    std::vector<PersonEntry> people;
    std::vector<Entry> machines;
    std::vector<DeviceEntry> devices;
    std::vector<Entry> pools;
    std::vector<Entry> courses;
    std::vector<PoolPlace> pool_places;
    std::vector<CoursePlace> course_places;
};

/// Says which runs a viewer may see and a filter lets through. The period is not its concern.
class Selection {
public:
    /// Throws Failure (not_found) if the filter names something that the directory lacks.
    Selection(const Directory& directory, const std::vector<std::string>& exercises,
              const api::UseFilter& filter);

    bool has(const RunFact& fact) const {
        return static_cast<std::size_t>(fact.person) < since_.size() && fact.started >= since_[fact.person] &&
               fact.started <= until_[fact.person] && (any_device_ || has_device(fact.device)) &&
               (!pc_ || fact.machine == *pc_) && (!exercise_ || fact.exercise == *exercise_);
    }
    bool has_device(std::int32_t device) const {
        return static_cast<std::size_t>(device) < devices_.size() && devices_[device] != 0;
    }
    /// Above the id of everyone whom it has.
    std::size_t person_limit() const { return since_.size(); }

private:
    void choose_people(const Directory& directory, const api::UseFilter& filter);
    void choose_devices(const Directory& directory, const api::UseFilter& filter);

    std::vector<Timestamp> since_; ///< by person
    std::vector<Timestamp> until_;
    std::vector<char> devices_;
    bool any_device_ = true; ///< or none at all
    std::optional<std::int32_t> pc_;
    std::optional<std::int32_t> exercise_;
};

/// The size of a table that has a place for each of their ids, and for 0.
template <class Entry>
std::size_t id_limit(const std::vector<Entry>& entries) {
    return entries.empty() ? 1 : static_cast<std::size_t>(entries.back().id) + 1;
}

} // namespace warproom

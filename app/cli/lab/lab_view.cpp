#include "app/cli/lab/lab_view.hpp"

#include "core/lab/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace warproom::cli {
namespace {

constexpr std::size_t most_names_listed = 30;

template <class Record, class Filter = bool (*)(const Record&)>
const Record& find_named(
    const std::vector<Record>& records, std::string Record::* field, const std::string& name,
    const std::string& noun, const std::string& when_none,
    Filter counts = [](const Record&) { return true; }) {
    std::vector<std::string> known;
    for (const Record& record : records) {
        if (counts(record)) {
            if (record.*field == name) {
                return record;
            }
            known.push_back(record.*field);
        }
    }
    if (known.size() > most_names_listed) {
        const std::size_t more = known.size() - most_names_listed;
        known.resize(most_names_listed);
        known.push_back(std::to_string(more) + " more");
    }
    throw Failure(Cause::not_found,
                  "There is no " + noun + " '" + name + "'. " +
                      (known.empty() ? when_none : "You can choose from " + join(known) + "."));
}

/// A student is not told the name of everything that their records refer to.
template <class Record>
std::optional<std::string> name_of(const std::vector<Record>& records, std::string Record::* field,
                                   std::optional<decltype(Record::id)> id) {
    if (!id) {
        return std::nullopt;
    }
    const auto found = std::ranges::find(records, *id, &Record::id);
    return found != records.end() ? (*found).*field : "#" + std::to_string(number(*id));
}

std::string format_time(const std::tm& parts, const char* pattern) {
    char text[40];
    return {text, std::strftime(text, sizeof text, pattern, &parts)};
}

} // namespace

const Person& LabView::find_person(const std::string& login) const {
    return find_named(lab_.people, &Person::login, login, "person", "Add one with 'warproom person add'.");
}

const Machine& LabView::find_pc(const std::string& name) const {
    return find_named(lab_.machines, &Machine::name, name, "lab PC",
                      "Enrol one with a code from 'warproom machine join-code pc'.",
                      [](const Machine& machine) { return machine.kind == MachineKind::pc; });
}

const Machine& LabView::find_machine(const std::string& name, std::optional<MachineKind> kind) const {
    if (!kind && std::ranges::count(lab_.machines, name, &Machine::name) > 1) {
        throw Failure(Cause::bad_input, "A GPU server and a lab PC are both called '" + name +
                                            "'. Add --kind server or --kind pc.");
    }
    return find_named(lab_.machines, &Machine::name, name, "machine",
                      "Enrol one with a code from 'warproom machine join-code'.",
                      [kind](const Machine& machine) { return machine.kind == kind.value_or(machine.kind); });
}

const Pool& LabView::find_pool(const std::string& name) const {
    return find_named(lab_.pools, &Pool::name, name, "pool", "Make one with 'warproom pool set'.");
}

const Device& LabView::find_device(const std::string& label) const {
    return find_named(lab_.devices, &Device::label, label, "device",
                      "Enrol a server with a code from 'warproom machine join-code server'.");
}

JsonObject LabView::json(const Person& person) {
    return JsonObject()
        .add("id", number(person.id))
        .add("login", person.login)
        .add("name", person.name)
        .add("role", to_string(person.role));
}

JsonObject LabView::json(const Device& device) {
    return JsonObject()
        .add("id", number(device.id))
        .add("label", device.label)
        .add("kind", to_string(device.description.kind))
        .add("name", device.description.name)
        .add("memory_bytes", device.description.memory_bytes)
        .add("online", device.online)
        .add("running", device.running)
        .add("runs_at_once", device.runs_at_once)
        .add("draining", device.draining)
        .add("problem", device.problem)
        .add("busy", device.load.busy)
        .add("memory_used_bytes", device.load.memory_used_bytes)
        .add("temperature_c", device.load.temperature_c);
}

JsonObject LabView::json(const Machine& machine) const {
    return JsonObject()
        .add("id", number(machine.id))
        .add("name", machine.name)
        .add("kind", to_string(machine.kind))
        .add("address", machine.address)
        .add("online", machine.online)
        .add("last_seen", machine.last_seen ? std::optional(format_utc(*machine.last_seen)) : std::nullopt)
        .add("offline_reason", machine.offline_reason)
        .add("seated", machine.seated)
        .add("seat", machine.seat ? std::optional(JsonObject()
                                                      .add("room", machine.seat->room)
                                                      .add("row", machine.seat->row + 1)
                                                      .add("column", machine.seat->column + 1))
                                  : std::nullopt)
        .add("failures_in_a_row", machine.failures_in_a_row)
        .add("devices", labels(machine));
}

JsonObject LabView::json(const Pool& pool) const {
    return JsonObject()
        .add("id", number(pool.id))
        .add("name", pool.name)
        .add("devices", labels(pool))
        .add("runs_at_once", pool.rules.runs_at_once)
        .add("runs_per_person", pool.rules.runs_per_person)
        .add("memory_bytes", pool.rules.limits.memory_bytes)
        .add("run_s", pool.rules.limits.run_s)
        .add("kernel_s", pool.rules.limits.kernel_s)
        .add("idle_s", pool.rules.limits.idle_s);
}

JsonObject LabView::json(const Assignment& assignment) const {
    return JsonObject()
        .add("id", number(assignment.id))
        .add("machine", name_of(lab_.machines, &Machine::name, assignment.machine))
        .add("person", name_of(lab_.people, &Person::login, assignment.person))
        .add("pool", name_of(lab_.pools, &Pool::name, assignment.pool))
        .add("device", name_of(lab_.devices, &Device::label, assignment.device))
        .add("course", assignment.course_name)
        .add("section", assignment.section)
        .add("weekly", assignment.weekly ? std::optional(format_weekly(*assignment.weekly)) : std::nullopt)
        .add("active", assignment.active);
}

std::string LabView::holder(const Assignment& assignment) const {
    if (assignment.course_name) {
        return "course " + *assignment.course_name +
               (assignment.section ? ", section " + *assignment.section : "");
    }
    const auto machine = name_of(lab_.machines, &Machine::name, assignment.machine);
    return machine ? "machine " + *machine
                   : "person " + name_of(lab_.people, &Person::login, assignment.person).value_or("");
}

std::string LabView::target(const Assignment& assignment) const {
    const auto pool = name_of(lab_.pools, &Pool::name, assignment.pool);
    return pool ? "pool " + *pool
                : "device " + name_of(lab_.devices, &Device::label, assignment.device).value_or("");
}

std::vector<std::string> LabView::labels(const Pool& pool) const {
    std::vector<std::string> found;
    found.reserve(pool.devices.size());
    for (const DeviceId id : pool.devices) {
        found.push_back(*name_of(lab_.devices, &Device::label, id));
    }
    return found;
}

std::vector<std::string> LabView::labels(const Machine& machine) const {
    std::vector<std::string> found;
    for (const Device& device : lab_.devices) {
        if (device.machine == machine.id) {
            found.push_back(device.label);
        }
    }
    return found;
}

std::string format_utc(Timestamp time) {
    const auto milliseconds = std::llround(time * 1000);
    const std::time_t seconds = milliseconds / 1000;
    std::tm parts{};
    ::gmtime_r(&seconds, &parts);
    return format_time(parts, "%Y-%m-%dT%H:%M:%S.") + std::to_string(1000 + milliseconds % 1000).substr(1) +
           "Z";
}

std::string format_local(Timestamp time) {
    const auto seconds = static_cast<std::time_t>(time);
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    return format_time(parts, "%Y-%m-%d %H:%M:%S");
}

} // namespace warproom::cli

// The part of Fleet that follows heartbeats, and their absence.

#include "core/lab/naming.hpp"
#include "core/lab/timetable.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/fleet.hpp"
#include "server/hub/log.hpp"

#include "core/failure/require.hpp"

#include <algorithm>
#include <cmath>

namespace warproom {
namespace {

constexpr std::size_t most_devices = 64;
constexpr std::size_t most_runs = 20'000;
constexpr double pc_saving_seconds = 60;
/// A tick that comes this late shows that the hub itself was not listening.
constexpr double late_tick_seconds = 4;

/// By the clock on the lab's wall.
std::string moment(Store& store, Timestamp time) {
    const std::optional<std::string> zone = store.setting("time_zone");
    return "at " + format_moment(time, zone ? *zone : machine_time_zone());
}

std::string service_of(const Machine& machine) {
    return machine.kind == MachineKind::server ? "node" : "agent";
}

void check_heartbeat(const api::Heartbeat& heartbeat, MachineKind kind) {
    require(heartbeat.devices.empty() || kind == MachineKind::server,
            "A lab PC cannot offer devices. Enrol it as a GPU server with `warproom node --join CODE`.");
    require(heartbeat.port ? *heartbeat.port > 0 && *heartbeat.port < 65536 : heartbeat.devices.empty(),
            "The field 'port' must be the node's port, from 1 to 65535.");
    require(heartbeat.devices.size() <= most_devices, "A GPU server may offer at most 64 devices.");
    require(heartbeat.runs.size() <= (kind == MachineKind::server ? most_runs : 0),
            "Only a GPU server's heartbeat may name runs, and at most 20000.");
    if (heartbeat.host) {
        check_host(*heartbeat.host);
    }
    std::set<std::string> keys;
    for (const auto& [description, load, problem] : heartbeat.devices) {
        require(!description.key.empty() && plain_text(description.key, 200) == description.key &&
                    keys.insert(description.key).second,
                "Each device needs a 'key' of its own, of 1 to 200 bytes.");
        require(description.kind != DeviceKind::opencl || description.opencl.has_value(),
                "A device of the kind 'opencl' needs the field 'opencl'.");
    }
}

auto fields_of(const DeviceDescription& device) {
    return std::tie(device.name, device.memory_bytes, device.architecture, device.processors,
                    device.double_precision, device.opencl);
}

auto fields_of(const DeviceLoad& load) {
    return std::tie(load.busy, load.memory_used_bytes, load.temperature_c);
}

void take_offline(Device& device) {
    device.online = false;
    device.load = {};
    device.problem.reset();
}

} // namespace

Fleet::Fleet(Store& store, Announce announce, bool trust_last_seen)
    : store_(store), announce_(std::move(announce)), ticked_(steady_now()), awake_since_(ticked_) {
    for (const EnrolledMachine& enrolled : store_.machines()) {
        Presence& presence =
            machines_[enrolled.machine.id] = {.enrolled = enrolled, .heard = ticked_, .used = ticked_};
        Machine& machine = presence.enrolled.machine;
        const bool trusted =
            trust_last_seen && std::abs(time_now() - machine.last_seen.value_or(0)) < silence_seconds;
        if (machine.online ? !trusted : !machine.offline_reason) {
            machine.online = false;
            machine.offline_reason =
                "It has not been heard from since the hub started " + moment(store_, time_now()) + ".";
            presence.away = std::exchange(machine.seated, std::nullopt);
        }
    }
    for (Device& device : store_.devices()) {
        Presence& presence = machines_.at(device.machine);
        // A card that was taken out long ago has no recent sample.
        device.online = presence.enrolled.machine.online &&
                        !store_.usage(device.id, time_now() - silence_seconds, time_now(), 1).empty();
        presence.devices.push_back(device.id);
        devices_[device.id] = device;
    }
}

void Fleet::hand_to(MachineId id, const std::string& instance) {
    Presence& presence = machines_.at(id);
    // Another instance is another start of the computer, at which nobody is seated.
    if (std::exchange(presence.instance, instance) != instance) {
        presence.away.reset();
        if (std::exchange(presence.enrolled.machine.seated, std::nullopt)) {
            change(presence);
        }
    }
    presence.heard = steady_now();
    presence.told = time_now();
}

std::vector<DeviceId> Fleet::hear(MachineId id, const api::Heartbeat& heartbeat,
                                  const std::string& peer_address) {
    Presence& presence = machines_.at(id);
    Machine& machine = presence.enrolled.machine;
    if (heartbeat.instance && presence.instance.empty()) {
        presence.instance = plain_text(*heartbeat.instance, 200);
    } else if (heartbeat.instance && heartbeat.instance != presence.instance) {
        throw Failure(Cause::conflict, "Another computer has checked in as '" + machine.name +
                                           "', with a copy of this enrolment. Check in again.");
    }
    if (heartbeat.leaving) {
        machine.last_seen = time_now();
        log_info(title(machine) + " has stopped.");
        go_offline(presence, "It was shut down, or its " + service_of(machine) + " was stopped, " +
                                 moment(store_, *machine.last_seen) + ".");
        presence.instance.clear();
        save();
        return {};
    }
    check_heartbeat(heartbeat, machine.kind);
    std::vector<DeviceId> added;
    const bool devices_changed = hear_devices(presence, heartbeat.devices, added);

    const std::string& address = heartbeat.host ? *heartbeat.host : peer_address;
    const bool changed =
        !machine.online || machine.address != address || presence.enrolled.port != heartbeat.port;
    machine.online = true;
    machine.offline_reason.reset();
    machine.address = address;
    machine.last_seen = presence.told = time_now();
    presence.enrolled.port = heartbeat.port;
    presence.heard = steady_now();
    if (presence.away) {
        machine.seated = std::exchange(presence.away, std::nullopt);
    }
    if (changed) {
        log_info(title(machine) + " is online at " + address + ".");
        change(presence);
    }
    if (machine.kind == MachineKind::server || presence.heard - presence.saved > pc_saving_seconds) {
        unsaved_.insert(id);
    }
    // A hub that is killed and started again sends runs to where its servers last were.
    if (machine.kind == MachineKind::server && (changed || devices_changed)) {
        save();
    }
    return added;
}

Device& Fleet::device_for(Presence& presence, const DeviceDescription& description,
                          std::vector<DeviceId>& added) {
    const MachineId machine = presence.enrolled.machine.id;
    for (const DeviceId id : presence.devices) {
        if (Device& known = devices_.at(id); known.description.key == description.key) {
            if (fields_of(known.description) != fields_of(description)) {
                known.description = store_.save_device(machine, description).description;
                announce_(api::Change::lab);
            }
            return known;
        }
    }
    const Device saved = store_.save_device(machine, description);
    log_info("Found " + saved.label + " (" + description.name + ").");
    added.push_back(saved.id);
    presence.devices.push_back(saved.id);
    return devices_[saved.id] = saved;
}

/// Whether any came or went.
bool Fleet::hear_devices(Presence& presence, const std::vector<api::DeviceState>& states,
                         std::vector<DeviceId>& added) {
    std::set<DeviceId> present;
    bool came_or_went = false;
    bool changed = false;
    for (api::DeviceState state : states) {
        state.description.name = plain_text(state.description.name, 200);
        if (auto& opencl = state.description.opencl) {
            opencl->platform = plain_text(opencl->platform, 200);
        }
        if (state.load.busy) {
            state.load.busy = std::clamp(*state.load.busy, 0.0, 1.0);
        }
        if (state.problem) {
            state.problem = plain_text(*state.problem, 1000);
        }
        Device& device = device_for(presence, state.description, added);
        if (device.problem != state.problem) {
            state.problem ? log_warning(device.label + " refuses runs. " + *state.problem)
                          : log_info(device.label + " takes runs again.");
        }
        came_or_went |= !device.online;
        changed |= fields_of(device.load) != fields_of(state.load) || device.problem != state.problem;
        device.online = true;
        device.load = state.load;
        device.problem = state.problem;
        present.insert(device.id);
        samples_.push_back({device.id, time_now(), device.load});
    }
    for (const DeviceId id : presence.devices) {
        if (Device& device = devices_.at(id); device.online && !present.contains(id)) {
            log_warning(device.label + " is no longer offered by its node.");
            take_offline(device);
            came_or_went = true;
        }
    }
    if (changed || came_or_went) {
        announce_(api::Change::lab);
    }
    sampled_ |= !states.empty();
    return came_or_went;
}

void Fleet::tick() {
    const double now = steady_now();
    if (now - std::exchange(ticked_, now) > late_tick_seconds) {
        awake_since_ = now;
    }
    for (auto& [id, presence] : machines_) {
        const Machine& machine = presence.enrolled.machine;
        if (machine.online && now - std::max(presence.heard, awake_since_) > silence_seconds) {
            log_warning(title(machine) + " is offline: its heartbeats have stopped.");
            const std::optional<std::string> seated = machine.seated;
            go_offline(presence, "It fell silent " + moment(store_, machine.last_seen.value_or(time_now())) +
                                     ": it lost its power or its network, or went to sleep, or its " +
                                     service_of(machine) + " died.");
            presence.away = seated;
        }
    }
    save();
    if (std::exchange(sampled_, false)) {
        announce_(api::Change::utilisation);
    }
}

void Fleet::go_offline(Presence& presence, const std::string& reason) {
    Machine& machine = presence.enrolled.machine;
    machine.online = false;
    machine.offline_reason = reason;
    machine.seated.reset();
    presence.away.reset();
    for (const DeviceId id : presence.devices) {
        take_offline(devices_.at(id));
    }
    change(presence);
}

} // namespace warproom

#include "server/hub/fleet.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/voucher.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

constexpr std::size_t most_devices = 64;
constexpr double pc_saving_seconds = 60;

std::string title(const Machine& machine) {
    return (machine.kind == MachineKind::server ? "GPU server '" : "Lab PC '") + machine.name + "'";
}

void require(bool holds, const char* complaint) {
    if (!holds) {
        throw Failure(Cause::bad_input, complaint);
    }
}

void check_heartbeat(const api::Heartbeat& heartbeat, MachineKind kind) {
    require(heartbeat.devices.empty() || kind == MachineKind::server,
            "A lab PC cannot offer devices. Enrol it as a GPU server with `warproom node --join CODE`.");
    require(heartbeat.port ? *heartbeat.port > 0 && *heartbeat.port < 65536 : heartbeat.devices.empty(),
            "The field 'port' must be the node's port, from 1 to 65535.");
    require(heartbeat.devices.size() <= most_devices, "A GPU server may offer at most 64 devices.");
    if (heartbeat.host) {
        check_host(*heartbeat.host);
    }
    std::set<std::string> keys;
    for (const auto& [description, load, problem] : heartbeat.devices) {
        require(!description.key.empty() && plain_text(description.key, 200) == description.key &&
                    keys.insert(description.key).second,
                "Each device needs a 'key' of its own, of 1 to 200 bytes.");
    }
}

auto fields_of(const DeviceDescription& device) {
    return std::tie(device.name, device.memory_bytes, device.architecture, device.processors);
}

auto fields_of(const DeviceLoad& load) {
    return std::tie(load.busy, load.memory_used_bytes, load.temperature_c);
}

} // namespace

Fleet::Fleet(Store& store, Announce announce, bool trust_last_seen)
    : store_(store), announce_(std::move(announce)) {
    for (EnrolledMachine& enrolled : store_.machines()) {
        Machine& machine = enrolled.machine;
        machine.online &= trust_last_seen && time_now() - machine.last_seen.value_or(0) < silence_seconds;
        machines_[machine.id] = {enrolled, steady_now()};
    }
    for (Device& device : store_.devices()) {
        // A card that was taken out long ago has no recent sample.
        device.online = machines_.at(device.machine).enrolled.machine.online &&
                        !store_.usage(device.id, time_now() - silence_seconds, time_now(), 1).empty();
        devices_[device.id] = device;
    }
}

const EnrolledMachine* Fleet::find(MachineId id) const {
    const auto found = machines_.find(id);
    return found == machines_.end() ? nullptr : &found->second.enrolled;
}

std::vector<Machine> Fleet::machines() const {
    std::vector<Machine> all;
    all.reserve(machines_.size());
    for (const auto& [id, presence] : machines_) {
        all.push_back(presence.enrolled.machine);
    }
    return all;
}

std::vector<Device> Fleet::devices() const {
    std::vector<Device> all;
    all.reserve(devices_.size());
    for (const auto& [id, device] : devices_) {
        all.push_back(device);
    }
    return all;
}

void Fleet::add(const EnrolledMachine& enrolled) {
    if (machines_.try_emplace(enrolled.machine.id, Presence{enrolled}).second) {
        log_info(title(enrolled.machine) + " has enrolled.");
        announce_(api::Change::lab);
    }
}

std::vector<DeviceId> Fleet::hear(MachineId id, const api::Heartbeat& heartbeat,
                                  const std::string& peer_address) {
    Presence& presence = machines_.at(id);
    Machine& machine = presence.enrolled.machine;
    if (heartbeat.leaving) {
        machine.last_seen = time_now();
        log_info(title(machine) + " has stopped.");
        go_offline(presence);
        return {};
    }
    check_heartbeat(heartbeat, machine.kind);
    std::vector<DeviceId> added = hear_devices(id, heartbeat.devices);

    const std::string& address = heartbeat.host ? *heartbeat.host : peer_address;
    const bool changed = !machine.online || machine.address != address;
    machine.online = true;
    machine.address = address;
    machine.last_seen = time_now();
    presence.enrolled.port = heartbeat.port;
    presence.heard = steady_now();
    if (changed) {
        log_info(title(machine) + " is online at " + address + ".");
        announce_(api::Change::lab);
    }
    // A thousand PCs would otherwise write five hundred times a second.
    if (changed || machine.kind == MachineKind::server ||
        presence.heard - presence.saved > pc_saving_seconds) {
        save(presence);
    }
    return added;
}

std::vector<DeviceId> Fleet::hear_devices(MachineId id, const std::vector<api::DeviceState>& states) {
    std::vector<DeviceId> added;
    std::set<DeviceId> present;
    bool changed = false;
    for (auto [description, load, problem] : states) {
        description.name = plain_text(description.name, 200);
        if (load.busy) {
            load.busy = std::clamp(*load.busy, 0.0, 1.0);
        }
        auto known = std::ranges::find_if(devices_, [id, &key = description.key](const auto& entry) {
            return entry.second.machine == id && entry.second.description.key == key;
        });
        if (known == devices_.end() || fields_of(known->second.description) != fields_of(description)) {
            const Device saved = store_.save_device(id, description);
            if (known == devices_.end()) {
                log_info("Found " + saved.label + " (" + description.name + ").");
                added.push_back(saved.id);
            }
            known = devices_.insert_or_assign(saved.id, saved).first;
        }
        Device& device = known->second;
        changed |= !device.online || fields_of(device.load) != fields_of(load);
        device.online = true;
        device.load = load;
        present.insert(device.id);
        keep_if_possible([&] { store_.add_sample(device.id, time_now(), device.load); });
        announce_(api::Change::utilisation);
    }
    for (auto& [device_id, device] : devices_) {
        if (device.machine == id && device.online && !present.contains(device_id)) {
            log_warning(device.label + " is no longer offered by its node.");
            device.online = false;
            device.load = {};
            changed = true;
        }
    }
    if (changed) {
        announce_(api::Change::lab);
    }
    return added;
}

std::optional<MachineId> Fleet::vouched_pc(const std::optional<std::string>& voucher, Timestamp now) const {
    const auto key_of = [this](MachineId id) {
        const EnrolledMachine* pc = find(id);
        return pc != nullptr && pc->machine.kind == MachineKind::pc ? std::optional(pc->key) : std::nullopt;
    };
    return voucher ? std::optional(open_voucher(*voucher, key_of, now).machine) : std::nullopt;
}

void Fleet::seat(MachineId id, const std::string& login) {
    Presence& presence = machines_.at(id);
    if (std::exchange(presence.enrolled.machine.seated, login) != login) {
        save(presence);
        announce_(api::Change::lab);
    }
}

void Fleet::notice_silence() {
    for (auto& [id, presence] : machines_) {
        if (presence.enrolled.machine.online && steady_now() - presence.heard > silence_seconds) {
            log_warning(title(presence.enrolled.machine) + " is offline: its heartbeats have stopped.");
            go_offline(presence);
        }
    }
}

void Fleet::go_offline(Presence& presence) {
    Machine& machine = presence.enrolled.machine;
    machine.online = false;
    machine.seated.reset();
    for (auto& [id, device] : devices_) {
        if (device.machine == machine.id) {
            device.online = false;
            device.load = {};
        }
    }
    save(presence);
    announce_(api::Change::lab);
}

void Fleet::save(Presence& presence) {
    presence.saved = steady_now();
    keep_if_possible([&] { store_.save_presence(presence.enrolled); });
}

// A full disk must not take the lab offline, nor fill the log.
void Fleet::keep_if_possible(const std::function<void()>& write) {
    try {
        write();
    } catch (const Failure& failure) {
        if (steady_now() > quiet_until_) {
            log_warning(failure.what());
            quiet_until_ = steady_now() + 60;
        }
    }
}

} // namespace warproom

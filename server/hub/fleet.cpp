// Who is in the fleet, and who sits at it. heartbeats.cpp has what machines say of themselves.

#include "server/hub/fleet.hpp"

#include "core/protocol/voucher.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>

namespace warproom {

std::string title(const Machine& machine) {
    return (machine.kind == MachineKind::server ? "GPU server '" : "Lab PC '") + machine.name + "'";
}

const EnrolledMachine* Fleet::find(MachineId id) const {
    const auto found = machines_.find(id);
    return found == machines_.end() ? nullptr : &found->second.enrolled;
}

const EnrolledMachine& Fleet::get(MachineId id) const {
    const EnrolledMachine* found = find(id);
    if (found == nullptr || found->removed) {
        throw Failure(Cause::not_found, "There is no machine with the id " + std::to_string(number(id)) +
                                            ". It may have just been removed; look at the lab again.");
    }
    return *found;
}

std::vector<Machine> Fleet::machines() const {
    std::vector<Machine> all;
    all.reserve(machines_.size());
    for (const auto& [id, presence] : machines_) {
        if (!presence.enrolled.removed) {
            all.push_back(presence.enrolled.machine);
        }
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

std::vector<Relative> Fleet::family_of(MachineId id, const std::string& instance, double age_s) const {
    const auto relative = [&](const Presence& presence) {
        const EnrolledMachine& enrolled = presence.enrolled;
        const double silence = steady_now() - presence.heard;
        const bool is_free =
            presence.instance.empty() || presence.instance == instance || silence > silence_seconds;
        // One that has spoken during the newcomer's life cannot be the newcomer's former self.
        const auto use = is_free           ? Relative::Use::free
                         : silence < age_s ? Relative::Use::taken
                                           : Relative::Use::unsure;
        return Relative{enrolled.machine.id, enrolled.hardware, enrolled.borrower, use};
    };
    const Presence& own = machines_.at(id);
    std::vector<Relative> family{relative(own)};
    for (const auto& [other, presence] : machines_) {
        if (other != id && presence.enrolled.family == own.enrolled.family && !presence.enrolled.removed) {
            family.push_back(relative(presence));
        }
    }
    return family;
}

void Fleet::add(const EnrolledMachine& enrolled) {
    if (const auto [entry, is_new] = machines_.try_emplace(enrolled.machine.id, Presence{enrolled}); is_new) {
        entry->second.enrolled.machine.offline_reason = "It has enrolled, and sent no heartbeat yet.";
        log_info(title(enrolled.machine) + " has enrolled.");
        change(entry->second);
    }
}

void Fleet::update_identity(const EnrolledMachine& enrolled) {
    EnrolledMachine& known = machines_.at(enrolled.machine.id).enrolled;
    known.hardware = enrolled.hardware;
    known.borrower = enrolled.borrower;
}

void Fleet::rename(MachineId id, const std::string& name) {
    Presence& presence = machines_.at(id);
    presence.enrolled.machine.name = name;
    for (const DeviceId device : presence.devices) {
        std::string& label = devices_.at(device).label;
        label.replace(0, label.find('/'), name);
    }
    announce_(api::Change::lab);
}

void Fleet::remove(MachineId id) {
    Presence& presence = machines_.at(id);
    go_offline(presence, "It was removed from the lab.");
    presence.enrolled.removed = true;
    presence.enrolled.machine.seat.reset();
    for (const DeviceId device : std::exchange(presence.devices, {})) {
        devices_.erase(device);
    }
}

void Fleet::arrange(const std::vector<api::SeatChange>& changes) {
    for (const auto& [id, seat] : changes) {
        machines_.at(id).enrolled.machine.seat = seat;
    }
    announce_(api::Change::lab);
}

std::optional<MachineId> Fleet::vouched_pc(const std::optional<std::string>& voucher, Timestamp now) const {
    if (!voucher) {
        return std::nullopt;
    }
    const auto key_of = [this](MachineId id) {
        const EnrolledMachine* pc = find(id);
        return pc != nullptr && pc->machine.kind == MachineKind::pc ? std::optional(pc->key) : std::nullopt;
    };
    const Voucher opened = open_voucher(*voucher, key_of, 0);
    if (find(opened.machine)->removed) {
        return std::nullopt;
    }
    if (now > opened.expires) {
        open_voucher(*voucher, key_of, time_at(opened.machine)); // it may be the hub's clock that has jumped
    }
    return opened.machine;
}

Timestamp Fleet::time_at(MachineId id) const {
    const Presence& presence = machines_.at(id);
    return presence.told && presence.enrolled.machine.online
               ? *presence.told + (steady_now() - presence.heard)
               : time_now();
}

void Fleet::seat(MachineId id, const std::string& login) {
    Presence& presence = machines_.at(id);
    presence.used = steady_now();
    presence.away.reset();
    if (presence.enrolled.machine.seated != login) {
        presence.enrolled.machine.seated = login;
        change(presence);
    }
}

void Fleet::unseat(const std::string& login) {
    for (auto& [id, presence] : machines_) {
        if (presence.away == login) {
            presence.away.reset();
        }
        if (presence.enrolled.machine.seated == login) {
            presence.enrolled.machine.seated.reset();
            change(presence);
        }
    }
}

void Fleet::unseat_idle(double seconds) {
    const double cutoff = steady_now() - seconds;
    for (auto& [id, presence] : machines_) {
        if (presence.used < cutoff) {
            presence.away.reset();
            if (std::exchange(presence.enrolled.machine.seated, std::nullopt)) {
                change(presence);
            }
        }
    }
}

void Fleet::change(const Presence& presence) {
    unsaved_.insert(presence.enrolled.machine.id);
    announce_(api::Change::lab);
}

void Fleet::save() noexcept {
    if (unsaved_.empty() && samples_.empty()) {
        return;
    }
    // A full disk must not take the lab offline, nor fill the log or the memory.
    try {
        std::vector<const EnrolledMachine*> changed;
        for (const MachineId id : unsaved_) {
            machines_.at(id).saved = steady_now();
            changed.push_back(find(id));
        }
        store_.save_presence(changed, std::exchange(samples_, {}));
        unsaved_.clear();
    } catch (const std::exception& failure) {
        if (steady_now() > quiet_until_) {
            log_warning(failure.what());
            quiet_until_ = steady_now() + 60;
        }
    }
}

} // namespace warproom

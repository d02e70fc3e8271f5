#include "server/hub/run_book.hpp"

#include "core/lab/pool_rules.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

namespace warproom {
namespace {

constexpr double restart_grace_seconds = 20;
constexpr double recalled_seconds = 2 * 3600;

double on_steady_clock(Timestamp time) {
    return steady_now() + (time - time_now());
}

} // namespace

RunBook::RunBook(Store& store, Announce announce, AnnounceRuns announce_runs)
    : store_(store), announce_(std::move(announce)), announce_runs_(std::move(announce_runs)) {
    for (const SlotUse& use : store_.slot_use(time_now() - recalled_seconds)) {
        queue_.recall(use.person, use.held_s, on_steady_clock(std::min(use.ended, time_now())));
    }
    for (const RunParties& run : store_.unreported_runs()) {
        OpenRun& open = load(run.id);
        // Whether its ticket was used is not on record, so it gets the benefit of the doubt.
        open.watch.last_named = open.watch.ticket_expires;
        open.watch.spared_until = steady_now() + restart_grace_seconds;
        if (run.device) {
            take_slot(open);
        }
    }
}

RunBook::OpenRun& RunBook::load(RunId id) {
    const RunParties parties = store_.parties(id).value();
    const DeviceId device = parties.device.value_or(DeviceId{});
    const int weight = parties.exclusive ? slots_of(device, store_.pools()) : 1;
    return open_[id] = {.run = store_.run(id),
                        .parties = parties,
                        .watch = {on_steady_clock(parties.ticket_expires.value_or(0))},
                        .slot = {id, parties.person, device, parties.exclusive, false, weight},
                        .heard = steady_now()};
}

void RunBook::take_slot(OpenRun& open) {
    queue_.take(open.slot, steady_now());
    open.holds_slot = true;
}

// Everybody else hears of it within a second. A class of windows that each fetched the lab at every start
// and end would take all of the hub's time.
void RunBook::announce(PersonId person, const std::vector<api::Change>& changes) {
    announce_runs_(person, changes);
    has_changed_ = true;
}

const RunBook::OpenRun* RunBook::find(RunId id) const {
    const auto found = open_.find(id);
    return found != open_.end() ? &found->second : nullptr;
}

RunId RunBook::add(const NewRun& run, std::optional<Slot> slot) {
    const RunId id = store_.add_run(run);
    OpenRun& open = load(id);
    if (slot) {
        open.slot.borrowed = slot->borrowed;
        open.slot.is_further = slot->is_further;
        take_slot(open);
    }
    announce(run.person, {api::Change::lab});
    return id;
}

void RunBook::take_from_queue(const Slot& slot, Timestamp ticket_expires) {
    store_.take_from_queue(slot.run, slot.device, ticket_expires, time_now());
    OpenRun& open = load(slot.run);
    open.slot = slot;
    take_slot(open);
    announce(slot.person, {api::Change::lab});
}

void RunBook::return_to_queue(RunId id) {
    store_.return_to_queue(id, time_now());
    queue_.leave(id, steady_now());
    announce(load(id).parties.person, {api::Change::lab, api::Change::runs});
}

void RunBook::hear_launcher(RunId id) {
    open_.at(id).heard = steady_now();
}

void RunBook::report(RunId id, const TokenHolder& sender, const RunReport& report) {
    const std::string name = std::to_string(number(id));
    const auto parties = store_.parties(id);
    if (!parties) {
        throw Failure(Cause::not_found, "There is no run with the id " + name + ".");
    }
    if (sender.person ? sender.person != parties->person : sender.machine != parties->server) {
        throw Failure(Cause::forbidden, "Only the person who started run " + name +
                                            ", and the GPU server that served it, may report on it.");
    }
    end(id, parties->person, sender.person ? Witness::launcher : Witness::node, tidy_report(report));
}

void RunBook::record(const NewRun& run, const RunReport& report) {
    // Its launcher may have asked for a device, and never have had the answer.
    if (const auto known = store_.find_run(run.person, run.key.value())) {
        end(*known, run.person, Witness::launcher, tidy_report(report));
        return;
    }
    store_.add_finished_run(run, tidy_report(report));
    announce_runs_(run.person, {api::Change::runs});
}

void RunBook::dismiss(RunId id, Outcome outcome, const std::string& detail) {
    const RunParties& parties = open_.at(id).parties;
    const double queue_s = time_now() - parties.queued.value_or(time_now());
    end(id, parties.person, Witness::hub,
        tidy_report({.outcome = outcome, .detail = detail, .queue_s = queue_s}));
}

void RunBook::order_end(RunId id, const std::string& reason) {
    RunParties& parties = open_.at(id).parties;
    parties.end_reason = reason;
    if (!parties.device) {
        dismiss(id, Outcome::cancelled, reason);
    }
}

void RunBook::end(RunId id, PersonId person, Witness witness, const RunReport& report) {
    const bool is_news = store_.add_report(id, witness, report);
    if (open_.erase(id) != 0) {
        queue_.leave(id, steady_now());
        announce(person, {api::Change::lab, api::Change::runs});
        on_end_(id);
    } else if (is_news) {
        announce_runs_(person, {api::Change::runs});
    }
}

std::vector<api::EndOrder> RunBook::hear(MachineId server, const std::vector<RunId>& runs) {
    for (const RunId id : runs) {
        if (const auto parties = open_.contains(id) ? std::nullopt : store_.parties(id);
            parties && parties->server == server && store_.reopen_run(id)) {
            log_info("Run " + std::to_string(number(id)) + " is running after all.");
            announce(load(id).parties.person, {api::Change::lab, api::Change::runs});
        }
        if (const auto found = open_.find(id);
            found != open_.end() && found->second.parties.server == server) {
            OpenRun& open = found->second;
            open.watch.last_named = steady_now();
            open.has_reached_node = true;
            if (!open.holds_slot) {
                take_slot(open);
            }
        }
    }
    std::vector<api::EndOrder> orders;
    for (const RunId id : runs) {
        // Its launcher's report must not shield a run that is still being served.
        const OpenRun* open = find(id);
        const auto parties = open != nullptr ? open->parties : store_.parties(id);
        if (parties && parties->server == server && parties->end_reason) {
            orders.push_back({id, *parties->end_reason});
        }
    }
    return orders;
}

// A ticket lasts a minute, but others need not wait that long for a program that died on its way.
void RunBook::free_unused_slots() {
    for (auto& [id, open] : open_) {
        if (open.holds_slot && !open.has_reached_node && steady_now() > open.heard + silence_seconds) {
            queue_.leave(id, steady_now());
            open.holds_slot = false;
        }
    }
    if (std::exchange(has_changed_, false)) {
        announce_(api::Change::lab);
    }
}

void RunBook::give_up_lost_runs(const Fleet& fleet) {
    for (auto next = open_.begin(); next != open_.end();) {
        const OpenRun& open = (next++)->second;
        const RunId id = open.run.id;
        if (!open.parties.server) {
            if (steady_now() > std::max(open.heard + silence_seconds, open.watch.spared_until)) {
                dismiss(id, Outcome::cancelled, "Its launcher fell silent while it waited for a slot.");
            }
            continue;
        }
        const Machine& machine = fleet.find(*open.parties.server)->machine;
        if (const auto report = give_up(open.watch, machine.name, machine.online, steady_now())) {
            end(id, open.parties.person, Witness::hub, *report);
            log_warning("Gave up run " + std::to_string(number(id)) + ". " + report->detail);
        }
    }
}

std::vector<Run> RunBook::running() const {
    std::vector<Run> runs;
    for (const auto& [id, open] : open_) {
        if (open.parties.device) {
            runs.push_back(open.run);
        }
    }
    return runs;
}

void RunBook::count_running(std::vector<Device>& devices) const {
    std::map<std::optional<DeviceId>, int> counts;
    for (const auto& [id, open] : open_) {
        ++counts[open.parties.device];
    }
    for (Device& device : devices) {
        device.running = counts[device.id];
    }
}

} // namespace warproom

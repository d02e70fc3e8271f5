#include "server/hub/run_book.hpp"

#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

namespace warproom {
namespace {

constexpr double restart_grace_seconds = 20;

double on_steady_clock(Timestamp time) {
    return steady_now() + (time - time_now());
}

} // namespace

RunBook::RunBook(Store& store, Announce announce, AnnounceRuns announce_runs)
    : store_(store), announce_(std::move(announce)), announce_runs_(std::move(announce_runs)) {
    for (const RunParties& run : store_.unreported_runs()) {
        // Whether its ticket was used is not on record, so it gets the benefit of the doubt.
        const double expires = on_steady_clock(run.ticket_expires.value_or(0));
        const RunWatch watch{expires, expires, steady_now() + restart_grace_seconds};
        open_[run.id] = {store_.run(run.id), run.device.value(), run.server.value(), watch};
    }
}

RunId RunBook::start(const NewRun& run, MachineId server) {
    const RunId id = store_.add_run(run);
    open_[id] = {store_.run(id), run.device.value(), server, {on_steady_clock(run.ticket_expires.value())}};
    announce_(api::Change::lab);
    return id;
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
    end(id, sender.person ? Witness::launcher : Witness::node, tidy_report(report));
}

void RunBook::record(const NewRun& run, const RunReport& report) {
    store_.add_finished_run(run, tidy_report(report));
    announce_runs_(run.person);
}

void RunBook::end(RunId id, Witness witness, const RunReport& report) {
    if (store_.add_report(id, witness, report)) {
        announce_runs_(store_.parties(id)->person);
    }
    if (open_.erase(id) != 0) {
        announce_(api::Change::lab);
    }
}

void RunBook::hear(MachineId server, const std::vector<RunId>& runs) {
    for (const RunId id : runs) {
        if (const auto found = open_.find(id); found != open_.end()) {
            if (found->second.server == server) {
                found->second.watch.last_named = steady_now();
            }
        } else if (const auto parties = store_.parties(id);
                   parties && parties->server == server && store_.reopen_run(id)) {
            log_info("Run " + std::to_string(number(id)) + " is running after all.");
            open_[id] = {store_.run(id), parties->device.value(), server, {.last_named = steady_now()}};
            announce_(api::Change::lab);
            announce_runs_(store_.parties(id)->person);
        }
    }
}

void RunBook::give_up_lost_runs(const Fleet& fleet) {
    for (auto next = open_.begin(); next != open_.end();) {
        const OpenRun& open = (next++)->second;
        const Machine& server = fleet.find(open.server)->machine;
        if (const auto report = give_up(open.watch, server.name, server.online, steady_now())) {
            const RunId id = open.run.id;
            end(id, Witness::hub, *report);
            log_warning("Gave up run " + std::to_string(number(id)) + ". " + report->detail);
        }
    }
}

std::vector<Run> RunBook::running() const {
    std::vector<Run> runs;
    runs.reserve(open_.size());
    for (const auto& [id, open] : open_) {
        runs.push_back(open.run);
    }
    return runs;
}

void RunBook::count_running(std::vector<Device>& devices) const {
    std::map<DeviceId, int> counts;
    for (const auto& [id, open] : open_) {
        ++counts[open.device];
    }
    for (Device& device : devices) {
        device.running = counts[device.id];
    }
}

} // namespace warproom

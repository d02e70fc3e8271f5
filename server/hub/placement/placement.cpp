#include "server/hub/placement/placement.hpp"

#include "core/lab/naming.hpp"
#include "core/lab/worker_policy.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>
#include <cmath>

namespace warproom {
namespace {

using placement::Forecast;

/// What a fresh worker costs beyond a kept one: the program's images are sent and loaded, and the node has
/// one warm worker fewer for the next person.
constexpr double fresh_worker_seconds = 0.05;
/// Waiting for one device while another is free must promise at least this much.
constexpr double least_wait_seconds = 0.25;
/// A device's load is read every two seconds, and may show the lab's own run for a while after it.
constexpr double stale_load_seconds = 5;
constexpr std::size_t most_candidates_recorded = 12;

const Placement::Search::Site& site_of(const Placement::Search& search, DeviceId device) {
    return *std::ranges::find(search.sites, device, [](const auto& site) { return site.option.device; });
}

PlacementResult result_of(const RunReport& report, double actual_s, const Prediction& predicted,
                          double seconds_a_byte, std::uint64_t share_bytes) {
    PlacementResult result{.actual_s = actual_s,
                           .bytes = static_cast<double>(report.bytes_in.value_or(0)) +
                                    static_cast<double>(report.bytes_out.value_or(0))};
    // Nobody's word counts for more than the time that the hub saw pass.
    const double device_s = std::min(report.gpu_s.value_or(actual_s), actual_s);
    if (report.outcome == Outcome::ok) {
        result.device_s = device_s;
        result.host_s = std::max(
            actual_s - device_s - result.bytes * seconds_a_byte - predicted.queue_s - predicted.start_s, 0.0);
        if (report.forwarding_s) {
            result.transfer_s = std::min(*report.forwarding_s, actual_s);
        }
    } else if (report.outcome == Outcome::time_limit && device_s > predicted.run_s) {
        result.device_s = 2 * device_s; // it was cut short, and must not be sent there again for that
    } else if (report.outcome == Outcome::memory_limit) {
        result.exceeded_bytes = share_bytes;
    }
    return result;
}

} // namespace

Placement::Placement(Store& store, const Fleet& fleet, const RunBook& book)
    : store_(store), book_(book), calibrations_(store, fleet), history_(store, fleet, calibrations_) {}

Placement::Search Placement::begin_search(const NewRun& run, const api::QueueRun& request) {
    const bool on_server = run.purpose == Purpose::on_server || run.purpose == Purpose::marking;
    Search search{.person = run.person,
                  .worker_holder = run.person,
                  .builds = request.opencl ? std::vector{DeviceKind::opencl} : request.builds,
                  .key = {.work = std::string(request.opencl ? "opencl " : "cuda ") +
                                  (on_server ? "job " : "") + (run.exercise ? *run.exercise + "/" : "") +
                                  run.program,
                          .is_shared = run.exercise.has_value(),
                          .arguments = plain_text(request.arguments.value_or(""), 64)},
                  .requirements = {.needs = request.needs.value_or(Needs()),
                                   .exclusive = run.exclusive,
                                   .brings_own_runtime = run.purpose == Purpose::on_server}};
    search.circumstances.is_named = search.requirements.needs.device.has_value();
    return search;
}

void Placement::consider(Search& search, Offer& offer) {
    search.requirements.exceeded_bytes = history_.exceeded_bytes(search.key, search.person);
    search.dropped = placement::drop_unfit(offer, search.requirements);
    search.circumstances.is_assigned = offer.is_one_device;
    search.sites.clear();
    for (const OfferedDevice& offered : offer.devices) {
        const Device& device = offered.device;
        search.sites.push_back({{.device = device.id,
                                 .model = history_.model_of(device.description),
                                 .seconds_a_byte = history_.seconds_a_byte(device)},
                                device.label,
                                device.runs_at_once,
                                device.load.busy.value_or(0),
                                placement::build_for(offer, device.description) == DeviceKind::opencl});
    }
    if (!offer.devices.empty()) {
        search.outlook = history_.outlook(search.key, search.person);
    }
}

void Placement::begin_round() {
    backlogs_.clear();
    ++round_;
}

placement::Backlog& Placement::backlog_of(const Search::Site& site) {
    const auto [entry, is_new] = backlogs_.try_emplace(site.option.device, site.slot_count);
    if (!is_new) {
        return entry->second;
    }
    const double now = steady_now();
    for (const auto& [id, open] : book_.open_runs()) {
        if (!open.holds_slot || open.slot.device != site.option.device) {
            continue;
        }
        last_used_[site.option.device] = now;
        if (const auto started = started_.find(id); started != started_.end()) {
            entry->second.add_running(started->second.forecast.demand, now - started->second.since);
        } else { // from before the hub's restart
            entry->second.add_running({{1, 1}, 1, open.slot.exclusive}, time_now() - open.run.started);
        }
    }
    return entry->second;
}

placement::Option Placement::option_for(const Search& search, const Search::Site& site,
                                        const Opening& opening, double waited_s) {
    const double now = steady_now();
    placement::Option option = site.option;
    option.backlog = &backlog_of(site);
    option.is_free = opening.is_free;
    // The longer a run has waited in vain, the less it believes that its device is about to be free.
    option.least_wait_s = least_wait_seconds + waited_s / 2;
    const auto kept = kept_workers_.find({search.worker_holder, option.device, site.opencl});
    const double keep_s = std::chrono::duration<double>(node::WorkerRules().keep).count();
    option.start_s = kept != kept_workers_.end() && now < kept->second + keep_s ? 0 : fresh_worker_seconds;
    const auto used = last_used_.find(option.device);
    if (used == last_used_.end() || now > used->second + stale_load_seconds) {
        option.outside_share = std::round(site.busy * 4) / 4;
    }
    return option;
}

void Placement::rank(Search& search, const Claim& claim, std::vector<Opening>& openings) {
    if (search.counted_in_round == round_) {
        backlogs_.at(search.forecasts.front().device).remove_waiting(search.forecasts.front().demand);
    }
    const double waited_s = std::max(steady_now() - claim.since, 0.0);
    std::vector<placement::Option> options;
    options.reserve(openings.size());
    for (const Opening& opening : openings) {
        options.push_back(option_for(search, site_of(search, opening.device), opening, waited_s));
    }
    search.forecasts = placement::rank(search.outlook, options, claim.exclusive);
    std::ranges::sort(openings, {}, [&](const Opening& opening) {
        return std::ranges::find(search.forecasts, opening.device, &Forecast::device);
    });
    search.counted_in_round = 0;
    if (!openings.front().is_free) {
        search.counted_in_round = round_;
        backlogs_.at(openings.front().device).add_waiting(search.forecasts.front().demand);
        if (claim.devices == 1 && std::ranges::any_of(openings, &Opening::is_free)) {
            search.circumstances.awaited = site_of(search, openings.front().device).label;
        }
    }
}

void Placement::start(const Search& search, const Offer& offer, const Slot& slot,
                      const std::vector<DeviceId>& others, double waited_s) {
    const Forecast& chosen = *std::ranges::find(search.forecasts, slot.device, &Forecast::device);
    const OfferedDevice& offered = *std::ranges::find(offer.devices, slot.device,
                                                      [](const OfferedDevice& one) { return one.device.id; });
    PlacedRun placed{.run = slot.run,
                     .device = offered.device.label,
                     .time = time_now(),
                     .waited_s = waited_s,
                     .predicted_s = chosen.prediction.finish_s(),
                     .candidates = {{offered.device.label, chosen.prediction}}};
    for (const Forecast& other : search.forecasts) {
        if (other.device != slot.device && std::ranges::count(others, other.device) == 0) {
            placed.candidates.push_back({site_of(search, other.device).label, other.prediction});
        }
    }
    placement::explain(placed, search.circumstances);
    placed.candidates.resize(std::min(placed.candidates.size(), most_candidates_recorded));
    const std::size_t dropped = std::min(search.dropped.size(), most_candidates_recorded);
    std::copy_n(search.dropped.begin(), dropped, std::back_inserter(placed.candidates));

    HistoryKey key = search.key;
    key.model = placement::model_name(offered.device.description);
    const WorkerKey worker{search.worker_holder, slot.device, site_of(search, slot.device).opencl};
    kept_workers_.erase(worker);
    started_[slot.run] = {.past = {search.person, slot.device, placed.time, key},
                          .worker = worker,
                          .forecast = chosen,
                          .seconds_a_byte = site_of(search, slot.device).option.seconds_a_byte,
                          .share_bytes = placement::memory_share(offered, slot.exclusive),
                          .since = steady_now()};
    history_.add(std::move(placed), std::move(key));
}

void Placement::end(RunId run) noexcept {
    const auto entry = started_.extract(run);
    if (!entry) {
        return;
    }
    try {
        Started& started = entry.mapped();
        const double now = last_used_[started.past.device] = steady_now();
        const Testimony testimony = store_.testimony(run);
        if (!testimony.launcher && !testimony.node) {
            return; // given up, at some time after its end
        }
        const RunReport report = merge_reports(testimony).value();
        // Marking's workers, whose holders' ids are negative, serve nobody again.
        if ((report.outcome == Outcome::ok || report.outcome == Outcome::failed) &&
            number(std::get<PersonId>(started.worker)) > 0) {
            kept_workers_[started.worker] = now;
        }
        started.past.result = result_of(report, now - started.since, started.forecast.prediction,
                                        started.seconds_a_byte, started.share_bytes);
        history_.add_result(run, started.past);
    } catch (const std::exception& failure) {
        log_warning(failure.what());
    }
}

} // namespace warproom

#include "server/hub/admissions.hpp"

#include "core/failure/require.hpp"
#include "server/hub/addresses.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"
#include "server/hub/runs.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr int most_queued_a_person = 64;
constexpr int most_gpus = 8;
/// A request is answered by the first tick after this long.
constexpr double held_seconds = 1;
/// How long a queued run waits for its devices to come back, as they do after a restart.
constexpr double outage_seconds = 20;

const OfferedDevice& offered_device(const Offer& offer, const Slot& slot) {
    return *std::ranges::find(offer.devices, slot.device,
                              [](const OfferedDevice& one) { return one.device.id; });
}

std::optional<std::string> cause_of(const Place& place, const Offer& offer, const Placement::Search& search,
                                    int devices) {
    if (place.behind_own_runs) {
        return "You have as many runs going as one person may, so this one waits for one of them to end.";
    }
    if (offer.awaited_news) {
        return offer.awaited_news;
    }
    if (devices > 1) {
        return "This run waits until " + std::to_string(devices) + " devices can take it at once.";
    }
    if (search.requirements.exclusive) {
        return "An exclusive run waits until it has a device to itself.";
    }
    if (!offer.devices.empty() && std::ranges::all_of(offer.devices, &OfferedDevice::borrowed)) {
        return "The timetable reserves your devices for others now, and they go first.";
    }
    if (search.circumstances.awaited) {
        return "Another device was free, but this run is predicted to finish sooner if it waits for a "
               "quicker one.";
    }
    return std::nullopt;
}

} // namespace

Claim Admissions::Applicant::claim(RunId id, double since) const {
    Claim claim{
        .run = id, .person = run.person, .exclusive = run.exclusive, .since = since, .devices = devices};
    for (const OfferedDevice& one : offer.devices) {
        claim.choices.push_back({one.device.id, one.rules.runs_per_person, one.borrowed});
    }
    return claim;
}

Admissions::Admissions(Store& store, Fleet& fleet, const Pools& pools, Assignments& assignments,
                       RunBook& book, Room& room, int ticket_seconds)
    : store_(store), fleet_(fleet), pools_(pools), assignments_(assignments), book_(book), room_(room),
      ticket_seconds_(ticket_seconds), placement_(store, fleet, book), started_(steady_now()) {
    book_.on_end([this](RunId id) {
        placement_.end(id);
        forget(id);
        serve_queue();
    });
}

std::optional<MachineId> Admissions::seat(const Caller& caller, const std::optional<std::string>& voucher) {
    const auto machine = fleet_.vouched_pc(voucher, time_now());
    if (machine) {
        fleet_.seat(*machine, caller.person->login);
    }
    return machine;
}

std::vector<Capacity> Admissions::capacities() const {
    std::vector<Capacity> all;
    for (const Device& device : pools_.devices(store_.pools())) {
        if (takes_runs(device)) {
            all.push_back({device.id, device.runs_at_once, device.load.busy.value_or(0)});
        }
    }
    return all;
}

api::BuildTarget Admissions::handle(const api::GetBuildTarget& request, const Caller& caller) {
    Offer offer =
        assignments_.offer_for(caller, seat(caller, request.voucher), request.device, false,
                               request.opencl ? std::vector{DeviceKind::opencl} : std::vector<DeviceKind>());
    placement::drop_old_architectures(offer.architectures);
    return {offer.kind, offer.architectures, offer.description,
            room_.handle(api::ListMessages{}, caller).messages};
}

Timestamp Admissions::ticket_expiry(const Slot& slot, const Applicant& applicant) const {
    const MachineId server = offered_device(applicant.offer, slot).device.machine;
    return std::max(time_now(), fleet_.time_at(server)) + ticket_seconds_;
}

Admission Admissions::make_admission(const Slot& slot, const Applicant& applicant, Timestamp expires) const {
    const OfferedDevice& offered = offered_device(applicant.offer, slot);
    const Device& device = offered.device;
    const EnrolledMachine& server = *fleet_.find(device.machine);
    const DeviceKind built_for = placement::build_for(applicant.offer, device.description);
    const std::string ticket = seal_ticket({.run = slot.run,
                                            .person = applicant.holder.value_or(slot.person),
                                            .device_key = device.description.key,
                                            .expires = expires,
                                            .limits = offered.rules.limits,
                                            .runs_at_once = device.runs_at_once,
                                            .exclusive = slot.exclusive,
                                            .opencl = built_for == DeviceKind::opencl},
                                           server.key);
    // A node that the hub hears over loopback is on the hub's machine, wherever the caller finds that.
    const Caller& caller = applicant.caller;
    const bool beside_hub = is_loopback(server.machine.address) && !is_loopback(caller.peer_address);
    return {slot.run,
            beside_hub ? caller.local_address : server.machine.address,
            server.port.value_or(0),
            device.label,
            ticket,
            derive_run_key(ticket, server.key),
            0,
            built_for};
}

bool Admissions::admit_at_once(Applicant& applicant) {
    serve_queue();
    const auto ranking = [&](const Claim& claim, std::vector<Opening>& openings) {
        placement_.rank(applicant.search, claim, openings);
    };
    auto slot =
        book_.queue().free_slot(applicant.claim({}, steady_now()), capacities(), steady_now(), ranking);
    if (!slot) {
        return false;
    }
    NewRun run = applicant.run;
    run.device = slot->device;
    run.ticket_expires = ticket_expiry(*slot, applicant);
    slot->run = book_.add(run, slot);
    applicant.admission = make_admission(*slot, applicant, *run.ticket_expires);
    finish_admitting(*slot, applicant);
    return true;
}

/// Each further device is a run of its own, so that its node limits it and reports on it as on any other.
void Admissions::finish_admitting(const Slot& first, Applicant& applicant) {
    std::vector<DeviceId> devices{first.device};
    std::ranges::transform(first.further, std::back_inserter(devices), &Slot::device);
    const double waited_s = applicant.admission->queue_s;
    placement_.start(applicant.search, applicant.offer, first, devices, waited_s);
    for (Slot slot : first.further) {
        NewRun run = applicant.run;
        run.key.reset();
        run.queued.reset();
        run.device = slot.device;
        run.ticket_expires = ticket_expiry(slot, applicant);
        slot.run = book_.add(run, slot);
        applicant.further.push_back(make_admission(slot, applicant, *run.ticket_expires));
        placement_.start(applicant.search, applicant.offer, slot, devices, waited_s);
    }
}

/// Changes nothing if it throws.
void Admissions::take_offer(Applicant& applicant, Offer offer) {
    Placement::Search search = applicant.search;
    placement_.consider(search, offer);
    const auto most = std::max<std::ptrdiff_t>(offer.most_devices, std::ssize(offer.devices));
    if (applicant.devices > 1 && most < applicant.devices) {
        throw Failure(Cause::no_device, "This run asks for " + std::to_string(applicant.devices) +
                                            " devices, and " + offer.description + " has " +
                                            std::to_string(most) +
                                            " that can take it. Ask for fewer, or ask your instructor for a "
                                            "larger pool.");
    }
    applicant.search = std::move(search);
    applicant.offer = std::move(offer);
    applicant.offered = steady_now();
}

Admissions::Applicant Admissions::new_applicant(const api::QueueRun& request, const Caller& caller,
                                                const NewRun& run) {
    return {.caller = caller,
            .offered = steady_now(),
            .run = run,
            .devices = request.gpus,
            .search = Placement::begin_search(run, request)};
}

Admission Admissions::handle(const api::StartRun& request, const Caller& caller) {
    NewRun run = new_run(*caller.person, request.program, request.age_s, std::nullopt);
    run.purpose = caller.is_errand ? Purpose::measuring : Purpose::own;
    run.machine = seat(caller, request.voucher);
    Applicant applicant = new_applicant({}, caller, run);
    take_offer(applicant, assignments_.offer_for(caller, run.machine, request.device, false));
    if (admit_at_once(applicant)) {
        return std::move(*applicant.admission);
    }
    throw Failure(Cause::no_device, "No slot on " + applicant.offer.description + " is free for '" +
                                        caller.person->login +
                                        "' now. Use POST /v1/queue, which waits for one.");
}

api::Turn Admissions::arrive(Applicant applicant) {
    if (admit_at_once(applicant)) {
        const RunId id = applicant.admission->run;
        return (applicants_[id] = std::move(applicant)).turn(id);
    }
    NewRun& run = applicant.run;
    const auto is_own = [&](const auto& entry) {
        return entry.second.caller.person->id == run.person && !entry.second.admission;
    };
    if (std::ranges::count_if(applicants_, is_own) >= most_queued_a_person) {
        throw Failure(Cause::conflict,
                      "You have " + std::to_string(most_queued_a_person) +
                          " runs waiting, which is the most that one person may. Start fewer "
                          "programs at once.");
    }
    run.queued = time_now();
    const RunId id = book_.add(run, std::nullopt);
    book_.queue().wait(applicant.claim(id, steady_now()));
    applicants_[id] = std::move(applicant);
    serve_queue();
    const Applicant& queued = applicants_.at(id);
    return queued.admission ? queued.turn(id) : waiting_turns().at(id);
}

/// Assignments, the timetable and devices change while a run waits. Returns whether it is new to the queue.
bool Admissions::renew_offer(RunId id, const api::QueueRun& request, const Caller& caller, NewRun run) {
    const RunParties parties = book_.find(id)->parties;
    run.exclusive = parties.exclusive;
    const auto [entry, is_new] = applicants_.try_emplace(id, new_applicant(request, caller, run));
    Applicant& applicant = entry->second;
    applicant.caller = caller;
    try {
        take_offer(applicant, assignments_.offer_for(caller, run.machine, request.device, run.exclusive,
                                                     applicant.search.builds));
    } catch (const Failure& failure) {
        applicant.offer = {};
        if (failure.cause() != Cause::no_device || steady_now() > applicant.offered + outage_seconds) {
            book_.dismiss(id, Outcome::lab_failure, failure.what());
            throw;
        }
    }
    // One that waited through the hub's restart keeps its seniority.
    const double waited_s = steady_now() < started_ + outage_seconds ? time_now() - *parties.queued : 0;
    book_.queue().wait(applicant.claim(id, steady_now() - waited_s));
    return is_new;
}

std::optional<api::Turn> Admissions::handle(const api::QueueRun& request, const Caller& caller,
                                            AnswerTurn later) {
    NewRun run = new_run(*caller.person, request.program, request.age_s, request.key, request.exercise);
    require(request.gpus >= 1 && request.gpus <= most_gpus, "The field 'gpus' must be from 1 to 8.");
    require(request.builds.empty() || (!request.opencl && !request.on_server && request.gpus == 1),
            "The field 'builds' goes with one device, and without 'opencl' or 'on_server'.");
    run.exclusive = request.exclusive;
    run.purpose = caller.is_errand    ? Purpose::measuring
                  : request.on_server ? Purpose::on_server
                                      : Purpose::own;
    const auto known = store_.find_run(run.person, request.key);
    if (!known) {
        run.machine = seat(caller, request.voucher);
        Applicant applicant = new_applicant(request, caller, run);
        take_offer(applicant, assignments_.offer_for(caller, run.machine, request.device, run.exclusive,
                                                     applicant.search.builds));
        return arrive(std::move(applicant));
    }
    const RunId id = *known;
    run.machine = fleet_.vouched_pc(request.voucher, time_now());
    const RunBook::OpenRun* open = book_.find(id);
    if (const Testimony testimony = store_.testimony(id);
        testimony.launcher || testimony.node || testimony.end_reason) {
        return ended_turn(id);
    }
    if (const auto found = applicants_.find(id); found != applicants_.end() && found->second.admission) {
        return found->second.turn(id);
    }
    if (open != nullptr && open->has_reached_node) {
        throw Failure(Cause::conflict, "Run " + std::to_string(number(id)) +
                                           " has already started. Give each run a 'key' of its own.");
    }
    if (open == nullptr || open->parties.device) {
        book_.return_to_queue(id);
    }
    book_.hear_launcher(id);
    const bool is_new = renew_offer(id, request, caller, run);
    serve_queue();
    Applicant& applicant = applicants_.at(id);
    if (applicant.admission) {
        return applicant.turn(id);
    }
    if (is_new) {
        return waiting_turns().at(id);
    }
    applicant.asked = steady_now();
    if (const AnswerTurn superseded = std::exchange(applicant.held, std::move(later))) {
        superseded(waiting_turns().at(id));
    }
    return std::nullopt;
}

RunId Admissions::queue_own(const Person& person, const NewRun& run, Offer offer, PersonId holder,
                            std::function<void()> on_admitted) {
    Applicant applicant = new_applicant({}, {.person = person, .peer_address = "127.0.0.1"}, run);
    applicant.holder = applicant.search.worker_holder = holder;
    applicant.on_admitted = std::move(on_admitted);
    take_offer(applicant, std::move(offer));
    return arrive(std::move(applicant)).run;
}

std::optional<Admission> Admissions::ask_after_own(RunId id, Offer offer) {
    const auto found = applicants_.find(id);
    if (found == applicants_.end()) {
        throw Failure(Cause::conflict, ended_turn(id).ended.value());
    }
    if (Applicant& applicant = found->second; !applicant.admission) {
        take_offer(applicant, std::move(offer));
        book_.hear_launcher(id);
        book_.queue().wait(applicant.claim(id, steady_now()));
        serve_queue();
    }
    return found->second.admission;
}

void Admissions::serve_queue() noexcept {
    placement_.begin_round();
    if (std::ranges::all_of(applicants_,
                            [](const auto& entry) { return entry.second.admission.has_value(); })) {
        return;
    }
    try {
        const std::vector<Capacity> open = capacities();
        const Ranking ranking = [this](const Claim& claim, std::vector<Opening>& openings) {
            placement_.rank(applicants_.at(claim.run).search, claim, openings);
        };
        for (; const auto slot = book_.queue().next(open, steady_now(), ranking); placement_.begin_round()) {
            Applicant& applicant = applicants_.at(slot->run);
            const Timestamp expires = ticket_expiry(*slot, applicant);
            Admission admission = make_admission(*slot, applicant, expires);
            admission.queue_s = std::max(0.0, time_now() - book_.find(slot->run)->parties.queued.value());
            book_.take_from_queue(*slot, expires);
            applicant.admission = std::move(admission);
            finish_admitting(*slot, applicant);
            if (const AnswerTurn answer = std::exchange(applicant.held, {})) {
                answer(applicant.turn(slot->run));
            } else if (applicant.on_admitted) {
                applicant.on_admitted();
            }
        }
        trouble_.reset();
    } catch (const std::exception& failure) {
        if (!trouble_) {
            log_warning(failure.what());
        }
        trouble_ = std::string("The hub cannot start runs now; please tell your admin. ") + failure.what();
    }
}

api::Turn Admissions::ended_turn(RunId id) {
    return {.run = id, .ended = store_.parties(id)->end_reason.value_or("The run has ended.")};
}

void Admissions::forget(RunId id) noexcept {
    try {
        if (const auto entry = applicants_.extract(id); entry && entry.mapped().held) {
            entry.mapped().held(ended_turn(id));
        }
    } catch (const std::exception& failure) {
        log_warning(failure.what());
    }
}

std::map<RunId, api::Turn> Admissions::waiting_turns() {
    std::map<RunId, api::Turn> turns;
    for (const Place& place : book_.queue().places(capacities(), steady_now())) {
        const Applicant& applicant = applicants_.at(place.run);
        turns[place.run] = {
            .run = place.run,
            .place = place.place,
            .wait_s = trouble_ ? std::nullopt : place.wait_s,
            .cause =
                trouble_ ? trouble_ : cause_of(place, applicant.offer, applicant.search, applicant.devices)};
    }
    return turns;
}

std::vector<QueuedRun> Admissions::queue() {
    std::vector<QueuedRun> queued;
    for (const auto& [id, turn] : waiting_turns()) {
        const RunBook::OpenRun& open = *book_.find(id);
        queued.push_back({id, open.run.person, open.run.machine, open.run.program,
                          open.parties.queued.value(), turn.place, turn.wait_s});
    }
    std::ranges::sort(queued, {}, [](const QueuedRun& run) { return std::pair(run.place, run.id); });
    return queued;
}

int Admissions::waiting_for(PoolId pool) {
    const auto would_start = [&](const Place& place) {
        return !place.behind_own_runs &&
               std::ranges::count(applicants_.at(place.run).offer.awaited, pool) != 0;
    };
    return static_cast<int>(
        std::ranges::count_if(book_.queue().places(capacities(), steady_now()), would_start));
}

void Admissions::tick() noexcept {
    placement_.history().tick();
    serve_queue();
    try {
        for (const auto& [id, turn] : waiting_turns()) {
            if (Applicant& applicant = applicants_.at(id);
                applicant.held && steady_now() >= applicant.asked + held_seconds) {
                std::exchange(applicant.held, {})(turn);
            }
        }
    } catch (const std::exception& failure) {
        log_warning(failure.what());
    }
}

} // namespace warproom

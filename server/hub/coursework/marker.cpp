#include "server/hub/coursework/marker.hpp"

#include "core/lab/language.hpp"
#include "core/lab/pool_rules.hpp"
#include "server/hub/admissions.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace warproom {
namespace {

constexpr int most_at_once = 4;
/// A timed test waits this long for an idle GPU, and then takes its turn as an exclusive run does.
constexpr double patience_seconds = 60;
constexpr double longest_retry_seconds = 600;

/// Those of these assignments, whatever their times, with the rules under which each is used.
std::vector<OfferedDevice> devices_given(const std::vector<Assignment>& assignments,
                                         const std::vector<Pool>& pools, const std::vector<Device>& devices) {
    std::vector<OfferedDevice> given;
    for (const Device& device : devices) {
        const auto gives_it = std::ranges::find_if(assignments, [&](const Assignment& assignment) {
            return std::ranges::count(devices_of(assignment, pools), device.id) > 0;
        });
        if (gives_it != assignments.end()) {
            const auto pool = std::ranges::find(pools, gives_it->pool, &Pool::id);
            given.push_back({device, pool != pools.end() ? pool->rules : rules_of(device.id, pools)});
        }
    }
    return given;
}

/// A Java program may add operations in OpenCL C, and nothing shows whether it will.
bool can_mark(const DeviceDescription& device, Language language) {
    return language == Language::cuda ? device.kind != DeviceKind::opencl : device.runs(DeviceKind::opencl);
}

/// Only the best are used: a CPU would skip the timed tests, and a Java program may add CUDA source too.
int merit(const DeviceDescription& device, Language language) {
    return (device.is_gpu() ? 2 : 0) +
           (language == Language::java && device.kind != DeviceKind::opencl ? 1 : 0);
}

/// Where the student may run; failing that, where anybody may; failing that, anywhere.
std::vector<OfferedDevice> marking_devices(const HubCore& core, const MarkingRequest& request,
                                           Language language, const std::vector<Pool>& pools) {
    std::vector<Device> devices = core.pools.devices(pools);
    std::erase_if(devices, [&](const Device& device) { return !can_mark(device.description, language); });
    auto given = devices_given(core.store.assignments_of(request.person, request.machine), pools, devices);
    if (given.empty()) {
        given = devices_given(core.store.assignments(), pools, devices);
    }
    if (given.empty()) {
        for (const Device& device : devices) {
            given.push_back({device, rules_of(device.id, pools)});
        }
    }
    return given;
}

bool is_reserved(const HubCore& core, DeviceId device, const std::vector<Pool>& pools) {
    const MinuteOfWeek now = minute_of_week(time_now(), core.assignments.time_zone());
    return std::ranges::any_of(core.store.timetable(now.weekday), [&](const Assignment& entry) {
        return covers(*entry.weekly, now) && std::ranges::count(devices_of(entry, pools), device) > 0;
    });
}

} // namespace

Marker::Marker(const HubCore& core, Shelf& shelf) : core_(core), shelf_(shelf) {
    // The hub changes TZ for moments. Adding a variable can move the environment under our threads, and
    // changing one cannot.
    ::setenv("TZ", ":/etc/localtime", 0);
}

void Marker::wake() {
    may_have_work_ = true;
    if (!std::exchange(is_woken_, true)) {
        core_.post([this] {
            is_woken_ = false;
            try {
                tick();
            } catch (const std::exception& failure) {
                log_warning(failure.what());
            }
        });
    }
}

void Marker::start_afresh() {
    failures_.clear();
    references_.clear();
}

void Marker::tick() {
    for (auto next = tasks_.begin(); next != tasks_.end();) {
        try_to_advance((next++)->second);
    }
    take_on_submissions();
}

bool Marker::try_to_advance(Task& task) {
    try {
        advance(task);
        return true;
    } catch (const std::exception& failure) {
        put_off(task.request.id, failure.what(), false);
        return false;
    }
}

void Marker::describe(std::vector<Submission>& submissions) const {
    for (Submission& submission : submissions) {
        const auto task = tasks_.find(submission.id);
        if (submission.state == MarkingState::marked) {
            continue;
        }
        if (task != tasks_.end() && task->second.thread.joinable()) {
            submission.state = MarkingState::marking;
        } else if (task != tasks_.end() && task->second.job.awaits_timing) {
            submission.delay = "Its timed tests wait for a GPU to themselves.";
        } else if (const auto failure = failures_.find(submission.id); failure != failures_.end()) {
            submission.delay = failure->second.reason + " It will be tried again.";
        }
    }
}

void Marker::take_on_submissions() {
    auto room = most_at_once - std::ranges::count_if(
                                   tasks_, [](const auto& entry) { return !entry.second.job.awaits_timing; });
    if (!may_have_work_ || room <= 0) {
        return;
    }
    const std::vector<MarkingRequest> unmarked = shelf_.store().unmarked();
    may_have_work_ = !unmarked.empty();
    for (const MarkingRequest& request : unmarked) {
        const auto failure = failures_.find(request.id);
        if (tasks_.contains(request.id) ||
            (failure != failures_.end() && steady_now() < failure->second.retry)) {
            continue;
        }
        const Release release = shelf_.store().find_release(request.release).value();
        Task& task = tasks_[request.id] = {
            request, release.exercise, {shelf_.exercise_of(release), {release.version}}};
        if (try_to_advance(task) && --room == 0) {
            break;
        }
    }
}

Offer Marker::offer_for(const Task& task) {
    const std::vector<Pool> pools = core_.store.pools();
    const Language language = language_of(task.job.exercise->sources, task.job.exercise->flags);
    Offer offer{.devices = marking_devices(core_, task.request, language, pools), .description = "marking"};
    if (offer.devices.empty() && language != Language::cuda) {
        throw Failure(Cause::no_device,
                      "Marking it needs a device that runs OpenCL, and the lab has none. The "
                      "admin must install an OpenCL platform on a server (for a CPU, PoCL) "
                      "and restart its node.");
    }
    // While the best are away, it waits for them.
    int best = 0;
    bool needs_gpu = task.job.awaits_timing;
    for (const OfferedDevice& offered : offer.devices) {
        best = std::max(best, merit(offered.device.description, language));
        needs_gpu = needs_gpu || offered.device.description.is_gpu();
    }
    std::erase_if(offer.devices, [&](const OfferedDevice& offered) {
        const DeviceDescription& device = offered.device.description;
        return merit(device, language) != best || device.is_gpu() != needs_gpu || !takes_runs(offered.device);
    });
    if (offer.devices.empty()) {
        throw Failure(Cause::no_device, needs_gpu ? "No GPU that can mark it is online."
                                                  : "No device that can mark it is online.");
    }
    offer.kind = language != Language::cuda ? DeviceKind::opencl
                 : needs_gpu                ? DeviceKind::cuda
                                            : DeviceKind::cpu;
    for (OfferedDevice& offered : offer.devices) {
        // A borrower goes after everyone else, and leaves half of the slots free.
        offered.borrowed = !task.insists || is_reserved(core_, offered.device.id, pools);
        offered.rules.runs_per_person = std::numeric_limits<int>::max();
        offered.rules.limits.run_s = task.job.most_seconds();
    }
    return offer;
}

void Marker::advance(Task& task) {
    const SubmissionId id = task.request.id;
    if (task.thread.joinable() || (task.job.awaits_timing && being_timed_.value_or(id) != id)) {
        return;
    }
    if (!task.run) {
        Offer offer = offer_for(task);
        person_ = person_ ? person_ : shelf_.store().marking_person();
        being_timed_ = task.job.awaits_timing ? id : being_timed_;
        task.queued = steady_now();
        // Nobody has a negative id, so it shares no worker and no cache with anyone.
        task.run = core_.admissions.queue_own(*person_,
                                              {.person = person_->id,
                                               .program = "marking " + task.exercise,
                                               .started = time_now(),
                                               .exclusive = task.job.awaits_timing,
                                               .exercise = task.exercise,
                                               .purpose = Purpose::marking},
                                              std::move(offer), PersonId{-number(id)}, [this] { wake(); });
    }
    task.insists = task.job.awaits_timing && steady_now() > task.queued + patience_seconds;
    if (const auto admission = core_.admissions.ask_after_own(*task.run, offer_for(task))) {
        start_turn(task, *admission);
    }
}

void Marker::start_turn(Task& task, const Admission& admission) {
    task.job.reference = references_[{task.request.release, task.job.marking.version, admission.device}];
    task.thread = std::jthread(
        [this, id = task.request.id, job = task.job, admission,
         work = shelf_.store().submission_files(task.request.id)](const std::stop_token& stop) mutable {
            std::optional<std::string> failure;
            try {
                job.take_turn(work, admission, stop);
            } catch (const std::exception& error) {
                failure = error.what();
            }
            core_.post([this, id, job, failure] { end_turn(id, job, failure); });
        });
    shelf_.announce_work_of(task.request.person);
}

void Marker::end_turn(SubmissionId id, MarkingJob job, const std::optional<std::string>& failure) {
    wake();
    Task& task = tasks_.at(id);
    task.thread.join();
    if (failure) {
        return put_off(id, "The lab failed to mark it. " + *failure, true);
    }
    try {
        core_.run_book.report(*task.run, {.person = person_->id}, {.outcome = Outcome::ok});
        task.run.reset();
        being_timed_ = being_timed_ == id ? std::nullopt : being_timed_;
        references_[{task.request.release, job.marking.version, job.marking.device}].merge(job.reference);
        task.job = std::move(job);
        shelf_.announce_work_of(task.request.person);
        if (!task.job.awaits_timing) {
            task.job.marking.time = time_now();
            shelf_.store().save_marking(task.request, task.job.marking);
            failures_.erase(id);
            tasks_.erase(id);
        }
    } catch (const std::exception& error) {
        put_off(id, error.what(), true);
    }
}

void Marker::put_off(SubmissionId id, const std::string& reason, bool has_run) {
    const auto entry = tasks_.extract(id);
    const Task& task = entry.mapped();
    being_timed_ = being_timed_ == id ? std::nullopt : being_timed_;
    Setback& setback = failures_[id];
    const bool is_news = std::exchange(setback.reason, reason) != reason;
    setback.count += has_run ? 1 : 0;
    setback.retry = steady_now() + (has_run ? std::min(std::exp2(setback.count), longest_retry_seconds) : 3);
    try {
        if (task.run && core_.run_book.find(*task.run) != nullptr) {
            core_.run_book.report(*task.run, {.person = person_->id},
                                  {.outcome = Outcome::lab_failure, .detail = reason});
        }
        if (is_news || has_run) {
            log_warning("Submission " + std::to_string(number(id)) + " waits. " + reason);
            shelf_.announce_work_of(task.request.person);
        }
    } catch (const std::exception& failure) {
        log_warning(failure.what());
    }
}

} // namespace warproom

// The part of the Dispatcher that gives jobs their slots, and their programs workers.

#include "core/lab/pool_rules.hpp"
#include "server/node/dispatcher.hpp"

namespace warproom::node {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// For a runner to end its step, and tell its client why.
constexpr Duration ending_grace = 8s;
/// A program that has the GPU itself makes its own context, which is about this large.
constexpr std::uint64_t context_bytes = std::uint64_t{640} << 20;

} // namespace

void Dispatcher::act(const StartJob& action) {
    const Arrival& arrival = waiting_.at(action.run).arrival;
    const Time now = Clock::now();
    const double queue_s = Seconds(now - arrival.since).count();
    try {
        JobProcess process({arrival.run_key, device_, arrival.ticket.limits.idle_s}, arrival.socket,
                           starter_.confinement());
        // The client speaks first in TLS, so the runner has written nothing.
        try_send(arrival.socket, KnockReply(Admitted{queue_s}));
        jobs_.emplace(action.run, Job{std::move(process), arrival.ticket, now, queue_s});
        waiting_.erase(action.run);
    } catch (const std::exception& failure) {
        log_warning("A job could not start on " + device_.key + ". " + failure.what());
        policy_.job_ended(action.run);
        end_waiting(action.run, Outcome::lab_failure,
                    std::string("The GPU server could not start the run. ") + failure.what());
    }
}

void Dispatcher::hear_job(RunId run) {
    Job& job = jobs_.at(run);
    std::optional<JobProcess::Heard> heard = job.process.hear();
    if (!heard) {
        return;
    }
    if (auto* ended = std::get_if<RunEnded>(&heard->notice)) {
        job.report = std::move(ended->report);
        job.kill_at = Clock::now() + ending_grace;
        return;
    }
    const auto& wanted = std::get<job::WantWorker>(heard->notice);
    Arrival arrival{.socket = std::move(heard->program),
                    .ticket = job.ticket,
                    .run_key = wanted.key,
                    .since = Clock::now(),
                    .need = wanted.is_fresh ? Claim::Need::fresh_worker : Claim::Need::worker};
    arrival.ticket.opencl = wanted.is_opencl; // a job's programs may speak either
    if (wanted.is_lane) {
        add_lane(arrival);
    } else if (!waiting_.contains(run)) {
        enqueue(std::move(arrival));
    }
}

void Dispatcher::conclude(RunId run, bool is_of_job, RunReport report) {
    if (!is_of_job) {
        outbox_.finish(run, std::move(report));
    } else if (const auto job = jobs_.find(run); job != jobs_.end()) {
        job->second.process.tell(job::WorkerDone{std::move(report)});
    }
}

void Dispatcher::bury_job(RunId run) {
    Job& job = jobs_.at(run);
    hear_job(run);
    const ExitStatus status = job.process.reap();
    RunReport report = job.report.value_or(
        RunReport{.outcome = Outcome::lab_failure,
                  .detail = "The server lost the run: its runner " + status.describe() + "."});
    if (job.ending) {
        report.outcome = job.ending->outcome;
        report.detail = job.ending->reason;
    }
    report.queue_s = job.queue_s;
    if (report.outcome == Outcome::lab_failure) {
        log_warning("Run " + std::to_string(number(run)) + " on " + device_.key + " failed. " +
                    report.detail);
    }
    jobs_.erase(run);
    if (waiting_.contains(run)) {
        end_waiting(run, Outcome::cancelled, "The run has ended.");
    }
    policy_.job_ended(run);
    outbox_.finish(run, std::move(report));
}

void Dispatcher::oversee_job(Job& job, const std::map<pid_t, std::uint64_t>& gpu_bytes, Time now) {
    const std::optional<double> limit = job.ticket.limits.run_s;
    if (job.kill_at) {
        if (*job.kill_at <= now) {
            job.process.kill();
        }
    } else if (limit && Seconds(now - job.since).count() >= *limit) {
        end_job(job,
                {Outcome::time_limit, "The run was ended, as it had held its device for " +
                                          format_duration(*limit) +
                                          ", which is the lab's limit. Use a smaller problem, or ask your "
                                          "instructor for more time."},
                now);
    } else if (const auto excess = find_gpu_excess(job.process.own_part(gpu_bytes),
                                                   share_for(job.ticket, context_bytes), context_bytes)) {
        job.process.tell(job::EndStep{*excess});
    }
}

void Dispatcher::end_job(Job& job, const EndRun& ending, Time now) {
    if (!job.kill_at) {
        job.ending = ending;
        job.kill_at = now + ending_grace;
        job.process.tell(ending);
    }
}

} // namespace warproom::node

// The part of the Dispatcher that holds runs to their limits.

#include "core/lab/pool_rules.hpp"
#include "server/node/dispatcher.hpp"

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

constexpr Duration interval = 250ms;
/// For a worker to tell its program why the run is ended.
constexpr Duration ending_grace = 1s;
/// A process that outlasts SIGKILL by this long is stuck in the driver.
constexpr Duration dying_limit = 20s;

constexpr std::uint64_t least_share_bytes = std::uint64_t{64} << 20;
/// What a context holds is an estimate, and a program's code is not counted.
constexpr std::uint64_t uncounted_gpu_bytes = std::uint64_t{512} << 20;

} // namespace

std::uint64_t Dispatcher::share_for(const Ticket& ticket, std::uint64_t context_bytes) const {
    if (ticket.limits.memory_bytes) {
        return std::min(*ticket.limits.memory_bytes, device_.memory_bytes);
    }
    const std::uint64_t room = device_.memory_bytes - std::min(budget_bytes_, device_.memory_bytes);
    const std::uint64_t part = room / (ticket.exclusive ? 1 : std::max(ticket.runs_at_once, 1));
    return std::max((part - std::min(context_bytes, part)) / least_share_bytes, std::uint64_t{1}) *
           least_share_bytes;
}

std::optional<EndRun> Dispatcher::find_gpu_excess(std::uint64_t gpu_bytes, std::uint64_t share_bytes,
                                                  std::uint64_t context_bytes) {
    if (gpu_bytes <= share_bytes + context_bytes + uncounted_gpu_bytes) {
        return std::nullopt;
    }
    return EndRun{Outcome::memory_limit,
                  "The run was ended, as it held " + format_memory(gpu_bytes - context_bytes) +
                      " of device memory, and a run may hold " + format_memory(share_bytes) + "."};
}

void Dispatcher::oversee(Time now) {
    if (now < oversee_at_) {
        return;
    }
    oversee_at_ = now + interval;
    DeviceBoard::Notes heard;
    board_.with([&](DeviceBoard::Notes& notes) {
        heard.orders.swap(notes.orders);
        heard.gpu_bytes.swap(notes.gpu_bytes);
    });
    for (const api::EndOrder& order : heard.orders) {
        obey(order, now);
    }
    std::optional<std::string> problem = policy_.problem();
    std::vector<pid_t> processes;
    for (auto& [id, worker] : workers_) {
        processes.push_back(worker.process.id());
        if (worker.killed && now - *worker.killed > dying_limit) {
            problem =
                "A worker cannot be ended, so the device may be hung. The admin must restart the server.";
        } else if (worker.kill_at && *worker.kill_at <= now) {
            kill(id, "It did not exit when it should have.");
        } else if (worker.serving && !worker.kill_at) {
            enforce_limits(id, heard.gpu_bytes[worker.process.id()], now);
        }
    }
    for (auto& [run, job] : jobs_) {
        oversee_job(job, heard.gpu_bytes, now);
    }
    board_.with([&](DeviceBoard::Notes& notes) {
        notes.problem = std::move(problem);
        notes.workers = std::move(processes);
    });
}

void Dispatcher::obey(const api::EndOrder& order, Time now) {
    if (const auto job = jobs_.find(order.run); job != jobs_.end()) {
        end_job(job->second, {Outcome::cancelled, order.reason}, now);
    }
    if (waiting_.contains(order.run)) {
        end_waiting(order.run, Outcome::cancelled, order.reason);
    }
    for (const auto& [id, worker] : workers_) {
        if (worker.serving && worker.serving->run == order.run && !worker.serving->ending) {
            end_run(id, {Outcome::cancelled, order.reason}, now);
        }
    }
}

void Dispatcher::enforce_limits(WorkerId id, std::uint64_t gpu_bytes, Time now) {
    const Worker& worker = workers_.at(id);
    std::optional<EndRun> ending = clocks_.verdict(id, now);
    // The worker refuses what it can foresee. This catches the rest, such as a function's static variables.
    const bool is_of_this_run = now - worker.serving->since > 2 * interval;
    if (!ending && is_of_this_run) {
        ending = find_gpu_excess(gpu_bytes, worker.serving->share_bytes, worker.own_bytes);
    }
    if (!ending) {
        ending = worker.process.excess();
    }
    if (ending) {
        end_run(id, *ending, now);
    }
}

void Dispatcher::end_run(WorkerId id, const EndRun& ending, Time now) {
    Worker& worker = workers_.at(id);
    worker.serving->ending = ending;
    worker.kill_at = now + ending_grace;
    if (!try_send(worker.process.control(), WorkerOrder(ending))) {
        kill(id, {});
    }
}

} // namespace warproom::node

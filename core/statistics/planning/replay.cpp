#include "core/statistics/planning/replay.hpp"

#include "core/failure/require.hpp"
#include "core/lab/device_choice.hpp"
#include "core/lab/fair_queue.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/lab/worker_policy.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace warproom::planning {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

node::Time time_of(double seconds) {
    return node::Time() + std::chrono::round<node::Duration>(std::chrono::duration<double>(seconds));
}

double seconds_of(node::Time time) {
    return time == node::Time::max() ? never : std::chrono::duration<double>(time.time_since_epoch()).count();
}

/// A GPU or a link: each of the n runs that have work for it gets one nth of it.
class SharedHardware {
public:
    void add(std::size_t student, double work_s, double now) {
        advance(now);
        work_.emplace(served_s_ + work_s, student);
    }

    double next_end() const {
        return work_.empty() ? never : as_of_ + std::max(work_.begin()->first - served_s_, 0.0) * count();
    }

    /// At `next_end`: whose work is done.
    std::size_t take(double now) {
        advance(now);
        return work_.extract(work_.begin()).mapped();
    }

private:
    double count() const { return static_cast<double>(work_.size()); }

    void advance(double now) {
        served_s_ += work_.empty() ? 0 : (now - as_of_) / count();
        as_of_ = now;
    }

    double served_s_ = 0; ///< to a run that had been here from the start
    double as_of_ = 0;
    std::multimap<double, std::size_t> work_; ///< by the `served_s_` at which it is done
};

node::WorkerRules rules_of(const Server& server) {
    const auto share = node::default_budget_share * static_cast<double>(server.memory_bytes);
    return {.most_spare = node::most_spare_workers,
            .budget_bytes = server.budget_bytes.value_or(static_cast<std::uint64_t>(share))};
}

/// What the hub offers a student who is assigned to one pool of that many GPUs.
Offer offer_of(const Server& server, int gpus) {
    Pool pool{.id = PoolId{1}, .name = "planned", .rules = {.runs_at_once = server.runs_at_once}};
    check_rules(pool.rules);
    std::vector<Device> devices;
    for (int gpu = 0; gpu < gpus; ++gpu) {
        devices.push_back({.id = DeviceId{gpu}, .online = true});
        pool.devices.push_back(DeviceId{gpu});
    }
    return make_offer({.entitlements = {{.assignment = {.pool = pool.id}}}}, {}, {&pool, 1}, devices);
}

/// A student has one run at a time, so their number serves as the person's id and the run's.
class Replay {
public:
    Replay(const Script& script, const Server& server, int gpus)
        : script_(script), server_(server), students_(script.size()),
          nodes_(static_cast<std::size_t>(gpus), Node{node::WorkerPolicy(rules_of(server))}),
          free_slots_(gpus * server.runs_at_once) {
        for (const OfferedDevice& offered : offer_of(server, gpus).devices) {
            choices_.push_back({offered.device.id, offered.rules.runs_per_person, offered.borrowed});
            capacities_.push_back({offered.device.id, offered.rules.runs_at_once});
        }
    }

    Forecast play(const std::stop_token& stop) {
        // The nodes have been up for long enough to warm their workers.
        for (Node& node : nodes_) {
            decide(node);
        }
        while (!stop.stop_requested() && advance()) {
        }
        const double begun = now_;
        for (std::size_t student = 0; student < script_.size(); ++student) {
            ++at_work_;
            edit(student);
        }
        while (at_work_ > 0 && !stop.stop_requested() && advance()) {
        }
        return stop.stop_requested() ? Forecast() : sum_up(now_ - begun);
    }

private:
    struct Node {
        node::WorkerPolicy policy;
        SharedHardware link;
        SharedHardware gpu;
        double driver_free_at = 0;
    };
    struct Student {
        std::size_t step = 0;
        double started = 0;
        Node* node = nullptr;
        node::WorkerId worker{};
    };

    template <class Id>
    static Id id_of(std::size_t student) {
        return static_cast<Id>(student);
    }

    const Demand& demand(std::size_t student) const {
        return script_[student][students_[student].step].demand;
    }

    /// To the next thing that happens, if any does.
    bool advance() {
        double soonest = agenda_.empty() ? never : agenda_.begin()->first;
        Node* due = nullptr;
        for (Node& node : nodes_) {
            const double next = std::min(
                {node.link.next_end(), node.gpu.next_end(), seconds_of(node.policy.next_decision())});
            if (next < soonest) {
                soonest = next;
                due = &node;
            }
        }
        if (soonest == never) {
            return false;
        }
        now_ = std::max(now_, soonest);
        if (due == nullptr) {
            agenda_.extract(agenda_.begin()).mapped()();
        } else if (due->link.next_end() == soonest) {
            const std::size_t student = due->link.take(now_);
            due->gpu.add(student, demand(student).gpu_s, now_);
        } else if (due->gpu.next_end() == soonest) {
            end_run(due->gpu.take(now_));
        } else {
            // Far into a long script, seconds are too coarse to name the policy's nanosecond.
            decide(*due, due->policy.next_decision());
        }
        return true;
    }

    void edit(std::size_t student) {
        if (students_[student].step == script_[student].size()) {
            --at_work_;
            return;
        }
        const Step& step = script_[student][students_[student].step];
        agenda_.emplace(now_ + step.pause_s + step.demand.compile_s, [this, student] {
            students_[student].started = now_;
            queue_.wait({id_of<RunId>(student), id_of<PersonId>(student), false, now_, choices_});
            serve_queue();
        });
    }

    void serve_queue() {
        for (std::optional<Slot> slot; free_slots_ > 0 && (slot = queue_.next(capacities_, now_));
             --free_slots_) {
            queue_.take(*slot, now_);
            Node& node = nodes_[static_cast<std::size_t>(slot->device)];
            node.policy.run_arrived(slot->run, slot->person, time_of(now_), {server_.runs_at_once});
            decide(node);
        }
    }

    void decide(Node& node, node::Time earliest = {}) {
        for (const node::Action& action : node.policy.decide(std::max(time_of(now_), earliest))) {
            if (const auto* start = std::get_if<node::StartWorker>(&action)) {
                node.driver_free_at = std::max(node.driver_free_at, now_) + server_.worker_start_s;
                agenda_.emplace(node.driver_free_at, [this, &node, worker = start->worker] {
                    node.policy.worker_ready(worker, server_.worker_bytes, time_of(now_));
                    decide(node);
                });
            } else if (const auto* gift = std::get_if<node::GiveWorker>(&action)) {
                begin_run(static_cast<std::size_t>(gift->run), node, gift->worker);
            } else if (const auto* kill = std::get_if<node::KillWorker>(&action)) {
                node.policy.worker_exited(kill->worker);
            }
        }
    }

    /// It works on its own PC, then uses the link, then the GPU.
    void begin_run(std::size_t student, Node& node, node::WorkerId worker) {
        students_[student].node = &node;
        students_[student].worker = worker;
        waits_s_.push_back(now_ - students_[student].started);
        const Demand& run = demand(student);
        agenda_.emplace(now_ + std::max(run.forwarded_s - run.link_s - run.gpu_s, 0.0),
                        [this, student, &node] { node.link.add(student, demand(student).link_s, now_); });
    }

    void end_run(std::size_t student) {
        Student& ended = students_[student];
        runs_s_ += now_ - ended.started;
        ended.node->policy.run_ended(ended.worker, time_of(now_));
        ended.node->policy.worker_ready(ended.worker, server_.worker_bytes, time_of(now_));
        decide(*ended.node);
        queue_.leave(id_of<RunId>(student), now_);
        ++free_slots_;
        serve_queue();
        ++ended.step;
        edit(student);
    }

    Forecast sum_up(double lesson_s) {
        Demand all;
        for (const std::vector<Step>& steps : script_) {
            for (const Step& step : steps) {
                all.compile_s += step.demand.compile_s;
                all.local_s += step.demand.local_s;
                all.gpu_s += step.demand.gpu_s;
            }
        }
        require(all.local_s > 0, "The class runs nothing that takes any time.");
        std::ranges::sort(waits_s_);
        const auto runs = static_cast<double>(waits_s_.size());
        return {.gpus = static_cast<int>(nodes_.size()),
                .runs = waits_s_.size(),
                .lesson_s = lesson_s,
                .mean_run_s = runs_s_ / runs,
                .mean_wait_s = std::accumulate(waits_s_.begin(), waits_s_.end(), 0.0) / runs,
                .p95_wait_s = waits_s_[(95 * waits_s_.size() + 99) / 100 - 1],
                .longest_wait_s = waits_s_.back(),
                .slowdown = runs_s_ / all.local_s - 1,
                .slowdown_with_compiling = (runs_s_ + all.compile_s) / (all.local_s + all.compile_s) - 1,
                .gpu_busy = lesson_s > 0 ? all.gpu_s / lesson_s / static_cast<double>(nodes_.size()) : 0};
    }

    const Script& script_;
    const Server& server_;
    std::vector<Student> students_;
    std::vector<Node> nodes_;
    std::vector<Choice> choices_;
    std::vector<Capacity> capacities_;
    FairQueue queue_;
    int free_slots_; ///< asking a long queue is slow, and pointless without one
    std::multimap<double, std::function<void()>> agenda_;
    double now_ = 0;
    std::size_t at_work_ = 0;
    std::vector<double> waits_s_;
    double runs_s_ = 0;
};

} // namespace

Forecast replay(const Script& script, const Server& server, int gpus, const std::stop_token& stop) {
    require(gpus >= 1 && gpus <= most_students, "A lab must have from 1 to 1000 GPUs.");
    // The node would give up on them, and refuse the runs.
    require(server.worker_start_s <= 10, "A worker must start within 10 s.");
    return Replay(script, server, gpus).play(stop);
}

} // namespace warproom::planning

#pragma once

// What a large lab sends its hub, each party over TLS connections of its own.

#include "app/bench/private_lab.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

namespace warproom::bench {

/// The first failure of any thread, and how many there were.
class Failures {
public:
    template <class Work>
    void count(const Work& work) {
        try {
            work();
        } catch (const std::exception& failure) {
            const std::scoped_lock lock(mutex_);
            first_ = total_++ == 0 ? failure.what() : first_;
        }
    }
    std::pair<int, std::string> summary() const {
        const std::scoped_lock lock(mutex_);
        return {total_, first_};
    }

private:
    mutable std::mutex mutex_;
    int total_ = 0;
    std::string first_;
};

/// A course with a pool of two GPUs, agents that beat, and desktops that follow the lab. No program runs: the
/// node only reports.
class HubCrowd {
public:
    static constexpr int students = 120;
    static constexpr int student_desktops = 30;

    HubCrowd(PrivateLab& lab, int agents);
    ~HubCrowd();

    /// As `warproom run` does: connects, asks what to build for, and asks for a slot. Returns the run, and
    /// how many seconds the last of these took.
    std::pair<RunId, double> start_run(int index, std::optional<HubClient>& launcher);
    /// As its launcher and its node do.
    void end_run(RunId run, HubClient& launcher);

    Failures& failures() { return failures_; }
    std::int64_t heartbeats() const { return heartbeats_; }
    std::int64_t fetches() const { return fetches_; }

private:
    struct Agent {
        api::Enrolment enrolment;
        HubClient client;
    };

    api::Enrolment enrol(const std::string& secret, const std::string& name, MachineKind kind) const;
    std::string token_of(const Person& person);
    void add_course();
    void beat_node();
    void beat_agents(std::size_t first, const std::stop_token& stop);
    void follow_lab(const std::string& token, const std::stop_token& stop);

    PrivateLab& lab_;
    Failures failures_;
    std::vector<Agent> agents_;
    std::vector<std::string> student_tokens_;
    std::string instructor_token_;
    std::mutex node_mutex_;
    std::optional<HubClient> node_;
    std::set<RunId> served_;
    std::atomic<std::int64_t> heartbeats_ = 0;
    std::atomic<std::int64_t> fetches_ = 0;
    std::vector<std::jthread> threads_;
};

} // namespace warproom::bench

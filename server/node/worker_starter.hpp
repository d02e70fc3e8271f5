#pragma once

#include "core/lab/worker_policy.hpp"
#include "server/node/worker_process.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace warproom::node {

/// Starts workers on a thread of its own, so that admission never waits for one. The system kills them when
/// that thread ends: with this object, or with the node however it dies.
class WorkerStarter {
public:
    struct Started {
        OwnDevice device;
        bool is_opencl = false;
        WorkerId worker{};
        std::optional<WorkerProcess> process; ///< empty if it could not be started
        std::string problem;
    };

    WorkerStarter(Path program, std::optional<Confinement> confinement);

    const std::optional<Confinement>& confinement() const { return confinement_; }

    void start(const OwnDevice& device, bool is_opencl, WorkerId worker);
    /// Readable when `collect` has something.
    int descriptor() const { return event_.get(); }
    std::vector<Started> collect();

private:
    void serve(const std::stop_token& stop);

    Path program_;
    std::optional<Confinement> confinement_;
    Descriptor event_;
    std::mutex mutex_;
    std::condition_variable_any asked_;
    std::deque<Started> wanted_;
    std::vector<Started> started_;
    std::jthread thread_;
};

} // namespace warproom::node

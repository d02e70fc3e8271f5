#pragma once

#include "core/process/process.hpp"
#include "gpu/transport/socket.hpp"
#include "server/node/worker_policy.hpp"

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
        std::string device_key;
        WorkerId worker{};
        std::optional<Process> process; ///< empty if it could not be started
        Socket control;
        std::string problem;
    };

    explicit WorkerStarter(std::filesystem::path program);

    void start(const std::string& device_key, WorkerId worker);
    /// Readable when `collect` has something.
    int descriptor() const { return event_.get(); }
    std::vector<Started> collect();

private:
    void serve(const std::stop_token& stop);

    std::filesystem::path program_;
    Descriptor event_;
    std::mutex mutex_;
    std::condition_variable_any asked_;
    std::deque<Started> wanted_;
    std::vector<Started> started_;
    std::jthread thread_;
};

} // namespace warproom::node

#pragma once

#include "gpu/devices/cpu/launch.hpp"

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace warproom::gpu::cpu {

class Core;
class FaultSignals;
class KernelHeap;
struct SharedByCores;

/// Spreads a launch's blocks over the cores, and remembers the first fault.
class CorePool {
public:
    explicit CorePool(std::uint32_t cores);
    ~CorePool();

    /// Returns when the kernel has ended and its output is written. The caller serves as the first core, so
    /// it must always be the same thread.
    void run(const Launch& launch);
    /// Ends the running kernel, and makes `run` do nothing from now on.
    void stop();
    /// Between launches, and from their thread: as if a kernel had faulted.
    void fail(Status status, const std::string& detail);
    KernelHeap& heap();

    std::uint32_t size() const { return static_cast<std::uint32_t>(cores_.size()); }
    Status fault() const { return fault_; }
    std::string fault_detail();

private:
    void assist(std::uint32_t number);
    void run_on(std::uint32_t number, const Launch& launch);
    /// Null, after a fault, if there is no room for it.
    Core* core_at(std::uint32_t number, std::uint32_t turn);
    /// Returns whether the core has paused.
    bool take_turn(Core& core, const Launch& launch);
    void note_fault(Status status, const std::string& detail);

    std::unique_ptr<SharedByCores> shared_;
    /// By thread. A thread gets more than one only when blocks wait for each other, and so must take turns.
    std::vector<std::vector<std::unique_ptr<Core>>> cores_;
    std::unique_ptr<FaultSignals> signals_;

    std::mutex mutex_;
    std::condition_variable launched_;
    std::condition_variable assistant_done_;
    const Launch* launch_ = nullptr; ///< while it has blocks to give
    std::uint64_t launch_count_ = 0;
    std::uint32_t assisting_ = 0;
    bool closing_ = false;
    Status first_fault_ = cudaSuccess;
    std::string fault_detail_;
    std::atomic<Status> fault_ = cudaSuccess; ///< `first_fault_`, once the kernel has ended
    std::vector<std::thread> assistants_;
};

} // namespace warproom::gpu::cpu

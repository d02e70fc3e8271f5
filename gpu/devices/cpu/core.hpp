#pragma once

#include "gpu/devices/cpu/block_runner.hpp"
#include "gpu/devices/cpu/kernel_output.hpp"
#include "gpu/devices/cpu/launch.hpp"

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <memory>

namespace warproom::gpu::cpu {

class BlockChecker;

/// While one exists, a signal raised by a kernel goes to its Core and does not end the process.
class FaultSignals {
public:
    FaultSignals();
    FaultSignals(const FaultSignals&) = delete;
    FaultSignals& operator=(const FaultSignals&) = delete;
    ~FaultSignals();
};

/// What the cores of a device have in common.
struct SharedByCores {
    std::uint32_t cores = 0;
    std::atomic<std::uint64_t> next_block = 0;
    std::atomic<bool> stopped = false; ///< for good
    KernelOutput output;
    KernelHeap heap;
    GridWorkspace grid{};
};

struct Fault {
    Status status = cudaSuccess;
    std::string detail;
};

/// Runs blocks one after another on one thread, serves their calls and survives their faults.
class Core {
public:
    Core(std::uint32_t number, SharedByCores& shared);
    ~Core();

    /// Takes blocks of the launch until none is left, or one pauses; the next call then goes on from there.
    /// Always called by the same thread, and never after a stop.
    Fault run(const Launch& launch);
    bool is_paused() const { return runner_.is_paused(); }
    /// From any thread, once `stopped` is set: ends the block in hand, even an endless one.
    void interrupt();

private:
    friend class FaultSignals;
    struct Services;
    struct CheckedServices;

    /// Runs code that takes locks or allocates, which an interrupt must not cut short.
    template <class Work>
    auto undisturbed(Work work) {
        set_interruptible(false);
        const auto result = work();
        set_interruptible(true);
        if (shared_.stopped) {
            runner_.abandon();
        }
        return result;
    }
    /// Only this thread's own signal handler reads it, and the checker sets it around every access.
    void set_interruptible(bool is_so) {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        interruptible_.store(is_so, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }

    static const KernelServices& plain_services();
    static TextureServices texture_services();
    static std::string address_text(const void* address);
    static void on_signal(int number, siginfo_t* information, void* machine);
    static void prepare_this_thread();
    void describe_launch();
    void begin_checking();
    void run_blocks();
    void run_block();
    void end_checked_block();
    void fail(Status status, const std::string& problem);
    void note_fault(Status status, const std::string& problem);
    void note_signal();

    SharedByCores& shared_;
    Reservation region_;
    KernelContext& context_;
    BlockRunner runner_;
    std::unique_ptr<BlockChecker> checker_; ///< from the first checked launch on

    const Launch* launch_ = nullptr;
    std::uint64_t block_ = 0;
    Fault fault_;

    std::atomic<pthread_t> thread_{};
    std::atomic<bool> in_kernel_ = false;
    std::atomic<bool> interruptible_ = false; ///< false while a service may hold a lock
    sigjmp_buf recovery_{};
    siginfo_t signal_{};
};

} // namespace warproom::gpu::cpu

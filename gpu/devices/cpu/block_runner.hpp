#pragma once

#include "gpu/devices/cpu/fibers.hpp"
#include "gpu/devices/cpu/warp.hpp"

#include <csetjmp>
#include <vector>

namespace warproom::gpu::cpu {

/// Runs the threads of one block on one core.
///
/// Threads run to their end one after another, as a plain loop on one stack. Only when a thread has to wait
/// does it keep that stack, and the loop goes on in another fiber.
class BlockRunner {
public:
    /// Called, on the waiting thread's stack, when the block cannot go on. It does not return.
    using Abort = std::function<void(Status, const char* problem)>;

    BlockRunner(KernelContext& context, Reservation& region, std::uint64_t stacks_offset, Abort abort);

    /// Runs the block that the context describes. After an abort, it must not be called again. A block that
    /// `may_pause` does so when all that its threads do is wait for another block.
    void run(KernelEntry entry, const void* arguments, std::uint32_t threads, bool may_pause);
    bool is_paused() const { return is_paused_; }
    void resume();
    /// From within a kernel: makes `run` return at once.
    void abandon() { fibers_.switch_to(Fibers::home); }

    // The running thread's waits; see KernelServices.
    std::uint32_t barrier(std::uint32_t number, std::uint32_t threads, bool vote);
    WarpResult exchange(WarpOperation operation, Lanes lanes, std::uint64_t operand);
    Lanes converge(std::uint32_t place);
    void yield();
    /// Ends the running thread, however deep in calls it is.
    [[noreturn]] void exit_thread();

private:
    static constexpr std::uint32_t most_warps = most_block_threads / warp_size;
    using Threads = std::array<Lanes, most_warps>;

    struct Barrier {
        Threads waiting{};
        std::uint32_t arrivals = 0;
        std::uint32_t votes = 0;
        std::uint32_t last_votes = 0;
        bool awaits_all = true;
    };

    [[noreturn]] void serve();
    void suspend();
    void run_next();
    Fibers::Id take_idle_fiber();
    void end_stall();
    void report_deadlock();
    void release(Barrier& barrier);
    void make_ready(std::uint32_t warp, Lanes lanes);

    std::uint32_t warp_count() const { return (threads_ + warp_size - 1) / warp_size; }
    Lanes alive(std::uint32_t warp) const;
    bool has_ready() const { return ready_first_ != ready_end_; }

    KernelContext& context_;
    Abort abort_;
    KernelEntry entry_ = nullptr;
    const void* arguments_ = nullptr;
    std::uint32_t threads_ = 0;
    bool may_pause_ = false;
    bool is_paused_ = false;

    std::uint32_t suspended_count_ = 0;
    std::uint32_t ready_first_ = 0; ///< this and `ready_end_` count on, and index `ready_` modulo its size
    std::uint32_t ready_end_ = 0;
    Threads suspended_{}; ///< waiting or ready; a started thread that is neither this nor running has exited
    Threads yielding_{};
    std::array<std::uint16_t, most_block_threads> ready_{};
    std::array<Fibers::Id, most_block_threads> fiber_of_{};
    std::array<sigjmp_buf*, most_block_threads> exits_{}; ///< by fiber
    std::array<Barrier, 16> barriers_;
    std::array<Warp, most_warps> warps_;
    std::vector<Fibers::Id> idle_;
    Fibers fibers_;
};

} // namespace warproom::gpu::cpu

#include "gpu/devices/cpu/block_runner.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace warproom::gpu::cpu {
namespace {

Lanes lane_of(std::uint32_t rank) {
    return Lanes{1} << (rank % warp_size);
}

/// The lanes of `warp` whose rank is below `rank`.
Lanes lanes_below(std::uint32_t rank, std::uint32_t warp) {
    const std::uint32_t count = std::min(rank - std::min(rank, warp * warp_size), warp_size);
    return static_cast<Lanes>((std::uint64_t{1} << count) - 1);
}

} // namespace

BlockRunner::BlockRunner(KernelContext& context, Reservation& region, std::uint64_t stacks_offset,
                         Abort abort)
    : context_(context), abort_(std::move(abort)), fibers_(region, stacks_offset, [this] { serve(); }) {
    // A signal may end a block at any instruction, so nothing here may be inside malloc at the time.
    idle_.reserve(most_block_threads);
}

void BlockRunner::run(KernelEntry entry, const void* arguments, std::uint32_t threads, bool may_pause) {
    may_pause_ = may_pause;
    entry_ = entry;
    arguments_ = arguments;
    threads_ = threads;
    context_.rank = 0;
    context_.started = 0;
    run_next();
}

void BlockRunner::resume() {
    is_paused_ = false;
    run_next();
}

std::uint32_t BlockRunner::barrier(std::uint32_t number, std::uint32_t threads, bool vote) {
    Barrier& barrier = barriers_[number % barriers_.size()];
    suspend();
    barrier.waiting[context_.rank / warp_size] |= lane_of(context_.rank);
    barrier.votes += vote ? 1 : 0;
    barrier.awaits_all = threads == 0;
    if (++barrier.arrivals == (threads == 0 ? threads_ : threads)) {
        release(barrier);
    }
    run_next();
    return barrier.last_votes;
}

WarpResult BlockRunner::exchange(WarpOperation operation, Lanes lanes, std::uint64_t operand) {
    const std::uint32_t warp = context_.rank / warp_size;
    const std::uint32_t lane = context_.rank % warp_size;
    suspend();
    make_ready(warp, warps_[warp].exchange(lane, operation, lanes, operand, alive(warp)));
    run_next();
    return warps_[warp].result(lane);
}

Lanes BlockRunner::converge(std::uint32_t place) {
    Warp& warp = warps_[context_.rank / warp_size];
    const std::uint32_t lane = context_.rank % warp_size;
    suspend();
    warp.converge(lane, place);
    run_next();
    return warp.result(lane).lanes;
}

void BlockRunner::yield() {
    suspend();
    yielding_[context_.rank / warp_size] |= lane_of(context_.rank);
    context_.patience = full_patience; // the next thread may be in the middle of its own work
    run_next();
    context_.patience = full_patience;
}

void BlockRunner::exit_thread() {
    siglongjmp(*exits_[fibers_.current()], 1);
}

void BlockRunner::serve() {
    // A thread that exits comes back here, and the entry goes on with the next, as if it had returned.
    sigjmp_buf exit;
    exits_[fibers_.current()] = &exit;
    sigsetjmp(exit, 0);
    for (;;) {
        entry_(arguments_);
        idle_.push_back(fibers_.current());
        run_next();
    }
}

inline void BlockRunner::suspend() {
    fiber_of_[context_.rank] = fibers_.current();
    suspended_[context_.rank / warp_size] |= lane_of(context_.rank);
    ++suspended_count_;
}

// Inlined, because every return after a switch of stacks is mispredicted.
[[gnu::always_inline]] inline void BlockRunner::run_next() {
    if (!has_ready() && context_.started == threads_ && suspended_count_ != 0) {
        end_stall();
        if (is_paused_) {
            fibers_.switch_to(Fibers::home);
            return;
        }
    }
    Fibers::Id next = Fibers::home;
    if (has_ready()) {
        const std::uint32_t rank = ready_[ready_first_++ % ready_.size()];
        suspended_[rank / warp_size] &= ~lane_of(rank);
        --suspended_count_;
        context_.rank = rank;
        context_.start_limit = 0;
        next = fiber_of_[rank];
    } else if (context_.started < threads_) {
        context_.start_limit = threads_;
        next = take_idle_fiber();
    }
    context_.stack_limit = fibers_.stack_limit(next);
    fibers_.switch_to(next);
}

Fibers::Id BlockRunner::take_idle_fiber() {
    if (idle_.empty()) {
        const auto fiber = fibers_.create();
        if (!fiber) {
            abort_(cudaErrorLaunchOutOfResources, "could not get memory for its stack. Use smaller blocks.");
        }
        return fiber.value_or(Fibers::home);
    }
    const Fibers::Id fiber = idle_.back();
    idle_.pop_back();
    return fiber;
}

/// Every thread has now either exited or is waiting, so those that wait for exited threads can go on.
void BlockRunner::end_stall() {
    bool only_polling = true;
    for (std::uint32_t warp = 0; warp < warp_count(); ++warp) {
        const Lanes settled = warps_[warp].settle(suspended_[warp]);
        only_polling = only_polling && settled == 0;
        make_ready(warp, settled | std::exchange(yielding_[warp], 0));
    }
    if (has_ready()) {
        is_paused_ = only_polling && may_pause_;
        if (only_polling && !may_pause_) {
            std::this_thread::yield(); // they may be waiting for a block on another core
        }
        return;
    }
    for (Barrier& barrier : barriers_) {
        if (barrier.awaits_all && barrier.arrivals == suspended_count_) {
            release(barrier);
            return;
        }
    }
    report_deadlock();
}

void BlockRunner::report_deadlock() {
    const auto blame = [this](std::uint32_t warp, Lanes lanes, const char* problem) {
        if (lanes != 0) {
            context_.rank = warp * warp_size + static_cast<std::uint32_t>(std::countr_zero(lanes));
            abort_(cudaErrorLaunchFailure, problem);
        }
    };
    for (std::uint32_t warp = 0; warp < warp_count(); ++warp) {
        blame(
            warp, warps_[warp].exchanging(),
            "is in a deadlock: it waits in a warp call for lanes that wait somewhere else. Every lane named "
            "in the mask must make the same call, with the same mask.");
    }
    for (std::uint32_t warp = 0; warp < warp_count(); ++warp) {
        blame(
            warp, suspended_[warp],
            "is in a deadlock: it waits at a barrier for threads that will never come. Every thread that the "
            "barrier counts must reach it.");
    }
}

void BlockRunner::release(Barrier& barrier) {
    for (std::uint32_t warp = 0; warp < warp_count(); ++warp) {
        make_ready(warp, std::exchange(barrier.waiting[warp], 0));
    }
    barrier.last_votes = std::exchange(barrier.votes, 0);
    barrier.arrivals = 0;
}

void BlockRunner::make_ready(std::uint32_t warp, Lanes lanes) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
        ready_[ready_end_++ % ready_.size()] = static_cast<std::uint16_t>(warp * warp_size + lane);
    });
}

Lanes BlockRunner::alive(std::uint32_t warp) const {
    return suspended_[warp] | (lanes_below(threads_, warp) & ~lanes_below(context_.started, warp));
}

} // namespace warproom::gpu::cpu

// A checked kernel's calls go through these, so that other kernels pay nothing for the checker.

#include "gpu/devices/cpu/checker/block_checker.hpp"
#include "gpu/devices/cpu/core.hpp"

namespace warproom::gpu::cpu {

struct Core::CheckedServices {
    static Core& of(KernelContext& context) { return *static_cast<Core*>(context.runner); }

    /// The checker allocates, and takes locks.
    template <class Work>
    static void tell(KernelContext& context, Work work) {
        Core& core = of(context);
        core.undisturbed([&] {
            work(*core.checker_);
            return true;
        });
    }

    static void* access(KernelContext& context, const Site& site, void* address, const void* base,
                        std::uint64_t size, std::uint64_t value) {
        const Access made{site, reinterpret_cast<Address>(address), reinterpret_cast<Address>(base), size,
                          value};
        Address target = 0;
        tell(context, [&](BlockChecker& checker) { target = checker.check(made); });
        if (target == BlockChecker::astray && size != 0) {
            of(context).interruptible_ = false;
            of(context).fail(cudaErrorIllegalAddress, "went on and on through invalid memory.");
        }
        return reinterpret_cast<void*>(target);
    }

    static void pass(KernelContext& context, const Site& site) { of(context).checker_->pass(site); }

    static std::uint32_t barrier(KernelContext& context, std::uint32_t number, std::uint32_t threads,
                                 bool vote) {
        of(context).checker_->arrive_at_barrier(number);
        const std::uint32_t votes = plain_services().barrier(context, number, threads, vote);
        tell(context, [&](BlockChecker& checker) { checker.leave_barrier(number, threads == 0); });
        return votes;
    }

    static WarpResult exchange(KernelContext& context, WarpOperation operation, Lanes lanes,
                               std::uint64_t operand) {
        const WarpResult result = plain_services().exchange(context, operation, lanes, operand);
        tell(context, [&](BlockChecker& checker) { checker.leave_warp_call(result.lanes); });
        return result;
    }

    static void* allocate(KernelContext& context, std::uint64_t size) {
        // A byte more, so that the end of one is never the start of the next.
        void* memory = size == 0 ? nullptr : plain_services().allocate(context, size + 1);
        if (memory != nullptr) {
            tell(context, [&](BlockChecker& checker) {
                checker.note_allocation({reinterpret_cast<Address>(memory), size});
            });
        }
        return memory;
    }

    static void release(KernelContext& context, void* memory) {
        tell(context,
             [&](BlockChecker& checker) { checker.note_release(reinterpret_cast<Address>(memory)); });
        plain_services().release(context, memory);
    }
};

void Core::begin_checking() {
    if (!checker_) {
        checker_ = std::make_unique<BlockChecker>(context_);
    }
    checker_->begin_launch(*launch_);
    context_.check_services = {CheckedServices::access, CheckedServices::pass};
    context_.services.barrier = CheckedServices::barrier;
    context_.services.exchange = CheckedServices::exchange;
    context_.services.allocate = CheckedServices::allocate;
    context_.services.release = CheckedServices::release;
}

void Core::end_checked_block() {
    CheckedServices::tell(context_, [](BlockChecker& checker) { checker.end_block(); });
}

} // namespace warproom::gpu::cpu

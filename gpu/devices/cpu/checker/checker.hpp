#pragma once

#include "gpu/devices/cpu/check_abi.hpp"
#include "gpu/devices/cpu/checker/allocations.hpp"

#include <mutex>
#include <span>

namespace warproom::gpu::cpu {

/// What the cores of a checked run have in common: the device's memory, and what has been found.
/// Members that do not say otherwise change only in the work queue's order, and so never during a kernel.
class Checker {
public:
    struct Variable : Span {
        const char* name = nullptr;
    };

    Allocations& allocations() { return allocations_; }
    /// Either address may be the host's, or a variable's; their bytes always count as set.
    void note_copy(Address to, Address from, std::uint64_t size);
    void add_variables(std::span<const VariableRecord> variables);
    /// Null if the address lies in none.
    const Variable* variable_at(Address address) const;
    /// Keeps the findings.
    void forget_memory();

    /// From any core: calls `use` with what kernels have allocated, while no other core does.
    template <class Use>
    auto with_kernel_allocations(Use use) {
        const std::lock_guard lock(kernel_allocations_mutex_);
        return use(kernel_allocations_);
    }

    void begin_launch(const CheckedKernelRecord& kernel);
    /// Whether this launch is one of its kernel's first few, whose patterns of access are worth sampling.
    bool wants_samples() const { return wants_samples_; }

    /// From any core. The example that is kept is from the lowest block, so that every run says the same.
    void add(const Finding& finding, std::uint64_t block);
    /// From any thread.
    std::vector<Finding> findings();

private:
    struct Found {
        Finding finding;
        std::pair<std::uint64_t, std::uint64_t> launch_and_block;
    };

    Allocations allocations_;
    std::map<Address, Variable> variables_;
    std::mutex kernel_allocations_mutex_;
    Allocations kernel_allocations_;

    std::uint64_t launch_ = 0;
    std::map<const CheckedKernelRecord*, std::uint64_t> launches_;
    bool wants_samples_ = false;

    std::mutex found_mutex_;
    std::map<std::string, Found> found_;
};

} // namespace warproom::gpu::cpu

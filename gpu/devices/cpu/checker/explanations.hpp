#pragma once

#include "gpu/devices/cpu/checker/access_patterns.hpp"
#include "gpu/devices/cpu/checker/allocations.hpp"
#include "gpu/devices/cpu/checker/attendance.hpp"
#include "gpu/devices/cpu/checker/shared_history.hpp"

namespace warproom::gpu::cpu {

struct Access {
    const Site& site;
    Address address;
    Address base; ///< the pointer, before the index was added
    std::uint64_t size;
    std::uint64_t value; ///< see Site::Trait
};

struct SharedVariable : Span {
    const char* name = nullptr;
    bool is_dynamic = false;
};

SourceLine line_of(const Site& site);

/// Puts a mistake of the running thread into words for a beginner.
class Explanations {
public:
    Explanations(const KernelContext& context, const char* kernel) : context_(context), kernel_(kernel) {}

    Finding outside_allocation(const Access& access, const Allocation& allocation) const;
    /// `name` is empty for a local array.
    Finding outside_variable(const Access& access, Span variable, const std::string& name) const;
    Finding outside_shared(const Access& access, const SharedVariable& variable) const;
    Finding freed(const Access& access, const Allocation& allocation) const;
    Finding not_device_memory(const Access& access) const;
    Finding unset(const Access& access, const Allocation& allocation) const;
    Finding unset_shared(const Access& access, const SharedVariable& variable) const;
    Finding race(const Access& access, const SharedVariable& variable, SharedHistory::Visit earlier) const;
    Finding in_step(const Access& access, const SharedVariable& variable) const;
    Finding skipped_barrier(const Absence& absence) const;
    Finding early_return(const Absence& absence) const;
    Finding slow(const AccessPatterns::Slow& pattern) const;
    static Finding fault(const Site& site, Status status, const std::string& detail);

private:
    std::string thread(std::uint32_t rank) const;
    /// "In kernel add, thread [1,0,0] of block [2,0,0]"
    std::string culprit(std::uint32_t rank) const;
    /// The same, and then " read" or the like.
    std::string deed(const Access& access) const;

    const KernelContext& context_;
    const char* kernel_;
};

} // namespace warproom::gpu::cpu

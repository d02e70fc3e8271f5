#pragma once

#include "gpu/devices/cpu/kernel_abi.hpp"
#include "gpu/devices/cpu/memory.hpp"

#include <boost/context/fiber.hpp>

#include <array>
#include <functional>
#include <optional>

namespace warproom::gpu::cpu {

/// One core's fibers. Each runs `body` for ever, and hands over straight to the next.
class Fibers {
public:
    using Id = std::uint16_t;
    /// The operating system's thread.
    static constexpr Id home = most_block_threads;

    /// The stacks go in `region`, from `offset` on.
    Fibers(Reservation& region, std::uint64_t offset, std::function<void()> body);

    /// Empty when there is no memory for another stack.
    std::optional<Id> create();
    Id current() const { return current_; }
    /// Below this, a fiber has only enough stack left for the C library and the device's services.
    const char* stack_limit(Id fiber) const { return stack_bottom(fiber) + reserve_size; }
    static bool is_on_stack(Address address, const char* stack_limit) {
        return address - (reinterpret_cast<Address>(stack_limit) - reserve_size) < stack_size;
    }

    void switch_to(Id next) {
        if (next != current_) {
            previous_ = current_;
            current_ = next;
            keep_previous(std::move(suspended_[next].fiber).resume());
        }
    }

private:
    static constexpr std::uint64_t reserve_size = 128 << 10;
    /// CUDA's 512 KiB of local memory, and an odd number of cache lines so that the stacks' busy ends do not
    /// all compete for the same cache sets.
    static constexpr std::uint64_t stack_size = reserve_size + (512 << 10) + 67 * 64;

    /// Never destroys its fiber, since that would unwind through a kernel's frames.
    union Slot {
        Slot() : fiber() {}
        ~Slot() {}
        boost::context::fiber fiber;
    };

    char* stack_bottom(Id fiber) const { return region_.start() + offset_ + fiber * stack_size; }
    void keep_previous(boost::context::fiber&& fiber) { suspended_[previous_].fiber.swap(fiber); }

    Reservation& region_;
    std::uint64_t offset_;
    std::function<void()> body_;
    Id count_ = 0;
    Id current_ = home;
    Id previous_ = home;
    std::array<Slot, most_block_threads + 1> suspended_;
};

} // namespace warproom::gpu::cpu

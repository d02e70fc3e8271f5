#include "gpu/devices/cpu/fibers.hpp"

#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace warproom::gpu::cpu {
namespace {

constexpr unsigned stacks_opened_at_once = 64;

/// The stacks belong to the core's region.
struct BorrowedStack {
    void deallocate(boost::context::stack_context& /*stack*/) const {}
};

} // namespace

Fibers::Fibers(Reservation& region, std::uint64_t offset, std::function<void()> body)
    : region_(region), offset_(offset), body_(std::move(body)) {
    // A thread touches a page or two of its stack, which huge pages would turn into all of it.
    madvise(stack_bottom(0), most_block_threads * stack_size, MADV_NOHUGEPAGE);
}

std::optional<Fibers::Id> Fibers::create() {
    // There are no guard pages between stacks, for a machine with many cores would run out of mappings.
    // Kernels compare their stack pointer with `stack_limit` instead.
    if (count_ % stacks_opened_at_once == 0 &&
        !region_.open(offset_ + count_ * stack_size, stacks_opened_at_once * stack_size)) {
        return std::nullopt;
    }
#ifdef __SANITIZE_ADDRESS__
    // Fibers are abandoned, never unwound, so an earlier device's frames may still be marked here.
    ASAN_UNPOISON_MEMORY_REGION(stack_bottom(count_), stack_size);
#endif
    boost::context::stack_context stack;
    stack.size = stack_size;
    stack.sp = stack_bottom(count_) + stack_size;
    suspended_[count_].fiber =
        boost::context::fiber(std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack),
                              BorrowedStack{}, [this](boost::context::fiber&& previous) {
                                  keep_previous(std::move(previous));
                                  body_();
                                  return boost::context::fiber{};
                              });
    return count_++;
}

} // namespace warproom::gpu::cpu

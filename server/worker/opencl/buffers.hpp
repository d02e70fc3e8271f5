#pragma once

#include "server/worker/opencl/context.hpp"

namespace warproom::gpu::opencl {

/// A run's buffers, within its share of the device's memory. The members throw Refused.
class Buffers {
public:
    Buffers(const Context& context, std::uint64_t share_bytes) : context_(context), share_(share_bytes) {}

    void create(Id id, cl_mem_flags flags, std::size_t size);
    /// Part of what a new buffer is to hold.
    void load(Id id, std::size_t offset, ByteView content);
    void create_part(Id id, Id whole, cl_mem_flags flags, std::size_t origin, std::size_t size);
    void release(Id id);

    cl_mem find(Id id) const { return find_in(buffers_, id, CL_INVALID_MEM_OBJECT).handle.get(); }
    std::uint64_t loaded_bytes() const { return loaded_bytes_; }
    /// The first refusal.
    const std::optional<Shortage>& shortage() const { return shortage_; }

private:
    struct Buffer {
        Owned<cl_mem> handle;
        std::shared_ptr<const std::size_t> bytes; ///< held until its sub-buffers have gone too
    };

    [[noreturn]] void refuse(std::size_t size, Outcome outcome, const std::string& reason);

    const Context& context_;
    std::uint64_t share_;
    std::uint64_t held_ = 0;
    std::uint64_t loaded_bytes_ = 0;
    std::map<Id, Buffer> buffers_;
    std::optional<Shortage> shortage_;
};

} // namespace warproom::gpu::opencl

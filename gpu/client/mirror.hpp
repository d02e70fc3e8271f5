#pragma once

#include "core/protocol/wire.hpp"
#include "gpu/client/heap.hpp"

#include <cstdlib>
#include <memory>

namespace warproom::gpu {

/// Memory that the host and the device each hold a copy of. It keeps a third, of what the two last agreed on,
/// and so knows which of them changed what. Comparing, unlike page protection, also sees what a system call
/// has written.
class Mirror {
public:
    /// At first the device's copy is taken to be all zeros.
    Mirror(std::span<std::byte> host, Address device);

    Address device() const { return device_; }
    /// The part that is compared.
    std::span<std::byte> used() const { return host_.first(used_); }
    void use(std::size_t size) { used_ = size; }
    /// The device's copy holds anything, so that all of it is the next change.
    void distrust_device() { is_all_changed_ = true; }
    bool trusts_device() const { return !is_all_changed_; }

    /// What the host has changed, by offset. It counts as agreed from now on, so send it from `agreed`.
    /// If `is_exact`, the bytes around a change are left out, as a kernel may be writing them.
    std::vector<Extent> take_host_changes(bool is_exact);
    ByteView agreed(Extent part) const { return {agreed_.get() + part.address, part.size}; }

    /// Of the agreed pages of a part.
    ByteView hashes(Extent part) const;
    /// Takes whole pages of the device's copy, but keeps what the host has changed meanwhile.
    void merge(std::size_t offset, ByteView pages);

private:
    void agree(Extent part, const std::byte* content);

    std::span<std::byte> host_;
    Address device_;
    std::size_t used_;
    bool is_all_changed_ = false;
    /// From calloc, so that pages which stay zero take no memory.
    std::unique_ptr<std::byte, decltype(&std::free)> agreed_;
    std::vector<std::uint64_t> hashes_;
};

} // namespace warproom::gpu

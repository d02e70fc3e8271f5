#pragma once

#include "gpu/client/host_memory.hpp"

namespace warproom::gpu {

/// The blocks of cudaMalloc and cudaMallocAsync.
class DeviceMemory {
public:
    Address allocate(Session& session, std::size_t size);
    /// The device has finished with it.
    void release(Session& session, Address address);
    bool is_block(Address address) const;
    const Extents& blocks() const { return heap_.blocks(); }

    /// For work that the stream is given from now on. Its earlier work may still be using the block.
    Address allocate_in_order(Session& session, std::size_t size, StreamId stream);
    void release_in_order(Session& session, Address address, StreamId stream);
    /// Releases the blocks that wait for their streams, once the device is idle.
    void trim(Session& session);
    /// Before any allocation on the device: trims, if that costs no wait or frees much.
    void make_room(Session& session);

    struct PoolUse {
        std::uint64_t used = 0;
        std::uint64_t waiting = 0;
        std::uint64_t most_used = 0;
        std::uint64_t most_reserved = 0;
    };
    PoolUse& pool_use() { return pool_use_; }

private:
    struct Waiting {
        Extent block;
        StreamId stream{};
    };

    Heap heap_{Devices::own_part(device_only_range)};
    Extents in_order_;
    std::vector<Waiting> waiting_;
    PoolUse pool_use_;
};

} // namespace warproom::gpu

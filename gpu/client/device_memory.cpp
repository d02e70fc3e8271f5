#include "gpu/client/device_memory.hpp"

#include "gpu/client/checked_run.hpp"
#include "gpu/client/session.hpp"

namespace warproom::gpu {

void DeviceMemory::make_room(Session& session) {
    // Past this, waiting for the device is better than the risk of running out.
    constexpr std::uint64_t most_waiting_bytes = 32 << 20;
    constexpr std::size_t most_waiting_blocks = 1024;
    if (!session.has_work() || pool_use_.waiting > most_waiting_bytes ||
        waiting_.size() > most_waiting_blocks) {
        trim(session);
    }
}

Address DeviceMemory::allocate(Session& session, std::size_t size) {
    make_room(session);
    const bool is_checked = CheckedRun::current() != nullptr;
    if (is_checked) {
        heap_.spread_out();
    }
    const std::optional<Heap::Block> block = heap_.allocate(size);
    require(block.has_value(), cudaErrorMemoryAllocation);
    try {
        if (block->pages_to_map) {
            session.map(*block->pages_to_map);
        }
    } catch (const CallError&) {
        heap_.release(block->address);
        throw;
    }
    if (is_checked) {
        session.send(calls::note_allocation, block->address, size, CheckedRun::call_line());
    }
    return block->address;
}

bool DeviceMemory::is_block(Address address) const {
    return heap_.blocks().sizes().contains(address) &&
           std::ranges::none_of(waiting_, [&](const Waiting& each) { return each.block.address == address; });
}

void DeviceMemory::release(Session& session, Address address) {
    const std::optional<Heap::Release> released = heap_.release(address);
    require(released.has_value());
    pool_use_.used -= in_order_.remove(address).value_or(0);
    if (CheckedRun::current() != nullptr) {
        session.send(calls::note_release, address, CheckedRun::call_line());
    }
    if (released->pages_to_unmap) {
        session.send(calls::unmap, *released->pages_to_unmap);
    }
}

Address DeviceMemory::allocate_in_order(Session& session, std::size_t size, StreamId stream) {
    const auto fit = std::ranges::find_if(waiting_, [&](const Waiting& each) {
        return each.block.size == size && (each.stream == stream || !session.has_work());
    });
    Address address = 0;
    if (fit == waiting_.end()) {
        address = allocate(session, size);
    } else {
        address = fit->block.address;
        pool_use_.waiting -= size;
        waiting_.erase(fit);
    }
    in_order_.add({address, size});
    pool_use_.used += size;
    pool_use_.most_used = std::max(pool_use_.most_used, pool_use_.used);
    pool_use_.most_reserved = std::max(pool_use_.most_reserved, pool_use_.used + pool_use_.waiting);
    return address;
}

void DeviceMemory::release_in_order(Session& session, Address address, StreamId stream) {
    require(is_block(address));
    // The checker wants no address used twice, and the CPU device does everything in order.
    if (CheckedRun::current() != nullptr) {
        release(session, address);
        return;
    }
    pool_use_.used -= in_order_.remove(address).value_or(0);
    waiting_.push_back({*heap_.blocks().containing(address), stream});
    pool_use_.waiting += waiting_.back().block.size;
}

void DeviceMemory::trim(Session& session) {
    if (!waiting_.empty() && session.has_work()) {
        session.wait({});
    }
    pool_use_.waiting = 0;
    for (const Waiting& each : std::exchange(waiting_, {})) {
        release(session, each.block.address);
    }
}

} // namespace warproom::gpu

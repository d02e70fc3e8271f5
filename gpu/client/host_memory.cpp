#include "gpu/client/host_memory.hpp"

#include "gpu/calls/page_hash.hpp"
#include "gpu/client/checked_run.hpp"
#include "gpu/client/session.hpp"

#include <sys/mman.h>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

bool is_in_heap(Address address) {
    return address - heap_start < heap_size;
}

template <class Entry, class ExtentOf>
const Entry* entry_containing(const std::map<Address, Entry>& entries, Address address, ExtentOf extent) {
    const auto after = entries.upper_bound(address);
    const Entry* entry = after == entries.begin() ? nullptr : &std::prev(after)->second;
    return entry != nullptr && address - (entry->*extent).address < (entry->*extent).size ? entry : nullptr;
}

bool map_on_host(Extent pages) {
    void* const memory = ::mmap(pointer_to(pages.address), pages.size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory != MAP_FAILED && pages.size > heap_page) {
        ::madvise(memory, pages.size, MADV_HUGEPAGE);
    }
    return memory != MAP_FAILED;
}

/// The checker cannot see what the host writes, so it takes all of the block as set.
void tell_checker(Session& session, Extent block) {
    if (CheckedRun::current() != nullptr) {
        session.send(calls::note_allocation, block.address, block.size, CheckedRun::call_line());
        session.send(calls::fill, block.address, std::uint8_t{0}, block.size, StreamId{});
    }
}

} // namespace

void* HostMemory::allocate(Session& session, Kind kind, std::size_t size, unsigned flags) {
    Heap& heap = kind == Kind::managed ? managed_ : pinned_;
    if (CheckedRun::current() != nullptr) {
        heap.spread_out();
    }
    const std::optional<Heap::Block> made = heap.allocate(size);
    require(made.has_value(), cudaErrorMemoryAllocation);
    if (const std::optional<Extent> pages = made->pages_to_map) {
        if (!map_on_host(*pages)) {
            heap.release(made->address);
            throw CallError{cudaErrorMemoryAllocation};
        }
        regions_[pages->address].host = *pages;
    }
    const Extent block{made->address, size};
    blocks_[block.address] = {block, kind, flags};
    Region& region = region_of(block.address);
    const std::size_t end = block.address + size - region.host.address;
    region.used = std::max(region.used, (end + mirror_page - 1) / mirror_page * mirror_page);
    try {
        if (region.mirror) {
            region.mirror->use(region.used);
            tell_checker(session, block);
        } else if (kind == Kind::managed || (flags & cudaHostAllocMapped) != 0) {
            make_mirror(session, region);
        }
    } catch (const CallError&) {
        release(session, block.address, kind);
        throw;
    }
    if (kind == Kind::pinned) {
        // The GPU is elsewhere, so nothing needs pinning; but pinned memory is resident from the start.
        const Address first_page = block.address / mirror_page * mirror_page;
        ::madvise(pointer_to(first_page), block.address + size - first_page, MADV_POPULATE_WRITE);
    }
    return pointer_to(block.address);
}

void HostMemory::add_registered(Extent extent, unsigned flags) {
    const Block* const first = containing(extent.address);
    const auto next = blocks_.lower_bound(extent.address);
    require(!is_in_heap(extent.address));
    require(first == nullptr && (next == blocks_.end() || next->first - extent.address >= extent.size),
            cudaErrorHostMemoryAlreadyRegistered);
    blocks_[extent.address] = {extent, Kind::registered, flags};
    regions_[extent.address] = {extent, extent.size};
}

void HostMemory::add_variable(Extent extent, Address device) {
    std::memset(pointer_to(extent.address), 0, extent.size);
    blocks_[extent.address] = {extent, Kind::variable};
    Region& region = regions_[extent.address] = {extent, extent.size};
    region.mirror.emplace(std::span(pointer_to(extent.address), extent.size), device);
    mirrored_[device] = &region;
    is_stale_ = true;
}

void HostMemory::make_mirror(Session& session, Region& region) {
    const std::span host(pointer_to(region.host.address), region.host.size);
    if (is_in_heap(region.host.address)) {
        Mirror mirror(host, region.host.address);
        session.map(region.host);
        region.mirror = std::move(mirror);
        region.mirror->use(region.used);
        const auto end = blocks_.lower_bound(region.host.address + region.host.size);
        std::for_each(blocks_.lower_bound(region.host.address), end,
                      [&](const auto& block) { tell_checker(session, block.second.extent); });
    } else {
        region.mirror.emplace(host, session.context().memory.allocate(session, host.size()));
        region.mirror->distrust_device();
    }
    mirrored_[region.mirror->device()] = &region;
}

void HostMemory::release(Session& session, Address address, Kind kind) {
    const auto block = blocks_.find(address);
    require(block != blocks_.end() && block->second.kind == kind);
    blocks_.erase(block);
    if (kind == Kind::registered) {
        drop(session, address);
        return;
    }
    if (CheckedRun::current() != nullptr && has_device_copy(address)) {
        session.send(calls::note_release, address, CheckedRun::call_line());
    }
    if (const auto pages = (kind == Kind::managed ? managed_ : pinned_).release(address)->pages_to_unmap) {
        drop(session, *pages);
    }
}

void HostMemory::drop(Session& session, Address region_start) {
    const auto dropped = regions_.extract(region_start);
    const Region& region = dropped.mapped();
    if (is_in_heap(region_start)) {
        ::munmap(pointer_to(region_start), region.host.size);
    }
    if (region.mirror) {
        mirrored_.erase(region.mirror->device());
        if (is_in_heap(region_start)) {
            session.send(calls::unmap, region_start);
        } else {
            session.context().memory.release(session, region.mirror->device());
        }
    }
}

void HostMemory::release_all() {
    for (const auto& [start, region] : regions_) {
        if (is_in_heap(start)) {
            ::munmap(pointer_to(start), region.host.size);
        }
    }
    *this = {};
}

const HostMemory::Block* HostMemory::containing(Address address) const {
    return entry_containing(blocks_, address, &Block::extent);
}

const HostMemory::Region* HostMemory::region_containing(Address address) const {
    return entry_containing(regions_, address, &Region::host);
}

HostMemory::Region& HostMemory::region_of(Address address) {
    return std::prev(regions_.upper_bound(address))->second;
}

bool HostMemory::has_device_copy(Address address) const {
    const Region* region = region_containing(address);
    return region != nullptr && region->mirror;
}

Address HostMemory::device_address(Session& session, Address address) {
    Region& region = region_of(address);
    if (!region.mirror) {
        make_mirror(session, region);
    }
    if (!std::exchange(region.is_named, true)) {
        region.is_newly_named = true;
    }
    return region.mirror->device() + (address - region.host.address);
}

void HostMemory::admit(Session& session, std::span<std::byte> arguments, std::size_t alignment) {
    const bool may_find = !regions_.empty() || Devices::are_several();
    for (std::size_t at = 0; may_find && at + sizeof(Address) <= arguments.size(); at += alignment) {
        Address pointer = 0;
        std::memcpy(&pointer, arguments.data() + at, sizeof pointer);
        if (containing(pointer) != nullptr) {
            pointer = device_address(session, pointer);
            std::memcpy(arguments.data() + at, &pointer, sizeof pointer);
        } else if (pointer >= managed_range.address && Devices::is_anothers(pointer)) {
            throw CallError{Session::unsupported(
                "Giving a kernel managed or pinned memory that was allocated on another device")};
        }
    }
}

void HostMemory::publish(Session& session) {
    if (mirrored_.empty()) {
        return;
    }
    if (std::ranges::any_of(mirrored_, [&](const auto& each) {
            return session.expects_download_into(each.second->mirror->used());
        })) {
        session.wait({});
    }
    // Comparing much memory would slow a loop of launches to a crawl. Between launches that follow so closely
    // the host has hardly written it, and CUDA forbids it to while concurrentManagedAccess is 0.
    constexpr std::size_t small_region = 64 << 10;
    const bool is_in_a_loop = is_stale_ && last_published_ && session.own_time() - *last_published_ < 100us;
    const Session::Overhead overhead(session);
    for (const auto& [device, region] : mirrored_) {
        if (!std::exchange(region->is_newly_named, false) && is_in_a_loop && region->used > small_region) {
            continue;
        }
        for (const Extent change : region->mirror->take_host_changes(is_stale_)) {
            session.upload(device + change.address, region->mirror->agreed(change), session.mirror_stream(),
                           true, "Changed pages to device");
        }
    }
    last_published_ = overhead.own_time_at_start();
}

void HostMemory::refresh(Session& session, bool is_device_idle) {
    last_published_.reset();
    if (!is_stale_) {
        return;
    }
    const StreamId stream = session.mirror_stream();
    const Session::Traced traced(session, TraceEntry::Kind::wait, "Fetching changed pages");
    for (const auto& [device, region] : mirrored_) {
        region->is_named = region->is_named && !is_device_idle;
        // All of a new copy of registered memory is still to be sent.
        for (std::size_t done = 0; region->mirror->trusts_device() && done < region->used;
             done += largest_comparison) {
            const Extent part{done, std::min(largest_comparison, region->used - done)};
            session.send(calls::compare_pages, Transfer{device + done, part.size, stream},
                         region->mirror->hashes(part));
        }
    }
    session.send(calls::confirm);
    is_stale_ = !is_device_idle;
}

void HostMemory::receive(Address device, ByteView pages) {
    const auto after = mirrored_.upper_bound(device);
    if (after == mirrored_.begin()) {
        throw wire::Reader::malformed();
    }
    const auto [start, region] = *std::prev(after);
    region->mirror->merge(device - start, pages);
}

} // namespace warproom::gpu

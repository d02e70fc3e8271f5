#include "gpu/client/heap.hpp"

#include <algorithm>
#include <utility>

namespace warproom::gpu {
namespace {

constexpr std::uint64_t alignment = 512;
constexpr std::uint64_t largest_small_block = heap_page / 2;

constexpr std::uint64_t round_up(std::uint64_t size, std::uint64_t unit) {
    return (size + unit - 1) / unit * unit;
}

} // namespace

std::optional<std::uint64_t> Extents::remove(Address address) {
    const auto removed = sizes_.extract(address);
    return removed ? std::optional(removed.mapped()) : std::nullopt;
}

std::optional<Extent> Extents::containing(Address address) const {
    const auto after = sizes_.upper_bound(address);
    if (after == sizes_.begin()) {
        return std::nullopt;
    }
    const auto& [start, size] = *std::prev(after);
    return address - start < size ? std::optional(Extent{start, size}) : std::nullopt;
}

bool Extents::covers(Address address, std::uint64_t size) const {
    const std::optional<Extent> extent = containing(address);
    return extent && size <= extent->size - (address - extent->address);
}

std::optional<Address> FreeSpace::take(std::uint64_t size) {
    const auto found = std::ranges::find_if(free_, [&](const auto& part) { return part.second >= size; });
    if (found == free_.end()) {
        return std::nullopt;
    }
    const auto [address, available] = *found;
    free_.erase(found);
    if (available > size) {
        free_[address + size] = available - size;
    }
    return address;
}

void FreeSpace::give_back(Extent extent) {
    if (const auto after = free_.extract(extent.address + extent.size)) {
        extent.size += after.mapped();
    }
    const auto next = free_.lower_bound(extent.address);
    if (next != free_.begin() && std::prev(next)->first + std::prev(next)->second == extent.address) {
        std::prev(next)->second += extent.size;
    } else {
        free_[extent.address] = extent.size;
    }
}

std::optional<Heap::Block> Heap::allocate(std::uint64_t size) {
    const std::optional<Block> block = size <= heap_size ? place(size) : std::nullopt;
    if (!block && !retired_pages_.empty()) {
        for (const Extent pages : std::exchange(retired_pages_, {})) {
            pages_.give_back(pages);
        }
        return allocate(size);
    }
    if (block) {
        blocks_.add({block->address, size});
    }
    return block;
}

std::optional<Heap::Block> Heap::place(std::uint64_t size) {
    const std::uint64_t room = round_up(is_spread_ ? 2 * size + alignment : size, alignment);
    const bool is_small = room <= largest_small_block;
    // Newest first: older pages are mostly full.
    for (auto page = shared_pages_.rbegin(); is_small && page != shared_pages_.rend(); ++page) {
        if (const std::optional<Address> address = page->second.take(room)) {
            return Block{*address};
        }
    }
    const std::optional<Address> address = pages_.take(round_up(size, heap_page) * (is_spread_ ? 2 : 1));
    if (!address) {
        return std::nullopt;
    }
    const Extent pages{*address, round_up(size, heap_page)};
    if (is_small) {
        shared_pages_.emplace(*address, pages).first->second.take(room);
    }
    return Block{*address, pages};
}

std::optional<Heap::Release> Heap::release(Address address) {
    const std::optional<std::uint64_t> size = blocks_.remove(address);
    if (!size) {
        return std::nullopt;
    }
    if (is_spread_) {
        return retire({address, *size});
    }
    const Address first_page = address / heap_page * heap_page;
    if (*size <= largest_small_block) {
        FreeSpace& page = shared_pages_.at(first_page);
        page.give_back({address, round_up(*size, alignment)});
        if (!page.is_all_free()) {
            return Release{};
        }
        shared_pages_.erase(first_page);
    }
    pages_.give_back({first_page, round_up(*size, heap_page)});
    return Release{first_page};
}

Heap::Release Heap::retire(Extent block) {
    const Address first_page = block.address / heap_page * heap_page;
    const auto neighbour = blocks_.sizes().lower_bound(first_page);
    if (neighbour != blocks_.sizes().end() && neighbour->first < first_page + heap_page) {
        return {};
    }
    shared_pages_.erase(first_page);
    retired_pages_.push_back({first_page, 2 * round_up(block.size, heap_page)});
    return {first_page};
}

} // namespace warproom::gpu

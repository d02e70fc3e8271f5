#pragma once

#include "gpu/devices/device_types.hpp"

#include <map>
#include <optional>

namespace warproom::gpu {

struct Extent {
    Address address = 0;
    std::uint64_t size = 0;
};

/// Ranges that do not overlap, for asking whether a copy stays inside one.
class Extents {
public:
    void add(Extent extent) { sizes_[extent.address] = extent.size; }
    /// The size of the range that began exactly there.
    std::optional<std::uint64_t> remove(Address address);
    std::optional<Extent> containing(Address address) const;
    bool covers(Address address, std::uint64_t size) const;
    const std::map<Address, std::uint64_t>& sizes() const { return sizes_; }

private:
    std::map<Address, std::uint64_t> sizes_;
};

/// The free parts of a range; gives out the lowest that fits.
class FreeSpace {
public:
    explicit FreeSpace(Extent whole) : whole_(whole), free_{{whole.address, whole.size}} {}

    std::optional<Address> take(std::uint64_t size);
    void give_back(Extent extent);
    bool is_all_free() const { return free_.size() == 1 && free_.begin()->second == whole_.size; }

private:
    Extent whole_;
    std::map<Address, std::uint64_t> free_;
};

/// Chooses cudaMalloc's addresses as NVIDIA's driver does, so that the same overruns fault and the same ones
/// do not: small blocks share a page, and large ones get whole pages. It only decides; the caller maps.
class Heap {
public:
    struct Block {
        Address address = 0;
        std::optional<Extent> pages_to_map;
    };
    struct Release {
        std::optional<Address> pages_to_unmap;
    };

    Heap() : Heap(Extent{heap_start, heap_size}) {}
    explicit Heap(Extent range) : pages_(range) {}

    /// Empty when the address range is full. `size` is not 0.
    std::optional<Block> allocate(std::uint64_t size);
    /// Empty when no block begins there.
    std::optional<Release> release(Address address);
    const Extents& blocks() const { return blocks_; }

    /// For a checked run, before its first block: leaves a gap after each, and uses no address again until
    /// all have been used. A stray or stale pointer then does not land in another block.
    void spread_out() { is_spread_ = true; }

private:
    std::optional<Block> place(std::uint64_t size);
    Release retire(Extent block);

    FreeSpace pages_;
    std::map<Address, FreeSpace> shared_pages_;
    Extents blocks_;
    bool is_spread_ = false;
    std::vector<Extent> retired_pages_;
};

} // namespace warproom::gpu

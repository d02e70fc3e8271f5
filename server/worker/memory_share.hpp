#pragma once

#include "gpu/calls/frames.hpp"
#include "gpu/devices/device.hpp"

#include <map>

namespace warproom::gpu {

/// Counts what a run holds of its device's memory, and refuses what would take it past its share.
class MemoryShare {
public:
    MemoryShare(Device& device, std::uint64_t device_bytes, std::uint64_t share_bytes);

    std::uint64_t bytes() const { return share_; }
    Status memory_info(MemoryInfo& info);
    /// What the program may map without asking: little enough that other runs are unlikely to take it first.
    std::uint64_t promised_bytes();

    Status map(Address address, std::uint64_t size);
    Status unmap(Address address);
    /// Its variables count as the program states them; the node checks the total.
    Status load_module(const Symbol& symbol, ByteView image);
    /// A kernel's local memory, of which the device keeps the largest.
    Status grow_stack(std::uint64_t size);
    Status set_limit(std::uint32_t limit, std::uint64_t value);
    Status create_array(ArrayId array, const ArrayShape& shape);
    Status destroy_array(ArrayId array);
    /// For memory that is allocated elsewhere. `purpose` follows "for" in the message of a refusal.
    Status take(std::uint64_t size, const char* purpose);
    void give_back(std::uint64_t size) { held_ -= size; }
    /// The device has been wiped.
    void clear();

    /// The first refusal.
    const std::optional<Shortage>& shortage() const { return shortage_; }

private:
    std::uint64_t left() const { return share_ - held_; }

    Device& device_;
    std::uint64_t share_;
    bool is_whole_device_;
    std::uint64_t held_ = 0;
    std::uint64_t stack_ = 0;
    struct Reading {
        std::chrono::steady_clock::time_point time;
        std::uint64_t held = 0;
        std::uint64_t free = 0; ///< on the whole device
    };
    std::optional<Reading> reading_;
    std::map<Address, std::uint64_t> mappings_;
    std::map<ArrayId, std::uint64_t> arrays_;
    std::map<std::uint32_t, std::uint64_t> limits_; ///< what has been taken for each
    std::optional<Shortage> shortage_;
};

} // namespace warproom::gpu

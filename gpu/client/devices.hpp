#pragma once

// Which of the program's devices a thread, a handle or an address belongs to. Each device has a Session of
// its own, and no thread holds the lock of one while it waits for another's, but device 0's as it opens.

#include "gpu/client/heap.hpp"

#include <atomic>
#include <bit>
#include <utility>

namespace warproom::gpu {

/// The last quarter of the device's addresses is for memory that has the same address on the host.
inline constexpr Extent device_only_range{heap_start, heap_size / 4 * 3};
inline constexpr Extent managed_range{heap_start + heap_size / 8 * 6, heap_size / 8};
inline constexpr Extent pinned_range{heap_start + heap_size / 8 * 7, heap_size / 8};

class Devices {
public:
    /// 1 until the run has begun.
    static int count() { return known_count.load(std::memory_order_acquire); }
    static bool are_several() { return count() > 1; }
    static void set_count(int count) { known_count.store(count, std::memory_order_release); }

    /// The calling thread's. Inside `Session::call` it is that session's.
    static int current() { return are_several() ? chosen : 0; }
    static void choose(int device) { chosen = device; }

    /// The current device's part of one of the three ranges, so that an address tells its device.
    static Extent own_part(Extent range) {
        return {range.address + part_size(range) * current(), part_size(range)};
    }
    /// Empty for an address outside the three ranges.
    static std::optional<int> owner_of(Address address) {
        for (const Extent range : {device_only_range, managed_range, pinned_range}) {
            if (address - range.address < part_size(range) * count()) {
                return static_cast<int>((address - range.address) / part_size(range));
            }
        }
        return std::nullopt;
    }
    /// The same, but empty for pinned memory too, which every device can copy.
    static std::optional<int> holder_of(Address address) {
        return address < pinned_range.address ? owner_of(address) : std::nullopt;
    }
    static bool is_anothers(Address address) {
        return are_several() && owner_of(address).value_or(chosen) != chosen;
    }

    /// What the current device adds to its handles.
    static std::uintptr_t handle_mark() { return static_cast<std::uintptr_t>(current()) << mark_shift; }
    /// For a default stream, and for what is no handle, the current device.
    static int of_handle(const void* handle) {
        if (!are_several()) {
            return 0;
        }
        const auto number = reinterpret_cast<std::uintptr_t>(handle);
        const auto device = static_cast<int>(number >> mark_shift & 0xF);
        return number >> 44 == 3 && device < count() ? device : chosen;
    }
    /// For any other pointer, the current device.
    static int of_pointer(const void* pointer) {
        return are_several() ? owner_of(reinterpret_cast<Address>(pointer)).value_or(chosen) : 0;
    }

private:
    static constexpr int mark_shift = 36;
    static std::uint64_t part_size(Extent range) {
        return range.size / std::bit_ceil(static_cast<unsigned>(count()));
    }

    static inline std::atomic<int> known_count = 1;
    static inline thread_local int chosen = 0;
};

/// While this lives, the thread's current device is another.
class OnDevice {
public:
    explicit OnDevice(int device) : before_(Devices::current()), has_changed_(device != before_) {
        if (has_changed_) {
            Devices::choose(device);
        }
    }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice() {
        if (has_changed_) {
            Devices::choose(before_);
        }
    }

private:
    int before_;
    bool has_changed_;
};

} // namespace warproom::gpu

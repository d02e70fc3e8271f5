#pragma once

#include "gpu/calls/frames.hpp"
#include "gpu/client/devices.hpp"
#include "gpu/client/mirror.hpp"

namespace warproom::gpu {

class Session;

/// The host's memory that kernels may use: managed, pinned and registered memory, and __managed__ variables.
/// Kernels use a copy on the device, which is brought up to date at launches and after waits. Pinned and
/// registered memory gets its copy only once the program maps it or gives it to a kernel.
class HostMemory {
public:
    enum class Kind { managed, pinned, registered, variable };
    struct Block {
        Extent extent;
        Kind kind{};
        unsigned flags = 0;
    };

    /// Managed or pinned.
    void* allocate(Session& session, Kind kind, std::size_t size, unsigned flags);
    void add_registered(Extent extent, unsigned flags);
    void add_variable(Extent extent, Address device);
    void release(Session& session, Address address, Kind kind);
    /// The device has been wiped.
    void release_all();

    /// Null if there is none.
    const Block* containing(Address address) const;
    bool has_device_copy(Address address) const;
    /// For an address in a block. Makes the device's copy if there is none.
    Address device_address(Session& session, Address address);
    /// Makes the device's copy of whatever these arguments point to, and points them to it. Pointers are
    /// looked for at multiples of `alignment`. Refuses another device's managed or pinned memory.
    void admit(Session& session, std::span<std::byte> arguments, std::size_t alignment);

    /// Before the device uses its copies: sends what the host has changed.
    void publish(Session& session);
    void note_device_use() { is_stale_ = !mirrored_.empty(); }
    /// Whether the device may have changed its copies.
    bool is_stale() const { return is_stale_; }
    /// After a wait: fetches what the device has changed.
    void refresh(Session& session, bool is_device_idle);
    /// The pages that a refresh brings.
    void receive(Address device, ByteView pages);

private:
    /// Pages of the heap, which small blocks share, or one block that lies elsewhere.
    struct Region {
        Extent host;
        std::size_t used = 0;
        std::optional<Mirror> mirror;
        bool is_named = false;       ///< by a launch since the device was last idle
        bool is_newly_named = false; ///< and not compared since
    };

    const Region* region_containing(Address address) const;
    Region& region_of(Address address);
    void make_mirror(Session& session, Region& region);
    void drop(Session& session, Address region_start);

    Heap managed_{Devices::own_part(managed_range)};
    Heap pinned_{Devices::own_part(pinned_range)};
    std::map<Address, Block> blocks_;
    std::map<Address, Region> regions_;
    std::map<Address, Region*> mirrored_; ///< by the device's address
    bool is_stale_ = false;
    std::optional<Nanoseconds> last_published_; ///< since the last wait
};

} // namespace warproom::gpu

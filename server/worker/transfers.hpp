#pragma once

#include "server/worker/program_link.hpp"
#include "server/worker/timed_device.hpp"

#include <list>

namespace warproom::gpu {

/// Moves bytes between the connection and the device, a chunk at a time, through staging memory.
///
/// A chunk for an idle device is awaited: that takes a twentieth of its time on the network, which the
/// socket's buffers hide, and gives the timeline the copy's true length. A chunk for a busy device is queued.
class Transfers {
public:
    static constexpr std::size_t staging_size = 32 * transfer_chunk;

    Transfers(TimedDevice& timed, ProgramLink& link, std::span<std::byte> staging);

    Status open_lanes(Direction direction, std::uint32_t count);
    Status upload(const Transfer& transfer);
    Status download(const Transfer& transfer, DownloadId id);
    /// Sends the pages of the range whose hashes are not the program's. Nothing like it happens beside a
    /// local GPU, so it takes no time on the timeline.
    Status compare_pages(const Transfer& range, ByteView hashes);

    /// Reads from the program, meanwhile watching the device and sending the downloads that it ends.
    void receive(std::span<std::byte> into);
    /// Sends the queued downloads that have ended, and frees the slots of all ended chunks.
    void collect();
    /// After the device was wiped.
    void forget_events();

    std::uint64_t bytes_in() const { return bytes_in_; }
    std::uint64_t bytes_out() const { return bytes_out_; }

private:
    struct Slot {
        std::span<std::byte> memory;
        EventId event{};
        bool has_event = false;
        std::size_t used = 0;
        std::optional<DownloadId> download;
        Status status = cudaErrorNotReady;
        bool uses_lane = false;
        std::future<void> on_lane;
    };
    using Slots = std::list<Slot>;

    Slots take_slot(const Transfer& transfer, std::uint64_t done, std::optional<DownloadId> download);
    void await_lane(Slot& slot);
    template <class Copy>
    Status run_chunk(Slots& taken, const Transfer& transfer, const Copy& copy);
    void send_changed_pages(Address address, ByteView chunk, wire::Reader& hashes);
    void release(Slots& from, Slots::iterator slot);

    TimedDevice& timed_;
    ProgramLink& link_;
    ProgramLink::WhileWaiting while_waiting_;
    Slots free_;    ///< the last used first, as it is still in the cache
    Slots queued_;  ///< oldest first
    Slots leaving_; ///< downloads that a lane is sending, oldest first
    std::uint64_t bytes_in_ = 0;
    std::uint64_t bytes_out_ = 0;
    Lanes up_lanes_;
    Lanes down_lanes_;
};

} // namespace warproom::gpu

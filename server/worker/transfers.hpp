#pragma once

#include "server/worker/copy_room.hpp"
#include "server/worker/program_link.hpp"
#include "server/worker/timed_device.hpp"

#include <list>

namespace warproom::gpu {

/// Moves bytes between the connection and the device, a chunk at a time, through staging memory.
///
/// A chunk for an idle device is awaited: that takes a twentieth of its time on the network, which the
/// socket's buffers hide, and gives the timeline the copy's true length. A chunk for a busy device is queued.
/// The copies of a run that times its work go whole instead, while there is room.
class Transfers {
public:
    static constexpr std::size_t staging_size = 32 * transfer_chunk;

    Transfers(TimedDevice& timed, ProgramLink& link, std::span<std::byte> staging, CopyRooms& rooms);

    Status open_lanes(Direction direction, std::uint32_t count);
    Status upload(const Transfer& transfer);
    Status download(const Transfer& transfer, DownloadId id);
    /// Sends the pages of the range whose hashes are not the program's. Nothing like it happens beside a
    /// local GPU, so it takes no time on the timeline.
    Status compare_pages(const Transfer& range, ByteView hashes);

    /// Makes a whole copy ready before its call is carried out, which must then be in the same order. False,
    /// with nothing read, if it cannot go whole.
    bool prepare_ahead(const Transfer& transfer, Direction direction);
    /// Whether the program sends more within that time. Meanwhile it does as `receive` does.
    bool await_input(Nanoseconds patience) { return link_.await_input(patience, while_waiting_); }

    /// Reads from the program, meanwhile watching the device and sending the downloads that it ends.
    void receive(std::span<std::byte> into);
    /// Sends the queued downloads that have ended, and frees the slots of all ended chunks.
    void collect();
    /// After the device was wiped.
    void forget_events();

    std::uint64_t bytes_in() const { return bytes_in_; }
    std::uint64_t bytes_out() const { return bytes_out_; }

private:
    /// Programs count their events up from 1, so these never meet.
    static constexpr std::uint32_t first_whole_event = 0xFF00'0000;
    static constexpr std::uint32_t first_slot_event = 0xFFFF'0000;

    struct Slot {
        std::span<std::byte> memory;
        EventId event{};
        bool has_event = false;
        std::size_t used = 0;
        std::optional<DownloadId> download;
        Status status = cudaErrorNotReady;
        bool uses_lane = false;
        bool is_borrowed = false; ///< a part of a whole copy, which ends with it
        std::future<void> on_lane;
    };
    using Slots = std::list<Slot>;

    Slots take_slot(const Transfer& transfer, std::uint64_t done, std::optional<DownloadId> download);
    void await_lane(std::future<void>& done);
    void finish_leaving();
    void recycle(Slots& from, Slots::iterator slot);
    template <class Copy>
    Status run_chunk(Slots& taken, const Transfer& transfer, const Copy& copy);
    void send_changed_pages(Address address, ByteView chunk, wire::Reader& hashes);
    void release(Slots& from, Slots::iterator slot);

    std::span<std::byte> room_for(const Transfer& transfer);
    std::span<std::byte> whole_copy(const Transfer& transfer, Direction direction);
    void receive_whole(const Transfer& transfer, std::span<std::byte> room);
    Status upload_whole(const Transfer& transfer, ByteView room);
    Status download_whole(const Transfer& transfer, DownloadId id, std::span<std::byte> room);

    TimedDevice& timed_;
    ProgramLink& link_;
    CopyRooms& rooms_;
    std::deque<std::span<std::byte>> ahead_;
    std::uint32_t whole_events_made_ = 0;
    std::uint32_t whole_events_used_ = 0;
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

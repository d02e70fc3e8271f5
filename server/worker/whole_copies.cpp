// The part of Transfers that serves a run that times its work. Each copy is one call of the device, from or
// to the kind of memory that the program used, so it takes as long as it would beside a local GPU.

#include "server/worker/transfers.hpp"

namespace warproom::gpu {
namespace {

/// Long enough for an event or a small kernel.
constexpr std::chrono::microseconds short_work{200};
constexpr std::size_t piece_between_looks = std::size_t{128} << 10;

Errand errand_of(const Transfer& transfer) {
    return transfer.is_pinned ? Errand::passes_on : Errand::any;
}

/// Bytes that lanes have just written lie in the caches of other cores, from where the device and the driver
/// fetch them slowly. A local program's would lie in its own core's.
void take_from_other_cores(ByteView room) {
    constexpr std::size_t cache_line = 64;
    constexpr std::size_t most_cached = std::size_t{8} << 20;
    for (std::size_t at = room.size() - std::min(room.size(), most_cached); at < room.size();
         at += cache_line) {
        [[maybe_unused]] const volatile std::byte read = room[at];
    }
}

} // namespace

std::span<std::byte> Transfers::room_for(const Transfer& transfer) {
    if (!timed_.is_timed() || transfer.size == 0 || transfer.size > CopyRoom::largest_copy) {
        return {};
    }
    if (ahead_.empty() && !timed_.poll_busy()) {
        collect();
        while (!leaving_.empty()) {
            finish_leaving();
        }
        if (queued_.empty()) {
            rooms_.pinned.clear();
            rooms_.pageable.clear();
            whole_events_used_ = 0;
        }
    }
    return (transfer.is_pinned ? rooms_.pinned : rooms_.pageable).take(transfer.size, [this] {
        timed_.watch_until_idle(TimedDevice::longest_drain);
    });
}

bool Transfers::prepare_ahead(const Transfer& transfer, Direction direction) {
    const std::span<std::byte> room = room_for(transfer);
    if (room.empty()) {
        return false;
    }
    if (direction == Direction::up) {
        receive_whole(transfer, room);
    }
    ahead_.push_back(room);
    return true;
}

std::span<std::byte> Transfers::whole_copy(const Transfer& transfer, Direction direction) {
    if (ahead_.empty() && !prepare_ahead(transfer, direction)) {
        return {};
    }
    const std::span<std::byte> room = ahead_.front();
    ahead_.pop_front();
    return room;
}

void Transfers::receive_whole(const Transfer& transfer, std::span<std::byte> room) {
    bytes_in_ += room.size();
    timed_.watch_until_idle(short_work);
    if (!transfer.uses_lanes) {
        for (std::size_t done = 0; done < room.size(); done += piece_between_looks) {
            receive(room.subspan(done, std::min(piece_between_looks, room.size() - done)));
            timed_.poll_busy();
        }
        return;
    }
    if (up_lanes_.size() == 0) {
        throw wire::Reader::malformed();
    }
    std::vector<std::future<void>> chunks;
    for (std::size_t done = 0; done < room.size(); done += transfer_chunk) {
        chunks.push_back(
            up_lanes_.next().receive(room.subspan(done, std::min(transfer_chunk, room.size() - done))));
    }
    for (std::future<void>& chunk : chunks) {
        await_lane(chunk);
    }
    if (!timed_.poll_busy()) {
        take_from_other_cores(room);
    }
}

Status Transfers::upload_whole(const Transfer& transfer, ByteView room) {
    Device& device = timed_.device();
    const Status status = timed_.perform<Effect::queues>(
        [&] { return device.upload(transfer.address, room, transfer.stream); }, errand_of(transfer));
    return status == cudaSuccess && transfer.blocking
               ? timed_.perform<Effect::waits>([&] { return device.synchronize_stream(transfer.stream); })
               : status;
}

Status Transfers::download_whole(const Transfer& transfer, DownloadId id, std::span<std::byte> room) {
    Device& device = timed_.device();
    const EventId event{first_whole_event + whole_events_used_};
    if (++whole_events_used_ > whole_events_made_) {
        if (const Status made = device.create_event(event, cudaEventDisableTiming); made != cudaSuccess) {
            --whole_events_used_;
            return made;
        }
        ++whole_events_made_;
    }
    Status status = timed_.perform<Effect::queues>(
        [&] {
            const Status copied = device.download(room, transfer.address, transfer.stream);
            return copied == cudaSuccess ? device.record_event(event, transfer.stream) : copied;
        },
        errand_of(transfer));
    if (status == cudaSuccess && transfer.blocking) {
        status = timed_.perform<Effect::waits>([&] { return device.synchronize_stream(transfer.stream); });
    }
    for (std::size_t done = 0; status == cudaSuccess && done < room.size(); done += transfer_chunk) {
        const std::size_t size = std::min(transfer_chunk, room.size() - done);
        queued_.push_back({.memory = room.subspan(done, size),
                           .event = event,
                           .used = size,
                           .download = id,
                           .uses_lane = transfer.uses_lanes,
                           .is_borrowed = true});
    }
    return status;
}

} // namespace warproom::gpu

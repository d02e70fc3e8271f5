#include "server/worker/transfers.hpp"

#include "core/protocol/data_path.hpp"
#include "gpu/calls/page_hash.hpp"

#include <algorithm>

namespace warproom::gpu {
namespace {

/// One being carried and one waiting keep a lane busy; more would only leave the cache.
constexpr std::size_t chunks_per_lane = 2;

} // namespace

Transfers::Transfers(TimedDevice& timed, ProgramLink& link, std::span<std::byte> staging, CopyRooms& rooms)
    : timed_(timed), link_(link), rooms_(rooms) {
    for (std::uint32_t index = 0; index < staging.size() / transfer_chunk; ++index) {
        free_.push_back(
            {staging.subspan(index * transfer_chunk, transfer_chunk), EventId{first_slot_event + index}});
    }
    while_waiting_ = [this]() -> std::optional<Nanoseconds> {
        const std::optional<Nanoseconds> sleep = timed_.rest();
        if (!queued_.empty()) {
            collect();
        }
        link_.flush();
        return sleep;
    };
}

void Transfers::receive(std::span<std::byte> into) {
    link_.read(into, while_waiting_);
}

Status Transfers::open_lanes(Direction direction, std::uint32_t count) {
    Lanes& lanes = direction == Direction::up ? up_lanes_ : down_lanes_;
    if (lanes.size() != 0 || count > most_lanes) {
        throw wire::Reader::malformed();
    }
    if (timed_.is_timed()) {
        timed_.watch_until_idle(TimedDevice::longest_drain);
    }
    while (lanes.size() < count) {
        link_.accept_lane(lanes);
    }
    return cudaSuccess;
}

Status Transfers::upload(const Transfer& transfer) {
    if (const ByteView room = whole_copy(transfer, Direction::up); !room.empty()) {
        return upload_whole(transfer, room);
    }
    const std::size_t window = transfer.uses_lanes ? chunks_per_lane * up_lanes_.size() : 1;
    if (window == 0) {
        throw wire::Reader::malformed();
    }
    Status status = cudaSuccess;
    Slots arriving;
    std::uint64_t asked = 0;
    // After a failure the rest is still read: the next call lies behind it.
    for (std::uint64_t done = 0; done < transfer.size; done += transfer_chunk) {
        for (; asked < transfer.size && arriving.size() < window; asked += transfer_chunk) {
            arriving.splice(arriving.end(), take_slot(transfer, asked, std::nullopt));
            if (Slot& slot = arriving.back(); slot.uses_lane) {
                slot.on_lane = up_lanes_.next().receive(slot.memory.first(slot.used));
            }
        }
        Slots taken;
        taken.splice(taken.end(), arriving, arriving.begin());
        const std::span<std::byte> chunk = taken.front().memory.first(taken.front().used);
        if (transfer.uses_lanes) {
            await_lane(taken.front().on_lane);
        } else {
            receive(chunk);
        }
        bytes_in_ += chunk.size();
        const Status copied = run_chunk(taken, transfer, [&] {
            return timed_.device().upload(transfer.address + done, chunk, transfer.stream);
        });
        status = status == cudaSuccess ? copied : status;
    }
    return status;
}

Status Transfers::download(const Transfer& transfer, DownloadId id) {
    if (transfer.uses_lanes && down_lanes_.size() == 0) {
        throw wire::Reader::malformed();
    }
    if (const auto room = whole_copy(transfer, Direction::down); !room.empty()) {
        return download_whole(transfer, id, room);
    }
    Status status = cudaSuccess;
    for (std::uint64_t done = 0; done < transfer.size && status == cudaSuccess; done += transfer_chunk) {
        Slots taken = take_slot(transfer, done, id);
        const std::span<std::byte> chunk = taken.front().memory.first(taken.front().used);
        status = run_chunk(taken, transfer, [&] {
            return timed_.device().download(chunk, transfer.address + done, transfer.stream);
        });
    }
    return status;
}

Status Transfers::compare_pages(const Transfer& range, ByteView hashes) {
    if (range.size > largest_comparison) {
        throw wire::Reader::malformed();
    }
    wire::Reader known(hashes);
    Status status = cudaSuccess;
    for (std::uint64_t done = 0; done < range.size && status == cudaSuccess; done += transfer_chunk) {
        Slots taken = take_slot(range, done, std::nullopt);
        const std::span<std::byte> chunk = taken.front().memory.first(taken.front().used);
        timed_.take_turn();
        status = timed_.device().download(chunk, range.address + done, range.stream);
        status = status == cudaSuccess ? timed_.device().synchronize_stream(range.stream) : status;
        if (status == cudaSuccess) {
            send_changed_pages(range.address + done, chunk, known);
        }
        release(taken, taken.begin());
    }
    return status;
}

void Transfers::send_changed_pages(Address address, ByteView chunk, wire::Reader& hashes) {
    std::size_t start = 0;
    const auto send_up_to = [&](std::size_t end) {
        if (Address first = address + start; start < end) {
            link_.send(FrameKind::pages, bytes_of(first), chunk.subspan(start, end - start));
            bytes_out_ += end - start;
        }
    };
    for (std::size_t offset = 0; offset < chunk.size(); offset += mirror_page) {
        const ByteView page = chunk.subspan(offset, std::min(mirror_page, chunk.size() - offset));
        if (page_hash(page) == hashes.read<std::uint64_t>()) {
            send_up_to(offset);
            start = offset + page.size();
        }
    }
    send_up_to(chunk.size());
}

Transfers::Slots Transfers::take_slot(const Transfer& transfer, std::uint64_t done,
                                      std::optional<DownloadId> download) {
    while (free_.empty() || leaving_.size() > chunks_per_lane * down_lanes_.size()) {
        if (leaving_.empty()) {
            timed_.perform<Effect::waits>(
                [&] { return timed_.device().synchronize_event(queued_.front().event); });
            collect();
        } else {
            finish_leaving();
        }
    }
    Slots taken;
    taken.splice(taken.begin(), free_, free_.begin());
    taken.front().used = std::min<std::uint64_t>(transfer.size - done, transfer_chunk);
    taken.front().download = download;
    taken.front().uses_lane = transfer.uses_lanes;
    return taken;
}

void Transfers::await_lane(std::future<void>& done) {
    for (Nanoseconds sleep{}; done.wait_for(sleep) != std::future_status::ready;) {
        sleep = while_waiting_().value_or(std::chrono::seconds(1));
    }
    done.get();
}

void Transfers::finish_leaving() {
    await_lane(leaving_.front().on_lane);
    recycle(leaving_, leaving_.begin());
}

void Transfers::recycle(Slots& from, Slots::iterator slot) {
    if (slot->is_borrowed) {
        from.erase(slot);
    } else {
        free_.splice(free_.begin(), from, slot);
    }
}

template <class Copy>
Status Transfers::run_chunk(Slots& taken, const Transfer& transfer, const Copy& copy) {
    Device& device = timed_.device();
    Slot& slot = taken.front();
    const bool is_busy = timed_.poll_busy();
    const bool is_awaited = transfer.blocking || !is_busy;
    Status status = timed_.perform<Effect::queues>(copy);
    if (status == cudaSuccess && is_awaited) {
        status = timed_.perform<Effect::waits>([&] { return device.synchronize_stream(transfer.stream); });
    } else if (status == cudaSuccess) {
        if (!std::exchange(slot.has_event, true)) {
            status = device.create_event(slot.event, cudaEventDisableTiming);
        }
        status = status == cudaSuccess ? device.record_event(slot.event, transfer.stream) : status;
    }
    collect();
    if (status == cudaSuccess && !is_awaited) {
        slot.status = cudaErrorNotReady;
        queued_.splice(queued_.end(), taken);
    } else {
        slot.status = status;
        release(taken, taken.begin());
    }
    return status;
}

void Transfers::collect() {
    // Newest first: a chunk that was ordered before an ended one is then seen to have ended too, so the
    // program gets its bytes in the order in which a local GPU would write them.
    std::for_each(queued_.rbegin(), queued_.rend(),
                  [this](Slot& slot) { slot.status = timed_.device().query_event(slot.event); });
    for (auto slot = queued_.begin(); slot != queued_.end();) {
        const auto current = slot++;
        if (current->status != cudaErrorNotReady) {
            release(queued_, current);
        }
    }
}

void Transfers::release(Slots& from, Slots::iterator slot) {
    const ByteView chunk = slot->memory.first(slot->used);
    const bool is_to_send = slot->download && slot->status == cudaSuccess;
    bytes_out_ += is_to_send ? chunk.size() : 0;
    if (is_to_send && slot->uses_lane) {
        slot->on_lane = down_lanes_.next().send(chunk);
        LaneDownload notice{*slot->download, static_cast<std::uint32_t>(chunk.size())};
        leaving_.splice(leaving_.end(), from, slot);
        link_.send(FrameKind::lane_download, bytes_of(notice));
        link_.flush();
        return;
    }
    if (is_to_send) {
        link_.send(FrameKind::download, bytes_of(*slot->download), chunk);
    }
    recycle(from, slot);
}

void Transfers::forget_events() {
    queued_.remove_if([](const Slot& slot) { return slot.is_borrowed; });
    whole_events_made_ = whole_events_used_ = 0;
    free_.splice(free_.end(), queued_);
    for (Slots* slots : {&free_, &leaving_}) {
        for (Slot& slot : *slots) {
            slot.has_event = false;
        }
    }
}

} // namespace warproom::gpu

#include "server/worker/transfers.hpp"

namespace warproom::gpu {
namespace {

/// Programs count their events up from 1, so these never meet.
constexpr std::uint32_t first_slot_event = 0xFFFF'0000;

} // namespace

Transfers::Transfers(TimedDevice& timed, ProgramLink& link, std::span<std::byte> staging)
    : timed_(timed), link_(link) {
    for (std::uint32_t index = 0; index < staging.size() / transfer_chunk; ++index) {
        free_.push_back(
            {staging.subspan(index * transfer_chunk, transfer_chunk), EventId{first_slot_event + index}});
    }
    while_waiting_ = [this]() -> std::optional<Nanoseconds> {
        const bool is_busy = timed_.poll_busy();
        if (!queued_.empty()) {
            collect();
        }
        link_.flush();
        return is_busy ? std::optional(timed_.timeline().polling_interval(real_now())) : std::nullopt;
    };
}

void Transfers::receive(std::span<std::byte> into) {
    link_.read(into, while_waiting_);
}

Status Transfers::upload(const Transfer& transfer) {
    Status status = cudaSuccess;
    for (std::uint64_t done = 0; done < transfer.size; done += transfer_chunk) {
        Slots taken = take_slot(transfer.size - done, std::nullopt);
        const std::span<std::byte> chunk = taken.front().memory.first(taken.front().used);
        // After a failure the rest is still read: the next call lies behind it.
        receive(chunk);
        bytes_in_ += chunk.size();
        const Status copied = run_chunk(taken, transfer, [&] {
            return timed_.device().upload(transfer.address + done, chunk, transfer.stream);
        });
        status = status == cudaSuccess ? copied : status;
    }
    return status;
}

Status Transfers::download(const Transfer& transfer, DownloadId id) {
    Status status = cudaSuccess;
    for (std::uint64_t done = 0; done < transfer.size && status == cudaSuccess; done += transfer_chunk) {
        Slots taken = take_slot(transfer.size - done, id);
        const std::span<std::byte> chunk = taken.front().memory.first(taken.front().used);
        status = run_chunk(taken, transfer, [&] {
            return timed_.device().download(chunk, transfer.address + done, transfer.stream);
        });
    }
    return status;
}

Transfers::Slots Transfers::take_slot(std::uint64_t wanted, std::optional<DownloadId> download) {
    while (free_.empty()) {
        timed_.perform<Effect::waits>(
            [&] { return timed_.device().synchronize_event(queued_.front().event); });
        collect();
    }
    Slots taken;
    taken.splice(taken.begin(), free_, free_.begin());
    taken.front().used = std::min<std::uint64_t>(wanted, transfer_chunk);
    taken.front().download = download;
    return taken;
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
    for (auto slot = queued_.rbegin(); slot != queued_.rend(); ++slot) {
        slot->status = timed_.device().query_event(slot->event);
    }
    for (auto slot = queued_.begin(); slot != queued_.end();) {
        const auto current = slot++;
        if (current->status != cudaErrorNotReady) {
            release(queued_, current);
        }
    }
}

void Transfers::release(Slots& from, Slots::iterator slot) {
    if (slot->download && slot->status == cudaSuccess) {
        link_.send(FrameKind::download, bytes_of(*slot->download), slot->memory.first(slot->used));
        bytes_out_ += slot->used;
    }
    free_.splice(free_.begin(), from, slot);
}

void Transfers::forget_events() {
    free_.splice(free_.end(), queued_);
    for (Slot& slot : free_) {
        slot.has_event = false;
    }
}

} // namespace warproom::gpu

// The session's part in giving the device work and waiting for it.

#include "gpu/client/checked_run.hpp"
#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"

#include <sys/stat.h>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;
using Clock = Connection::Clock;

#ifndef WARPROOM_SANITIZE_THREADS
constexpr std::size_t own_threads = 2;
#else // ThreadSanitizer has one too
constexpr std::size_t own_threads = 3;
#endif

std::int64_t since_start() {
    return Nanoseconds(Clock::now() - ProgramCode::instance().started()).count();
}

/// 0 where the system does not say.
std::size_t count_threads() {
    struct stat folder{};
    return ::stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2 : 0;
}

} // namespace

Session::Traced::Traced(Session& session, TraceEntry::Kind kind, std::string_view name, StreamId stream,
                        std::uint64_t bytes, const LaunchShape& shape)
    : entry_(session.trace_.add(name)) {
    if (entry_ != nullptr) {
        *entry_ = {.kind = kind,
                   .name = entry_->name,
                   .stream = static_cast<std::uint32_t>(stream),
                   .call = session.connection_ ? session.connection_->calls_posted() + 1 : 0,
                   .start_ns = since_start(),
                   .bytes = bytes,
                   .grid = shape.grid,
                   .block = shape.block};
    }
}

Session::Traced::~Traced() {
    if (entry_ != nullptr) {
        entry_->end_ns = since_start();
    }
}

bool Session::uses_lanes(Direction direction, std::size_t size) {
    // Opening lanes takes as long as copying a few megabytes without them.
    constexpr std::uint64_t worth_opening = std::uint64_t{12} << 20;
    if (size < 2 * transfer_chunk) {
        return false;
    }
    Lanes& lanes = connection_->lanes(direction);
    const std::uint64_t total = size + (direction == Direction::up ? tally_.bytes_in : tally_.bytes_out);
    if (lanes.size() == 0 && lanes_ != 0 && total >= worth_opening) {
        const auto start = Clock::now();
        for (std::optional<Socket> socket; lanes.size() < lanes_ && (socket = knock_for_lane(admission_));) {
            lanes.add(Channel::Side::program, std::move(*socket), admission_.run_key);
        }
        connection_->count_wait(start);
        lanes_ = static_cast<std::uint32_t>(lanes.size());
        send(calls::open_lanes, direction, lanes_);
    }
    return lanes.size() != 0;
}

void Session::map(Extent pages) {
    if (pages.size <= last_reply_.promised_bytes && !has_kernels_in_flight_) {
        last_reply_.promised_bytes -= pages.size;
        send(calls::map_promised, pages.address, pages.size);
    } else {
        send(calls::map, pages.address, pages.size);
    }
}

void Session::upload(Address to, ByteView from, StreamId stream, bool blocking, const char* name) {
    const Transfer transfer{to,
                            from.size(),
                            stream,
                            blocking,
                            uses_lanes(Direction::up, from.size()),
                            stream == StreamId{TraceEntry::mirror_stream} || is_pinned(from.data())};
    const Traced traced(*this, TraceEntry::Kind::host_copy, name, stream, from.size());
    send(calls::upload, transfer);
    if (transfer.uses_lanes) {
        connection_->post_payload_on_lanes(from);
    } else {
        connection_->post_payload(from);
    }
    tally_.bytes_in += from.size();
}

void Session::download(std::span<std::byte> to, Address from, StreamId stream, bool blocking) {
    if (blocking && has_kernels_in_flight_ && is_shared()) {
        wait(Awaited::of(stream));
    }
    const Transfer transfer{
        from, to.size(), stream, blocking, uses_lanes(Direction::down, to.size()), is_pinned(to.data())};
    // On one connection downloads arrive in order. On lanes, an earlier one could overwrite a later one.
    if (connection_->lanes(Direction::down).size() != 0) {
        await_downloads_into(to);
    }
    {
        const Traced traced(*this, TraceEntry::Kind::host_copy, "Copy from device", stream, to.size());
        send(calls::download, transfer, connection_->expect_download(to));
        tally_.bytes_out += to.size();
        if (!blocking) {
            return;
        }
        const Traced waiting(*this, TraceEntry::Kind::wait, "Waiting for a copy");
        send(calls::confirm);
    }
    context_.host_memory.refresh(*this, last_reply_.idle);
}

StreamId Session::own_stream(StreamId stream) {
    if (context_.own_streams.insert(stream).second) {
        send(calls::create_stream, stream, cudaStreamNonBlocking);
    }
    return stream;
}

void Session::note_kernel() {
    has_kernels_in_flight_ = true;
    has_work_ = true;
    context_.host_memory.note_device_use();
    if (CheckedRun* check = CheckedRun::current()) {
        check->follow_kernel(*this);
        has_kernels_in_flight_ = true;
    }
}

void Session::note_work(StreamId stream) {
    has_work_ = true;
    ++work_count_;
    ++context_.state_of(stream).work_count;
}

bool Session::is_shared() {
    // A thread that has yet to make its first call must not find this one waiting without limit.
    if (const auto now = Clock::now(); !has_other_threads_ && now - threads_counted_ > 2ms) {
        threads_counted_ = now;
        has_other_threads_ = count_threads() > 1 + own_threads + connection_->lanes(Direction::up).size() +
                                                   connection_->lanes(Direction::down).size();
    }
    return has_other_threads_;
}

void Session::wait(Awaited awaited) {
    {
        const Traced traced(*this, TraceEntry::Kind::wait,
                            awaited.kind == Awaited::Kind::device   ? "Waiting for the device"
                            : awaited.kind == Awaited::Kind::stream ? "Waiting for a stream"
                                                                    : "Waiting for an event");
        if (has_kernels_in_flight_ && is_shared()) {
            wait_in_turns(awaited);
        } else {
            send(calls::await, awaited, endless_patience);
        }
    }
    context_.host_memory.refresh(*this, last_reply_.idle);
}

// The worker serves one call at a time, so it waits only briefly, and other threads get their turn between.
void Session::wait_in_turns(Awaited awaited) {
    constexpr Patience turn_us = 1000;
    const auto work_count = [&] {
        const bool is_stream = awaited.kind == Awaited::Kind::stream && awaited.id != 0;
        return is_stream                              ? context_.state_of(StreamId{awaited.id}).work_count
               : awaited.kind == Awaited::Kind::event ? 0
                                                      : work_count_;
    };
    const auto start = Clock::now();
    const std::uint64_t work_at_start = work_count();
    for (Patience patience = contenders_ == 0 ? turn_us : 0;;) {
        try {
            send(calls::await, awaited, patience);
            return;
        } catch (const CallError& error) {
            require(error.status == cudaErrorNotReady, error.status);
        }
        const std::uint64_t calls_before = tally_.calls;
        if (contenders_ != 0 || patience == 0) {
            let_others_call();
        }
        patience = tally_.calls == calls_before && contenders_ == 0 ? turn_us : 0;
        // Others that keep adding to the very work that is awaited would keep this thread waiting for ever.
        if (work_count() != work_at_start && Clock::now() - start > 250ms) {
            patience = endless_patience;
        }
    }
}

void Session::let_others_call() {
    courier_->watch(connection_->unfinished_batch());
    mutex_.unlock();
    std::this_thread::sleep_for(100us);
    ++contenders_;
    mutex_.lock();
    --contenders_;
    require(fault_status());
}

void Session::query(Awaited awaited) {
    send(calls::query, awaited);
    context_.host_memory.refresh(*this, last_reply_.idle);
}

void Session::await_downloads_into(ByteView memory) {
    if (expects_download_into(memory)) {
        wait({});
    }
}

void Session::settle() {
    await_host_calls(*this, std::nullopt);
    if (is_unsettled()) {
        wait({});
    }
}

} // namespace warproom::gpu

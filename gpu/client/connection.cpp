#include "gpu/client/connection.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <thread>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t full_batch = 16 * 1024;

/// Waking from sleep costs as much as a round trip; a local GPU's caller spins too.
constexpr Nanoseconds spin_limit = 500us;

bool overlap(ByteView one, ByteView other) {
    return std::less()(one.data(), other.data() + other.size()) &&
           std::less()(other.data(), one.data() + one.size());
}

Failure silence() {
    return {Cause::unreachable,
            "Nothing was heard from it for " + std::to_string(silence_limit.count()) + " seconds."};
}

} // namespace

void Connection::post(std::uint32_t number, ByteView arguments) {
    CallHeader header{number, static_cast<std::uint32_t>(arguments.size()),
                      (date_ ? *date_ : own_time()).count()};
    ++calls_posted_;
    channel_->queue(bytes_of(header));
    channel_->queue(arguments);
    if (channel_->backlog() >= full_batch) {
        flush();
    }
}

void Connection::post_payload(ByteView payload) {
    const auto start = Clock::now();
    while (!payload.empty()) {
        const ByteView part = payload.first(std::min(payload.size(), Channel::ideal_backlog));
        channel_->queue(part);
        payload = payload.subspan(part.size());
        if (channel_->backlog() >= full_batch) {
            drain();
        }
    }
    count_wait(start);
}

void Connection::post_payload_on_lanes(ByteView payload) {
    const auto start = Clock::now();
    drain();
    std::vector<std::future<void>> sent;
    for (std::size_t done = 0; done < payload.size(); done += transfer_chunk) {
        sent.push_back(
            up_lanes_.next().send(payload.subspan(done, std::min(transfer_chunk, payload.size() - done))));
    }
    for (std::future<void>& chunk : sent) {
        await_lane(chunk);
    }
    count_wait(start);
}

void Connection::await_lane(std::future<void>& done) {
    // Meanwhile the worker may be stuck sending to us; and its heartbeats say whether it is there at all.
    for (auto quiet_since = Clock::now(); done.wait_for(200us) != std::future_status::ready;) {
        if (take_arrived_frame()) {
            quiet_since = Clock::now();
        } else if (Clock::now() - quiet_since > silence_limit &&
                   channel_->socket().wait(POLLIN, heartbeat_interval) == 0) {
            throw silence();
        }
    }
    done.get();
}

void Connection::await_arrivals() {
    for (; !arriving_.empty(); arriving_.pop_front()) {
        await_lane(arriving_.front().done);
    }
}

void Connection::flush() {
    const auto start = Clock::now();
    drain();
    count_wait(start);
}

ByteView Connection::exchange() {
    const auto start = Clock::now();
    drain();
    FrameHeader header;
    do {
        read(bytes_of(header));
        take_frame(header);
    } while (header.kind != FrameKind::reply);
    reply_.swap(frame_);
    await_arrivals();
    count_wait(start);
    return reply_;
}

void Connection::drain() {
    auto quiet_since = Clock::now();
    for (std::size_t backlog = channel_->backlog(); !channel_->send_some(); backlog = channel_->backlog()) {
        // The worker may itself be stuck sending to us.
        if (take_arrived_frame() || channel_->backlog() < backlog) {
            quiet_since = Clock::now();
        } else {
            await(POLLIN | POLLOUT, quiet_since);
        }
    }
    ++batch_;
}

void Connection::await(short events, Clock::time_point quiet_since) const {
    const Nanoseconds quiet = Clock::now() - quiet_since;
    if (quiet < spin_limit) {
        std::this_thread::yield();
        return;
    }
    // Even past the limit, look once: it may be this process that was stopped.
    const auto left = std::chrono::ceil<std::chrono::microseconds>(silence_limit - quiet);
    if (channel_->socket().wait(events, std::max(left, 0us)) == 0) {
        throw silence();
    }
}

void Connection::read(std::span<std::byte> into) {
    std::optional<Clock::time_point> quiet_since;
    while (!into.empty()) {
        if (const std::size_t received = channel_->receive_some(into)) {
            into = into.subspan(received);
            quiet_since.reset();
        } else if (quiet_since) {
            await(POLLIN, *quiet_since);
        } else {
            quiet_since = Clock::now();
        }
    }
}

bool Connection::take_arrived_frame() {
    FrameHeader header;
    const std::size_t received = channel_->receive_some(bytes_of(header));
    if (received == 0) {
        return false;
    }
    read(bytes_of(header).subspan(received));
    if (header.kind == FrameKind::reply) {
        throw wire::Reader::malformed();
    }
    take_frame(header);
    return true;
}

void Connection::take_frame(const FrameHeader& header) {
    if (header.size > largest_frame) {
        throw wire::Reader::malformed();
    }
    if (DownloadId id{}; header.kind == FrameKind::download && header.size > sizeof id) {
        read(bytes_of(id));
        read(next_part_of(id, header.size - sizeof id));
        return;
    }
    frame_.resize(header.size);
    read(frame_);
    if (header.kind == FrameKind::lane_download) {
        const auto notice = wire::decode<LaneDownload>(frame_);
        const std::span<std::byte> part = next_part_of(notice.id, notice.size);
        arriving_.push_back({part, down_lanes_.next().receive(part)});
    }
    if (header.kind == FrameKind::pages) {
        const auto address = wire::Reader(frame_).read<Address>();
        receive_pages_(address, ByteView(frame_).subspan(sizeof address));
    }
    if (header.kind == FrameKind::ending) {
        ending_ = wire::decode<Fault>(frame_);
        throw Failure(Cause::unreachable, ending_->detail);
    }
    if (header.kind == FrameKind::output || header.kind == FrameKind::errors) {
        // Through the program's own buffer, so that its lines and its kernels' keep their order.
        std::FILE* stream = header.kind == FrameKind::output ? stdout : stderr;
        static_cast<void>(std::fwrite(frame_.data(), 1, frame_.size(), stream));
    }
}

std::span<std::byte> Connection::next_part_of(DownloadId id, std::size_t size) {
    const auto found = downloads_.find(id);
    if (found == downloads_.end() || size > found->second.size()) {
        throw wire::Reader::malformed();
    }
    const std::span<std::byte> part = found->second.first(size);
    found->second = found->second.subspan(size);
    if (found->second.empty()) {
        downloads_.erase(found);
    }
    return part;
}

DownloadId Connection::expect_download(std::span<std::byte> into) {
    const DownloadId id{++download_count_};
    downloads_[id] = into;
    return id;
}

bool Connection::expects_download_into(ByteView memory) const {
    return std::ranges::any_of(downloads_,
                               [&](const auto& download) { return overlap(download.second, memory); }) ||
           std::ranges::any_of(arriving_, [&](const Arriving& part) { return overlap(part.into, memory); });
}

void Connection::close_lanes() {
    up_lanes_.close();
    down_lanes_.close();
}

void Connection::disown() {
    ::close(channel_->socket().descriptor());
}

void Connection::await_hang_up() const {
    channel_->socket().wait(POLLRDHUP, Socket::no_limit);
}

const std::optional<Fault>& Connection::ending() {
    try {
        // A lane can break a moment before this does.
        while (!ending_ && channel_->socket().wait(POLLRDHUP, 50ms) != 0 && take_arrived_frame()) {
        }
    } catch (const Failure&) { // NOLINT(bugprone-empty-catch): there is no more to read
    }
    return ending_;
}

std::uint32_t Connection::unfinished_batch() const {
    return channel_->backlog() != 0 || !downloads_.empty() ? std::max(batch_, 1U) : 0;
}

void Connection::make_progress() {
    channel_->send_some();
    constexpr int most_frames_at_once = 8;
    for (int taken = 0; taken < most_frames_at_once && !downloads_.empty() && take_arrived_frame(); ++taken) {
    }
}

} // namespace warproom::gpu

#include "gpu/client/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <cstdio>
#include <thread>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t full_batch = 16 * 1024;

/// Waking from sleep costs as much as a round trip; a local GPU's caller spins too.
constexpr Nanoseconds spin_limit = 500us;

} // namespace

void Connection::post(std::uint32_t number, ByteView arguments) {
    CallHeader header{number, static_cast<std::uint32_t>(arguments.size()),
                      (Clock::now() - opened_ - waited_).count()};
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
    count_wait(start);
    return frame_;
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
        throw Failure(Cause::unreachable,
                      "Nothing was heard from it for " + std::to_string(silence_limit.count()) + " seconds.");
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
    if (header.kind == FrameKind::download) {
        take_download(header.size);
        return;
    }
    frame_.resize(header.size);
    read(frame_);
    if (header.kind == FrameKind::output || header.kind == FrameKind::errors) {
        // Through the program's own buffer, so that its lines and its kernels' keep their order.
        std::FILE* stream = header.kind == FrameKind::output ? stdout : stderr;
        static_cast<void>(std::fwrite(frame_.data(), 1, frame_.size(), stream));
    }
}

void Connection::take_download(std::size_t size) {
    DownloadId id{};
    read(bytes_of(id));
    const auto found = downloads_.find(id);
    if (found == downloads_.end() || size < sizeof id || size - sizeof id > found->second.size()) {
        throw wire::Reader::malformed();
    }
    std::span<std::byte>& rest = found->second;
    read(rest.first(size - sizeof id));
    rest = rest.subspan(size - sizeof id);
    if (rest.empty()) {
        downloads_.erase(found);
    }
}

DownloadId Connection::expect_download(std::span<std::byte> into) {
    const DownloadId id{++download_count_};
    downloads_[id] = into;
    return id;
}

bool Connection::expects_download_into(ByteView memory) const {
    return std::ranges::any_of(downloads_, [&](const auto& download) {
        const ByteView rest = download.second;
        return std::less()(rest.data(), memory.data() + memory.size()) &&
               std::less()(memory.data(), rest.data() + rest.size());
    });
}

std::uint32_t Connection::unfinished_batch() const {
    return channel_->backlog() != 0 || !downloads_.empty() ? std::max(batch_, 1U) : 0;
}

void Connection::make_progress() {
    channel_->send_some();
    if (!downloads_.empty()) {
        take_arrived_frame();
    }
}

} // namespace warproom::gpu

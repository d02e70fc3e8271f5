// The session's two threads: one takes the worker's frames, and one calls the program's callbacks, which may
// themselves make calls that are answered.

#include "gpu/client/opencl/events.hpp"
#include "gpu/client/opencl/unlocked.hpp"

#include <poll.h>
#include <sys/prctl.h>

#include <cstdio>

namespace warproom::gpu::opencl {
namespace {

using namespace std::chrono_literals;

thread_local bool is_callback_thread = false;

} // namespace

void Session::listen() {
    ::prctl(PR_SET_NAME, "warproom");
    const std::lock_guard lock(mutex_);
    try {
        while (is_running()) {
            const bool has_received = receive_frame();
            const Unlocked unlocked(mutex_);
            if (!has_received && channel_->socket().wait(POLLIN, silence_limit) == 0) {
                throw Failure(Cause::unreachable, "Nothing was heard from it for " +
                                                      std::to_string(silence_limit.count()) + " seconds.");
            }
        }
    } catch (const std::exception& failure) {
        lose(failure.what());
    }
}

/// False when no whole frame has arrived.
bool Session::receive_frame() {
    while (received_ < sizeof header_ || received_ - sizeof header_ < header_.size) {
        const bool is_in_header = received_ < sizeof header_;
        const std::size_t count =
            channel_->receive_some(is_in_header ? bytes_of(header_).subspan(received_)
                                                : std::span(frame_).subspan(received_ - sizeof header_));
        if (count == 0) {
            return false;
        }
        received_ += count;
        if (received_ == sizeof header_) {
            frame_.resize(header_.size <= largest_message ? header_.size : throw wire::Reader::malformed());
        }
    }
    received_ = 0;
    take_frame();
    return true;
}

void Session::take_frame() {
    wire::Reader reader(frame_);
    if (header_.kind == FrameKind::reply) {
        const auto reply = reader.read<Reply>();
        tally_.in_device_ns += reply.in_device_ns;
        if (reply.shortage) {
            shortage_ = reply.shortage;
            say_once(shortage_->detail);
        }
        answers_[answered_++] = frame_;
        heard_.notify_all();
    } else if (header_.kind == FrameKind::download) {
        const auto completion = reader.read<Completion>();
        tally_.busy_ns = completion.busy_ns;
        tally_.held_ns = completion.held_ns;
        complete_event(completion, reader);
        heard_.notify_all();
    } else if (header_.kind == FrameKind::ending) {
        end_with(reader.read<Fault>());
    } else if (header_.kind == FrameKind::output || header_.kind == FrameKind::errors) {
        // Through the program's own buffer, so that its lines and its kernels' keep their order.
        std::FILE* stream = header_.kind == FrameKind::output ? stdout : stderr;
        static_cast<void>(std::fwrite(frame_.data(), 1, frame_.size(), stream));
        static_cast<void>(std::fflush(stream));
    }
}

void Session::serve_callbacks() {
    is_callback_thread = true;
    mutex_.lock();
    for (;;) {
        callback_due_.wait(mutex_, [this] { return !callbacks_.empty(); });
        // Destroyed under the lock, as it may hold the last of an object.
        const std::function<void()> callback = std::move(callbacks_.front());
        {
            const Unlocked unlocked(mutex_);
            callback();
        }
        callbacks_.pop_front();
        heard_.notify_all();
    }
}

void Session::await_callbacks() {
    if (!is_callback_thread && !callbacks_.empty()) {
        heard_.wait_for(mutex_, 100ms, [this] { return callbacks_.empty(); });
    }
}

} // namespace warproom::gpu::opencl

#include "gpu/devices/cuda/progress_marks.hpp"

#include <atomic>

namespace warproom::gpu {
namespace {

constexpr std::chrono::milliseconds short_work{10};
constexpr int most_unmarked = 64;

} // namespace

ProgressMarks::ProgressMarks(const Driver& driver) : driver_(driver) {
    constexpr const char* action = "Pinned memory could not be allocated";
    void* memory = nullptr;
    driver_.require(driver_.cuMemHostAlloc(&memory, sizeof *written_, CU_MEMHOSTALLOC_DEVICEMAP), action);
    driver_.require(driver_.cuMemHostGetDevicePointer(&written_on_device_, memory, 0), action);
    written_ = std::construct_at(static_cast<std::uint32_t*>(memory), 0);
}

std::uint32_t ProgressMarks::latest() const {
    return std::atomic_ref(*written_).load(std::memory_order_relaxed);
}

void ProgressMarks::before(Kind kind, CUstream stream) {
    if (!recent_.empty()) {
        learn(Clock::now());
    }
    if (last_ && (!last_->is_short || ++unmarked_ >= most_unmarked)) {
        last_->mark = ++marks_;
        // Not every GPU has the first, which is quicker.
        if (driver_.cuStreamWriteValue32(last_->stream, written_on_device_, marks_, 0) != CUDA_SUCCESS) {
            driver_.cuMemsetD32Async(written_on_device_, marks_, 1, last_->stream);
        }
        if (!last_->is_short) {
            recent_.push_back(*last_);
        }
        unmarked_ = 0;
    }
    // Reading the clock takes a hundredth of a launch, and there is no more to learn of a short kind.
    const bool is_short = short_kinds_.contains(kind);
    last_ = {kind, stream, is_short ? Clock::time_point() : Clock::now(), is_short};
}

void ProgressMarks::learn(Clock::time_point now) {
    for (; !recent_.empty(); recent_.pop_front()) {
        const Piece& oldest = recent_.front();
        if (now - oldest.queued < short_work) {
            if (latest() < oldest.mark) {
                return;
            }
            short_kinds_.insert(oldest.kind);
        }
    }
}

void ProgressMarks::note_idle() {
    if (last_) {
        last_.reset();
        unmarked_ = 0;
        recent_.clear();
        short_kinds_.clear();
    }
}

} // namespace warproom::gpu

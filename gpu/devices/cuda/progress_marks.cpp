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
    const Clock::time_point now = Clock::now();
    learn(now);
    if (last_ && (!short_kinds_.contains(last_->kind) || ++unmarked_ >= most_unmarked)) {
        last_->mark = ++marks_;
        // Not every GPU has the first, which is quicker.
        if (driver_.cuStreamWriteValue32(last_->stream, written_on_device_, marks_, 0) != CUDA_SUCCESS) {
            driver_.cuMemsetD32Async(written_on_device_, marks_, 1, last_->stream);
        }
        recent_.push_back(*last_);
        unmarked_ = 0;
    }
    last_ = {kind, stream, now};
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

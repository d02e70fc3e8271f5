#pragma once

#include "gpu/devices/cuda/driver.hpp"

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_set>

namespace warproom::gpu {

/// Lets another thread tell one endless kernel from a long queue of kernels, without calling the driver:
/// between two pieces of work the GPU writes a rising number to host memory.
///
/// A mark costs about as much as a launch. So there is none after the last piece, and once a piece has proved
/// short, its repeats share a mark until the GPU is next seen idle.
class ProgressMarks {
public:
    /// Work of one kind is expected to take about as long each time.
    using Kind = std::uint64_t;

    /// In the current context.
    explicit ProgressMarks(const Driver& driver);

    /// Just before the work is queued.
    void before(Kind kind, CUstream stream);
    void note_idle();
    /// For any thread.
    std::uint32_t latest() const;

private:
    using Clock = std::chrono::steady_clock;
    struct Piece {
        Kind kind = 0;
        CUstream stream = nullptr;
        Clock::time_point queued;
        bool is_short = false;
        std::uint32_t mark = 0;
    };

    void learn(Clock::time_point now);

    const Driver& driver_;
    std::uint32_t* written_ = nullptr;
    CUdeviceptr written_on_device_ = 0;
    std::uint32_t marks_ = 0;
    std::optional<Piece> last_;
    int unmarked_ = 0;
    std::deque<Piece> recent_; ///< marked, and still able to prove short
    std::unordered_set<Kind> short_kinds_;
};

} // namespace warproom::gpu

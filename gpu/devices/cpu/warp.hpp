#pragma once

#include "gpu/devices/cpu/kernel_abi.hpp"

#include <array>
#include <bit>

namespace warproom::gpu::cpu {

/// One bit for each thread of a warp.
using Lanes = std::uint32_t;

template <class Visit>
void for_each_lane(Lanes lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) {
        visit(static_cast<std::uint32_t>(std::countr_zero(lanes)));
    }
}

/// The lanes of a warp that wait for each other, and what they tell each other. Functions that return lanes
/// return those that may go on, each with its `result`.
class Warp {
public:
    /// `alive` is the lanes that have not exited, including those yet to start.
    Lanes exchange(std::uint32_t lane, WarpOperation operation, Lanes lanes, std::uint64_t operand,
                   Lanes alive);
    void converge(std::uint32_t lane, std::uint32_t place);
    /// For when no lane can run: ends the waits for lanes that have exited or gone another way.
    Lanes settle(Lanes alive);

    WarpResult result(std::uint32_t lane) const { return results_[lane]; }
    Lanes exchanging() const { return exchanging_; }

private:
    struct Request {
        WarpOperation operation;
        Lanes lanes;
        bool operator==(const Request&) const = default;
    };

    Lanes try_exchange(std::uint32_t lane, Lanes alive);
    void answer(WarpOperation operation, Lanes group);
    std::uint32_t reduce(WarpOperation operation, Lanes group) const;
    Lanes release_earliest_place();

    Lanes exchanging_ = 0;
    Lanes converging_ = 0;
    std::uint32_t times_passed_over_ = 0;
    std::array<Request, warp_size> requests_{};
    std::array<std::uint64_t, warp_size> operands_{}; ///< for a converging lane, its place
    std::array<WarpResult, warp_size> results_{};
};

} // namespace warproom::gpu::cpu

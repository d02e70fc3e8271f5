#include "gpu/devices/cpu/warp.hpp"

#include <algorithm>

namespace warproom::gpu::cpu {
namespace {

template <class Test>
Lanes lanes_where(Lanes lanes, Test test) {
    Lanes found = 0;
    for_each_lane(lanes, [&](std::uint32_t lane) { found |= Lanes{test(lane)} << lane; });
    return found;
}

std::uint32_t combine(WarpOperation operation, std::uint32_t left, std::uint32_t right) {
    const bool less_signed = static_cast<std::int32_t>(left) < static_cast<std::int32_t>(right);
    switch (operation) {
    case WarpOperation::add:
        return left + right;
    case WarpOperation::least_signed:
        return less_signed ? left : right;
    case WarpOperation::greatest_signed:
        return less_signed ? right : left;
    case WarpOperation::least_unsigned:
        return std::min(left, right);
    case WarpOperation::greatest_unsigned:
        return std::max(left, right);
    case WarpOperation::all_bits:
        return left & right;
    case WarpOperation::any_bits:
        return left | right;
    case WarpOperation::odd_bits:
        return left ^ right;
    default:
        return 0;
    }
}

} // namespace

Lanes Warp::exchange(std::uint32_t lane, WarpOperation operation, Lanes lanes, std::uint64_t operand,
                     Lanes alive) {
    const Lanes own = Lanes{1} << lane;
    // CUDA leaves it undefined what a lane outside its own mask gets. Nobody waits for it, so it goes alone.
    requests_[lane] = {operation, (lanes & own) != 0 ? lanes : own};
    operands_[lane] = operand;
    exchanging_ |= own;
    return try_exchange(lane, alive);
}

void Warp::converge(std::uint32_t lane, std::uint32_t place) {
    operands_[lane] = place;
    converging_ |= Lanes{1} << lane;
}

Lanes Warp::settle(Lanes alive) {
    Lanes released = 0;
    for_each_lane(exchanging_, [&](std::uint32_t lane) { released |= try_exchange(lane, alive); });
    if (released != 0 || converging_ == 0) {
        return released;
    }
    released = release_earliest_place();
    times_passed_over_ = converging_ == 0 ? 0 : times_passed_over_ + 1;
    // The lanes behind may be in a loop that waits for those ahead.
    if (times_passed_over_ == full_patience) {
        times_passed_over_ = 0;
        while (converging_ != 0) {
            released |= release_earliest_place();
        }
    }
    return released;
}

Lanes Warp::try_exchange(std::uint32_t lane, Lanes alive) {
    const Request request = requests_[lane];
    const Lanes group = request.lanes & alive;
    if ((group & ~exchanging_) != 0 ||
        lanes_where(group, [&](std::uint32_t other) { return requests_[other] == request; }) != group) {
        return 0;
    }
    answer(request.operation, group);
    exchanging_ &= ~group;
    return group;
}

void Warp::answer(WarpOperation operation, Lanes group) {
    const auto give = [&](auto value_for) {
        for_each_lane(group, [&](std::uint32_t lane) { results_[lane] = {value_for(lane), group}; });
    };
    if (operation == WarpOperation::shuffle) {
        give([&](std::uint32_t lane) {
            const std::uint64_t source = (operands_[lane] >> 32) % warp_size;
            return (group >> source & 1) != 0 ? static_cast<std::uint32_t>(operands_[source]) : 0;
        });
    } else if (operation == WarpOperation::match) {
        give([&](std::uint32_t lane) {
            return lanes_where(group,
                               [&](std::uint32_t other) { return operands_[other] == operands_[lane]; });
        });
    } else {
        give([value = reduce(operation, group)](std::uint32_t /*lane*/) { return value; });
    }
}

std::uint32_t Warp::reduce(WarpOperation operation, Lanes group) const {
    if (operation == WarpOperation::ballot) {
        return lanes_where(group, [&](std::uint32_t lane) { return operands_[lane] != 0; });
    }
    auto value = static_cast<std::uint32_t>(operands_[std::countr_zero(group)]);
    for_each_lane(group & (group - 1), [&](std::uint32_t lane) {
        value = combine(operation, value, static_cast<std::uint32_t>(operands_[lane]));
    });
    return value;
}

/// Places are numbered in the order of the source, so the lanes that are furthest behind get to catch up.
Lanes Warp::release_earliest_place() {
    std::uint64_t earliest = UINT64_MAX;
    for_each_lane(converging_, [&](std::uint32_t lane) { earliest = std::min(earliest, operands_[lane]); });
    const Lanes group =
        lanes_where(converging_, [&](std::uint32_t lane) { return operands_[lane] == earliest; });
    for_each_lane(group, [&](std::uint32_t lane) { results_[lane] = {group, group}; });
    converging_ &= ~group;
    return group;
}

} // namespace warproom::gpu::cpu

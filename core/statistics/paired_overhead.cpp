#include "core/statistics/paired_overhead.hpp"

#include <algorithm>

namespace warproom {

std::optional<PairedOverhead> summarise(const std::vector<TimedPair>& pairs) {
    if (pairs.empty()) {
        return std::nullopt;
    }
    const auto sorted = [&pairs](auto figure) {
        std::vector<double> values(pairs.size());
        std::ranges::transform(pairs, values.begin(), figure);
        std::ranges::sort(values);
        return values;
    };
    const auto middle = [](const std::vector<double>& values) {
        return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    };
    const auto overheads = sorted([](const TimedPair& pair) { return pair.forwarded_s / pair.direct_s - 1; });
    return PairedOverhead{middle(sorted(&TimedPair::direct_s)), middle(sorted(&TimedPair::forwarded_s)),
                          middle(overheads), overheads.front(), overheads.back()};
}

} // namespace warproom

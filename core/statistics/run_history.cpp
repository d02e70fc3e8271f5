#include "core/statistics/run_history.hpp"

#include <array>
#include <bit>

namespace warproom {
namespace {

constexpr auto order_of = [](const RunFact& fact) { return std::pair(fact.started, fact.id); };

/// A few of the values that take in the one of that rank and the next. `rank` becomes its rank among them.
/// Counting by leading bits, which rise with a value, is several times quicker than partitioning them all.
std::vector<float> values_near(std::span<const float> values, std::size_t& rank) {
    constexpr std::size_t band_count = 4096;
    if (values.size() < band_count) {
        return {values.begin(), values.end()};
    }
    const auto band_of = [](float value) {
        return std::bit_cast<std::uint32_t>(value) >> 19U & (band_count - 1);
    };
    std::array<std::size_t, band_count> counts{};
    for (const float value : values) {
        ++counts[band_of(value)];
    }
    std::size_t first = 0;
    while (rank >= counts[first]) {
        rank -= counts[first++];
    }
    std::size_t last = first;
    std::size_t count = counts[first];
    while (count <= rank + 1 && last + 1 < band_count) {
        count += counts[++last];
    }
    std::vector<float> near;
    near.reserve(count);
    std::ranges::copy_if(values, std::back_inserter(near),
                         [&](float value) { return band_of(value) - first <= last - first; });
    return near;
}

} // namespace

const RunFact* RunHistory::find(RunId id, Timestamp started) const {
    const auto found = std::ranges::lower_bound(facts_, std::pair(started, id), {}, order_of);
    return found != facts_.end() && found->id == id ? &*found : nullptr;
}

void RunHistory::put(std::vector<RunFact> facts) {
    std::erase_if(facts, [this](const RunFact& fact) {
        longest_s_ = std::fmax(longest_s_, fact.wall_s);
        const RunFact* known = find(fact.id, fact.started);
        if (known != nullptr) {
            facts_[known - facts_.data()] = fact;
        }
        return known != nullptr;
    });
    std::ranges::sort(facts, {}, order_of);
    if (facts_.empty()) {
        facts_ = std::move(facts);
    } else if (!facts.empty()) {
        const auto added = facts_.insert(facts_.end(), facts.begin(), facts.end());
        const auto moved = std::ranges::lower_bound(facts_.begin(), added, order_of(*added), {}, order_of);
        std::ranges::inplace_merge(moved, added, facts_.end(), {}, order_of);
    }
}

void RunHistory::remove(RunId id, Timestamp started) {
    if (const RunFact* known = find(id, started)) {
        facts_.erase(facts_.begin() + (known - facts_.data()));
    }
}

void RunHistory::remove_runs_of(PersonId person) {
    std::erase_if(facts_, [person](const RunFact& fact) { return fact.person == number(person); });
}

std::span<const RunFact> RunHistory::between(Timestamp from, Timestamp to) const {
    const auto first = std::ranges::lower_bound(facts_, from, {}, &RunFact::started);
    return {first, std::ranges::lower_bound(first, facts_.end(), to, {}, &RunFact::started)};
}

std::int32_t RunHistory::number_exercise(const std::string& exercise) {
    const auto [entry, is_new] =
        exercise_numbers_.try_emplace(exercise, static_cast<std::int32_t>(exercises_.size()));
    if (is_new) {
        exercises_.push_back(exercise);
    }
    return entry->second;
}

std::optional<double> percentile(std::span<const float> values, double share) {
    if (values.empty()) {
        return std::nullopt;
    }
    const double rank = share * static_cast<double>(values.size() - 1);
    const double part = rank - std::floor(rank);
    auto below = static_cast<std::size_t>(rank);
    std::vector<float> near = values_near(values, below);
    const auto lower = near.begin() + static_cast<std::ptrdiff_t>(below);
    std::nth_element(near.begin(), lower, near.end());
    return part == 0 ? *lower : *lower + part * (*std::min_element(lower + 1, near.end()) - *lower);
}

} // namespace warproom

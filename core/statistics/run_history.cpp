#include "core/statistics/run_history.hpp"

namespace warproom {
namespace {

constexpr auto order_of = [](const RunFact& fact) { return std::pair(fact.started, fact.id); };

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

std::optional<double> percentile(std::span<float> values, double share) {
    if (values.empty()) {
        return std::nullopt;
    }
    const double rank = share * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), below, values.end());
    const double part = rank - std::floor(rank);
    return part == 0 ? *below : *below + part * (*std::min_element(below + 1, values.end()) - *below);
}

} // namespace warproom

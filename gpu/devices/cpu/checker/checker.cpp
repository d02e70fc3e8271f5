#include "gpu/devices/cpu/checker/checker.hpp"

namespace warproom::gpu::cpu {
namespace {

constexpr std::uint64_t sampled_launches = 32;
/// More than anyone reads, and few enough for one reply.
constexpr std::size_t most_findings = 200;

} // namespace

void Checker::note_copy(Address to, Address from, std::uint64_t size) {
    Allocation* target = allocations_.holding(to, size);
    const Allocation* source = allocations_.holding(from, size);
    if (target != nullptr && source != nullptr) {
        target->mark_as(to, size, *source, from);
    } else if (target != nullptr) {
        target->mark(to, size);
    }
}

void Checker::add_variables(std::span<const VariableRecord> variables) {
    for (const VariableRecord& variable : variables) {
        const auto start = reinterpret_cast<Address>(variable.address);
        variables_[start] = {{start, variable.size}, variable.name};
    }
}

const Checker::Variable* Checker::variable_at(Address address) const {
    const auto after = variables_.upper_bound(address);
    const Variable* found = after == variables_.begin() ? nullptr : &std::prev(after)->second;
    return found != nullptr && found->covers(address, 1) ? found : nullptr;
}

void Checker::forget_memory() {
    allocations_.clear();
    variables_.clear();
    kernel_allocations_.clear();
    launches_.clear();
}

void Checker::begin_launch(const CheckedKernelRecord& kernel) {
    ++launch_;
    wants_samples_ = ++launches_[&kernel] <= sampled_launches;
}

void Checker::add(const Finding& finding, std::uint64_t block) {
    const std::lock_guard lock(found_mutex_);
    const std::pair now{launch_, block};
    const auto earlier = found_.find(finding.key);
    if (earlier == found_.end()) {
        // Advice must never crowd out the mistakes.
        if (found_.size() < (finding.is_advice ? most_findings / 2 : most_findings)) {
            found_.emplace(finding.key, Found{finding, now});
        }
        return;
    }
    Found& found = earlier->second;
    const std::uint64_t count = finding.is_advice ? 1 : found.finding.count + finding.count;
    if (now < found.launch_and_block) {
        found = {finding, now};
    }
    found.finding.count = count;
}

std::vector<Finding> Checker::findings() {
    const std::lock_guard lock(found_mutex_);
    std::vector<Finding> all;
    all.reserve(found_.size());
    for (const auto& [key, found] : found_) {
        all.push_back(found.finding);
    }
    return all;
}

} // namespace warproom::gpu::cpu

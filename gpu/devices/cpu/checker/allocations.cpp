#include "gpu/devices/cpu/checker/allocations.hpp"

#include <atomic>
#include <bit>

namespace warproom::gpu::cpu {
namespace {

using Word = std::atomic_ref<std::uint64_t>;
constexpr std::uint64_t word_bits = 64;

} // namespace

Allocation::Allocation(Span span, SourceLine line) : Span(span), made(std::move(line)) {
    set_bits_.reset(static_cast<std::uint64_t*>(std::calloc(size / word_bits + 1, sizeof(std::uint64_t))));
}

template <class Visit>
void Allocation::for_each_word(Address address, std::uint64_t bytes, Visit visit) const {
    for (std::uint64_t at = address - start, end = at + bytes; set_bits_ && at < end;) {
        const std::uint64_t count = std::min(end - at, word_bits - at % word_bits);
        visit(Word(set_bits_.get()[at / word_bits]), UINT64_MAX >> (word_bits - count) << at % word_bits);
        at += count;
    }
}

std::uint64_t Allocation::count_set(Address address, std::uint64_t bytes) const {
    std::uint64_t count = bytes;
    for_each_word(address, bytes, [&](Word word, std::uint64_t mask) {
        if (const std::uint64_t unset = mask & ~word.load(std::memory_order_relaxed); unset != 0) {
            count -= std::popcount(unset);
        }
    });
    return count;
}

void Allocation::mark(Address address, std::uint64_t bytes, bool is_set) {
    for_each_word(address, bytes, [&](Word word, std::uint64_t mask) {
        if (!is_set) {
            word &= ~mask;
        } else if ((word.load(std::memory_order_relaxed) & mask) != mask) {
            word |= mask;
        }
    });
}

void Allocation::mark_as(Address address, std::uint64_t bytes, const Allocation& other, Address source) {
    const std::uint64_t count = other.count_set(source, bytes);
    if (count == 0 || count == bytes) {
        mark(address, bytes, count != 0);
        return;
    }
    const std::uint64_t half = bytes / 2;
    mark_as(address, half, other, source);
    mark_as(address + half, bytes - half, other, source + half);
}

void Allocation::release(SourceLine line) {
    freed = std::move(line);
    set_bits_.reset();
}

void Allocations::add(Span span, const SourceLine& line) {
    auto first = by_start_.lower_bound(span.start);
    if (first != by_start_.begin() && std::prev(first)->second.distance_to(span.start) == 0) {
        --first;
    }
    by_start_.erase(first, by_start_.upper_bound(span.start + std::min(span.size, ~span.start)));
    by_start_.try_emplace(span.start, span, line);
}

void Allocations::release(Address start, SourceLine line) {
    if (const auto found = by_start_.find(start); found != by_start_.end()) {
        found->second.release(std::move(line));
    }
}

Allocation* Allocations::nearest(Address address) {
    const auto after = by_start_.upper_bound(address);
    if (after == by_start_.begin()) {
        return after == by_start_.end() ? nullptr : &after->second;
    }
    Allocation& before = std::prev(after)->second;
    // Running off an end is much commoner than stepping back from a start.
    const bool is_nearer_next =
        after != by_start_.end() && after->second.distance_to(address) < before.distance_to(address) / 4;
    return is_nearer_next ? &after->second : &before;
}

Allocation* Allocations::holding(Address address, std::uint64_t bytes) {
    Allocation* found = nearest(address);
    return found != nullptr && !found->freed && found->covers(address, bytes) ? found : nullptr;
}

Allocation* Allocations::meant(Address base, Address address) {
    Allocation* found = nearest(base);
    return found == nullptr || found->distance_to(base) == 0 ? found : nearest(address);
}

} // namespace warproom::gpu::cpu

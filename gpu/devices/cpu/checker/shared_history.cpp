#include "gpu/devices/cpu/checker/shared_history.hpp"

#include <algorithm>

namespace warproom::gpu::cpu {
namespace {

using Strength = Site::Strength;

void raise_to(std::uint64_t* times, const std::uint64_t* others, std::uint32_t count) {
    std::transform(times, times + count, others, times,
                   [](auto one, auto other) { return std::max(one, other); });
}

} // namespace

void SharedHistory::begin_launch(std::uint32_t threads, std::uint32_t bytes) {
    threads_ = threads;
    bytes_ = bytes;
    known_.resize(std::max(known_.size(), bytes == 0 ? 0 : std::size_t{threads} * threads));
    cell_size_ = word_size;
    cells_.resize(std::max<std::size_t>(cells_.size(), bytes / word_size + 1));
}

void SharedHistory::begin_block() {
    synchronize_block();
    block_began_ = now_;
}

void SharedHistory::synchronize_block() {
    last_barrier_ = ++now_;
    knows_across_warps_ = false;
}

void SharedHistory::synchronize(std::span<const std::uint16_t> ranks) {
    if (bytes_ == 0) {
        return;
    }
    ++now_;
    knows_across_warps_ = knows_across_warps_ || !share_a_warp(ranks.front(), ranks.back());
    const std::uint32_t first = knows_across_warps_ ? 0 : ranks.front() / warp_size * warp_size;
    const std::uint32_t count = knows_across_warps_ ? threads_ : std::min(warp_size, threads_ - first);
    std::uint64_t* const pooled = known_to(ranks.front());
    // When all of them take part, what they knew of each other no longer matters.
    for (const std::uint16_t rank : ranks.size() == count ? ranks.first(0) : ranks) {
        raise_to(pooled + first, known_to(rank) + first, count);
    }
    for (const std::uint16_t rank : ranks) {
        pooled[rank] = now_;
    }
    for (const std::uint16_t rank : ranks.subspan(1)) {
        std::copy_n(pooled + first, count, known_to(rank) + first);
    }
}

void SharedHistory::release(std::uint32_t rank) {
    if (bytes_ != 0) {
        raise_to(released_.data(), known_to(rank), threads_);
        released_[rank] = last_release_ = ++now_;
    }
}

void SharedHistory::acquire(std::uint32_t rank) {
    if (last_release_ > std::max(last_barrier_, acquired_[rank])) {
        raise_to(known_to(rank), released_.data(), threads_);
        acquired_[rank] = last_release_;
        knows_across_warps_ = true;
    }
}

void SharedHistory::compare(const Visit& earlier, const Visit& now, Verdict& verdict) {
    if (is_ordered(earlier, now.rank)) {
        return;
    }
    const auto [weaker, stronger] = std::minmax(earlier.site->strength, now.site->strength);
    if (stronger == Strength::atomic && weaker != Strength::plain) {
        return;
    }
    const bool is_in_step =
        now.site->strength == Strength::marked_volatile && share_a_warp(earlier.rank, now.rank);
    std::optional<Visit>& found = is_in_step ? verdict.in_step : verdict.race;
    found = found.value_or(earlier);
}

void SharedHistory::split_into_bytes() {
    cells_.resize(std::max<std::size_t>(cells_.size(), bytes_));
    for (std::uint32_t byte = bytes_; byte-- > 0;) {
        cells_[byte] = cells_[byte / word_size];
    }
    cell_size_ = 1;
}

SharedHistory::Verdict SharedHistory::visit(const Site& site, std::uint32_t rank, std::uint32_t offset,
                                            std::uint32_t size, bool changes_nothing) {
    if (cell_size_ != 1 && (offset | size) % word_size != 0) {
        split_into_bytes();
    }
    const Visit now{&site, now_, rank};
    const bool is_read = site.kind == Site::Kind::read;
    const bool is_update = !is_read && site.strength == Strength::atomic;
    Verdict verdict;
    for (Cell& cell : cell_size_ == 1 ? std::span(cells_).subspan(offset, size)
                                      : std::span(cells_).subspan(offset / word_size, size / word_size)) {
        if (cell.write.time < block_began_ && cell.updates[0].time < block_began_) {
            verdict.unset_bytes += cell_size_;
        }
        cell.last_change = is_read ? cell.last_change : now_;
        // Many threads may set a flag to the same value: every order ends alike.
        if (changes_nothing && !is_ordered(cell.write, rank)) {
            cell.write = now;
            continue;
        }
        for (const Visit* earlier : {&cell.write, cell.updates.data(), &cell.updates[1]}) {
            compare(*earlier, now, verdict);
        }
        if (is_read) {
            remember(cell.reads, now);
            continue;
        }
        for (const Visit& earlier : cell.reads) {
            compare(earlier, now, verdict);
        }
        if (is_update) {
            remember(cell.updates, now);
        } else {
            cell.write = now;
        }
    }
    return verdict;
}

} // namespace warproom::gpu::cpu

#pragma once

#include "gpu/devices/cpu/check_abi.hpp"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace warproom::gpu::cpu {

/// Finds races in one block's shared memory: two accesses by different threads, one of them a write, with no
/// synchronisation between them. So it does not matter in which order the threads happened to run.
///
/// Time advances at each synchronisation and never goes back, so nothing need be cleared between blocks.
class SharedHistory {
public:
    struct Visit {
        const Site* site = nullptr;
        std::uint64_t time : 48 = 0;
        std::uint64_t rank : 16 = 0;
    };
    struct Verdict {
        std::optional<Visit> race;
        std::optional<Visit> in_step; ///< a race unless the warp moves in step through volatile memory
        std::uint32_t unset_bytes = 0;
    };

    void begin_launch(std::uint32_t threads, std::uint32_t bytes);
    void begin_block();

    /// Does the work of `visit` for the commonest access, a read of a word that was set before the last
    /// barrier. False, having done nothing, for any other.
    bool visit_settled_word(const Site& site, std::uint32_t rank, std::uint32_t offset, std::uint64_t size) {
        if (site.kind != Site::Kind::read || size != word_size || cell_size_ != word_size ||
            offset % word_size != 0) {
            return false;
        }
        Cell& cell = cells_[offset / word_size];
        if (cell.write.time < block_began_ || cell.last_change >= last_barrier_) {
            return false;
        }
        remember(cell.reads, {&site, now_, rank});
        return true;
    }
    /// `changes_nothing` is for a write of what the memory holds already.
    Verdict visit(const Site& site, std::uint32_t rank, std::uint32_t offset, std::uint32_t size,
                  bool changes_nothing);

    /// All that any thread has done is now before all that any will do.
    void synchronize_block();
    /// The same for these alone, given in rising order.
    void synchronize(std::span<const std::uint16_t> ranks);
    /// A fence: what the thread has done is now before what another does after its next `acquire`.
    void release(std::uint32_t rank);
    /// An atomic or volatile read, which may be of a flag or a lock.
    void acquire(std::uint32_t rank);

private:
    static constexpr std::uint32_t word_size = 4;

    /// Two visitors are kept, since any later one differs from at least one of them.
    using Visits = std::array<Visit, 2>;
    struct Cell {
        std::uint64_t last_change = 0;
        Visit write;
        Visits reads;
        Visits updates;
    };

    /// By rank: the time before which that thread's accesses are ordered before this one's.
    std::uint64_t* known_to(std::uint32_t rank) { return &known_[std::size_t{rank} * threads_]; }
    static bool share_a_warp(std::uint64_t rank, std::uint64_t other) {
        return rank / warp_size == other / warp_size;
    }
    bool is_ordered(const Visit& earlier, std::uint32_t rank) {
        return earlier.time < last_barrier_ || earlier.rank == rank ||
               (earlier.time < now_ && earlier.time < known_to(rank)[earlier.rank]);
    }
    void compare(const Visit& earlier, const Visit& now, Verdict& verdict);
    void remember(Visits& visits, const Visit& now) {
        if (is_ordered(visits[0], now.rank)) {
            visits[0] = now;
        } else if (is_ordered(visits[1], now.rank) || share_a_warp(visits[0].rank, visits[1].rank)) {
            // One of another warp is worth more, as no __syncwarp can cover both.
            visits[1] = now;
        }
    }
    void split_into_bytes();

    std::uint32_t threads_ = 0;
    std::uint32_t bytes_ = 0;
    std::uint64_t now_ = 0;
    std::uint64_t block_began_ = 0;
    std::uint64_t last_barrier_ = 0;
    std::uint64_t last_release_ = 0;
    bool knows_across_warps_ = false; ///< since the last barrier
    std::vector<std::uint64_t> known_;
    std::array<std::uint64_t, most_block_threads> released_{};
    std::array<std::uint64_t, most_block_threads> acquired_{};
    std::uint32_t cell_size_ = 0; ///< a word, until a kernel uses a part of one
    std::vector<Cell> cells_;
};

} // namespace warproom::gpu::cpu

#pragma once

#include "gpu/devices/cpu/check_abi.hpp"

#include <algorithm>
#include <bitset>
#include <optional>
#include <span>
#include <vector>

namespace warproom::gpu::cpu {

using RankSet = std::bitset<most_block_threads>;

/// A thread that was not at a barrier when the others went on.
struct Absence {
    const Site* barrier = nullptr;
    std::uint32_t present = 0; ///< how many were there
    std::uint32_t rank = 0;
    const Site* elsewhere = nullptr; ///< the barrier or the `return` that it went to, if any
    bool has_returned = false;       ///< which CUDA allows
};

/// Calls the roll at each of a block's barriers.
class Attendance {
public:
    void begin_block(const Site& kernel) {
        kernel_ = &kernel;
        passed_.clear();
    }

    /// `sites` is where each thread was last seen, and `barrier` is where one that waits is. Gives the first
    /// thread that skipped the barrier, or else the first that had returned.
    std::optional<Absence> take(std::span<const Site* const> sites, const RankSet& waiting,
                                const Site* barrier) {
        // Of two barriers, the earlier in the source is usually the one that some threads passed by.
        for (std::uint32_t rank = 0; rank < sites.size(); ++rank) {
            if (waiting[rank] && sites[rank] != nullptr && sites[rank]->line < barrier->line) {
                barrier = sites[rank];
            }
        }
        const bool is_repeated = std::ranges::count(passed_, barrier) != 0;
        if (!is_repeated) {
            passed_.push_back(barrier);
        }
        std::optional<Absence> found;
        std::uint32_t present = 0;
        for (std::uint32_t rank = 0; rank < sites.size(); ++rank) {
            const Site* site = sites[rank];
            if (waiting[rank] && (site == barrier || barrier->kind != Site::Kind::syncthreads)) {
                ++present;
                continue;
            }
            const bool has_returned = site != nullptr && site->kind == Site::Kind::leave &&
                                      (is_repeated || !lies_beyond(*site, *barrier));
            if (!found || (found->has_returned && !has_returned)) {
                found = {barrier, 0, rank, has_returned || waiting[rank] ? site : nullptr, has_returned};
            }
        }
        if (found) {
            found->present = present;
        }
        return found;
    }

private:
    /// Further down the kernel, so that the way there leads around the barrier.
    bool lies_beyond(const Site& site, const Site& barrier) const {
        return site.file == barrier.file && kernel_->line <= barrier.line && barrier.line < site.line;
    }

    const Site* kernel_ = nullptr;
    std::vector<const Site*> passed_;
};

} // namespace warproom::gpu::cpu

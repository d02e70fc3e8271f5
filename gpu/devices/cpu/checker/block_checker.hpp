#pragma once

#include "gpu/devices/cpu/checker/checker.hpp"
#include "gpu/devices/cpu/checker/explanations.hpp"
#include "gpu/devices/cpu/launch.hpp"
#include "gpu/devices/cpu/warp.hpp"

namespace warproom::gpu::cpu {

/// Watches the blocks that one core runs. Between `begin_block` and `end_block`, calls are about the running
/// thread.
class BlockChecker {
public:
    /// Not an empty std::optional, which cost a quarter of the checker's time.
    static constexpr Address astray = 1;

    explicit BlockChecker(const KernelContext& context) : context_(context) {}

    /// Once the context describes the launch.
    void begin_launch(const Launch& launch);
    void begin_block(std::uint64_t block);
    /// Hands on what was found. It may be called again.
    void end_block();

    /// Returns where the access is to go: an invalid one goes to zeroed scrap, so that the run can go on to
    /// its next mistake. `astray` if the thread is too far gone for that.
    Address check(const Access& access);
    void pass(const Site& site);
    void arrive_at_barrier(std::uint32_t number);
    void leave_barrier(std::uint32_t number, bool awaits_all);
    void leave_warp_call(Lanes lanes);
    void note_allocation(Span span);
    void note_release(Address start);
    void note_fault(Status status, const std::string& detail);

private:
    enum class Mistake {
        out_of_bounds,
        freed,
        not_device_memory,
        unset,
        unset_shared,
        race,
        in_step,
        barrier
    };

    /// One mistake, within one block.
    struct Tally {
        Mistake mistake;
        const Site* site;
        const Site* other;
        Finding finding; ///< its count is of those not yet handed on
    };

    /// Also what limits an access that is redirected. Pages that are never touched cost nothing.
    struct alignas(256) Scrap {
        std::array<std::byte, 1 << 20> bytes;
    };

    template <class Explain>
    void count(Mistake mistake, const Site& site, Explain explain, const Site* other = nullptr);
    Explanations explanations() const { return {context_, launch_->checks->name}; }
    const Site& last_site() const;

    // Each returns whether the access may go ahead.
    bool allows(const Access& access);
    bool allows_in(const Access& access, Allocation& allocation);
    bool allows_in_variable(const Access& access, Span variable, const char* name);
    bool allows_in_shared(const Access& access);
    bool allows_elsewhere(const Access& access);

    void visit_shared(const Access& access, const SharedVariable& variable, std::uint32_t offset);
    void check_attendance(const RankSet& waiting);

    const KernelContext& context_;
    const Launch* launch_ = nullptr;
    std::vector<SharedVariable> shared_;
    Span near_shared_;
    std::array<Allocation*, 16> recent_{}; ///< by a hash of the site
    std::unique_ptr<Scrap> scrap_ = std::make_unique_for_overwrite<Scrap>();

    std::uint64_t block_ = 0;
    std::array<const Site*, most_block_threads> last_sites_{};
    std::array<std::uint32_t, most_block_threads> invalid_accesses_{};
    std::array<RankSet, 16> waiting_;                              ///< by barrier
    std::array<Lanes, most_block_threads / warp_size> resuming_{}; ///< from a warp call that has been noted
    bool is_out_of_step_ = false; ///< a barrier was skipped, and races would only be its consequences
    std::vector<std::uint16_t> ranks_;
    std::vector<Tally> tallies_;
    Attendance attendance_;
    SharedHistory history_;
    AccessPatterns patterns_;
};

} // namespace warproom::gpu::cpu

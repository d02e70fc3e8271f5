#pragma once

#include "gpu/devices/cpu/check_abi.hpp"
#include "gpu/devices/device_types.hpp"

#include <map>
#include <span>

namespace warproom::gpu::cpu {

/// Works out what a GPU's memory would make of a block's first few warps. Here their threads run one after
/// another, so a warp's request is put together from each lane's first access at a site, then from each
/// one's second, and so on.
class AccessPatterns {
public:
    /// A site at which most requests were slow.
    struct Slow {
        const Site* site = nullptr;
        bool is_shared = false;
        std::uint64_t requests = 0;
        std::uint64_t slow_requests = 0;
        std::uint64_t cost = 0;  ///< of the slow ones: sectors of global memory, or turns of shared
        std::uint64_t least = 0; ///< what they need have cost
    };

    static constexpr std::uint32_t sector_size = 32;

    void begin_block(bool is_sampled);
    void note(const Site& site, std::uint32_t rank, Address address, std::uint64_t size, bool is_shared) {
        if (rank < sampled_threads && room_[rank] != 0) {
            sample(site, rank, address, size, is_shared);
        }
    }
    /// At a barrier, where the lanes are known to be together again.
    void end_stretch();
    std::vector<Slow> end_block();

private:
    static constexpr std::uint32_t sampled_threads = 4 * warp_size;

    struct Sample {
        const Site* site;
        Address address;
        std::uint16_t rank;
        std::uint16_t size;
        std::uint16_t room; ///< that its thread had left, which keeps the thread's samples in order
        bool is_shared;
    };

    void sample(const Site& site, std::uint32_t rank, Address address, std::uint64_t size, bool is_shared);
    void judge_warp(std::span<const Sample> samples);

    std::array<std::uint16_t, sampled_threads> room_{}; ///< for each thread's samples in this stretch
    std::uint64_t samples_taken_ = 0;
    std::vector<Sample> samples_;
    std::map<std::pair<const Site*, bool>, Slow> sites_;
};

} // namespace warproom::gpu::cpu

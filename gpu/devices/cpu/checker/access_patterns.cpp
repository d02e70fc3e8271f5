#include "gpu/devices/cpu/checker/access_patterns.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace warproom::gpu::cpu {
namespace {

constexpr std::uint16_t samples_per_stretch = 256;
constexpr std::uint64_t samples_per_block = 32768;
constexpr std::uint32_t widest_access = 16;
constexpr std::uint32_t banks = 32;
constexpr std::uint32_t bank_width = 4;

struct Lane {
    std::uint32_t number;
    Address address;
};

struct Cost {
    std::uint64_t actual = 0;
    std::uint64_t least = 0;
    bool is_slow = false;
};

/// The distinct pieces of memory, each of `unit` bytes, in which the lanes' accesses begin.
std::vector<Address> pieces(std::span<const Lane> lanes, std::uint32_t unit) {
    std::vector<Address> found;
    for (const Lane& lane : lanes) {
        found.push_back(lane.address / unit);
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

Cost in_global_memory(std::span<const Lane> lanes, std::uint32_t size) {
    constexpr std::uint32_t sector = AccessPatterns::sector_size;
    const std::uint64_t sectors = pieces(lanes, sector).size();
    const std::uint64_t least = (pieces(lanes, size).size() * size + sector - 1) / sector;
    // A few more come from a shifted start, or from a warp that spans the rows of a tile.
    return {sectors, least, sectors >= 2 * least && sectors >= least + 4};
}

Cost in_shared_memory(std::span<const Lane> lanes, std::uint32_t size) {
    // Wide accesses are served half or a quarter of a warp at a time, and take up neighbouring banks.
    const std::uint32_t unit = std::max(size, bank_width);
    const std::uint32_t group = banks * bank_width / unit;
    Cost cost;
    std::size_t in_conflict = 0;
    for (auto rest = lanes; !rest.empty();) {
        const auto together = rest.first(std::ranges::count_if(
            rest, [&](const Lane& lane) { return lane.number / group == rest.front().number / group; }));
        rest = rest.subspan(together.size());
        std::array<std::uint32_t, banks> turns{};
        for (const Address piece : pieces(together, unit)) {
            ++turns[piece % group];
        }
        in_conflict += std::ranges::count_if(
            together, [&](const Lane& lane) { return turns[lane.address / unit % group] > 1; });
        cost.actual += std::ranges::max(turns);
        ++cost.least;
    }
    cost.is_slow = 2 * in_conflict >= lanes.size();
    return cost;
}

} // namespace

void AccessPatterns::begin_block(bool is_sampled) {
    room_.fill(is_sampled ? samples_per_stretch : 0);
    samples_taken_ = 0;
}

void AccessPatterns::sample(const Site& site, std::uint32_t rank, Address address, std::uint64_t size,
                            bool is_shared) {
    size = std::max<std::uint64_t>(size, site.vector_size);
    // Atomics go where the data sends them, and the toolkit's code is not the reader's to mend.
    if (size <= widest_access && std::has_single_bit(size) && site.strength != Site::Strength::atomic &&
        !site.is(Site::in_toolkit)) {
        samples_.push_back({&site, address, static_cast<std::uint16_t>(rank),
                            static_cast<std::uint16_t>(size), room_[rank]--, is_shared});
    }
}

void AccessPatterns::end_stretch() {
    if (samples_.empty()) {
        return;
    }
    const auto warp_of = [](const Sample& each) {
        return std::tuple(each.site, each.is_shared, each.size, each.rank / warp_size);
    };
    std::ranges::sort(samples_, {},
                      [&](const Sample& each) { return std::tuple(warp_of(each), each.rank, each.room); });
    for (auto first = samples_.begin(); first != samples_.end();) {
        const auto last = std::ranges::upper_bound(first, samples_.end(), warp_of(*first), {}, warp_of);
        judge_warp({std::exchange(first, last), last});
    }
    samples_taken_ += samples_.size();
    samples_.clear();
    room_.fill(samples_taken_ < samples_per_block ? samples_per_stretch : 0);
}

void AccessPatterns::judge_warp(std::span<const Sample> samples) {
    const Sample& first = samples.front();
    const auto rounds = static_cast<std::size_t>(std::ranges::count(samples, first.rank, &Sample::rank));
    // Unless all lanes came equally often, there is no telling which of their accesses went together.
    for (std::size_t at = 0; at < samples.size(); at += rounds) {
        if (std::ranges::equal_range(samples, samples[at].rank, {}, &Sample::rank).size() != rounds) {
            return;
        }
    }
    Slow& site =
        sites_.try_emplace({first.site, first.is_shared}, Slow{first.site, first.is_shared}).first->second;
    for (std::size_t round = 0; round < rounds && samples.size() > rounds; ++round) {
        std::vector<Lane> lanes;
        for (std::size_t at = round; at < samples.size(); at += rounds) {
            lanes.push_back({samples[at].rank % warp_size, samples[at].address});
        }
        const Cost cost = (first.is_shared ? in_shared_memory : in_global_memory)(lanes, first.size);
        ++site.requests;
        if (cost.is_slow) {
            ++site.slow_requests;
            site.cost += cost.actual;
            site.least += cost.least;
        }
    }
}

std::vector<AccessPatterns::Slow> AccessPatterns::end_block() {
    end_stretch();
    std::vector<Slow> found;
    for (const auto& [key, site] : std::exchange(sites_, {})) {
        if (site.slow_requests != 0 && 2 * site.slow_requests >= site.requests) {
            found.push_back(site);
        }
    }
    return found;
}

} // namespace warproom::gpu::cpu

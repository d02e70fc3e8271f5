#pragma once

#include "core/placement/placer.hpp"
#include "core/placement/transfer_rates.hpp"
#include "server/hub/placement/calibrations.hpp"

namespace warproom {

/// What the lab's runs have taught, and the record of their placements. It writes once a second, so that
/// neither admitting a run nor ending one waits for it.
class PlacementHistory {
public:
    PlacementHistory(Store& store, const Fleet& fleet, const Calibrations& calibrations);
    PlacementHistory(const PlacementHistory&) = delete;
    PlacementHistory& operator=(const PlacementHistory&) = delete;
    ~PlacementHistory() { save(); }

    /// Its number in outlooks that are made from now on.
    std::size_t model_of(const DeviceDescription& device);
    placement::Outlook outlook(const HistoryKey& key, PersonId person) const;
    double seconds_a_byte(const Device& device) const;
    /// The share of memory that this person's work has lately run out of, or 0.
    std::uint64_t exceeded_bytes(const HistoryKey& key, PersonId person) const;

    void add(PlacedRun placed, HistoryKey key);
    void add_result(RunId run, const PastRun& past);

    /// Every second.
    void tick() noexcept;
    void save() noexcept;
    /// Learns anew from what the store holds, as it must once a person has been erased.
    void reload();

private:
    struct Shortage {
        std::uint64_t bytes = 0;
        Timestamp time = 0;
    };

    void learn(const PastRun& past);

    Store& store_;
    const Fleet& fleet_;
    const Calibrations& calibrations_;
    placement::Placer placer_;
    placement::TransferRates transfers_;
    std::map<std::string, std::size_t> models_;
    std::map<std::pair<PersonId, placement::Work>, Shortage> shortages_;
    std::vector<std::pair<PlacedRun, HistoryKey>> unsaved_;
    std::vector<std::pair<RunId, PlacementResult>> unsaved_results_;
    double quiet_until_ = 0;
};

} // namespace warproom

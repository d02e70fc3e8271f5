#pragma once

#include "core/protocol/placement/routes.hpp"
#include "core/store/store.hpp"

namespace warproom {

/// What a run's history is filed under.
struct HistoryKey {
    std::string model;
    std::string work;
    bool is_shared = false; ///< by a class, or else the person's own
    std::string arguments;
};

/// How a placed run turned out.
struct PlacementResult {
    double actual_s = 0;
    std::optional<double> device_s; ///< empty when its time teaches nothing
    double host_s = 0;
    double bytes = 0;
    std::optional<double> transfer_s;
    std::optional<std::uint64_t> exceeded_bytes; ///< the share of memory that it ran out of
};

struct PastRun {
    PersonId person{};
    DeviceId device{};
    Timestamp time = 0;
    HistoryKey key;
    PlacementResult result;
};

struct StoredCalibration {
    DeviceId device{};
    Timestamp time = 0;
    std::optional<std::string> failure;
    bool is_due = false;
    std::optional<Calibration> calibration;
};

/// A placement goes with its run, and so with its person.
class PlacementStore {
public:
    explicit PlacementStore(Store& store) : database_(store.database()) {}

    /// In one commit, which does not wait for the disk. Runs that have been erased meanwhile are passed over.
    void save(const std::vector<std::pair<PlacedRun, HistoryKey>>& placed,
              const std::vector<std::pair<RunId, PlacementResult>>& ended);
    /// The newest that many, oldest first.
    std::vector<PastRun> history(int count);
    /// Of `filter`, only the person, the instructor and `last` count. Oldest first.
    std::vector<PlacedRun> newest(const RunFilter& filter);
    std::optional<PlacedRun> find(RunId run, const RunFilter& filter);

    /// A failure leaves the last figures standing.
    void save_calibration(DeviceId device, Timestamp now, const std::optional<Calibration>& calibration,
                          const std::optional<std::string>& failure);
    void make_calibration_due(DeviceId device);
    std::vector<StoredCalibration> calibrations();

private:
    std::vector<PlacedRun> select(const RunFilter& filter, RunId first, RunId last);

    Database& database_;
};

} // namespace warproom

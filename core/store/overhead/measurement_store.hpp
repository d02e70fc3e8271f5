#pragma once

#include "core/protocol/overhead/routes.hpp"
#include "core/store/store.hpp"

namespace warproom {

/// Measurements of overhead. They name no person.
class MeasurementStore {
public:
    explicit MeasurementStore(Store& store) : database_(store.database()) {}

    Measurement add(const std::string& program, MachineId machine, DeviceId device, Timestamp now,
                    int repeats);
    void add_pair(MeasurementId id, const TimedPair& pair);
    void end(MeasurementId id, const std::optional<std::string>& failure);
    /// Those that were running when the hub stopped.
    void end_all(const std::string& failure);

    Measurement measurement(MeasurementId id);
    /// Oldest first.
    std::vector<Measurement> newest(int count);

private:
    Database& database_;
};

} // namespace warproom

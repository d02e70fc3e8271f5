#include "core/store/overhead/measurement_store.hpp"

#include "core/store/database.hpp"

namespace warproom {

Measurement MeasurementStore::add(const std::string& program, MachineId machine, DeviceId device,
                                  Timestamp now, int repeats) {
    return measurement(*database_.one<MeasurementId>("INSERT INTO measurements (program, machine, device, "
                                                     "started, repeats) VALUES (?, ?, ?, ?, ?) RETURNING id",
                                                     program, machine, device, now, repeats));
}

void MeasurementStore::add_pair(MeasurementId id, const TimedPair& pair) {
    database_.run("INSERT INTO measured_pairs (measurement, direct_s, forwarded_s) VALUES (?, ?, ?)", id,
                  pair);
}

void MeasurementStore::end(MeasurementId id, const std::optional<std::string>& failure) {
    database_.run("UPDATE measurements SET is_running = 0, failure = ? WHERE id = ?", failure, id);
}

void MeasurementStore::end_all(const std::string& failure) {
    database_.run("UPDATE measurements SET is_running = 0, failure = ? WHERE is_running", failure);
}

Measurement MeasurementStore::measurement(MeasurementId id) {
    Measurement found;
    database_.each(
        "SELECT program, machines.name, devices.label, started, repeats, is_running, failure FROM "
        "measurements "
        "JOIN machines ON machines.id = measurements.machine JOIN devices ON devices.id = device WHERE "
        "measurements.id = ?",
        [&](Query& row) {
            found = {id,
                     row.read<std::string>(),
                     row.read<std::string>(),
                     row.read<std::string>(),
                     row.read<Timestamp>(),
                     row.read<int>(),
                     row.read<bool>(),
                     row.read<std::optional<std::string>>()};
        },
        id);
    found.pairs = database_.all<TimedPair>(
        "SELECT direct_s, forwarded_s FROM measured_pairs WHERE measurement = ? ORDER BY id", id);
    return found;
}

std::vector<Measurement> MeasurementStore::newest(int count) {
    std::vector<Measurement> measurements;
    for (const MeasurementId id : database_.all<MeasurementId>(
             "SELECT id FROM (SELECT id FROM measurements ORDER BY id DESC LIMIT ?) ORDER BY id", count)) {
        measurements.push_back(measurement(id));
    }
    return measurements;
}

} // namespace warproom

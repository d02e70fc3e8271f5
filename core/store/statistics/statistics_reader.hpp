#pragma once

#include "core/home/files.hpp"
#include "core/statistics/readings.hpp"
#include "core/statistics/selection.hpp"

#include <memory>

namespace warproom {

class Database;

/// A second connection to the hub's file, which only reads, and so holds up no writer. For one thread.
class StatisticsReader {
public:
    /// Told of each result that is newer than `counted_after`, and of what it replaces.
    using OnResult = std::function<void(const RunFact& fact, const RunFact* before)>;

    explicit StatisticsReader(const Path& file);
    ~StatisticsReader();

    /// Brings the history up to date with the results that have come since the last call.
    void catch_up(RunHistory& history, std::int64_t counted_after = 0, const OnResult& on_result = {});
    Directory directory(const Person& viewer);
    /// As a ReadingSource.
    std::vector<Reading> readings(DeviceId device, Timestamp from, Timestamp to, double step_s);
    /// With their merged reports. One that has been erased or is running again is left out.
    std::vector<Run> runs(std::span<const RunId> ids);
    /// Throws Failure (not_found).
    Timestamp start_of(RunId run);

    /// One JSON object, with `coursework` as the member of that name.
    std::string export_person(const Person& person, const std::string& coursework);

private:
    std::unique_ptr<Database> database_;
    std::int64_t revision_ = 0;
};

/// Private to the store.
std::vector<Reading> read_readings(Database& database, DeviceId device, Timestamp from, Timestamp to,
                                   double step_s);

} // namespace warproom

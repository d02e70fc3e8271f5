// Devices' samples, and their roll-ups.

#include "core/store/database.hpp"
#include "core/store/statistics/statistics_reader.hpp"
#include "core/store/statistics/statistics_store.hpp"

#include <cmath>

namespace warproom {
namespace {

Timestamp round_down(Timestamp time, double step_s) {
    return std::floor(time / step_s) * step_s;
}

// Each statement starts after the last mean that there is, so it usually reads one minute's rows.
void roll_up_before(Database& database, Timestamp time) {
    for (const DeviceId device : database.all<DeviceId>("SELECT id FROM devices")) {
        database.run(
            "REPLACE INTO minute_samples "
            "SELECT device, avg(time), avg(busy), avg(memory_used_bytes), avg(temperature_c), count(*) "
            "FROM samples WHERE device = ?1 AND time < ?2 AND time >= "
            "(SELECT coalesce(CAST(max(time) / 60 AS INTEGER) * 60 + 60, 0) FROM minute_samples "
            " WHERE device = ?1 AND time < ?2) GROUP BY CAST(time / 60 AS INTEGER)",
            device, round_down(time, minute_s));
        database.run("REPLACE INTO quarter_samples SELECT device, sum(time * samples) / sum(samples), "
                     "sum(busy * samples) / sum(samples * (busy NOTNULL)), "
                     "sum(memory_used_bytes * samples) / sum(samples * (memory_used_bytes NOTNULL)), "
                     "sum(temperature_c * samples) / sum(samples * (temperature_c NOTNULL)), sum(samples) "
                     "FROM minute_samples WHERE device = ?1 AND time < ?2 AND time >= "
                     "(SELECT coalesce(CAST(max(time) / 900 AS INTEGER) * 900 + 900, 0) FROM quarter_samples "
                     " WHERE device = ?1 AND time < ?2) GROUP BY CAST(time / 900 AS INTEGER)",
                     device, round_down(time, quarter_s));
    }
}

} // namespace

void Store::add_sample(DeviceId device, Timestamp time, const DeviceLoad& load) {
    database_->run("REPLACE INTO samples VALUES (?, ?, ?, ?, ?)", device, time, load);
}

std::vector<api::UsagePoint> Store::usage(DeviceId device, Timestamp from, Timestamp to, double step_s) {
    return usage_points(read_readings(*database_, device, from, to, step_s), step_s);
}

void Store::thin_samples(Timestamp before) {
    database_->transact(Database::Commit::quick, [&] {
        roll_up_before(*database_, before);
        // Naming the devices lets SQLite use the primary key.
        database_->run("DELETE FROM samples WHERE device IN (SELECT id FROM devices) AND time < ?",
                       round_down(before, minute_s));
    });
}

void StatisticsStore::roll_up(Timestamp now) {
    database_.transact(Database::Commit::quick, [&] {
        roll_up_before(database_, now);
        store_.thin_samples(now - samples_kept_s);
        database_.run("DELETE FROM minute_samples WHERE device IN (SELECT id FROM devices) AND time < ?",
                      round_down(now - minutes_kept_s, quarter_s));
    });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): statements are literals.
#define SELECT_READINGS(count, table)                                                                        \
    "SELECT time, " count ", busy, memory_used_bytes, temperature_c FROM " table                             \
    " WHERE device = ? AND time >= ? AND time < ? ORDER BY time"

std::vector<Reading> read_readings(Database& database, DeviceId device, Timestamp from, Timestamp to,
                                   double step_s) {
    constexpr std::pair<double, const char*> tables[]{
        {quarter_s, SELECT_READINGS("samples", "quarter_samples")},
        {minute_s, SELECT_READINGS("samples", "minute_samples")},
        {0, SELECT_READINGS("1", "samples")}};
    std::vector<Reading> readings;
    // The coarsest table that is fine enough, and then finer ones for what has not been rolled up yet.
    for (const auto& [span_s, sql] : tables) {
        if (span_s <= step_s) {
            database.each(
                sql, [&](Query& row) { readings.push_back(row.read<Reading>()); }, device, from, to);
            if (span_s > 0 && !readings.empty()) {
                from = std::max(from, round_down(readings.back().time, span_s) + span_s);
            }
        }
    }
    return readings;
}

} // namespace warproom

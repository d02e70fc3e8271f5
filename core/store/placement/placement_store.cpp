#include "core/store/placement/placement_store.hpp"

#include "core/store/database.hpp"

#include <algorithm>

namespace warproom {

void PlacementStore::save(const std::vector<std::pair<PlacedRun, HistoryKey>>& placed,
                          const std::vector<std::pair<RunId, PlacementResult>>& ended) {
    database_.transact(Database::Commit::quick, [&] {
        for (const auto& [one, key] : placed) {
            // A run that went back to the queue is placed a second time.
            database_.run("DELETE FROM placements WHERE run = ?", one.run);
            if (database_.run(
                    "INSERT INTO placements (run, time, model, work, is_shared, arguments, reason, "
                    "explanation, waited_s, predicted_s) SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 "
                    "FROM runs WHERE id = ?1",
                    one.run, one.time, key, one.reason, one.explanation, one.waited_s,
                    one.predicted_s) == 0) {
                continue;
            }
            for (int position = 0; const Candidate& candidate : one.candidates) {
                database_.run("INSERT INTO placement_candidates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                              one.run, position++, candidate.device, candidate.obstacle,
                              candidate.prediction);
            }
        }
        for (const auto& [run, result] : ended) {
            database_.run("UPDATE placements SET actual_s = ?, device_s = ?, host_s = ?, bytes = ?, "
                          "transfer_s = ?, exceeded_bytes = ? WHERE run = ?",
                          result, run);
        }
    });
}

std::vector<PastRun> PlacementStore::history(int count) {
    auto runs = database_.all<PastRun>(
        "SELECT person, device, time, model, work, is_shared, arguments, actual_s, device_s, host_s, bytes, "
        "transfer_s, exceeded_bytes FROM placements CROSS JOIN runs ON id = run "
        "WHERE actual_s IS NOT NULL AND device IS NOT NULL ORDER BY run DESC LIMIT ?",
        count);
    std::ranges::reverse(runs);
    return runs;
}

#define SELECT_PLACEMENTS                                                                                    \
    "SELECT run, login, program, label, time, reason, explanation, waited_s, predicted_s, actual_s "         \
    "FROM runs JOIN placements ON run = runs.id JOIN people ON people.id = person "                          \
    "JOIN devices ON devices.id = device WHERE runs.id BETWEEN ?1 AND ?2 "

std::vector<PlacedRun> PlacementStore::select(const RunFilter& filter, RunId first, RunId last) {
    std::vector<PlacedRun> found;
    const auto collect = [&found](Query& row) {
        found.push_back({row.read<RunId>(), row.read<std::string>(), row.read<std::string>(),
                         row.read<std::string>(), row.read<Timestamp>(), row.read<Reason>(),
                         row.read<std::string>(), row.read<double>(), row.read<double>(),
                         row.read<std::optional<double>>()});
    };
    const int limit = filter.last.value_or(-1);
    if (filter.person) {
        database_.each(SELECT_PLACEMENTS "AND person = ?4 ORDER BY started DESC LIMIT ?3", collect, first,
                       last, limit, filter.person);
    } else {
        database_.each(
            SELECT_PLACEMENTS
            "AND (?4 IS NULL OR person = ?4 OR EXISTS (SELECT 1 FROM reach WHERE instructor = ?4 AND "
            "student = runs.person AND (entrusted OR joined <= started))) "
            "ORDER BY runs.id DESC LIMIT ?3",
            collect, first, last, limit, filter.instructor);
    }
    for (PlacedRun& placed : found) {
        database_.each(
            "SELECT device, obstacle, queue_s, start_s, transfer_s, run_s, basis, runs "
            "FROM placement_candidates WHERE run = ? ORDER BY position",
            [&placed](Query& row) {
                Candidate& candidate = placed.candidates.emplace_back(Candidate{row.read<std::string>()});
                candidate.obstacle = row.read<std::optional<std::string>>();
                candidate.prediction = row.read<std::optional<Prediction>>();
            },
            placed.run);
    }
    std::ranges::sort(found, {}, &PlacedRun::run);
    return found;
}

std::vector<PlacedRun> PlacementStore::newest(const RunFilter& filter) {
    // The hub waits for this, so an instructor with few runs in reach does not search years of others'.
    constexpr std::int64_t most_searched = 50'000;
    const auto last = *database_.one<std::int64_t>("SELECT coalesce(max(run), 0) FROM placements");
    return select(filter, RunId{filter.instructor ? last - most_searched : 0}, RunId{last});
}

std::optional<PlacedRun> PlacementStore::find(RunId run, const RunFilter& filter) {
    std::vector<PlacedRun> found = select(filter, run, run);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void PlacementStore::save_calibration(DeviceId device, Timestamp now,
                                      const std::optional<Calibration>& calibration,
                                      const std::optional<std::string>& failure) {
    if (calibration) {
        database_.run("REPLACE INTO calibrations VALUES (?, ?, ?, ?, ?, NULL, 0)", device, now, *calibration);
    } else {
        database_.run(
            "INSERT INTO calibrations (device, time, failure) VALUES (?, ?, ?) ON CONFLICT DO UPDATE "
            "SET time = excluded.time, failure = excluded.failure, is_due = 0",
            device, now, failure);
    }
}

void PlacementStore::make_calibration_due(DeviceId device) {
    database_.run("INSERT INTO calibrations (device, time, is_due) VALUES (?, 0, 1) ON CONFLICT DO UPDATE "
                  "SET is_due = 1",
                  device);
}

std::vector<StoredCalibration> PlacementStore::calibrations() {
    return database_.all<StoredCalibration>(
        "SELECT device, time, failure, is_due, gflop_s, memory_gb_s, copy_gb_s FROM calibrations");
}

} // namespace warproom

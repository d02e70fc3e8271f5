#pragma once

#include "core/store/store.hpp"

namespace warproom {

/// What the statistics write, on the store's own thread. StatisticsReader does their reading.
class StatisticsStore {
public:
    /// Works out the results of runs from before there were any.
    explicit StatisticsStore(Store& store);

    /// Of the newest result.
    std::int64_t revision();
    /// Rolls up each minute and quarter hour that has ended, and drops what is older than its retention.
    void roll_up(Timestamp now);

    /// Removed people too. Throws Failure (not_found).
    Person person_with_data(const std::string& login);
    /// Their account, runs and coursework, and their login wherever else it stands. Returns how many runs.
    std::int64_t erase_person(const Person& person);
    /// Outside a transaction: empties the journal, which still holds what was erased.
    void forget_erased();

private:
    Store& store_;
    Database& database_;
};

} // namespace warproom

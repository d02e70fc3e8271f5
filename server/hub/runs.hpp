#pragma once

#include "server/hub/caller.hpp"
#include "server/hub/run_book.hpp"

namespace warproom {

/// The routes that end runs.
class Runs {
public:
    Runs(Store& store, Fleet& fleet, RunBook& book) : store_(store), fleet_(fleet), book_(book) {}

    api::Done handle(const api::EndRun& request, const Caller& caller);
    api::Done handle(const api::ReportRun& request, const Caller& caller);
    api::Done handle(const api::RecordRun& request, const Caller& caller);

private:
    Store& store_;
    Fleet& fleet_;
    RunBook& book_;
};

/// From what a launcher has sent. Throws Failure (bad_input).
NewRun new_run(const Person& person, const std::string& program, double age_s,
               const std::optional<std::string>& key, const std::optional<std::string>& exercise = {});

} // namespace warproom

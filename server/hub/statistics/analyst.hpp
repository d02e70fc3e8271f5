#pragma once

#include "core/statistics/metrics.hpp"
#include "core/statistics/survey.hpp"
#include "core/store/statistics/statistics_reader.hpp"

namespace warproom {

/// Who asks, and what the hub's own thread knew at the time.
struct Asker {
    Person person;
    std::shared_ptr<const WallClock> clock;
    Timestamp now = 0;
};

/// Answers questions about past runs and samples. It lives on the statistics' thread, and touches nothing of
/// the hub's. Its members throw Failure.
class Analyst {
public:
    /// The metrics count the results after that revision.
    Analyst(const Path& file, std::int64_t revision) : reader_(file), first_revision_(revision) {}

    /// Before each question. The first time, it reads every run.
    void catch_up();

    api::Statistics answer(const api::GetStatistics& request, const Asker& asker);
    api::FoundRuns answer(const api::FindRuns& request, const Asker& asker);
    api::Runs answer(const api::ListRuns& request, const Asker& asker);
    /// Gives points to the series that it has.
    api::Utilisation complete(api::Utilisation usage);
    std::string metrics(const LabGauges& lab) const { return metrics_.text(lab); }

    api::PersonData export_person(const Person& person, const std::string& coursework);
    void forget(PersonId person) { history_.remove_runs_of(person); }

private:
    SurveySources sources(const Directory& directory, const Asker& asker);

    StatisticsReader reader_;
    std::int64_t first_revision_;
    RunHistory history_;
    Metrics metrics_;
};

} // namespace warproom

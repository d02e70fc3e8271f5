#include "server/hub/statistics/analyst.hpp"

#include "core/failure/require.hpp"

#include <ranges>

namespace warproom {

void Analyst::catch_up() {
    reader_.catch_up(history_, first_revision_,
                     [this](const RunFact& fact, const RunFact* before) { metrics_.count(fact, before); });
}

SurveySources Analyst::sources(const Directory& directory, const Asker& asker) {
    return {history_, directory, *asker.clock, std::bind_front(&StatisticsReader::readings, &reader_),
            asker.now};
}

api::Statistics Analyst::answer(const api::GetStatistics& request, const Asker& asker) {
    require(request.graphs.size() <= statistic_count, "The field 'graphs' may name each graph once.");
    const Directory directory = reader_.directory(asker.person);
    Survey survey(sources(directory, asker), request.filter, request.steps);
    api::Statistics reply{survey.from(), survey.to(), asker.clock->zone()};
    for (const Statistic statistic : request.graphs) {
        reply.graphs.push_back(survey.graph(statistic));
    }
    if (request.summary) {
        reply.summary = survey.summary();
    }
    if (request.exercises) {
        reply.exercises = survey.exercises();
    }
    return reply;
}

api::FoundRuns Analyst::answer(const api::FindRuns& request, const Asker& asker) {
    require(request.last >= 0 && request.last <= api::most_runs_listed,
            "The field 'last' must be from 0 to 1000.");
    require(request.graph || !(request.place || request.series), "A 'place' or 'series' needs its 'graph'.");
    const Directory directory = reader_.directory(asker.person);
    const std::vector<RunId> found = Survey(sources(directory, asker), request.filter).find(request);
    return {reader_.runs(std::span(found).last(std::min<std::size_t>(found.size(), request.last))),
            std::ssize(found)};
}

api::Runs Analyst::answer(const api::ListRuns& request, const Asker& asker) {
    require(request.last.value_or(0) >= 0, "The field 'last' cannot be negative.");
    const int count = std::min(request.last.value_or(api::most_runs_listed), api::most_runs_listed);
    const Selection within_reach(reader_.directory(asker.person), {}, {});
    const std::pair end(request.before ? reader_.start_of(*request.before) : for_ever,
                        request.before.value_or(RunId{}));
    const auto earlier =
        history_.between(request.since.value_or(-for_ever), std::nextafter(end.first, for_ever));
    std::vector<RunId> ids;
    api::Runs page;
    for (const auto& fact : std::views::reverse(earlier)) {
        if (within_reach.has(fact) && std::pair(fact.started, fact.id) < end) {
            if (std::ssize(ids) == count) {
                page.next = count > 0 ? std::optional(ids.back()) : std::nullopt;
                break;
            }
            ids.push_back(fact.id);
        }
    }
    std::ranges::reverse(ids);
    page.runs = reader_.runs(ids);
    return page;
}

api::Utilisation Analyst::complete(api::Utilisation usage) {
    // A roll-up stands in only where several fit into a step, as these steps do not start on the minute.
    const double span_s = std::max(usage.step_s / 4, finest_step_s(usage.from, usage.to));
    for (api::UsageSeries& series : usage.series) {
        series.points =
            usage_points(reader_.readings(series.device, usage.from, usage.to, span_s), usage.step_s);
    }
    return usage;
}

api::PersonData Analyst::export_person(const Person& person, const std::string& coursework) {
    return {reader_.export_person(person, coursework)};
}

} // namespace warproom

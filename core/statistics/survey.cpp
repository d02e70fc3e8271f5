#include "core/statistics/survey.hpp"

#include "core/protocol/names.hpp"
#include "core/statistics/catalogue.hpp"

namespace warproom {
namespace {

constexpr Timestamp year_2200 = 7'258'118'400;
constexpr std::size_t outcome_count = static_cast<std::size_t>(Outcome::lab_failure) + 1;

/// Ranges that each reach up to, but not including, their bound. The last has none.
struct Spread {
    std::array<float, 9> bounds;
    std::array<const char*, 10> names;

    std::size_t place_of(float value) const {
        std::size_t place = 0;
        for (const float bound : bounds) {
            place += value >= bound ? 1 : 0;
        }
        return place;
    }
};
constexpr Spread lengths{{0.03F, 0.1F, 0.3F, 1, 3, 10, 30, 60, 300},
                         {"< 30 ms", "30–100 ms", "0.1–0.3 s", "0.3–1 s", "1–3 s", "3–10 s", "10–30 s",
                          "30–60 s", "1–5 min", "≥ 5 min"}};
constexpr Spread pauses{{5, 15, 30, 60, 120, 300, 600, 1800, 3600},
                        {"< 5 s", "5–15 s", "15–30 s", "30–60 s", "1–2 min", "2–5 min", "5–10 min",
                         "10–30 min", "30–60 min", "≥ 1 h"}};

/// To the six digits that the history holds, so that 0.3 does not read 0.30000001192.
void round_figure(std::optional<double>& figure) {
    if (figure && *figure != std::floor(*figure)) {
        const double scale = std::pow(10, std::max(0.0, 5 - std::floor(std::log10(std::abs(*figure)))));
        figure = std::round(*figure * scale) / scale;
    }
}

template <class Names>
std::size_t place_named(const Names& names, const std::string& name) {
    return std::ranges::find(names, name) - names.begin();
}

} // namespace

Survey::Survey(SurveySources sources, const api::UseFilter& filter, int most_steps)
    : sources_(std::move(sources)), selection_(sources_.directory, sources_.history.exercises(), filter),
      course_(filter.course), pool_(filter.pool), to_(filter.to.value_or(sources_.now)) {
    if (filter.from) {
        from_ = *filter.from;
    } else {
        const auto earlier = sources_.history.between(0, to_);
        const auto first =
            std::ranges::find_if(earlier, [&](const RunFact& fact) { return selection_.has(fact); });
        // A lab whose first run has only just ended still gets a graph of some width.
        from_ = std::max(0.0, std::min(first != earlier.end() ? first->started : to_, to_ - 5 * minute_s));
    }
    if (from_ < 0 || to_ <= from_ || to_ > year_2200) {
        throw Failure(Cause::bad_input, "The period must end after it starts, and lie between 1970 and 2200. "
                                        "Times are seconds since 1970.");
    }
    if (most_steps < 1 || most_steps > api::most_steps) {
        throw Failure(Cause::bad_input,
                      "The field 'steps' must be from 1 to " + std::to_string(api::most_steps) + ".");
    }
    steps_ = sources_.clock.cut(from_, to_, most_steps, finest_step_s(from_, sources_.now));
}

Graph Survey::graph(Statistic statistic) {
    Graph graph = blank_graph(statistic);
    if (graph.place_title == "time") {
        graph.places = steps_.starts;
        graph.edges = steps_.edges;
    }
    switch (statistic) {
    case Statistic::load:
    case Statistic::memory:
        fill_readings(graph, statistic == Statistic::load ? &Reading::busy : &Reading::memory_used_bytes);
        break;
    case Statistic::runs_at_once:
        fill_runs_at_once(graph);
        break;
    case Statistic::queue_wait:
        fill_queue_wait(graph);
        break;
    case Statistic::runs:
        fill_runs(graph);
        break;
    case Statistic::outcomes:
        fill_outcomes(graph);
        break;
    case Statistic::run_length:
    case Statistic::pause:
        fill_spread(graph, statistic);
        break;
    case Statistic::week:
        fill_week(graph);
        break;
    case Statistic::forwarding_by_exercise:
    case Statistic::forwarding_by_pc:
        fill_forwarding(graph, statistic);
        break;
    default:
        fill_gpu_time(graph, statistic);
    }
    for (Series& series : graph.series) {
        std::ranges::for_each(series.values, round_figure);
    }
    return graph;
}

void Survey::fill_outcomes(Graph& graph) const {
    std::array<std::int64_t, outcome_count> counts{};
    each_own_run([&](const RunFact& fact) { ++counts[static_cast<std::size_t>(fact.outcome)]; });
    Series& series = graph.series.emplace_back(Series{"Runs"});
    for (std::size_t outcome = 0; outcome < outcome_count; ++outcome) {
        if (counts[outcome] > 0) {
            graph.places.push_back(to_string(static_cast<Outcome>(outcome)));
            series.values.emplace_back(counts[outcome]);
        }
    }
}

void Survey::fill_spread(Graph& graph, Statistic statistic) const {
    const Spread& spread = statistic == Statistic::pause ? pauses : lengths;
    std::array<std::int64_t, 10> counts{};
    if (statistic == Statistic::pause) {
        each_pause([&](const RunFact&, float pause_s) { ++counts[pauses.place_of(pause_s)]; });
    } else {
        each_own_run([&](const RunFact& fact) {
            counts[lengths.place_of(fact.length_s())] += is_known(fact.wall_s) ? 1 : 0;
        });
    }
    if (std::ranges::max(counts) > 0) {
        graph.places.assign(spread.names.begin(), spread.names.end());
        graph.series.push_back(
            {statistic == Statistic::pause ? "Pauses" : "Runs", {counts.begin(), counts.end()}});
    }
}

api::UseSummary Survey::summary() const {
    api::UseSummary summary;
    std::vector<char> has_run(selection_.person_limit());
    std::int64_t succeeded = 0;
    std::vector<float> figures;
    figures.reserve(sources_.history.between(from_, to_).size());
    const auto keep = [&figures](float figure) {
        if (is_known(figure)) {
            figures.push_back(figure);
        }
    };
    each_run([&](const RunFact& fact) {
        if (is_known(fact.gpu_s)) {
            std::optional<double>& sum = fact.is_labs() ? summary.lab_gpu_s : summary.gpu_s;
            sum = sum.value_or(0) + fact.gpu_s;
        }
        if (!fact.is_labs()) {
            ++summary.runs;
            has_run[fact.person] = 1;
            succeeded += fact.outcome == Outcome::ok ? 1 : 0;
            keep(fact.queue_s);
        }
    });
    summary.people = std::ranges::count(has_run, 1);
    if (summary.runs > 0) {
        summary.ok_share = static_cast<double>(succeeded) / static_cast<double>(summary.runs);
    }
    summary.median_queue_s = percentile(figures, 0.5);
    summary.p95_queue_s = percentile(figures, 0.95);
    figures.clear();
    each_own_run([&](const RunFact& fact) { keep(fact.length_s()); });
    summary.median_length_s = percentile(figures, 0.5);
    figures.clear();
    each_pause([&](const RunFact&, float pause_s) { keep(pause_s < hour_s ? pause_s : unknown_figure); });
    summary.median_pause_s = percentile(figures, 0.5);
    for (auto* figure : {&summary.ok_share, &summary.gpu_s, &summary.lab_gpu_s, &summary.median_queue_s,
                         &summary.p95_queue_s, &summary.median_length_s, &summary.median_pause_s}) {
        round_figure(*figure);
    }
    return summary;
}

std::vector<std::string> Survey::exercises() const {
    const std::vector<std::string>& all = sources_.history.exercises();
    const Selection within_reach(sources_.directory, all, {});
    std::vector<char> is_seen(all.size());
    std::vector<std::string> seen;
    for (const RunFact& fact : sources_.history.between(-for_ever, for_ever)) {
        if (is_seen[fact.exercise] == 0 && within_reach.has(fact)) {
            is_seen[fact.exercise] = 1;
            seen.push_back(all[fact.exercise]);
        }
    }
    std::erase(seen, "");
    std::ranges::sort(seen);
    return seen;
}

std::function<bool(const RunFact&)> Survey::matcher(const api::FindRuns& request) const {
    const Statistic statistic = *request.graph;
    const std::optional<std::string>& place = request.place;
    switch (statistic) {
    case Statistic::load:
    case Statistic::memory:
    case Statistic::runs_at_once:
        return [this](const RunFact& fact) {
            return fact.device != 0 && fact.ended() > from_ && fact.ended() - fact.length_s() < to_;
        };
    case Statistic::queue_wait:
        return [](const RunFact& fact) { return !fact.is_labs() && is_known(fact.queue_s); };
    case Statistic::runs:
    case Statistic::outcomes:
        return [any = !place || statistic == Statistic::runs,
                outcome = from_string<Outcome>(place.value_or(""))](const RunFact& fact) {
            return !fact.is_labs() && (any || fact.outcome == outcome);
        };
    case Statistic::run_length:
        return [&place, range = place_named(lengths.names, place.value_or(""))](const RunFact& fact) {
            return !fact.is_labs() && is_known(fact.wall_s) &&
                   (!place || lengths.place_of(fact.length_s()) == range);
        };
    case Statistic::week: {
        std::array<bool, 168> wanted{};
        for (int hour = 0; hour < 168; ++hour) {
            wanted.at(hour) = (!place || place == hour_name(hour % 24)) &&
                              (!request.series || request.series == weekday_names.at(hour / 24));
        }
        return [this, wanted](const RunFact& fact) {
            return !fact.is_labs() && wanted.at(sources_.clock.hour_of_week(fact.started));
        };
    }
    default:
        Grouping groups = grouping(statistic);
        const std::size_t group = place_named(groups.names, place.value_or(""));
        return [&place, statistic, group, groups = std::move(groups)](const RunFact& fact) {
            return counts_in(statistic, fact) && (!place || std::ranges::count(groups.of(fact), group) > 0);
        };
    }
}

std::vector<RunId> Survey::find(const api::FindRuns& request) const {
    std::vector<RunId> found;
    if (!request.graph) {
        each_run([&](const RunFact& fact) { found.push_back(fact.id); });
    } else if (request.graph == Statistic::pause) {
        const std::size_t range = place_named(pauses.names, request.place.value_or(""));
        each_pause([&](const RunFact& fact, float pause_s) {
            if (!request.place || pauses.place_of(pause_s) == range) {
                found.push_back(fact.id);
            }
        });
    } else {
        const auto matches = matcher(request);
        const bool shows_presence = request.graph <= Statistic::runs_at_once;
        const auto keep = [&](const RunFact& fact) {
            if (matches(fact)) {
                found.push_back(fact.id);
            }
        };
        each_run(keep, shows_presence ? sources_.history.longest_s() : 0);
    }
    return found;
}

} // namespace warproom

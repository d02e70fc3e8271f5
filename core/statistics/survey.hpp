#pragma once

#include "core/statistics/readings.hpp"
#include "core/statistics/selection.hpp"

namespace warproom {

/// What a survey looks at. All of it must outlive the survey.
struct SurveySources {
    const RunHistory& history;
    const Directory& directory;
    const WallClock& clock;
    ReadingSource readings;
    Timestamp now = 0;
};

/// The statistics of the runs that one viewer may see and one filter lets through.
class Survey {
public:
    /// Throws Failure (bad_input or not_found) for a wrong filter.
    Survey(SurveySources sources, const api::UseFilter& filter, int most_steps = 150);

    Timestamp from() const { return from_; }
    Timestamp to() const { return to_; }

    Graph graph(Statistic statistic);
    api::UseSummary summary() const;
    /// Of all the viewer's runs, whatever the filter; sorted.
    std::vector<std::string> exercises() const;
    /// The runs behind a graph or one of its places, in the order of their starts.
    std::vector<RunId> find(const api::FindRuns& request) const;

private:
    /// Gives each value of one of a run's ids the places that it counts in.
    struct Grouping {
        std::int32_t RunFact::* key = nullptr;
        std::vector<std::string> names;
        std::vector<std::vector<std::size_t>> places;

        void add(std::int32_t id, const std::string& name);
        std::span<const std::size_t> of(const RunFact& fact) const {
            const auto id = static_cast<std::size_t>(fact.*key);
            return id < places.size() ? std::span(places[id]) : std::span<const std::size_t>();
        }
    };
    struct DeviceMeans {
        std::string label;
        std::vector<Reading> steps;
    };

    template <class Visit>
    void each_run(Visit visit, double earlier_s = 0) const {
        for (const RunFact& fact : sources_.history.between(from_ - earlier_s, to_)) {
            // A term of runs is larger than the processor's cache.
            __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(&fact) + 4096));
            if (selection_.has(fact)) {
                visit(fact);
            }
        }
    }
    template <class Visit>
    void each_own_run(Visit visit) const {
        each_run([&](const RunFact& fact) {
            if (!fact.is_labs()) {
                visit(fact);
            }
        });
    }
    /// With the time since that person's earlier runs had all ended, unless one of them still ran.
    template <class Visit>
    void each_pause(Visit visit) const {
        std::vector<Timestamp> ended(selection_.person_limit(), -for_ever);
        each_own_run([&](const RunFact& fact) {
            Timestamp& last = ended[fact.person];
            if (last != -for_ever && fact.started >= last) {
                visit(fact, static_cast<float>(fact.started - last));
            }
            last = std::max(last, fact.ended());
        });
    }

    // survey_time.cpp
    const std::vector<DeviceMeans>& device_means();
    /// Where the lab was not recording, a step without runs is a gap and not a zero.
    void leave_gaps(Graph& graph);
    void fill_readings(Graph& graph, std::optional<double> Reading::* figure);
    void fill_runs_at_once(Graph& graph);
    void fill_queue_wait(Graph& graph) const;
    void fill_runs(Graph& graph);
    void fill_week(Graph& graph) const;

    // survey_groups.cpp
    Grouping grouping(Statistic statistic) const;
    Grouping by_section() const;
    Grouping by_pool() const;
    void fill_gpu_time(Graph& graph, Statistic statistic) const;
    void fill_forwarding(Graph& graph, Statistic statistic) const;
    std::vector<std::string> slow_pcs() const;
    /// Whether a graph of groups counts this run at all.
    static bool counts_in(Statistic statistic, const RunFact& fact);

    // survey.cpp
    void fill_outcomes(Graph& graph) const;
    void fill_spread(Graph& graph, Statistic statistic) const;
    /// Says whether a run stands behind that place. Not for pauses, which no single run can tell.
    std::function<bool(const RunFact&)> matcher(const api::FindRuns& request) const;

    SurveySources sources_;
    Selection selection_;
    std::optional<CourseId> course_;
    std::optional<PoolId> pool_;
    Timestamp from_ = 0;
    Timestamp to_ = 0;
    Steps steps_;
    std::optional<std::vector<DeviceMeans>> device_means_;
};

/// The rows of the week's heat map.
inline constexpr std::array<std::string_view, 7> weekday_names{"Mon", "Tue", "Wed", "Thu",
                                                               "Fri", "Sat", "Sun"};
/// Its columns: "09:00"
std::string hour_name(int hour);

} // namespace warproom

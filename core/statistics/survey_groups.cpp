// The survey's graphs that compare people, sections, exercises, pools or PCs.

#include "core/statistics/survey.hpp"

#include <numeric>

namespace warproom {
namespace {

constexpr std::size_t least_runs_to_judge = 10;
constexpr double slow_factor = 2;

float forwarding_share(const RunFact& fact) {
    return std::min(1.0F, fact.forwarding_s / fact.length_s());
}

/// Forwarding time for each second of the rest. Unlike a share it doubles when the network is half as fast.
float forwarding_ratio(const RunFact& fact) {
    const float share = std::clamp(forwarding_share(fact), 1e-6F, 0.999F);
    return share / (1 - share);
}

/// Leaves the places that have runs, the largest first.
void rank_places(Graph& graph) {
    const auto total = [&graph](std::size_t place) {
        double sum = 0;
        for (const Series& series : graph.series) {
            sum += series.values[place].value_or(0);
        }
        return sum;
    };
    std::vector<std::size_t> order(graph.places.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t place) { return graph.runs[place] == 0; });
    std::ranges::sort(order, {}, [&](std::size_t place) { return std::pair(-total(place), place); });
    const auto reorder = [&order]<class Item>(std::vector<Item>& items) {
        std::vector<Item> ranked;
        ranked.reserve(order.size());
        for (const std::size_t place : order) {
            ranked.push_back(std::move(items[place]));
        }
        items = std::move(ranked);
    };
    reorder(graph.places);
    reorder(graph.runs);
    for (Series& series : graph.series) {
        reorder(series.values);
    }
}

} // namespace

void Survey::Grouping::add(std::int32_t id, const std::string& name) {
    places.resize(std::max<std::size_t>(places.size(), id + 1));
    places[id].push_back(names.size());
    names.push_back(name);
}

Survey::Grouping Survey::grouping(Statistic statistic) const {
    Grouping groups;
    if (statistic == Statistic::gpu_by_section) {
        return by_section();
    }
    if (statistic == Statistic::gpu_by_pool) {
        return by_pool();
    }
    if (statistic == Statistic::gpu_by_person) {
        groups.key = &RunFact::person;
        for (const Directory::PersonEntry& person : sources_.directory.people) {
            groups.add(person.id, person.name);
        }
    } else if (statistic == Statistic::forwarding_by_pc) {
        groups.key = &RunFact::machine;
        groups.add(0, "(no lab PC)");
        for (const Directory::Entry& machine : sources_.directory.machines) {
            groups.add(machine.id, machine.name);
        }
    } else {
        groups.key = &RunFact::exercise;
        for (const std::string& exercise : sources_.history.exercises()) {
            groups.add(static_cast<std::int32_t>(groups.names.size()),
                       exercise.empty() ? "(no exercise)" : exercise);
        }
    }
    return groups;
}

Survey::Grouping Survey::by_section() const {
    const Directory& directory = sources_.directory;
    Grouping groups{&RunFact::person, {"(no course)"}};
    groups.places.resize(selection_.person_limit());
    std::map<std::string, std::size_t> numbers;
    for (const Directory::CoursePlace& place : directory.course_places) {
        const auto course = std::ranges::find(directory.courses, place.course, &Directory::Entry::id);
        if (course != directory.courses.end() && (!course_ || course_ == CourseId{place.course}) &&
            place.person < std::ssize(groups.places)) {
            const std::string name = course->name + (place.section ? ", " + *place.section : "");
            const auto [entry, is_new] = numbers.try_emplace(name, groups.names.size());
            if (is_new) {
                groups.names.push_back(name);
            }
            groups.places[place.person].push_back(entry->second);
        }
    }
    std::ranges::replace(groups.places, std::vector<std::size_t>(), std::vector<std::size_t>{0});
    return groups;
}

Survey::Grouping Survey::by_pool() const {
    const Directory& directory = sources_.directory;
    Grouping groups{&RunFact::device, {"(no pool)"}};
    groups.places.resize(id_limit(directory.devices));
    for (const Directory::Entry& pool : directory.pools) {
        for (const Directory::PoolPlace& place : directory.pool_places) {
            if (place.pool == pool.id && (!pool_ || pool_ == PoolId{pool.id})) {
                groups.places.at(place.device).push_back(groups.names.size());
            }
        }
        groups.names.push_back(pool.name);
    }
    std::ranges::replace(groups.places, std::vector<std::size_t>(), std::vector<std::size_t>{0});
    return groups;
}

bool Survey::counts_in(Statistic statistic, const RunFact& fact) {
    if (statistic == Statistic::forwarding_by_exercise || statistic == Statistic::forwarding_by_pc) {
        return fact.purpose == Purpose::own && fact.device != 0 && is_known(fact.forwarding_s) &&
               fact.length_s() > 0;
    }
    const bool is_about_people =
        statistic == Statistic::gpu_by_person || statistic == Statistic::gpu_by_section;
    return is_known(fact.gpu_s) && !(is_about_people && fact.is_labs());
}

void Survey::fill_gpu_time(Graph& graph, Statistic statistic) const {
    const Grouping groups = grouping(statistic);
    graph.places = groups.names;
    graph.runs.resize(groups.names.size());
    const std::vector<std::optional<double>> zeros(groups.names.size(), 0.0);
    graph.series = {{"Own runs", zeros}, {"Marking and measuring", zeros}};
    each_run([&](const RunFact& fact) {
        if (counts_in(statistic, fact)) {
            for (const std::size_t place : groups.of(fact)) {
                ++graph.runs[place];
                *graph.series[fact.is_labs() ? 1 : 0].values[place] += fact.gpu_s;
            }
        }
    });
    if (graph.series[1].values == zeros) {
        graph.series.pop_back();
    }
    rank_places(graph);
}

void Survey::fill_forwarding(Graph& graph, Statistic statistic) const {
    const Grouping groups = grouping(statistic);
    std::vector<std::vector<float>> shares(groups.names.size());
    each_run([&](const RunFact& fact) {
        if (counts_in(statistic, fact)) {
            for (const std::size_t place : groups.of(fact)) {
                shares[place].push_back(forwarding_share(fact));
            }
        }
    });
    graph.places = groups.names;
    Series& medians = graph.series.emplace_back(Series{"Estimated median"});
    for (const std::vector<float>& values : shares) {
        graph.runs.push_back(std::ssize(values));
        medians.values.push_back(percentile(values, 0.5));
    }
    rank_places(graph);
    if (statistic == Statistic::forwarding_by_pc) {
        graph.standing_out = slow_pcs();
    }
}

// Each run is held against its own exercise, or a PC whose student copies much would look badly cabled.
std::vector<std::string> Survey::slow_pcs() const {
    const auto each_forwarded = [this](auto visit) {
        each_run([&](const RunFact& fact) {
            if (counts_in(Statistic::forwarding_by_pc, fact)) {
                visit(fact);
            }
        });
    };
    std::vector<std::vector<float>> ratios(sources_.history.exercises().size());
    each_forwarded([&](const RunFact& fact) { ratios[fact.exercise].push_back(forwarding_ratio(fact)); });
    std::vector<double> usual;
    usual.reserve(ratios.size());
    for (const std::vector<float>& values : ratios) {
        usual.push_back(percentile(values, 0.5).value_or(0));
    }
    struct Tally {
        std::size_t runs = 0;
        std::size_t slow = 0;
    };
    std::vector<Tally> tallies(id_limit(sources_.directory.machines));
    each_forwarded([&](const RunFact& fact) {
        Tally& tally = tallies.at(fact.machine);
        ++tally.runs;
        tally.slow += forwarding_ratio(fact) >= slow_factor * usual[fact.exercise] ? 1 : 0;
    });
    std::vector<std::string> slow;
    for (const Directory::Entry& machine : sources_.directory.machines) {
        const Tally& tally = tallies[machine.id];
        if (tally.runs >= least_runs_to_judge && 3 * tally.slow >= 2 * tally.runs) {
            slow.push_back(machine.name);
        }
    }
    return slow;
}

} // namespace warproom

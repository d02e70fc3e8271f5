#include "app/statistics/reports.hpp"

#include "app/terminal/output.hpp"
#include "core/statistics/catalogue.hpp"
#include "core/statistics/graph_table.hpp"
#include "core/statistics/wall_clock.hpp"

#include <algorithm>
#include <cstdio>

namespace warproom::statistics {
namespace {

std::string figure(std::optional<double> value, GraphUnit unit) {
    return value ? format_figure(*value, unit) : "-";
}

std::string period_of(const api::Statistics& reply) {
    const WallClock clock(reply.time_zone, reply.to);
    const auto words = [&clock](Timestamp time) {
        return clock.format(time).substr(0, 16).replace(10, 1, " ");
    };
    return words(reply.from) + " to " + words(reply.to) + " (" + reply.time_zone + ")";
}

void print_as_table(const Graph& graph) {
    cli::Row headings{graph.place_title};
    for (const Series& series : graph.series) {
        headings.push_back(series.name);
    }
    headings.insert(headings.end(), {graph.runs.empty() ? "" : "runs", ""});
    std::vector<cli::Row> rows;
    for (std::size_t place = 0; has_values(graph) && place < graph.places.size(); ++place) {
        cli::Row& row = rows.emplace_back(cli::Row{graph.places[place]});
        for (const Series& series : graph.series) {
            row.push_back(figure(series.values.at(place), graph.unit));
        }
        row.push_back(graph.runs.empty() ? "" : std::to_string(graph.runs.at(place)));
        row.emplace_back(std::ranges::count(graph.standing_out, graph.places[place]) > 0 ? "stands out" : "");
    }
    cli::print_table(headings, rows, "No data in this period.");
}

} // namespace

void print_summary(const Request& request, HubClient& hub) {
    const api::Statistics reply =
        hub.call(api::GetStatistics{.filter = filter_of(request, hub), .summary = true, .exercises = true});
    if (request.has("--json")) {
        cli::print(to_json(reply));
        return;
    }
    const api::UseSummary& summary = reply.summary.value();
    constexpr GraphUnit time = GraphUnit::seconds;
    cli::print_table({"Period", period_of(reply)},
                     {{"Runs", std::to_string(summary.runs)},
                      {"People", std::to_string(summary.people)},
                      {"Succeeded", figure(summary.ok_share, GraphUnit::share)},
                      {"GPU time", figure(summary.gpu_s, time)},
                      {"GPU time for marking and measuring", figure(summary.lab_gpu_s, time)},
                      {"Queue wait, median", figure(summary.median_queue_s, time)},
                      {"Queue wait, 95th percentile", figure(summary.p95_queue_s, time)},
                      {"Run length, median", figure(summary.median_length_s, time)},
                      {"Pause, median of those under 1 h", figure(summary.median_pause_s, time)}},
                     "");
}

void print_graph(const Request& request, HubClient& hub) {
    const bool is_for_reading = !request.has("--json") && !request.has("--csv");
    const int steps =
        request.count("--steps", is_for_reading ? 40 : api::GetStatistics().steps, api::most_steps);
    const api::Statistics reply =
        hub.call(api::GetStatistics{{*request.graph}, filter_of(request, hub), steps});
    const Graph& graph = reply.graphs.at(0);
    if (is_for_reading) {
        cli::print(graph.title + ", " + period_of(reply) + (graph.note.empty() ? "" : "\n" + graph.note) +
                   "\n");
        print_as_table(graph);
    } else if (request.has("--json")) {
        cli::print(to_json(reply));
    } else {
        std::fputs(graph_csv(graph).c_str(), stdout);
    }
}

void list_graphs(const Request& request) {
    std::vector<cli::Row> rows;
    std::vector<cli::JsonObject> objects;
    for (const Statistic statistic : every_statistic()) {
        const Graph graph = blank_graph(statistic);
        rows.push_back({graph.name, graph.title});
        objects.push_back(cli::JsonObject().add("name", graph.name).add("title", graph.title));
    }
    request.has("--json") ? cli::print(cli::JsonObject().add("graphs", objects).text())
                          : cli::print_table({"GRAPH", "SHOWS"}, rows, "");
}

} // namespace warproom::statistics

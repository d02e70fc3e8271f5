#pragma once

// What a graph shows, apart from how it is painted. The same record becomes a picture, a table and CSV.

#include "core/lab/ids.hpp"

#include <optional>
#include <string>
#include <vector>

namespace warproom {

enum class GraphForm {
    lines,    ///< over the places, from left to right
    columns,  ///< likewise, with the series stacked
    bars,     ///< one row for each place, with the series stacked
    heat_map, ///< a row for each series and a column for each place
};

/// A share of 1 is 100%.
enum class GraphUnit { number, count, seconds, share, bytes };

std::string to_string(GraphForm value);
std::string to_string(GraphUnit value);

struct Series {
    std::string name;
    std::vector<std::optional<double>> values; ///< one for each place; an empty one is a gap
};

/// A line across the graph, to compare values with.
struct GraphMark {
    std::string name;
    double value = 0;
};

struct Graph {
    std::string name; ///< for files and scripts: "queue_wait"
    std::string title;
    std::string note; ///< what a reader must know, such as that the figures are estimates
    GraphForm form = GraphForm::lines;
    GraphUnit unit = GraphUnit::number;
    std::string place_title; ///< "time", "person", "GPUs"
    /// Over time, each is its step's start on the lab's clock: "2026-10-25T02:00:00+02:00".
    std::vector<std::string> places;
    std::vector<Timestamp> edges; ///< only over time: each step's start, and the last one's end
    std::vector<Series> series;
    std::vector<GraphMark> marks;
    std::vector<std::int64_t> runs;        ///< if given, how many stand behind each place
    std::vector<std::string> standing_out; ///< the places that call for a look
    std::vector<std::string> details; ///< if given, what a reading says of each place instead of its name
};

} // namespace warproom

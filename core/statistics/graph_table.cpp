#include "core/statistics/graph_table.hpp"

#include "core/formats/sheet_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

namespace warproom {
namespace {

std::string number_cell(std::optional<double> value) {
    if (!value || !std::isfinite(*value)) {
        return {};
    }
    char digits[400];
    return {digits, std::to_chars(digits, std::end(digits), *value, std::chars_format::fixed).ptr};
}

/// Three digits or all the whole ones, without zeros at the end.
std::string short_number(double value) {
    char digits[400];
    const double size = std::abs(value);
    std::snprintf(digits, sizeof digits,
                  size >= 100                  ? "%.0f"
                  : size >= 0.001 || size == 0 ? "%.3g"
                                               : "%.1g",
                  value);
    return digits;
}

} // namespace

bool has_values(const Graph& graph) {
    return std::ranges::any_of(graph.series, [](const Series& series) {
        return std::ranges::any_of(series.values, &std::optional<double>::has_value);
    });
}

std::string graph_csv(const Graph& graph) {
    const bool is_plain = graph.unit == GraphUnit::number || graph.unit == GraphUnit::count;
    std::vector<std::vector<std::string>> rows(graph.places.size() + 1);
    const auto add_column = [&rows](const std::string& heading, const auto& cell_at) {
        rows[0].push_back(inert_text(heading));
        for (std::size_t place = 0; place + 1 < rows.size(); ++place) {
            rows[place + 1].push_back(cell_at(place));
        }
    };
    add_column(graph.place_title, [&](std::size_t place) { return inert_text(graph.places[place]); });
    for (const Series& series : graph.series) {
        add_column(series.name + (is_plain ? "" : " (" + to_string(graph.unit) + ")"),
                   [&](std::size_t place) { return number_cell(series.values.at(place)); });
    }
    if (!graph.runs.empty()) {
        add_column("runs", [&](std::size_t place) { return std::to_string(graph.runs.at(place)); });
    }
    if (!graph.standing_out.empty()) {
        add_column("stands out", [&](std::size_t place) {
            return std::ranges::count(graph.standing_out, graph.places[place]) > 0 ? "yes" : "no";
        });
    }
    std::string csv;
    for (const auto& row : rows) {
        csv += csv_line(row);
    }
    return csv;
}

std::string format_figure(double value, GraphUnit unit) {
    const double size = std::abs(value);
    switch (unit) {
    case GraphUnit::share:
        return short_number(value * 100) + "%";
    case GraphUnit::seconds:
        return size > 0 && size < 0.9995e-3 ? short_number(value * 1e6) + " µs"
               : size > 0 && size < 0.9995  ? short_number(value * 1000) + " ms"
               : size < 60                  ? short_number(value) + " s"
               : size < 3600                ? short_number(value / 60) + " min"
                                            : short_number(value / 3600) + " h";
    case GraphUnit::bytes:
        return size < 0x1p30 ? short_number(value / 0x1p20) + " MiB" : short_number(value / 0x1p30) + " GiB";
    default:
        return short_number(value);
    }
}

} // namespace warproom

#include "core/statistics/graph_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

namespace warproom {
namespace {

std::string text_cell(std::string text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos) {
        text.insert(0, "'");
    }
    // Where spreadsheets part cells by semicolons or tabs, one of those could start a formula too.
    if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char character : text) {
        quoted.append(character == '"' ? 2 : 1, character);
    }
    return quoted + '"';
}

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
    std::string csv = text_cell(graph.place_title);
    for (const Series& series : graph.series) {
        csv += ',' + text_cell(series.name + (is_plain ? "" : " (" + to_string(graph.unit) + ")"));
    }
    csv += std::string(graph.runs.empty() ? "" : ",runs") +
           (graph.standing_out.empty() ? "" : ",stands out") + "\r\n";
    for (std::size_t place = 0; place < graph.places.size(); ++place) {
        csv += text_cell(graph.places[place]);
        for (const Series& series : graph.series) {
            csv += ',' + number_cell(series.values.at(place));
        }
        if (!graph.runs.empty()) {
            csv += ',' + std::to_string(graph.runs.at(place));
        }
        if (!graph.standing_out.empty()) {
            csv += std::ranges::count(graph.standing_out, graph.places[place]) > 0 ? ",yes" : ",no";
        }
        csv += "\r\n";
    }
    return csv;
}

std::string format_figure(double value, GraphUnit unit) {
    const double size = std::abs(value);
    switch (unit) {
    case GraphUnit::share:
        return short_number(value * 100) + "%";
    case GraphUnit::seconds:
        return size > 0 && size < 0.9995 ? short_number(value * 1000) + " ms"
               : size < 60               ? short_number(value) + " s"
               : size < 3600             ? short_number(value / 60) + " min"
                                         : short_number(value / 3600) + " h";
    case GraphUnit::bytes:
        return size < 0x1p30 ? short_number(value / 0x1p20) + " MiB" : short_number(value / 0x1p30) + " GiB";
    default:
        return short_number(value);
    }
}

} // namespace warproom

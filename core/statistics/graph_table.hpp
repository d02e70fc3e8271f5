#pragma once

#include "core/protocol/statistics/graph.hpp"

namespace warproom {

/// Whether any series has any value.
bool has_values(const Graph& graph);

/// A row for each place and a column for each series, in UTF-8. Figures are plain numbers in the unit that
/// their heading names, and a gap is an empty cell. A spreadsheet takes none of its text for a formula.
std::string graph_csv(const Graph& graph);

/// For people: "12.5%", "340 ms", "1.2 GiB".
std::string format_figure(double value, GraphUnit unit);

} // namespace warproom

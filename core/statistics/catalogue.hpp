#pragma once

#include "core/protocol/statistics/routes.hpp"

namespace warproom {

/// Its name, title, note, form and unit, without data.
Graph blank_graph(Statistic statistic);

std::vector<Statistic> every_statistic();

} // namespace warproom

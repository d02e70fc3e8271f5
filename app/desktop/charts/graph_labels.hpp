#pragma once

#include "core/protocol/statistics/graph.hpp"

#include <QCoreApplication>

namespace warproom::desktop {

/// The words on a graph's axes, and in its readings. Times are those of the lab's clock.
class GraphLabels {
    Q_DECLARE_TR_FUNCTIONS(GraphLabels)

public:
    struct Tick {
        double at = 0;
        QString words;
    };

    static QString figure(std::optional<double> value, GraphUnit unit);
    static QString place(const Graph& graph, int place);
    /// Round values that rise and take in 0, all the values and the marks: at most about `most` of them.
    static std::vector<Tick> value_ticks(const Graph& graph, int most);
    /// Round times among the edges of a graph over time.
    static std::vector<Tick> time_ticks(const Graph& graph, int most);
    /// The values at a place, as lines of plain text. `series` is a heat map's row.
    static QString reading(const Graph& graph, int place, int series);
    /// What the series at a place add up to. Empty if none has a value.
    static std::optional<double> total(const Graph& graph, int place);
};

} // namespace warproom::desktop

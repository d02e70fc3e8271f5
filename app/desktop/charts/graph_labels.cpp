#include "app/desktop/charts/graph_labels.hpp"

#include "app/desktop/wording.hpp"
#include "core/protocol/names.hpp"
#include "core/statistics/graph_table.hpp"

#include <QDateTime>
#include <QLocale>

#include <cmath>

namespace warproom::desktop {
namespace {

constexpr qint64 day = 86400;

/// What the lab's clock showed, held as if it were UTC so that this machine's zone has no say.
QDateTime wall_time(const std::string& place) {
    return QDateTime::fromString(text(place).left(19) + 'Z', Qt::ISODate);
}

/// So that the ticks are round in the unit that they are written in.
double unit_size(GraphUnit unit, double step) {
    if (unit == GraphUnit::bytes) {
        return step < 0x1p29 ? 0x1p20 : 0x1p30;
    }
    return unit != GraphUnit::seconds || step <= 30 ? 1 : step <= 1800 ? 60 : 3600;
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 5.0}) {
        if (factor * power >= least) {
            return factor * power;
        }
    }
    return 10 * power;
}

} // namespace

QString GraphLabels::figure(std::optional<double> value, GraphUnit unit) {
    if (value && unit == GraphUnit::count) {
        return QLocale().toString(qRound64(*value));
    }
    return value ? text(format_figure(*value, unit)).replace('.', QLocale().decimalPoint())
                 : Wording::unknown();
}

QString GraphLabels::place(const Graph& graph, int place) {
    const std::string& name = graph.places.at(place);
    if (!graph.edges.empty()) {
        const double step_s = graph.edges.at(place + 1) - graph.edges.at(place);
        return tr("%1, for %2")
            .arg(QLocale().toString(wall_time(name), step_s < 60 ? "ddd d MMM HH:mm:ss" : "ddd d MMM HH:mm"),
                 figure(step_s, GraphUnit::seconds));
    }
    const auto outcome = graph.place_title == "outcome" ? from_string<Outcome>(name) : std::nullopt;
    return outcome ? Wording::outcome(*outcome).text : text(name);
}

std::optional<double> GraphLabels::total(const Graph& graph, int place) {
    std::optional<double> sum;
    for (const Series& series : graph.series) {
        if (const std::optional<double>& value = series.values.at(place)) {
            sum = sum.value_or(0) + *value;
        }
    }
    return sum;
}

std::vector<GraphLabels::Tick> GraphLabels::value_ticks(const Graph& graph, int most) {
    double low = 0;
    double high = 0;
    const auto take_in = [&](std::optional<double> value) {
        low = std::min(low, value.value_or(0));
        high = std::max(high, value.value_or(0));
    };
    const bool is_stacked = graph.form == GraphForm::columns || graph.form == GraphForm::bars;
    for (int place = 0; place < std::ssize(graph.places); ++place) {
        take_in(is_stacked ? total(graph, place) : std::nullopt);
        for (const Series& series : graph.series) {
            take_in(series.values.at(place));
        }
    }
    for (const GraphMark& mark : graph.marks) {
        take_in(mark.value);
    }
    // A load is read against the whole device.
    const bool is_load = graph.unit == GraphUnit::share && !graph.edges.empty();
    take_in(is_load || high == low ? (graph.unit == GraphUnit::bytes ? 0x1p30 : 1) : 0);
    const double least =
        std::max((high - low) / std::max(most, 2), graph.unit == GraphUnit::count ? 1 : 1e-9);
    const double size = unit_size(graph.unit, least);
    const double step = is_load && most >= 4 ? 0.25 : round_step(least / size) * size;
    std::vector<Tick> ticks;
    for (auto tick = static_cast<int>(std::floor(low / step));
         ticks.empty() || ticks.back().at < high - step * 1e-6; ++tick) {
        ticks.push_back({tick * step, tick == 0 ? QString("0") : figure(tick * step, graph.unit)});
    }
    return ticks;
}

std::vector<GraphLabels::Tick> GraphLabels::time_ticks(const Graph& graph, int most) {
    constexpr std::array<qint64, 18> spacings{10,      30,      60,       120,      300,      900,
                                              1800,    3600,    10800,    21600,    43200,    day,
                                              2 * day, 7 * day, 14 * day, 28 * day, 84 * day, 364 * day};
    const double least = (graph.edges.back() - graph.edges.front()) / std::max(most, 1);
    const auto fitting = std::ranges::lower_bound(spacings, static_cast<qint64>(least));
    const qint64 spacing = fitting != spacings.end() ? *fitting : spacings.back();
    std::vector<Tick> ticks;
    for (std::size_t place = 1; place < graph.places.size(); ++place) {
        const QDateTime wall = wall_time(graph.places[place]);
        const qint64 since_monday = wall.toSecsSinceEpoch() - 4 * day;
        if (since_monday % spacing == 0 &&
            (ticks.empty() || graph.edges[place] - ticks.back().at > 0.9 * least)) {
            const char* form = spacing > 28 * day        ? "MMM yyyy"
                               : since_monday % day == 0 ? "d MMM"
                               : spacing < 60            ? "HH:mm:ss"
                                                         : "HH:mm";
            ticks.push_back({graph.edges[place], QLocale().toString(wall, form)});
        }
    }
    return ticks;
}

QString GraphLabels::reading(const Graph& graph, int place, int series) {
    const auto value_of = [&](const Series& one) {
        return one.values.at(place) ? figure(one.values[place], graph.unit) : tr("no data");
    };
    if (graph.form == GraphForm::heat_map) {
        const Series& row = graph.series.at(series);
        return tr("%1 %2: %3").arg(text(row.name), GraphLabels::place(graph, place), value_of(row));
    }
    const bool needs_title = graph.form == GraphForm::lines && graph.edges.empty();
    QStringList lines{needs_title ? tr("%1: %2").arg(text(graph.place_title), text(graph.places.at(place)))
                                  : GraphLabels::place(graph, place)};
    if (!graph.details.empty()) {
        lines = {text(graph.details.at(place))};
    }
    for (const Series& one : graph.series) {
        lines << tr("%1: %2").arg(text(one.name), value_of(one));
    }
    if (!graph.runs.empty()) {
        lines << tr("Runs: %L1").arg(graph.runs.at(place));
    }
    return lines.join('\n');
}

} // namespace warproom::desktop

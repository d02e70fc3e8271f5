#include "app/desktop/charts/utilisation_chart.hpp"

#include "app/desktop/widgets/indicators.hpp"
#include "core/statistics/usage_series.hpp"

#include <QDateTime>
#include <QLineSeries>

#include <cmath>

namespace warproom::desktop {
namespace {

constexpr int day_s = 86400;

/// Lines differ in their dashes as well as their colour.
QPen pen_for(std::size_t device) {
    constexpr std::array styles{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    const auto& series = colours().series;
    return {series.at(device % series.size()), 2, styles.at(device % styles.size()), Qt::FlatCap,
            Qt::RoundJoin};
}

} // namespace

UtilisationChart::UtilisationChart() : ChartView("utilisation_chart", tr("Load of each device over time")) {}

void UtilisationChart::set_utilisation(api::Utilisation utilisation) {
    for (api::UsageSeries& series : utilisation.series) {
        std::erase_if(series.points, [](const api::UsagePoint& point) { return !point.load.busy; });
    }
    std::erase_if(utilisation.series, [](const api::UsageSeries& series) { return series.points.empty(); });
    utilisation_ = std::move(utilisation);
    redraw();
}

int UtilisationChart::place_count() const {
    return is_empty() ? 0 : qRound((utilisation_.to - utilisation_.from) / utilisation_.step_s);
}

QString UtilisationChart::reading(int place) const {
    const Timestamp start = utilisation_.from + place * utilisation_.step_s;
    QStringList lines{Wording::moment(start)};
    for (const api::UsageSeries& series : utilisation_.series) {
        const auto point = std::ranges::lower_bound(series.points, start, {}, &api::UsagePoint::time);
        if (point == series.points.end() || point->time >= start + utilisation_.step_s) {
            lines << tr("%1: no reading").arg(text(series.label));
            continue;
        }
        lines << tr("%1: %2 load").arg(text(series.label), Wording::percent(point->load.busy));
        if (const auto used = point->load.memory_used_bytes) {
            lines.last() += ", " + Wording::bytes(*used);
        }
    }
    return lines.join('\n');
}

std::vector<std::pair<double, QString>> UtilisationChart::time_labels() const {
    const double span = utilisation_.to - utilisation_.from;
    int step = 60;
    for (const int round : {60, 180, 600, 1800, 3600, 4 * 3600, day_s, 7 * day_s}) {
        step = round;
        if (span / step <= 7.5) {
            break;
        }
    }
    const auto local = [](double time) { return QDateTime::fromSecsSinceEpoch(qRound64(time)); };
    const int offset = local(utilisation_.to).offsetFromUtc();
    std::vector<std::pair<double, QString>> labels;
    for (qint64 tick = (qRound64(utilisation_.from) + offset) / step + 1;; ++tick) {
        const auto time = static_cast<double>(tick * step - offset);
        if (time > utilisation_.to) {
            return labels;
        }
        labels.emplace_back(time - utilisation_.from,
                            QLocale().toString(local(time), step >= day_s ? "d MMM" : "HH:mm"));
    }
}

void UtilisationChart::draw() {
    if (is_empty()) {
        return;
    }
    std::vector<std::pair<double, QString>> percentages;
    for (const double fraction : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        percentages.emplace_back(fraction, Wording::percent(fraction));
    }
    add_axis(Qt::AlignLeft, 1, percentages);
    add_axis(Qt::AlignBottom, utilisation_.to - utilisation_.from, time_labels());

    for (std::size_t device = 0; device < utilisation_.series.size(); ++device) {
        const api::UsageSeries& series = utilisation_.series[device];
        add_legend_entry(make_legend_entry(text(series.label), [device] { return pen_for(device); }));
        for (const auto stretch : split_at_gaps(series.points, utilisation_.step_s)) {
            QList<QPointF> points;
            for (const api::UsagePoint& point : stretch) {
                points.emplace_back(point.time - utilisation_.from, *point.load.busy);
            }
            auto* line = new QLineSeries;
            line->replace(points);
            line->setPen(pen_for(device));
            line->setPointsVisible(points.size() == 1); // or a lone reading would not show
            line->setMarkerSize(2);
            add_series(line);
        }
    }
}

} // namespace warproom::desktop

#include "app/desktop/charts/split_chart.hpp"

#include "app/desktop/charts/graph_labels.hpp"
#include "app/desktop/models/run_model.hpp"
#include "app/desktop/widgets/indicators.hpp"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QStackedBarSeries>

#include <cmath>

namespace warproom::desktop {

SplitChart::SplitChart() : ChartView("split_chart", tr("Where the time of each run went")) {}

void SplitChart::set_runs(const std::vector<Run>& runs) {
    runs_.clear();
    for (auto run = runs.rbegin(); run != runs.rend() && runs_.size() < most_bars; ++run) {
        if (run->report && run->report->wall_s > 0) {
            runs_.insert(runs_.begin(), *run);
        }
    }
    redraw();
}

void SplitChart::show_shares(bool shares) {
    shares_ = shares;
    redraw();
}

int SplitChart::place_count() const {
    return static_cast<int>(runs_.size());
}

QString SplitChart::reading(int place) const {
    const Run& run = runs_.at(place);
    QStringList lines{
        tr("Run %1: %2, by %3").arg(QString::number(number(run.id)), text(run.program), text(run.person)),
        tr("%1 after %2")
            .arg(Wording::outcome(run.report->outcome).text, Wording::duration(run.report->wall_s))};
    const TimeParts parts = time_parts(*run.report);
    const QStringList names = Wording::part_names();
    for (int part = 0; part < names.size(); ++part) {
        if (parts.at(part)) {
            lines << tr("%1: %2").arg(names[part], Wording::duration(parts.at(part)));
        }
    }
    return lines.join('\n');
}

void SplitChart::add_time_axis() {
    double longest = 0.004;
    for (const Run& run : runs_) {
        longest = std::max(longest, *run.report->wall_s);
    }
    const double step = shares_ ? 0.25 : round_step(longest / 4);
    const int steps = shares_ ? 4 : static_cast<int>(std::ceil(longest / step));
    const bool in_seconds = steps * step >= 1;
    std::vector<std::pair<double, QString>> labels;
    for (int tick = 0; tick <= steps; ++tick) {
        const double value = tick * step;
        const QString time = in_seconds ? tr("%L1 s").arg(value) : tr("%L1 ms").arg(value * 1000);
        labels.emplace_back(value, shares_ ? Wording::percent(value) : time);
    }
    add_axis(Qt::AlignLeft, steps * step, labels);
}

void SplitChart::draw() {
    if (runs_.empty()) {
        return;
    }
    auto* bars = new QStackedBarSeries;
    bars->setBarWidth(std::min(0.66, 0.09 * place_count())); // a few bars do not grow into slabs
    const QStringList names = Wording::part_names();
    for (int part = 0; part < names.size(); ++part) {
        auto set = std::make_unique<QBarSet>(names[part]);
        for (const Run& run : runs_) {
            set->append(time_parts(*run.report).at(part).value_or(0) / (shares_ ? *run.report->wall_s : 1));
        }
        set->setBrush(colours().parts.at(part));
        set->setPen(QPen(Qt::transparent, 0));
        if (part < names.size() - 1 || set->sum() > 0) {
            add_legend_entry(make_part_entry(part, names[part]));
            bars->append(set.release());
        }
    }

    auto* numbers = new QBarCategoryAxis;
    for (const Run& run : runs_) {
        numbers->append(QString::number(number(run.id)));
    }
    numbers->setLabelsFont(small_font());
    numbers->setLabelsColor(colours().muted);
    numbers->setTruncateLabels(false);
    numbers->setLineVisible(false);
    numbers->setGridLineVisible(false);
    chart()->addAxis(numbers, Qt::AlignBottom);
    add_time_axis();
    add_series(bars);
}

} // namespace warproom::desktop

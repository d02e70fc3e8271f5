#include "app/desktop/demos/psystem/growth_chart.hpp"

#include "app/desktop/widgets/indicators.hpp"

#include <QLineSeries>
#include <QLocale>

#include <cmath>

namespace warproom::desktop {
namespace {

constexpr int most_points = 400;

/// "0.1", "10 k", "1e18"
QString power_of_ten(int exponent) {
    constexpr std::array prefixes{"", " k", " M", " G", " T"};
    if (exponent < 0 || exponent / 3 >= std::ssize(prefixes)) {
        return QLocale().toString(std::pow(10.0, exponent));
    }
    return QString::number(std::pow(10, exponent % 3)) + prefixes.at(exponent / 3);
}

/// A count of 0 has no logarithm, and is drawn as 1.
double height_of(double value) {
    return value > 0 ? std::log10(value) : 0;
}

QPen pen_for(std::size_t line) {
    return {colours().series.at(line + 2), 2, line == 0 ? Qt::SolidLine : Qt::DashLine, Qt::RoundCap,
            Qt::RoundJoin};
}

} // namespace

void GrowthChart::show_content(Content content) {
    content_ = std::move(content);
    redraw();
}

int GrowthChart::add_value_axis() {
    int lowest = 0;
    int highest = 1;
    for (const Line& line : content_.lines) {
        for (const double value : line.values) {
            lowest = std::min(lowest, static_cast<int>(std::floor(height_of(value))));
            highest = std::max(highest, static_cast<int>(std::ceil(height_of(value))));
        }
    }
    const int stride = (highest - lowest + 3) / 4;
    std::vector<std::pair<double, QString>> labels;
    for (int exponent = lowest; exponent < highest + stride; exponent += stride) {
        labels.emplace_back(exponent - lowest, power_of_ten(exponent) + content_.unit);
    }
    add_axis(Qt::AlignLeft, labels.back().first, labels);
    return lowest;
}

void GrowthChart::draw() {
    if (content_.places == 0) {
        return;
    }
    const int lowest = add_value_axis();
    int stride = 1;
    for (int turn = 0; content_.places > 6 * stride; ++turn) {
        stride = turn % 3 == 1 ? stride / 2 * 5 : stride * 2;
    }
    // A place is the middle of its column, where the pointer's mark is drawn.
    std::vector<std::pair<double, QString>> labels;
    for (int place = 0; place < content_.places; place += stride) {
        labels.emplace_back(place + 0.5, content_.label(place));
    }
    add_axis(Qt::AlignBottom, content_.places, labels);

    for (std::size_t index = 0; index < content_.lines.size(); ++index) {
        const std::vector<double>& values = content_.lines[index].values;
        QList<QPointF> points;
        for (std::size_t place = 0; place < values.size(); ++place) {
            if (place % (values.size() / most_points + 1) == 0 || place + 1 == values.size()) {
                points.emplace_back(static_cast<double>(place) + 0.5, height_of(values[place]) - lowest);
            }
        }
        auto* line = new QLineSeries;
        line->replace(points);
        line->setPen(pen_for(index));
        line->setPointsVisible(points.size() <= 12);
        line->setMarkerSize(2.5);
        add_series(line);
        add_legend_entry(make_legend_entry(content_.lines[index].name, [index] { return pen_for(index); }));
    }
}

} // namespace warproom::desktop

#include "app/desktop/demos/random_charts.hpp"

#include "app/desktop/widgets/indicators.hpp"

#include <QAreaSeries>
#include <QLineSeries>
#include <QLocale>

#include <cmath>
#include <numbers>

namespace warproom::desktop {
namespace {

using std::numbers::pi;
using Labels = std::vector<std::pair<double, QString>>;

QString power_of_ten(int exponent) {
    const QString digits = QStringLiteral("⁰¹²³⁴⁵⁶⁷⁸⁹");
    QString words = "10";
    for (const QChar digit : QString::number(exponent)) {
        words += digit == '-' ? QChar(u'⁻') : digits[digit.digitValue()];
    }
    return exponent == 0 ? "1" : words;
}

double standard_error(double darts) {
    return std::sqrt(pi * (4 - pi) / darts);
}

QPen line_pen(std::size_t line) {
    return {colours().series.at(line == 0 ? 0 : 2), 2, line == 0 ? Qt::SolidLine : Qt::DashDotLine,
            Qt::FlatCap, Qt::RoundJoin};
}

QPen theory_pen() {
    return {colours().muted, 1.5, Qt::DashLine};
}

QPen density_pen() {
    return {colours().series.at(2), 2};
}

QLineSeries* make_series(const QList<QPointF>& points, const QPen& pen) {
    auto* line = new QLineSeries;
    line->replace(points);
    line->setPen(pen);
    return line;
}

/// At round values from `from` to `to`, about `count` of them, measured from `from`.
Labels round_labels(double from, double to, int count) {
    const double rough = (to - from) / count;
    double step = std::pow(10, std::floor(std::log10(rough)));
    step *= rough / step > 5 ? 10 : rough / step > 2 ? 5 : rough / step > 1 ? 2 : 1;
    Labels labels;
    for (auto tick = static_cast<int>(std::ceil(from / step)); tick * step <= to; ++tick) {
        labels.emplace_back(tick * step - from, QLocale().toString(tick * step, 'g', 3));
    }
    return labels;
}

} // namespace

ErrorChart::ErrorChart(QStringList line_names)
    : ChartView("error_chart", tr("Error of the estimate of pi against the number of darts")),
      names_(std::move(line_names)), estimates_(names_.size()) {}

void ErrorChart::add_estimate(int line, double darts, double estimate) {
    if (estimates_.at(line).empty()) {
        first_darts_ = darts;
    }
    estimates_.at(line).push_back(estimate);
    redraw();
}

double ErrorChart::darts_at(int place) const {
    return std::ldexp(first_darts_, place);
}

QString ErrorChart::reading(int place) const {
    QStringList lines{tr("%L1 darts").arg(darts_at(place), 0, 'f', 0)};
    for (int line = 0; line < names_.size(); ++line) {
        if (std::cmp_less(place, estimates_[line].size())) {
            const double estimate = estimates_[line][place];
            lines << tr("%1: %L2, off by %L3")
                         .arg(names_[line])
                         .arg(estimate, 0, 'f', 6)
                         .arg(std::abs(estimate - pi), 0, 'f', 6);
        }
    }
    lines << tr("Standard error: %L1").arg(standard_error(darts_at(place)), 0, 'f', 6);
    return lines.join('\n');
}

// Each doubling is one unit wide, with its point in the middle.
void ErrorChart::draw() {
    int lowest = static_cast<int>(std::floor(std::log10(standard_error(darts_at(place_count())))));
    int highest = 0;
    for (const std::vector<double>& line : estimates_) {
        for (const double estimate : line) {
            const double exponent = std::log10(std::abs(estimate - pi));
            lowest = std::min(lowest, static_cast<int>(std::floor(exponent)));
            highest = std::max(highest, static_cast<int>(std::ceil(exponent)));
        }
    }
    const auto height_of_error = [lowest](double error) { return std::log10(std::abs(error)) - lowest; };
    Labels errors;
    for (int exponent = lowest; exponent <= highest; ++exponent) {
        errors.emplace_back(exponent - lowest, power_of_ten(exponent));
    }
    Labels darts;
    for (auto exponent = static_cast<int>(std::ceil(std::log10(first_darts_)));
         std::pow(10, exponent) <= darts_at(place_count() - 1); ++exponent) {
        darts.emplace_back(std::log2(std::pow(10, exponent) / first_darts_) + 0.5,
                           tr("%1 darts").arg(power_of_ten(exponent)));
    }
    add_axis(Qt::AlignLeft, highest - lowest, errors);
    add_axis(Qt::AlignBottom, place_count(), darts);

    QList<QPointF> theory;
    for (const int place : {0, place_count() - 1}) {
        theory.emplace_back(place + 0.5, height_of_error(standard_error(darts_at(place))));
    }
    add_series(make_series(theory, theory_pen()));
    for (int line = 0; line < names_.size(); ++line) {
        QList<QPointF> points;
        for (const double estimate : estimates_[line]) {
            points.emplace_back(static_cast<double>(points.size()) + 0.5, height_of_error(estimate - pi));
        }
        QLineSeries* series = make_series(points, line_pen(line));
        series->setPointsVisible(true);
        series->setMarkerSize(3);
        add_series(series);
        add_legend_entry(make_legend_entry(names_[line], [line] { return line_pen(line); }));
    }
    add_legend_entry(make_legend_entry(tr("Standard error, 1.64 / √N"), theory_pen));
}

HistogramChart::HistogramChart(const QString& description, Histogram histogram)
    : ChartView("histogram_chart", description), histogram_(std::move(histogram)) {
    redraw();
}

QString HistogramChart::reading(int place) const {
    const double start = histogram_.from + place * bin_width();
    const double middle = start + bin_width() / 2;
    const QString bin = histogram_.is_discrete ? QLocale().toString(middle)
                                               : tr("%L1 to %L2").arg(start).arg(start + bin_width());
    // Simpson's rule, as the density at the middle alone would be off by more than a large sample is.
    const auto& density = histogram_.density;
    const double mean = histogram_.is_discrete
                            ? density(middle)
                            : (density(start) + 4 * density(middle) + density(start + bin_width())) / 6;
    return tr("%1\nDrawn: %L2\nExpected: %L3")
        .arg(bin)
        .arg(histogram_.counts.at(place), 0, 'f', 0)
        .arg(mean * bin_width() * histogram_.samples, 0, 'f', 0);
}

void HistogramChart::draw() {
    const double width = bin_width();
    double highest = 0;
    QList<QPointF> outline;
    for (int bin = 0; bin < place_count(); ++bin) {
        const double height = histogram_.counts[bin] / histogram_.samples / width;
        highest = std::max(highest, height);
        const double left = (bin + 0.08) * width;
        const double right = (bin + 0.92) * width;
        outline << QPointF(left, 0) << QPointF(left, height) << QPointF(right, height) << QPointF(right, 0);
    }
    QList<QPointF> curve;
    for (int step = histogram_.is_discrete ? 2 : 0; step <= 4 * place_count();
         step += histogram_.is_discrete ? 4 : 1) {
        curve.emplace_back(step * width / 4, histogram_.density(histogram_.from + step * width / 4));
        highest = std::max(highest, curve.last().y());
    }
    add_axis(Qt::AlignLeft, 1.1 * highest, round_labels(0, 1.1 * highest, 5));
    add_axis(Qt::AlignBottom, histogram_.to - histogram_.from,
             round_labels(histogram_.from, histogram_.to, 6));

    auto* bars = new QAreaSeries(make_series(outline, Qt::NoPen));
    bars->upperSeries()->setParent(bars);
    bars->setPen(Qt::NoPen);
    bars->setBrush(colours().series.at(0));
    add_series(bars);
    add_series(make_series(curve, density_pen()));
    add_legend_entry(make_legend_entry(tr("Drawn"), [] { return QPen(colours().series.at(0), 10); }));
    add_legend_entry(make_legend_entry(tr("True density"), density_pen));
}

} // namespace warproom::desktop

#pragma once

#include "app/desktop/charts/chart_view.hpp"

#include <QCoreApplication>

#include <functional>

namespace warproom::desktop {

/// How far estimates of pi are out, against the number of darts, on logarithmic axes.
class ErrorChart : public ChartView {
    Q_DECLARE_TR_FUNCTIONS(ErrorChart)

public:
    /// The darts of every line are powers of two, from the same first one on.
    explicit ErrorChart(QStringList line_names);

    void add_estimate(int line, double darts, double estimate);

    int place_count() const override { return static_cast<int>(estimates_.front().size()); }
    QString reading(int place) const override;

protected:
    void draw() override;
    bool marks_with_band() const override { return false; }

private:
    double darts_at(int place) const;

    QStringList names_;
    std::vector<std::vector<double>> estimates_;
    double first_darts_ = 1;
};

struct Histogram {
    double from = 0;
    double to = 1;
    double samples = 1;
    std::vector<double> counts;
    std::function<double(double)> density;
    bool is_discrete = false; ///< one whole number a bin
};

/// What was drawn, as bars, under the true density.
class HistogramChart : public ChartView {
    Q_DECLARE_TR_FUNCTIONS(HistogramChart)

public:
    HistogramChart(const QString& description, Histogram histogram);

    int place_count() const override { return static_cast<int>(histogram_.counts.size()); }
    QString reading(int place) const override;

protected:
    void draw() override;
    bool marks_with_band() const override { return true; }

private:
    double bin_width() const { return (histogram_.to - histogram_.from) / place_count(); }

    Histogram histogram_;
};

} // namespace warproom::desktop

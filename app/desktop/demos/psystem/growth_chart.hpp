#pragma once

#include "app/desktop/charts/chart_view.hpp"

namespace warproom::desktop {

/// Lines over evenly spaced places, on a logarithmic scale.
class GrowthChart : public ChartView {
public:
    struct Line {
        QString name;
        std::vector<double> values; ///< from the first place on
    };

    struct Content {
        std::vector<Line> lines;
        int places = 0;
        QString unit; ///< after the figures on the left
        std::function<QString(int place)> label;
        std::function<QString(int place)> reading;
    };

    GrowthChart(const char* name, const QString& description) : ChartView(name, description) {}

    void show_content(Content content);

    int place_count() const override { return content_.places; }
    QString reading(int place) const override { return content_.reading(place); }

protected:
    void draw() override;
    bool marks_with_band() const override { return false; }

private:
    /// Returns the power of ten at its foot.
    int add_value_axis();

    Content content_;
};

} // namespace warproom::desktop

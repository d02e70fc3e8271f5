#pragma once

#include "app/desktop/charts/chart_view.hpp"
#include "core/protocol/hub_routes.hpp"

namespace warproom::desktop {

/// Each device's load over time. A line breaks where there is no reading.
class UtilisationChart : public ChartView {
    Q_OBJECT

public:
    UtilisationChart();

    void set_utilisation(api::Utilisation utilisation);
    bool is_empty() const { return utilisation_.series.empty(); }

    int place_count() const override;
    QString reading(int place) const override;

protected:
    void draw() override;
    bool marks_with_band() const override { return false; }

private:
    std::vector<std::pair<double, QString>> time_labels() const;

    api::Utilisation utilisation_;
};

} // namespace warproom::desktop

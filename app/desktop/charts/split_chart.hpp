#pragma once

#include "app/desktop/charts/chart_view.hpp"
#include "core/lab/records.hpp"

namespace warproom::desktop {

/// One stacked bar for each of the newest runs: its queue, forwarding, device and host time.
class SplitChart : public ChartView {
    Q_OBJECT

public:
    static constexpr int most_bars = 20;

    SplitChart();

    /// Oldest first. A run that was never timed, such as one that did not compile, has no bar.
    void set_runs(const std::vector<Run>& runs);
    /// Makes every bar the same height, so that a short run's parts can be seen beside a long run.
    void show_shares(bool shares);
    const std::vector<Run>& runs() const { return runs_; }

    int place_count() const override;
    QString reading(int place) const override;

protected:
    void draw() override;
    bool marks_with_band() const override { return true; }

private:
    void add_time_axis();

    std::vector<Run> runs_;
    bool shares_ = false;
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/pages/page.hpp"

class QComboBox;
class QStackedLayout;

namespace warproom::desktop {

class RunModel;
class SplitChart;
class UtilisationChart;

/// Device use over time, where each run's time went, and the table of runs.
class UsagePage : public Page {
    Q_OBJECT

public:
    explicit UsagePage(LabLink& link);

    void refresh() override;

private:
    QWidget* make_utilisation_card();
    QWidget* make_split_card();
    QWidget* make_runs_card();
    void fetch_utilisation();
    void show_runs();

    QComboBox* range_;
    UtilisationChart* utilisation_;
    SplitChart* split_;
    RunModel* runs_;
    QLabel* run_count_ = make_label({}, "caption");
    // Each holds an empty state, then the content.
    QStackedLayout* utilisation_stack_ = nullptr;
    QStackedLayout* split_stack_ = nullptr;
    QStackedLayout* runs_stack_ = nullptr;
    QTimer fetch_timer_;
    bool fetching_ = false;
};

} // namespace warproom::desktop

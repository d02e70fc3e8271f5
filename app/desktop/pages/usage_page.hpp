#pragma once

#include "app/desktop/pages/page.hpp"
#include "core/protocol/statistics/routes.hpp"

#include <map>

namespace warproom::desktop {

class FilterBar;
class GraphCard;
class RunsView;
struct GraphSpot;

/// The statistics, as tabs under one filter. Only the tab in view is fetched.
class UsagePage : public Page {
    Q_OBJECT

public:
    explicit UsagePage(LabLink& link);

    void refresh() override;

private:
    /// The part of a graph that was clicked.
    struct Origin {
        api::FindRuns request; ///< of its filter, only a period counts
        QString words;
    };

    GraphCard* make_card(Statistic statistic);
    /// Two abreast.
    QVBoxLayout* make_grid(std::initializer_list<Statistic> statistics);
    QWidget* make_figures();
    void add_tabs(Switch& tabs);

    /// What is in view no longer fits what was chosen.
    void start_over();
    void fetch_soon();
    void fetch();
    void fetch_runs();
    void show_statistics(api::Statistics statistics);
    void open_runs(Statistic statistic, const GraphSpot& spot);
    void save_report(const QString& file);

    FilterBar* filter_;
    QStackedLayout* tabs_;
    RunsView* runs_ = nullptr;
    QWidget* runs_tab_ = nullptr;
    QWidget* figures_ = nullptr;
    std::vector<QLabel*> figure_labels_;
    std::map<Statistic, GraphCard*> cards_;
    std::optional<Origin> origin_;

    QTimer fetch_timer_;
    std::chrono::milliseconds rest_{0}; ///< between fetches, the longer the slower the hub answers
    int choice_ = 0; ///< counts changes of tab and filter, so that stale answers are dropped
    bool fetching_ = false;
    bool has_news_ = false;
};

} // namespace warproom::desktop

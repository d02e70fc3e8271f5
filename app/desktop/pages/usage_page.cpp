#include "app/desktop/pages/usage_page.hpp"

#include "app/desktop/charts/graph_card.hpp"
#include "app/desktop/charts/graph_files.hpp"
#include "app/desktop/overhead/measured_overhead.hpp"
#include "app/desktop/placement/placement_view.hpp"
#include "app/desktop/plan/plan_view.hpp"
#include "app/desktop/statistics/filter_bar.hpp"
#include "app/desktop/statistics/person_data_dialog.hpp"
#include "app/desktop/statistics/runs_view.hpp"
#include "app/desktop/statistics/term_report.hpp"
#include "core/statistics/catalogue.hpp"

#include <QStackedLayout>

namespace warproom::desktop {

using namespace std::chrono_literals;

UsagePage::UsagePage(LabLink& link)
    : Page(link, tr("Statistics"), {}), filter_(new FilterBar(link)), tabs_(new QStackedLayout) {
    set_subtitle(role() == Role::student ? tr("Your own runs, and how busy the devices are.")
                 : is_admin()            ? tr("How the lab is used, and what sharing its GPUs costs.")
                              : tr("How your students use the lab, and what sharing its GPUs costs."));
    if (is_admin()) {
        add_action(make_button(tr("One person’s data…"), "person_data"),
                   [this] { new PersonDataDialog(this->link(), this); });
    }
    add_action(make_button(tr("Term report…"), "term_report"), [this] {
        GraphFiles::choose(this, tr("term-report") + ".pdf", tr("PDF document"),
                           [this](const QString& file) { save_report(file); });
    });
    auto* tabs = new Switch("segment", *tabs_);
    body().setSpacing(space::medium);
    body().addWidget(tabs, 0, Qt::AlignLeft);
    body().addWidget(filter_);
    body().addLayout(tabs_, 1);
    add_tabs(*tabs);
    setFocusProxy(filter_);

    fetch_timer_.setSingleShot(true);
    connect(&fetch_timer_, &QTimer::timeout, this, &UsagePage::fetch);
    connect(tabs_, &QStackedLayout::currentChanged, this, &UsagePage::start_over);
    connect(filter_, &FilterBar::changed, this, [this] {
        origin_.reset();
        start_over();
    });
    connect(runs_, &RunsView::wants_all, filter_, &FilterBar::changed);
    connect(&link, &LabLink::runs_changed, this, &UsagePage::fetch_soon);
    connect(&link, &LabLink::courses_changed, filter_, &FilterBar::show_lab);
}

void UsagePage::add_tabs(Switch& tabs) {
    using enum Statistic;
    QVBoxLayout* overview = make_grid({load, memory, runs_at_once, queue_wait});
    overview->insertWidget(0, make_figures());
    tabs.add(tr("Overview"), "tab_overview", make_scrolling(overview));
    tabs.add(tr("Habits"), "tab_habits",
             make_scrolling(make_grid({week, outcomes, run_length, Statistic::pause})));
    tabs.add(tr("GPU time"), "tab_gpu_time",
             make_scrolling(role() == Role::student
                                ? make_grid({gpu_by_exercise, gpu_by_pool})
                                : make_grid({gpu_by_person, gpu_by_section, gpu_by_exercise, gpu_by_pool})));
    QVBoxLayout* overhead = make_grid({forwarding_by_exercise, forwarding_by_pc});
    if (role() != Role::student) {
        overhead->addWidget(new MeasuredOverhead(link()));
    }
    tabs.add(tr("Overhead"), "tab_overhead", make_scrolling(overhead));
    runs_ = new RunsView(role(), make_card(runs));
    auto* listed = make_column(0);
    listed->addWidget(runs_);
    runs_tab_ = make_scrolling(listed);
    tabs.add(tr("Runs"), "tab_runs", runs_tab_);
    auto* placed = make_column(0);
    placed->addWidget(new PlacementView(link(), role()));
    tabs.add(tr("Placement"), "tab_placement", make_scrolling(placed));
    if (role() != Role::student) {
        tabs.add(tr("Plan"), "tab_plan", new PlanView(link()));
    }
}

GraphCard* UsagePage::make_card(Statistic statistic) {
    const Graph blank = blank_graph(statistic);
    const bool is_of_devices = statistic == Statistic::load || statistic == Statistic::memory;
    auto* card =
        new GraphCard(text(blank.name) + "_graph", text(blank.title),
                      is_of_devices ? tr("No device reported this in the period. One does while its "
                                         "server is online.")
                                    : tr("It fills as runs end. A longer period or fewer filters may "
                                         "show some."));
    card->show_message(tr("Loading…"), {});
    connect(&card->view(), &GraphView::zoomed, filter_, &FilterBar::zoom);
    connect(&card->view(), &GraphView::opened, this,
            [this, statistic](GraphSpot spot) { open_runs(statistic, spot); });
    return cards_[statistic] = card;
}

QVBoxLayout* UsagePage::make_grid(std::initializer_list<Statistic> statistics) {
    auto* column = make_column(space::medium);
    QHBoxLayout* row = nullptr;
    for (const Statistic statistic : statistics) {
        if (row == nullptr || row->count() == 2) {
            row = make_row(space::medium);
            column->addLayout(row, 1);
        }
        row->addWidget(make_card(statistic), 1);
    }
    return column;
}

QWidget* UsagePage::make_figures() {
    auto* card = new Card;
    card->body().setContentsMargins(space::large, space::small + 2, space::large, space::small + 2);
    for (const TermReport::Figure& figure : TermReport::figures({})) {
        QLabel* value = figure_labels_.emplace_back(make_line(Wording::unknown(), "figure"));
        value->setAccessibleName(figure.name);
        auto* column = make_column(0);
        column->addWidget(make_line(figure.name, "caption"));
        column->addWidget(value);
        card->header().addLayout(column, 1);
    }
    figure_labels_.front()->setObjectName("runs_figure");
    return figures_ = card;
}

void UsagePage::refresh() {
    start_over();
}

void UsagePage::start_over() {
    ++choice_;
    fetch_timer_.start(0ms);
}

void UsagePage::fetch_soon() {
    has_news_ = true;
    if (!fetching_ && fetch_timer_.remainingTimeAsDuration() > rest_) {
        fetch_timer_.start(rest_);
    }
}

void UsagePage::fetch() {
    if (!isVisible() || fetching_) {
        return;
    }
    filter_->show_lab();
    const QWidget* tab = tabs_->currentWidget();
    api::GetStatistics request{
        .filter = filter_->filter(), .summary = tab->isAncestorOf(figures_), .exercises = true};
    for (const auto& [statistic, card] : cards_) {
        if (tab->isAncestorOf(card)) {
            request.graphs.push_back(statistic);
        }
    }
    filter_->setVisible(!request.graphs.empty());
    if (request.graphs.empty()) {
        return;
    }
    fetching_ = true;
    has_news_ = false;
    if (tab == runs_tab_) {
        fetch_runs();
    }
    QElapsedTimer waited;
    waited.start();
    // A graph moves on with or without news: a gap must grow while a server is down.
    const auto finish = [this, waited, choice = choice_](double period_s) {
        fetching_ = false;
        rest_ = std::clamp(std::chrono::milliseconds(20 * waited.elapsed()), 1000ms, 30'000ms);
        const std::chrono::milliseconds step(qRound64(1000 * std::clamp(period_s / 100, 3.0, 60.0)));
        fetch_timer_.start(choice != choice_ ? 0ms : has_news_ ? rest_ : std::max(rest_, step));
        return choice == choice_;
    };
    const auto on_reply = [this, finish](api::Statistics reply) {
        if (finish(reply.to - reply.from)) {
            show_statistics(std::move(reply));
        }
    };
    link().ask(request, this, on_reply, [this, finish, graphs = request.graphs](const Failure& failure) {
        // The banner says when the hub is away.
        if (finish(0) && failure.cause() != Cause::unreachable) {
            for (const Statistic statistic : graphs) {
                cards_.at(statistic)->show_message(tr("Not available"), failure.what());
            }
        }
    });
}

void UsagePage::fetch_runs() {
    api::FindRuns request = origin_ ? origin_->request : api::FindRuns{};
    const api::UseFilter step = std::exchange(request.filter, filter_->filter());
    if (step.from) {
        request.filter.from = step.from;
        request.filter.to = step.to;
    }
    const auto on_reply = [this, choice = choice_](const api::FoundRuns& found) {
        if (choice == choice_) {
            runs_->show_runs(found, origin_ ? origin_->words : QString());
        }
    };
    link().ask(request, this, on_reply, [](const Failure&) {}); // the graph beside them tells of it
}

void UsagePage::show_statistics(api::Statistics statistics) {
    const QString caption = filter_->describe(statistics.from, statistics.to);
    for (const auto& [statistic, card] : cards_) {
        const auto graph = std::ranges::find(statistics.graphs, to_string(statistic), &Graph::name);
        if (graph != statistics.graphs.end()) {
            card->set_caption(caption);
            card->set_graph(std::move(*graph));
        }
    }
    if (statistics.summary) {
        auto label = figure_labels_.begin();
        for (const TermReport::Figure& figure : TermReport::figures(*statistics.summary)) {
            (*label++)->setText(figure.value);
        }
    }
    filter_->show_exercises(statistics.exercises);
}

void UsagePage::open_runs(Statistic statistic, const GraphSpot& spot) {
    const Graph& graph = cards_.at(statistic)->view().graph();
    api::FindRuns request{.graph = statistic};
    QString place = GraphLabels::place(graph, spot.place);
    if (graph.edges.empty()) {
        request.place = graph.places.at(spot.place);
    } else {
        request.filter = {graph.edges.at(spot.place), graph.edges.at(spot.place + 1)};
    }
    if (graph.form == GraphForm::heat_map) {
        request.series = graph.series.at(spot.series).name;
        place.prepend(text(*request.series) + ' ');
    }
    origin_ = {request, tr("%1: %2").arg(text(graph.title), place)};
    tabs_->setCurrentWidget(runs_tab_);
    start_over();
}

void UsagePage::save_report(const QString& file) {
    const api::GetStatistics request{
        .graphs = every_statistic(), .filter = filter_->filter(), .summary = true};
    link().ask(request, this, [this, file](const api::Statistics& reply) {
        GraphFiles::save(
            this, file,
            TermReport::pdf(reply, filter_->describe(reply.from, reply.to), link().identity().person));
    });
}

} // namespace warproom::desktop

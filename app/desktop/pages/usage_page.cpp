#include "app/desktop/pages/usage_page.hpp"

#include "app/desktop/charts/split_chart.hpp"
#include "app/desktop/charts/utilisation_chart.hpp"
#include "app/desktop/models/run_model.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QComboBox>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

constexpr int chart_points = 150;

QStackedLayout* add_stack(Card& card, EmptyState* empty, QWidget* content) {
    auto* stack = new QStackedLayout;
    card.body().addLayout(stack, 1);
    stack->addWidget(empty);
    stack->addWidget(content);
    return stack;
}

} // namespace

UsagePage::UsagePage(LabLink& link)
    : Page(link, tr("Usage"), tr("How busy the devices are, and where each run’s time goes.")),
      range_(new QComboBox), utilisation_(new UtilisationChart), split_(new SplitChart),
      runs_(new RunModel(this)) {
    auto* charts = make_row(space::large);
    charts->addWidget(make_utilisation_card(), 1);
    charts->addWidget(make_split_card(), 1);
    body().addLayout(charts, 1);
    body().addWidget(make_runs_card(), 1);
    setFocusProxy(range_);

    refresh_on(&LabLink::runs_changed);
    // The graph moves on once a step, with or without news: a gap must grow while a server is down.
    connect(&fetch_timer_, &QTimer::timeout, this, &UsagePage::fetch_utilisation);
    connect(&link, &LabLink::utilisation_changed, this, [this] {
        if (utilisation_->is_empty()) {
            fetch_utilisation();
        }
    });
}

QWidget* UsagePage::make_utilisation_card() {
    auto* card = new Card(tr("Device use"));
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    range_->setObjectName("range");
    range_->setAccessibleName(tr("Time range"));
    range_->addItem(tr("Last 5 minutes"), 5 * 60);
    range_->addItem(tr("Last 15 minutes"), 15 * 60);
    range_->addItem(tr("Last hour"), 3600);
    range_->addItem(tr("Last 24 hours"), 24 * 3600);
    range_->addItem(tr("Last 7 days"), 7 * 24 * 3600);
    connect(range_, &QComboBox::currentIndexChanged, this, &UsagePage::fetch_utilisation);
    card->header().addWidget(range_);
    utilisation_stack_ =
        add_stack(*card,
                  new EmptyState("usage", tr("No readings in this range"),
                                 tr("A device reports its load while its server is online.")),
                  utilisation_);
    card->body().addWidget(utilisation_->legend());
    return card;
}

QWidget* UsagePage::make_split_card() {
    auto* card = new Card(tr("Time of each run"));
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* scale = new QComboBox;
    scale->setObjectName("scale");
    scale->setAccessibleName(tr("Scale"));
    scale->addItems({tr("As time"), tr("As shares")});
    connect(scale, &QComboBox::currentIndexChanged, this,
            [this](int index) { split_->show_shares(index == 1); });
    card->header().addWidget(scale);
    split_stack_ =
        add_stack(*card,
                  new EmptyState("usage", tr("No run has been timed yet"),
                                 tr("Each run gets a bar of its queue, forwarding, device and host time.")),
                  split_);
    card->body().addWidget(split_->legend());
    return card;
}

QWidget* UsagePage::make_runs_card() {
    auto* card = new Card(role() == Role::student ? tr("Your runs") : tr("Runs"));
    card->body().setSpacing(space::tight);
    card->header().addWidget(run_count_);
    auto* table = new RecordTable(*runs_, "runs", {RunModel::program});
    table->setAccessibleName(tr("Runs"));
    table->sortByColumn(RunModel::run, Qt::DescendingOrder);
    table->setColumnHidden(RunModel::person, role() == Role::student);
    runs_stack_ = add_stack(*card,
                            new EmptyState("terminal", tr("No runs yet"),
                                           tr("Run a program from the Run page, or with “warproom run” in a "
                                              "terminal, and it is listed here.")),
                            table);
    return card;
}

void UsagePage::refresh() {
    show_runs();
    if (!fetch_timer_.isActive()) {
        fetch_utilisation();
    }
}

void UsagePage::show_runs() {
    const std::vector<Run>& runs = link().runs();
    runs_->set_runs(runs);
    runs_stack_->setCurrentIndex(runs.empty() ? 0 : 1);
    run_count_->setText(runs.size() < LabLink::kept_runs
                            ? QString()
                            : tr("The newest %1; “warproom usage” lists them all").arg(runs.size()));
    split_->set_runs(runs);
    split_stack_->setCurrentIndex(split_->runs().empty() ? 0 : 1);
}

void UsagePage::fetch_utilisation() {
    if (!isVisible()) {
        fetch_timer_.stop();
        return;
    }
    const int range_s = range_->currentData().toInt();
    fetch_timer_.start(std::chrono::seconds(std::clamp(range_s / chart_points, 2, 60)));
    if (std::exchange(fetching_, true)) {
        return;
    }
    const auto on_reply = [this, range_s](api::Utilisation reply) {
        fetching_ = false;
        if (range_s != range_->currentData().toInt()) {
            fetch_utilisation(); // this answers a choice that has since been changed
            return;
        }
        utilisation_->set_utilisation(std::move(reply));
        utilisation_stack_->setCurrentIndex(utilisation_->is_empty() ? 0 : 1);
    };
    // The banner says when the hub is away, and the timer tries again.
    link().ask(api::GetUtilisation{.last_s = static_cast<double>(range_s), .points = chart_points}, this,
               on_reply, [this](const Failure&) { fetching_ = false; });
}

} // namespace warproom::desktop

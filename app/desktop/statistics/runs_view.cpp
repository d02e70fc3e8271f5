#include "app/desktop/statistics/runs_view.hpp"

#include "app/desktop/charts/split_chart.hpp"
#include "app/desktop/models/run_model.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QComboBox>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

QStackedLayout* add_stack(Card& card, EmptyState* empty, QWidget* content) {
    auto* stack = new QStackedLayout;
    card.body().addLayout(stack, 1);
    stack->addWidget(empty);
    stack->addWidget(content);
    return stack;
}

} // namespace

RunsView::RunsView(Role role, QWidget* beside)
    : split_(new SplitChart), runs_(new RunModel(this)),
      show_all_(make_button(tr("Show all"), "show_all", "quiet")) {
    auto* column = make_column(space::medium, this);
    auto* charts = make_row(space::medium);
    charts->addWidget(beside, 1);
    charts->addWidget(make_split_card(), 1);
    column->addLayout(charts, 2);
    column->addWidget(make_runs_card(role), 3);
    show_all_->hide();
    connect(show_all_, &QPushButton::clicked, this, &RunsView::wants_all);
}

QWidget* RunsView::make_split_card() {
    auto* card = new Card(tr("Time of each run"));
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    card->body().setSpacing(space::tight);
    card->body().setContentsMargins(space::large, space::small, space::large, space::medium);
    auto* scale = new QComboBox;
    scale->setObjectName("scale");
    scale->setAccessibleName(tr("Scale"));
    scale->addItems({tr("As time"), tr("As shares")});
    connect(scale, &QComboBox::currentIndexChanged, this,
            [this](int index) { split_->show_shares(index == 1); });
    card->header().addWidget(scale);
    split_stack_ =
        add_stack(*card,
                  new EmptyState("usage", tr("No timed runs"),
                                 tr("Each run gets a bar of its queue, forwarding, device and host time.")),
                  split_);
    card->body().addWidget(split_->legend());
    return card;
}

QWidget* RunsView::make_runs_card(Role role) {
    auto* card = new Card;
    card->body().setSpacing(space::tight);
    count_->setObjectName("run_count");
    card->header().setSpacing(space::medium);
    card->header().addWidget(make_label(role == Role::student ? tr("Your runs") : tr("Runs"), "heading"));
    card->header().addWidget(count_, 1);
    card->header().addWidget(show_all_);
    auto* table = new RecordTable(*runs_, "runs", {RunModel::program});
    table->setAccessibleName(tr("Runs"));
    table->sortByColumn(RunModel::run, Qt::DescendingOrder);
    table->setColumnHidden(RunModel::person, role == Role::student);
    runs_stack_ = add_stack(*card,
                            new EmptyState("terminal", tr("No runs"),
                                           tr("Run a program from the Run page, or with “warproom run” in a "
                                              "terminal, and it is listed here.")),
                            table);
    return card;
}

void RunsView::show_runs(const api::FoundRuns& found, const QString& origin) {
    runs_->set_runs(found.runs);
    runs_stack_->setCurrentIndex(found.runs.empty() ? 0 : 1);
    const QString count = std::ssize(found.runs) < found.total
                              ? tr("The newest %L1 of %L2").arg(found.runs.size()).arg(found.total)
                              : tr("%L1 in all").arg(found.total);
    count_->setText(origin.isEmpty() ? count : count + " · " + origin);
    show_all_->setVisible(!origin.isEmpty());
    split_->set_runs(found.runs);
    split_stack_->setCurrentIndex(split_->runs().empty() ? 0 : 1);
}

} // namespace warproom::desktop

#include "app/desktop/study/exercises_page.hpp"

#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/study/own_runs.hpp"
#include "app/desktop/study/workspace.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QHeaderView>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

/// An exercise opens, and an exam begins, by the clock.
constexpr std::chrono::seconds clock_pause{15};

using Words = CourseworkWording;

} // namespace

class ExercisesPage::List : public Page {
    Q_DECLARE_TR_FUNCTIONS(ExercisesPage)

public:
    List(LabLink& link, const std::function<void(ReleaseId)>& open)
        : Page(link, tr("Exercises"),
               tr("Your work is saved to the hub as you go, and follows you to any PC.")),
          card_(new TableCard(
              tr("My exercises"), "exercises",
              {{tr("Exercise")}, {tr("Course")}, {tr("Deadline")}, {tr("State")}, {tr("Mark"), true}}, {0},
              new EmptyState("book", tr("No exercises yet"),
                             tr("They appear here when your instructor releases them. Meanwhile, "
                                "the Run page has examples.")))) {
        RecordTable& table = card_->table();
        table.sortByColumn(-1, Qt::AscendingOrder);
        table.setSelectionMode(QAbstractItemView::SingleSelection);
        table.horizontalHeader()->setMaximumSectionSize(360);
        card_
            ->add_action(
                tr("Open"), "open_exercise", TableCard::Needs::one,
                [open](const TableCard::Ids& ids) { open(ReleaseId{ids.front()}); }, true)
            ->setProperty("look", "primary");
        reason_->setObjectName("reason");
        card_->body().addWidget(reason_);
        reason_->hide();
        card_->on_selection([this] { reason_->hide(); });
        body().addWidget(card_, 3);
        body().addWidget(new OwnRuns(link, {}), 2);
        setFocusProxy(card_);
    }

    void show_exercises(const std::vector<api::MyExercise>& exercises) {
        const Timestamp now = link().now();
        std::vector<RecordModel::Row> rows;
        const api::MyExercise* next = nullptr;
        const auto urgency = [](const api::MyExercise& each) {
            return std::tuple{each.access != Access::open, !each.exam, each.mark.attempts > 0, !each.due,
                              each.due};
        };
        for (const api::MyExercise& each : exercises) {
            next = next == nullptr || urgency(each) < urgency(*next) ? &each : next;
            const QString deadline =
                each.due ? Words::time(link().lab(), *each.due) + "  ·  " + Words::distance(*each.due - now)
                         : tr("None");
            rows.push_back({number(each.release),
                            {{.text = each.exam ? tr("%1 (exam)").arg(text(each.title)) : text(each.title),
                              .icon = "book"},
                             {.text = each.course.empty() ? tr("Bundled") : text(each.course),
                              .faint = each.course.empty()},
                             {.text = deadline,
                              .sort_key = each.due.value_or(std::numeric_limits<double>::max()),
                              .faint = !each.due,
                              .tooltip = Words::terms(link().lab(), each, now)},
                             RecordModel::badge_cell(Words::state(each, now), text(each.reason.value_or(""))),
                             {Words::mark(each.mark), each.mark.points.value_or(-1)}}});
        }
        card_->set_rows(std::move(rows));
        if (card_->selected().empty() && next != nullptr) {
            card_->select({number(next->release)});
            if (isVisible()) {
                card_->setFocus();
            }
        }
    }

    void explain(const QString& reason) {
        reason_->setText(reason);
        reason_->show();
    }

private:
    TableCard* card_;
    QLabel* reason_ = make_paragraph({}, "error");
};

ExercisesPage::ExercisesPage(LabLink& link)
    : link_(link), stack_(new QStackedLayout(this)),
      list_(new List(link, [this](ReleaseId id) { open(id); })) {
    stack_->addWidget(list_);
    setFocusProxy(list_);
    const auto refresh_if_in_use = [this] {
        if (isVisible() || !workspaces_.empty()) {
            refresh();
        }
    };
    connect(&link_, &LabLink::exercises_changed, this, refresh_if_in_use);
    connect(&clock_, &QTimer::timeout, this, refresh_if_in_use);
    clock_.start(clock_pause);
}

void ExercisesPage::flush(const std::function<void()>& then) {
    const auto waiting = std::make_shared<std::size_t>(workspaces_.size() + 1);
    const auto one_less = [waiting, then] {
        if (--*waiting == 0) {
            then();
        }
    };
    for (const auto& [release, workspace] : workspaces_) {
        workspace->flush(one_less);
    }
    one_less();
}

void ExercisesPage::refresh() {
    link_.ask(
        api::ListMyExercises{}, this, [this](api::MyExercises reply) { show_exercises(std::move(reply)); },
        [this](const Failure& failure) {
            if (failure.cause() != Cause::unreachable) {
                list_->explain(failure.what());
            }
        });
}

void ExercisesPage::show_exercises(api::MyExercises reply) {
    exercises_ = std::move(reply.exercises);
    list_->show_exercises(exercises_);
    // One that is withdrawn, or hidden by an exam, does not stay in view.
    std::erase_if(workspaces_, [this](const auto& entry) {
        const auto& [release, workspace] = entry;
        const auto found = std::ranges::find(exercises_, release, &api::MyExercise::release);
        if (found != exercises_.end() && is_readable(*found)) {
            workspace->follow(*found);
            return false;
        }
        if (stack_->currentWidget() == workspace) {
            go_to(list_);
            list_->explain(found != exercises_.end()
                               ? text(found->reason.value_or(""))
                               : tr("That exercise has been withdrawn. Your work is kept."));
        }
        workspace->deleteLater();
        return true;
    });
}

void ExercisesPage::open(ReleaseId release) {
    const api::MyExercise& exercise = *std::ranges::find(exercises_, release, &api::MyExercise::release);
    if (!is_readable(exercise)) {
        list_->explain(text(exercise.reason.value_or("")));
        return;
    }
    Workspace*& workspace = workspaces_[release];
    if (workspace == nullptr) {
        workspace = new Workspace(link_, exercise);
        stack_->addWidget(workspace);
        connect(workspace, &Workspace::left, this, [this] {
            go_to(list_);
            refresh();
        });
    }
    workspace->fetch();
    go_to(workspace);
}

void ExercisesPage::go_to(QWidget* page) {
    stack_->setCurrentWidget(page);
    setFocusProxy(page);
    if (isVisible()) {
        page->setFocus();
    }
}

} // namespace warproom::desktop

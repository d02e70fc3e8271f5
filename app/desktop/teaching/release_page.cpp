#include "app/desktop/teaching/release_page.hpp"

#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/teaching/grid_card.hpp"
#include "app/desktop/teaching/release_dialogs.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QHeaderView>
#include <QListWidget>
#include <QStackedLayout>

#include <set>

namespace warproom::desktop {
namespace {

using Ids = TableCard::Ids;
using enum TableCard::Needs;

constexpr int aside_width = 300;

} // namespace

QString audience_of(const Release& release) {
    QStringList sections;
    for (const Terms& terms : release.terms) {
        if (!terms.section) {
            return release.course_name.empty() ? ReleasePage::tr("Everybody") : text(release.course_name);
        }
        sections << text(*terms.section);
    }
    return ReleasePage::tr("%1: %2").arg(text(release.course_name), sections.join(", "));
}

QString deadline_of(const api::Lab& lab, const Release& release) {
    std::set<std::optional<Timestamp>> deadlines;
    for (const Terms& terms : release.terms) {
        deadlines.insert(terms.due);
    }
    if (deadlines.empty() || !*deadlines.rbegin()) {
        return ReleasePage::tr("No deadline");
    }
    const QString last = CourseworkWording::time(lab, **deadlines.rbegin());
    return deadlines.size() == 1 ? last : ReleasePage::tr("By section, until %1").arg(last);
}

ReleasePage::ReleasePage(LabLink& link, const Release& release)
    : Page(link, text(release.title), {}), grid_{release} {
    QPushButton* back = make_button({}, "back", "", "back");
    back->setShortcut(QKeySequence(tr("Alt+Left")));
    back->setAccessibleName(tr("All releases"));
    back->setToolTip(tr("All releases (Alt+Left)"));
    connect(back, &QPushButton::clicked, this, &ReleasePage::left);
    actions().insertWidget(0, back);
    actions().insertSpacing(1, space::small);
    add_action(make_button(tr("Terms…"), "edit_terms", "", "calendar"),
               [this, &link] { edit_terms(link, grid_.release, this); });
    add_action(make_button(tr("Re-mark all…"), "remark_all", "", "restart"),
               [this] { dialogs().remark({}); });
    add_action(make_button(tr("Export marks…"), "export_marks", "primary", "export"),
               [this] { dialogs().export_marks(); });

    auto* aside = make_column(space::large);
    auto* columns = make_row(space::large);
    body().addLayout(columns, 1);
    columns->addLayout(grid_place_, 1);
    columns->addLayout(aside);
    make_grid();
    aside->addWidget(make_errors_card(), 1);
    aside->addWidget(make_tests_card(), 1);
    refresh_on(&LabLink::exercises_changed);
    refresh_on(&LabLink::acted);
}

QWidget* ReleasePage::make_errors_card() {
    auto* card = new Card(tr("Commonest errors"));
    card->setFixedWidth(aside_width);
    errors_ = new QListWidget;
    errors_->setObjectName("common_errors");
    errors_->setAccessibleName(
        tr("Commonest errors; choosing one selects its students, and Enter opens an example"));
    errors_->setWordWrap(true);
    errors_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    errors_->setVerticalScrollMode(QListWidget::ScrollPerPixel);
    errors_stack_ = new QStackedLayout;
    errors_stack_->addWidget(
        new EmptyState("tick", tr("None so far"), tr("They come from students’ checks and submissions.")));
    errors_stack_->addWidget(errors_);
    card->body().addLayout(errors_stack_, 1);
    connect(errors_, &QListWidget::itemSelectionChanged, this,
            [this] { choose_error(errors_->currentRow(), false); });
    connect(errors_, &QListWidget::activated, this,
            [this](const QModelIndex& index) { choose_error(index.row(), true); });
    return card;
}

QWidget* ReleasePage::make_tests_card() {
    auto* card = new Card;
    card->setFixedWidth(aside_width);
    tests_ = new RecordModel({{tr("Test")}, {tr("Passing"), true}}, this);
    auto* table = new RecordTable(*tests_, "test_totals", {0});
    table->setAccessibleName(tr("Tests"));
    table->sortByColumn(-1, Qt::AscendingOrder);
    table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 11);
    card->body().setSpacing(0);
    card->body().addWidget(table);
    return card;
}

void ReleasePage::make_grid() {
    clear_layout(*grid_place_);
    card_ = new GridCard(grid_.release.tests.size());
    card_->add_action(
        tr("Open"), "open_submission", one,
        [this](const Ids& ids) {
            const MarkRow row = rows_of(ids).at(0);
            dialogs().open(row, row.mark.best);
        },
        true);
    card_->add_action(tr("Extend…"), "extend", some,
                      [this](const Ids& ids) { dialogs().extend(rows_of(ids)); });
    card_->add_action(tr("Override…"), "override", one,
                      [this](const Ids& ids) { dialogs().override_mark(rows_of(ids).at(0)); });
    card_->add_action(tr("Re-mark…"), "remark", some,
                      [this](const Ids& ids) { dialogs().remark(rows_of(ids)); });
    card_->add_filter();
    card_->body().addWidget(
        make_line(tr("A filled tile is from the best attempt; a dashed one from the student’s own "
                     "last check. Point at one to read it."),
                  "caption"));
    grid_place_->addWidget(card_);
    setFocusProxy(card_);
}

// A big class changes faster than its grid can be fetched, so only one request is under way.
void ReleasePage::refresh() {
    is_stale_ = std::exchange(is_asking_, true);
    if (is_stale_) {
        return;
    }
    link().ask(
        api::GetGrid{grid_.release.id}, this,
        [this](api::Grid grid) {
            is_asking_ = false;
            show_grid(std::move(grid));
            if (is_stale_) {
                refresh();
            }
        },
        [this](const Failure& failure) {
            is_asking_ = false;
            if (failure.cause() != Cause::unreachable) {
                set_subtitle(failure.what());
            }
        });
}

void ReleasePage::show_grid(api::Grid grid) {
    const bool is_first = grid_.rows.empty();
    const bool has_new_tests = grid.release.tests.size() != grid_.release.tests.size();
    grid_ = std::move(grid);
    if (has_new_tests) {
        make_grid();
    }
    card_->show_grid(grid_, link().lab());
    if (is_first && isVisible()) {
        card_->setFocus();
    }
    show_errors();
    show_tests();

    const Release& release = grid_.release;
    const auto submitted =
        std::ranges::count_if(grid_.rows, [](const MarkRow& row) { return row.mark.attempts > 0; });
    QStringList facts{release.withdrawn ? tr("Withdrawn") : audience_of(release),
                      tr("Version %1").arg(release.version), deadline_of(link().lab(), release),
                      tr("%1 of %2 have submitted").arg(submitted).arg(grid_.rows.size())};
    set_subtitle(facts.join("  ·  "));
}

void ReleasePage::show_errors() {
    const QSignalBlocker quiet(errors_);
    const auto count = static_cast<int>(grid_.errors.size());
    while (errors_->count() > count) {
        delete errors_->takeItem(count);
    }
    for (int row = 0; row < count; ++row) {
        const CommonError& error = grid_.errors[row];
        if (row == errors_->count()) {
            errors_->addItem(QString());
        }
        const QString who =
            error.logins.size() == 1 ? tr("1 student") : tr("%1 students").arg(error.logins.size());
        errors_->item(row)->setText(who + '\n' + text(error.text));
    }
    errors_stack_->setCurrentIndex(count > 0 ? 1 : 0);
}

void ReleasePage::show_tests() {
    std::vector<RecordModel::Row> rows;
    for (const TestSummary& test : grid_.release.tests) {
        const std::size_t place = rows.size();
        int tried = 0;
        int passed = 0;
        for (const MarkRow& row : grid_.rows) {
            const auto verdict = place < row.verdicts.size() ? row.verdicts[place] : std::nullopt;
            tried += verdict && verdict != Verdict::skipped && verdict != Verdict::lab_failure ? 1 : 0;
            passed += verdict == Verdict::passed ? 1 : 0;
        }
        const QString about = (test.hidden ? tr("%1, hidden. Points: %2") : tr("%1. Points: %2"))
                                  .arg(text(test.name), CourseworkWording::points(test.points));
        rows.push_back(
            {std::ssize(rows),
             {{.text = tr("%1   %2").arg(place + 1).arg(text(test.name)),
               .faint = test.hidden,
               .tooltip = about},
              {tried > 0 ? CourseworkWording::points(passed, tried) : Wording::unknown(), passed}}});
    }
    tests_->set_rows(std::move(rows));
}

void ReleasePage::choose_error(int row, bool opens) {
    if (row < 0 || row >= std::ssize(grid_.errors)) {
        return;
    }
    const CommonError& error = grid_.errors[row];
    const std::set<std::string> logins(error.logins.begin(), error.logins.end());
    Ids ids;
    for (const MarkRow& student : grid_.rows) {
        if (logins.contains(student.person.login)) {
            ids.push_back(number(student.person.id));
        }
    }
    card_->select(ids);
    if (opens && error.example) {
        link().ask(api::OpenSubmission{*error.example}, this, [this](const api::OpenedSubmission& opened) {
            for (const MarkRow& student : rows_of({number(opened.submission.person)})) {
                dialogs().open(student, opened.submission.id);
            }
        });
    }
}

std::vector<MarkRow> ReleasePage::rows_of(const Ids& ids) const {
    std::vector<MarkRow> rows;
    std::ranges::copy_if(grid_.rows, std::back_inserter(rows), [&ids](const MarkRow& row) {
        return std::ranges::count(ids, number(row.person.id)) > 0;
    });
    return rows;
}

} // namespace warproom::desktop

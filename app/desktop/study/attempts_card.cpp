#include "app/desktop/study/attempts_card.hpp"

#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/study/test_results.hpp"
#include "app/desktop/widgets/indicators.hpp"

#include <QComboBox>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

using Words = CourseworkWording;

QString describe(const api::Lab& lab, const Submission& submission, const Mark& mark) {
    QStringList facts{AttemptsCard::tr("Attempt %1").arg(submission.attempt),
                      Words::time(lab, submission.time)};
    if (submission.points) {
        facts << Words::points(*submission.points, submission.possible.value_or(0));
    }
    if (submission.days_late > 0) {
        facts << Words::lateness(submission);
    }
    if (mark.best == submission.id && mark.attempts > 1) {
        facts << AttemptsCard::tr("best");
    }
    return facts.join("  ·  ");
}

} // namespace

AttemptsCard::AttemptsCard(LabLink& link, ReleaseId release, std::optional<PersonId> person)
    : link_(link), request_{release, person}, state_(new Badge), attempts_(new QComboBox),
      results_(new TestResults), unmarked_(new EmptyState("send", {}, {})), content_(new QStackedLayout) {
    heading_->setObjectName("mark");
    state_->setObjectName("marking_state");
    reason_->setObjectName("mark_reason");
    receipt_->setObjectName("receipt");
    receipt_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    attempts_->setObjectName("attempts");
    attempts_->setAccessibleName(tr("Attempt"));
    attempts_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    header().addWidget(heading_);
    header().addSpacing(space::tight);
    header().addWidget(state_);
    header().addStretch();
    header().addStrut(34);
    body().setSpacing(space::small);
    for (QWidget* part : std::initializer_list<QWidget*>{reason_, trouble_, attempts_, receipt_}) {
        body().addWidget(part);
        part->hide();
    }
    body().addLayout(content_, 1);
    content_->addWidget(unmarked_);
    content_->addWidget(results_);

    connect(results_, &TestResults::finding_chosen, this, &AttemptsCard::finding_chosen);
    connect(attempts_, &QComboBox::activated, this,
            [this] { show_attempt(SubmissionId{attempts_->currentData().toLongLong()}); });
    connect(&link_, &LabLink::exercises_changed, this, [this] {
        if (isVisible()) {
            refresh();
        }
    });
}

void AttemptsCard::show_attempt(SubmissionId attempt) {
    wanted_ = attempt;
    refresh();
}

void AttemptsCard::refresh() {
    link_.ask(
        request_, this, [this](const api::Attempts& attempts) { show_list(attempts); },
        [this](const Failure& failure) { show_trouble(failure); });
}

void AttemptsCard::show_list(const api::Attempts& attempts) {
    const std::vector<Submission>& all = attempts.submissions;
    trouble_->hide();
    show_mark(attempts.mark);
    attempts_->setVisible(!all.empty());
    receipt_->setVisible(!all.empty());
    if (all.empty()) {
        unmarked_->set_words(tr("Nothing handed in yet"),
                             request_.person
                                 ? QString()
                                 : tr("Submit has your work marked on every test, hidden ones too. "
                                      "You may submit again, and your best attempt counts."));
        return;
    }
    // Entries are changed in place, as the list may be open.
    for (int row = 0; const Submission& each : all) {
        if (row == attempts_->count()) {
            attempts_->addItem({}, static_cast<qlonglong>(number(each.id)));
        }
        attempts_->setItemText(row++, describe(link_.lab(), each, attempts.mark));
    }
    const Submission* wanted = find_by_id(all, wanted_);
    const Submission& shown = wanted != nullptr ? *wanted : all.back();
    attempts_->setCurrentIndex(static_cast<int>(&shown - all.data()));
    show_receipt(shown);
    if (const std::pair fresh{shown.id, shown.times_marked}; std::exchange(opened_, fresh) != fresh) {
        link_.ask(
            api::OpenSubmission{shown.id}, this,
            [this](const api::OpenedSubmission& opened) { show_results(opened); },
            [this](const Failure& failure) {
                opened_ = {};
                content_->setCurrentWidget(unmarked_);
                show_trouble(failure);
            });
    }
}

void AttemptsCard::show_mark(const Mark& mark) {
    mark_ = mark;
    heading_->setText(mark.points ? tr("Mark: %1").arg(Words::mark(mark)) : tr("No mark yet"));
    if (const std::optional<Override>& set = mark.overridden) {
        reason_->setText(tr("Set by %1: %2").arg(text(set->by), text(set->comment).simplified()));
    } else {
        reason_->setText(tr("After a penalty of %1% for lateness.").arg(Words::points(mark.penalty_percent)));
    }
    reason_->setVisible(mark.overridden || mark.penalty_percent > 0);
}

void AttemptsCard::show_receipt(const Submission& submission) {
    state_->set_status(submission.state == MarkingState::marked ? Status{tr("Marked"), "tick", Tone::good}
                       : submission.state == MarkingState::marking
                           ? Status{tr("Being marked"), "play", Tone::accent}
                           : Status{tr("Waiting to be marked"), "clock", Tone::warning});
    QStringList facts{tr("Receipt %1").arg(number(submission.id)),
                      tr("SHA-256 %1…").arg(text(submission.digest).left(16))};
    if (submission.machine) {
        facts << tr("from %1").arg(text(*submission.machine));
    }
    if (submission.version > 1) {
        facts << tr("marked on version %1").arg(*submission.version);
    }
    receipt_->setText(facts.join("  ·  "));
    receipt_->setToolTip(text(submission.digest));
    unmarked_->set_words(tr("The hub has this attempt"),
                         submission.delay ? text(*submission.delay)
                                          : tr("Its results appear here once it is marked."));
}

void AttemptsCard::show_results(const api::OpenedSubmission& opened) {
    emit files_shown(opened.files);
    content_->setCurrentIndex(opened.marking ? 1 : 0);
    if (opened.marking) {
        std::vector<ShownTest> tests;
        for (const MarkedTest& test : opened.marking->tests) {
            tests.push_back({text(test.name),
                             test.hidden,
                             test.points,
                             {test.verdict, test.detail, test.difference},
                             text(test.errors)});
        }
        results_->show_tests(std::move(tests), text(opened.marking->compiler_errors));
    }
}

// The window's banner tells of a hub that is away.
void AttemptsCard::show_trouble(const Failure& failure) {
    trouble_->setText(failure.what());
    trouble_->setVisible(failure.cause() != Cause::unreachable);
}

} // namespace warproom::desktop

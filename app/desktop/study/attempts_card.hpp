#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/source/findings.hpp"
#include "app/desktop/widgets/parts.hpp"
#include "core/protocol/coursework/routes.hpp"

class QComboBox;

namespace warproom::desktop {

class Badge;
class TestResults;

/// One student's mark for a release, and each attempt with its receipt and its tests. Live while in view.
class AttemptsCard : public Card {
    Q_OBJECT

public:
    /// Without `person`, one's own.
    AttemptsCard(LabLink& link, ReleaseId release, std::optional<PersonId> person);

    /// Until this is called, the latest is shown.
    void show_attempt(SubmissionId attempt);
    void refresh();
    const Mark& mark() const { return mark_; }

signals:
    void files_shown(const warproom::Files& files);
    void finding_chosen(const warproom::desktop::Finding& finding);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void show_list(const api::Attempts& attempts);
    void show_mark(const Mark& mark);
    void show_receipt(const Submission& submission);
    void show_results(const api::OpenedSubmission& opened);
    void show_trouble(const Failure& failure);

    LabLink& link_;
    api::ListAttempts request_;
    Mark mark_;
    SubmissionId wanted_{};
    std::pair<SubmissionId, int> opened_{}; ///< and how often it had been marked

    QLabel* heading_ = make_label({}, "heading");
    Badge* state_;
    QLabel* reason_ = make_paragraph({}, "");
    QLabel* trouble_ = make_paragraph({}, "error");
    QComboBox* attempts_;
    QLabel* receipt_ = make_paragraph({}, "caption");
    TestResults* results_;
    EmptyState* unmarked_;
    QStackedLayout* content_;
};

} // namespace warproom::desktop

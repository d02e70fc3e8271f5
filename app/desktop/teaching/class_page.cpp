#include "app/desktop/teaching/class_page.hpp"

#include "app/desktop/teaching/release_dialogs.hpp"
#include "app/desktop/teaching/release_page.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "app/desktop/widgets/table_card.hpp"
#include "core/protocol/upkeep/routes.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

using Ids = TableCard::Ids;
using enum TableCard::Needs;

class ReleaseList : public Page {
    Q_DECLARE_TR_FUNCTIONS(ReleaseList)

public:
    ReleaseList(LabLink& link, const std::function<void(const Release&)>& open)
        : Page(link, tr("Class"), tr("Release exercises, watch the class do them, and export the marks.")),
          card_(new TableCard(
              tr("Releases"), "releases",
              {{tr("Exercise")},
               {tr("Goes to")},
               {tr("Deadline")},
               {tr("State")},
               {tr("Version"), true},
               {tr("Submitted"), true}},
              {0},
              new EmptyState("marks", tr("Nothing is released yet"),
                             tr("Release one of the bundled exercises, or a folder of your own.")))) {
        card_->table().sortByColumn(-1, Qt::AscendingOrder);
        card_->table().setSelectionMode(QAbstractItemView::SingleSelection);
        card_->table().horizontalHeader()->setMaximumSectionSize(280);
        term_->setObjectName("term");
        term_->setAccessibleName(tr("Term"));
        term_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        term_->addItem(tr("This term"));
        actions().addWidget(term_);
        term_->hide();
        QPushButton* const add = add_action(
            make_button(tr("Release an exercise…"), "release", "primary", "plus"), [this] { release({}); });
        card_->add_action(
            tr("Open"), "open_release", one, [this, open](const Ids& ids) { open(chosen(ids)); }, true);
        const std::array changing{
            add,
            card_->add_action(tr("Terms…"), "edit_terms", one,
                              [this, &link](const Ids& ids) { edit_terms(link, chosen(ids), this); }),
            card_->add_action(tr("New version…"), "new_version", one,
                              [this](const Ids& ids) { release(chosen(ids)); }),
            card_->add_action(tr("Withdraw…"), "withdraw", one,
                              [this](const Ids& ids) { withdraw(chosen(ids)); })};
        connect(term_, &QComboBox::currentIndexChanged, this, [this, changing] {
            for (QPushButton* button : changing) {
                button->setVisible(!shows_archive());
            }
            refresh();
        });
        body().addWidget(card_, 1);
        setFocusProxy(card_);
        refresh_on(&LabLink::exercises_changed);
        refresh_on(&LabLink::acted);
    }

    void refresh() override {
        const auto show = [this](api::Releases reply) { show_releases(std::move(reply.releases)); };
        const auto complain = [this](const Failure& failure) {
            if (failure.cause() != Cause::unreachable) {
                emit link().refused(failure.what());
            }
        };
        if (shows_archive()) {
            link().ask(api::ListArchivedReleases{TermId{term_->currentData().toLongLong()}}, this, show,
                       complain);
        } else {
            link().ask(api::ListReleases{}, this, show, complain);
        }
        link().ask(
            api::ListTerms{}, this, [this](const api::ArchivedTerms& all) { offer_terms(all.terms); },
            complain);
    }

private:
    bool shows_archive() const { return term_->currentIndex() > 0; }

    /// The newest first.
    void offer_terms(const std::vector<ArchivedTerm>& terms) {
        for (const ArchivedTerm& term : terms) {
            if (const qlonglong id = number(term.id); term_->findData(id) < 0) {
                term_->insertItem(1, text(term.name), id);
                term_->show();
            }
        }
    }

    const Release& chosen(const Ids& ids) const { return *find_by_id(releases_, ReleaseId{ids.front()}); }

    Status state_of(const Release& release) const {
        const Timestamp now = link().now();
        const auto all = [&release](auto holds) { return std::ranges::all_of(release.terms, holds); };
        if (shows_archive()) {
            return {tr("Archived"), "calendar", Tone::neutral};
        }
        if (release.withdrawn) {
            return {tr("Withdrawn"), "cross", Tone::neutral};
        }
        if (release.unmarked > 0) {
            return {tr("%1 to mark").arg(release.unmarked), "clock", Tone::accent};
        }
        if (all([now](const Terms& terms) { return terms.opens > now; })) {
            return {tr("Not open yet"), "clock", Tone::neutral};
        }
        if (all([now](const Terms& terms) { return terms.due && *terms.due < now; })) {
            return {tr("Past its deadline"), "stop", Tone::neutral};
        }
        return {tr("Open"), "play", Tone::good};
    }

    void show_releases(std::vector<Release> releases) {
        releases_ = std::move(releases);
        std::vector<RecordModel::Row> rows;
        for (const Release& each : releases_) {
            const bool is_exam = std::ranges::any_of(each.terms, &Terms::is_exam);
            rows.push_back({number(each.id),
                            {{.text = is_exam ? tr("%1 (exam)").arg(text(each.title)) : text(each.title),
                              .icon = "book"},
                             {audience_of(each)},
                             {deadline_of(link().lab(), each),
                              each.terms.empty() ? 0 : each.terms.front().due.value_or(0)},
                             RecordModel::badge_cell(state_of(each)),
                             RecordModel::number_cell(each.version),
                             RecordModel::number_cell(each.students)}});
        }
        card_->set_rows(std::move(rows));
        if (find_by_id(releases_, wanted_) != nullptr) {
            card_->select({number(std::exchange(wanted_, {}))});
        } else if (card_->selected().empty() && !releases_.empty()) {
            card_->select({number(releases_.back().id)});
        }
    }

    void release(const std::optional<Release>& earlier) {
        release_exercise(link(), earlier, this, [this](ReleaseId id) {
            wanted_ = id;
            refresh();
        });
    }

    void withdraw(const Release& release) {
        Dialog::confirm(this, tr("Withdraw %1?").arg(text(release.title)),
                        tr("Students no longer see it. Their work and marks stay, and saving its terms "
                           "releases it again."),
                        tr("Withdraw"), [this, id = release.id](Dialog& dialog) {
                            dialog.submit(link(), api::SetTerms{id});
                        });
    }

    TableCard* card_;
    QComboBox* term_ = new QComboBox;
    std::vector<Release> releases_;
    ReleaseId wanted_{};
};

} // namespace

ClassPage::ClassPage(LabLink& link) {
    auto* stack = new QStackedLayout(this);
    const auto go_to = [this, stack](QWidget* page) {
        stack->setCurrentWidget(page);
        setFocusProxy(page);
        page->setFocus();
    };
    stack->addWidget(new ReleaseList(link, [this, &link, stack, go_to](const Release& release) {
        auto* page = new ReleasePage(link, release);
        stack->addWidget(page);
        go_to(page);
        connect(page, &ReleasePage::left, this, [stack, go_to, page] {
            go_to(stack->widget(0));
            page->deleteLater();
        });
    }));
    setFocusProxy(stack->widget(0));
}

} // namespace warproom::desktop

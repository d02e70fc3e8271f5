#include "app/desktop/manage/manage_page.hpp"

#include "app/desktop/slurm/slurm_page.hpp"
#include "app/desktop/upkeep/upkeep_page.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "app/desktop/widgets/table_card.hpp"

#include <QStackedLayout>

namespace warproom::desktop {
namespace {

class AuditPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(AuditPage)

public:
    explicit AuditPage(LabLink& link)
        : Page(link, tr("Audit log"), tr("Who changed what, when and from where. Nobody can edit it.")),
          entries_(new TableCard(
              tr("Entries"), "audit",
              {{tr("When")}, {tr("Who")}, {tr("From")}, {tr("Action")}, {tr("Subject")}}, {4},
              new EmptyState("info", tr("The log is empty"), tr("Administrative acts appear here.")))) {
        entries_->table().sortByColumn(0, Qt::DescendingOrder);
        entries_->add_filter();
        body().addWidget(entries_, 1);
        setFocusProxy(entries_);
        add_action(older_, [this] {
            wanted_ = std::min(wanted_ * 4, most);
            refresh();
        });
        add_action(make_button(tr("Refresh"), "refresh_audit"), [this] { refresh(); });
        older_->hide();
    }

    void refresh() override {
        link().ask(api::GetAuditLog{wanted_}, this, [this](const api::AuditLog& log) { show_log(log); });
    }

private:
    static constexpr int most = 32'000;

    void show_log(const api::AuditLog& log) {
        std::vector<RecordModel::Row> rows;
        qlonglong id = 0;
        for (const AuditEntry& entry : log.entries) {
            id = std::max(id + 1, qRound64(entry.time * 1e6)); // entries have none of their own
            rows.push_back({id,
                            {{Wording::moment(entry.time), id},
                             RecordModel::optional_cell(entry.person, Wording::unknown()),
                             {text(entry.address)},
                             {text(entry.action)},
                             {text(entry.subject)}}});
        }
        older_->setVisible(std::ssize(rows) == wanted_ && wanted_ < most);
        entries_->set_rows(std::move(rows));
    }

    TableCard* entries_;
    QPushButton* older_ = make_button(tr("Load older entries"), "older_entries");
    int wanted_ = 500;
};

} // namespace

ManagePage::ManagePage(LabLink& link) {
    auto* pages = new QStackedLayout;
    auto* tabs = new Switch("tab", *pages);
    auto* column = make_column(0, this);
    column->addWidget(tabs);
    column->addLayout(pages, 1);
    tabs->add(tr("Courses"), "go_courses", make_courses_page(link));
    tabs->add(tr("People"), "go_people", make_people_page(link));
    tabs->add(tr("Timetable"), "go_timetable", make_timetable_page(link));
    if (link.identity().person.role == Role::admin) {
        tabs->add(tr("Pools"), "go_pools", make_pools_page(link));
        tabs->add(tr("Servers and PCs"), "go_machines", make_machines_page(link));
        tabs->add(tr("Slurm"), "go_slurm", make_slurm_page(link));
        tabs->add(tr("Join codes"), "go_join_codes", make_join_codes_page(link));
        tabs->add(tr("Upkeep"), "go_upkeep", make_upkeep_page(link));
        tabs->add(tr("Audit log"), "go_audit", new AuditPage(link));
    }
}

} // namespace warproom::desktop

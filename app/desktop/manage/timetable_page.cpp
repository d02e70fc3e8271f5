#include "app/desktop/manage/manage_page.hpp"
#include "app/desktop/manage/week_grid.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/table_card.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QTimeEdit>
#include <QTimeZone>

namespace warproom::desktop {
namespace {

using Ids = TableCard::Ids;

/// Who may use what: always, or with `weekly` on the days that are ticked.
class AssignmentDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(AssignmentDialog)

public:
    AssignmentDialog(LabLink& link, const std::optional<WeeklyTime>& weekly, QWidget* parent)
        : Dialog(weekly ? tr("Reserve every week") : tr("Assign from now on"), "assignment_dialog", parent),
          link_(link) {
        QHBoxLayout* row = add_row();
        QComboBox* kind = add_choice(tr("For"), "holder_kind", row);
        kind->addItems({tr("A course or a section"), tr("A person"), tr("A lab PC")});
        holder_ = add_choice(tr("Which"), "holder", row);
        connect(kind, &QComboBox::currentIndexChanged, this, &AssignmentDialog::list_holders);
        list_holders(0);

        grant_ = add_choice(tr("Pool or device"), "grant");
        for (const Pool& pool : link.lab().pools) {
            grants_.push_back({.pool = pool.id});
        }
        for (const Device& device : link.lab().devices) {
            grants_.push_back({.device = device.id});
        }
        for (const Assignment& grant : grants_) {
            grant_->addItem(Wording::grant(link.lab(), grant));
        }
        if (weekly) {
            ask_times(*weekly);
        } else {
            add_note(tr("It replaces their other assignment outside the timetable."));
        }
        open_with(weekly ? tr("Reserve") : tr("Assign"), [this] { save(); });
    }

private:
    void list_holders(int kind) {
        holder_->clear();
        holders_.clear();
        const auto offer = [this](const QString& name, const api::Assign& holder) {
            holder_->addItem(name);
            holders_.push_back(holder);
        };
        for (const Course& course : link_.courses()) {
            if (kind == 0 && may_manage(link_.identity().person, course)) {
                offer(text(course.name), {.course = course.id});
                for (const QString& section : Wording::sections(course)) {
                    offer(Wording::group(course, section.toStdString()),
                          {.course = course.id, .section = section.toStdString()});
                }
            }
        }
        for (const Person& person : link_.lab().people) {
            if (kind == 1) {
                offer(Wording::person(person), {.person = person.id});
            }
        }
        for (const Machine& machine : link_.lab().machines) {
            if (kind == 2 && machine.kind == MachineKind::pc) {
                offer(text(machine.name), {.machine = machine.id});
            }
        }
    }

    void ask_times(const WeeklyTime& time) {
        auto* days = make_row(space::medium, new QWidget);
        for (int weekday = 1; weekday <= 7; ++weekday) {
            QCheckBox* day =
                days_.emplace_back(new QCheckBox(QLocale().dayName(weekday, QLocale::ShortFormat)));
            day->setObjectName(QString("day_%1").arg(weekday));
            day->setChecked(weekday == time.weekday);
            days->addWidget(day);
        }
        add_field(tr("On"), "days", days->parentWidget());
        QHBoxLayout* row = add_row();
        const auto add_time = [&](const QString& caption, const char* name, int minute) {
            auto* field = new QTimeEdit(QTime(0, 0).addSecs(minute * 60));
            field->setDisplayFormat("HH:mm");
            field->setButtonSymbols(QTimeEdit::NoButtons);
            add_field(caption, name, field, row);
            return field;
        };
        from_ = add_time(tr("From"), "from", time.from_minute);
        to_ = add_time(tr("Until"), "until", time.to_minute);
        add_note(tr("In the lab’s time zone, %1. Slots that they leave idle are lent to others.")
                     .arg(text(link_.lab().time_zone)));
    }

    void save() {
        if (holders_.empty() || grants_.empty()) {
            show_error(grants_.empty() ? tr("The lab has no devices yet. An admin adds a GPU server.")
                                       : tr("There is none of this kind yet. Choose another under “For”."));
            return;
        }
        api::Assign request = holders_.at(holder_->currentIndex());
        request.pool = grants_.at(grant_->currentIndex()).pool;
        request.device = grants_.at(grant_->currentIndex()).device;
        if (days_.empty()) {
            submit(link_, request);
            return;
        }
        const int from = from_->time().msecsSinceStartOfDay() / 60'000;
        const int until = to_->time().msecsSinceStartOfDay() / 60'000;
        std::vector<api::Assign> requests;
        for (int weekday = 1; weekday <= 7; ++weekday) {
            request.weekly = {weekday, from, until == 0 ? 24 * 60 : until};
            if (days_.at(weekday - 1)->isChecked()) {
                requests.push_back(request);
            }
        }
        if (requests.empty()) {
            show_error(tr("Tick at least one day."));
        } else if (request.weekly->to_minute <= from) {
            show_error(tr("It must end after it begins. For a night, make one reservation on each day."));
        } else {
            // After a refusal of one day, the days before it are there already.
            std::erase_if(requests, [this](const api::Assign& each) { return exists(each); });
            submit(link_, requests);
        }
    }

    bool exists(const api::Assign& request) const {
        const auto facts = [](const auto& each) {
            const WeeklyTime time = each.weekly.value_or(WeeklyTime{});
            return std::tuple(each.person, each.machine, each.course, each.section, each.pool, each.device,
                              time.weekday, time.from_minute, time.to_minute);
        };
        return std::ranges::any_of(link_.lab().assignments,
                                   [&](const Assignment& each) { return facts(each) == facts(request); });
    }

    LabLink& link_;
    std::vector<api::Assign> holders_;
    std::vector<Assignment> grants_;
    QComboBox* holder_;
    QComboBox* grant_;
    std::vector<QCheckBox*> days_;
    QTimeEdit* from_ = nullptr;
    QTimeEdit* to_ = nullptr;
};

class TimetablePage : public Page {
    Q_DECLARE_TR_FUNCTIONS(TimetablePage)

public:
    explicit TimetablePage(LabLink& link)
        : Page(link, tr("Timetable"), tr("Drag over free time to reserve it, or assign a pool for good.")),
          list_(new TableCard(tr("Assignments"), "assignments", {{tr("When")}, {tr("For")}, {tr("Uses")}},
                              {1},
                              new EmptyState("calendar", tr("Nothing is assigned yet"),
                                             tr("Nobody can run a program until something is.")))) {
        const auto reserve = [this, &link](const WeeklyTime& time) {
            new AssignmentDialog(link, time, this);
        };
        add_action(make_button(tr("Assign…"), "assign_always"),
                   [this, &link] { new AssignmentDialog(link, std::nullopt, this); });
        add_action(make_button(tr("Reserve…"), "reserve", "primary", "plus"),
                   [reserve] { reserve({1, 9 * 60, 11 * 60}); });
        list_->add_action(tr("Remove…"), "unassign", TableCard::Needs::some,
                          [this](const Ids& ids) { remove(ids); });
        list_->add_filter();
        list_->setFixedWidth(470);
        list_->on_selection([this] { week_->set_selection(list_->selected()); });
        connect(week_, &WeekGrid::time_chosen, this, reserve);
        connect(week_, &WeekGrid::block_chosen, this, [this](qlonglong id) { list_->select({id}); });

        auto* card = new Card(tr("Every week"));
        zone_->setObjectName("time_zone");
        card->header().addStrut(34);
        card->header().addWidget(zone_);
        if (is_admin()) {
            QPushButton* change = make_button(tr("Change…"), "change_zone", "quiet");
            connect(change, &QPushButton::clicked, this, [this] { change_zone(); });
            card->header().addWidget(change);
        }
        card->body().setSpacing(space::tight);
        card->body().addWidget(week_, 1);
        auto* columns = make_row(space::large);
        columns->addWidget(card, 1);
        columns->addWidget(list_);
        body().addLayout(columns, 1);
        refresh_on(&LabLink::lab_changed);
        refresh_on(&LabLink::courses_changed);
    }

    void refresh() override {
        const api::Lab& lab = link().lab();
        std::vector<RecordModel::Row> rows;
        std::vector<WeekGrid::Block> blocks;
        QStringList holders;
        for (const Assignment& assignment : lab.assignments) {
            const RecordModel::Cell who = holder(assignment);
            const QString grant = Wording::grant(lab, assignment);
            // Reservations in the order of the week, then courses, people and PCs.
            RecordModel::Cell when{.text = tr("Always"),
                                   .sort_key = QString("8 %1 %2").arg(assignment.course   ? "1"
                                                                      : assignment.person ? "2"
                                                                                          : "3",
                                                                      who.text),
                                   .faint = true};
            if (const auto& time = assignment.weekly) {
                when = {Wording::weekly(*time), QString("%1 %2").arg(time->weekday).arg(time->from_minute)};
                if (!holders.contains(who.text)) {
                    holders << who.text;
                }
                blocks.push_back({number(assignment.id), *time, who.text, grant,
                                  static_cast<std::size_t>(holders.indexOf(who.text))});
            }
            rows.push_back({number(assignment.id), {when, who, {grant}}});
        }
        list_->set_rows(std::move(rows));
        const QTimeZone zone(QByteArray::fromStdString(lab.time_zone));
        const QDateTime now =
            QDateTime::fromSecsSinceEpoch(qRound64(link().now()), zone.isValid() ? zone : QTimeZone::utc());
        const int minute = now.time().msecsSinceStartOfDay() / 60'000;
        week_->set_blocks(std::move(blocks), {now.date().dayOfWeek(), minute, minute});
        zone_->setText(tr("%1, where it is %2").arg(text(lab.time_zone), Wording::time_of_day(minute)));
    }

private:
    RecordModel::Cell holder(const Assignment& assignment) const {
        const api::Lab& lab = link().lab();
        if (assignment.course_name) {
            return {.text = Wording::group({.name = *assignment.course_name}, assignment.section),
                    .icon = "course"};
        }
        if (const Person* person = find_by_id(lab.people, assignment.person.value_or(PersonId{}))) {
            return {.text = text(person->login), .icon = "person", .tooltip = Wording::person(*person)};
        }
        if (const Machine* pc = find_by_id(lab.machines, assignment.machine.value_or(MachineId{}))) {
            return {.text = text(pc->name), .icon = "pc"};
        }
        return {.text = tr("Someone else"), .faint = true};
    }

    void remove(const Ids& ids) {
        std::vector<api::Unassign> requests;
        QStringList losses;
        for (const qlonglong id : ids) {
            if (const Assignment* each = find_by_id(link().lab().assignments, AssignmentId{id})) {
                requests.push_back({each->id});
                const QString loss =
                    tr("%1 for %2").arg(Wording::grant(link().lab(), *each), holder(*each).text);
                losses << (each->weekly ? tr("%1 on %2").arg(loss, Wording::weekly(*each->weekly)) : loss);
            }
        }
        Dialog::confirm(
            this,
            ids.size() == 1 ? tr("Remove this assignment?") : tr("Remove %1 assignments?").arg(ids.size()),
            tr("This takes away %1. Programs that are running go on.").arg(Wording::some_of(losses)),
            tr("Remove"), [this, requests](Dialog& dialog) { dialog.submit(link(), requests); });
    }

    void change_zone() {
        auto* dialog = new Dialog(tr("The lab’s time zone"), "zone_dialog", this);
        QStringList zones;
        for (const QByteArray& zone : QTimeZone::availableTimeZoneIds()) {
            if (zone.contains('/') || zone == "UTC") {
                zones << zone;
            }
        }
        const QLineEdit* name =
            dialog->add_text_or_choice(tr("Time zone"), "zone", zones, text(link().lab().time_zone));
        dialog->add_note(tr("Reservations keep their times of day, and follow this zone’s summer time."));
        dialog->open_with(tr("Save"),
                          [this, dialog, name] { dialog->submit(link(), api::SetTimeZone{typed(*name)}); });
    }

    TableCard* list_;
    WeekGrid* week_ = new WeekGrid;
    QLabel* zone_ = make_line({}, "caption");
};

} // namespace

Page* make_timetable_page(LabLink& link) {
    return new TimetablePage(link);
}

} // namespace warproom::desktop

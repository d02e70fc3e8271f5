#include "app/desktop/teaching/terms_form.hpp"

#include "app/desktop/study/coursework_wording.hpp"

#include <QCheckBox>
#include <QDateTimeEdit>
#include <QDoubleSpinBox>
#include <QListWidget>

#include <set>

namespace warproom::desktop {
namespace {

constexpr int most_room_buttons = 4;

Timestamp days_ahead(const LabLink& link, int days, QTime time) {
    const QTimeZone zone = CourseworkWording::zone(link.lab());
    const QDate today = QDateTime::fromSecsSinceEpoch(qRound64(link.now()), zone).date();
    return static_cast<Timestamp>(QDateTime(today.addDays(days), time, zone).toSecsSinceEpoch());
}

int tick_height(const QWidget& list) {
    return list.fontMetrics().height() + 14;
}

} // namespace

QListWidget* make_tick_list(const char* name, int rows) {
    auto* list = new QListWidget;
    list->setObjectName(name);
    list->setFlow(QListView::LeftToRight);
    list->setWrapping(true);
    list->setResizeMode(QListView::Adjust);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setFixedHeight(rows * tick_height(*list) + 12);
    return list;
}

void fill_tick_list(QListWidget& list, const std::vector<Dialog::Tick>& ticks) {
    list.clear();
    int width = 0;
    for (const Dialog::Tick& tick : ticks) {
        width = std::max(width, list.fontMetrics().horizontalAdvance(tick.words));
    }
    for (const Dialog::Tick& tick : ticks) {
        auto* item = new QListWidgetItem(tick.words, &list);
        item->setSizeHint({width + 52, tick_height(list)});
        item->setData(Qt::UserRole, tick.id);
        item->setCheckState(tick.ticked ? Qt::Checked : Qt::Unchecked);
    }
}

TimeField::TimeField(const QString& caption, const char* name, const api::Lab& lab, Timestamp suggestion)
    : zone_(CourseworkWording::zone(lab)), is_set_(new QCheckBox(caption)), edit_(new QDateTimeEdit) {
    is_set_->setObjectName(QString(name) + "_set");
    edit_->setObjectName(name);
    edit_->setAccessibleName(caption);
    edit_->setTimeSpec(
        Qt::UTC); // it holds what the lab's clocks read, which this machine's zone must not shift
    edit_->setDisplayFormat("d MMM yyyy  HH:mm");
    edit_->setCalendarPopup(true);
    edit_->setEnabled(false);
    auto* column = make_column(space::tight, this);
    column->addWidget(is_set_);
    column->addWidget(edit_);
    connect(is_set_, &QCheckBox::toggled, edit_, &QWidget::setEnabled);
    show_time(suggestion);
}

std::optional<Timestamp> TimeField::time() const {
    if (!is_set_->isChecked()) {
        return std::nullopt;
    }
    edit_->interpretText();
    // One that was not touched keeps its seconds.
    const QTime minute(edit_->time().hour(), edit_->time().minute());
    return edit_->dateTime() == shown_as_
               ? shown_
               : static_cast<Timestamp>(QDateTime(edit_->date(), minute, zone_).toSecsSinceEpoch());
}

void TimeField::set_time(std::optional<Timestamp> time) {
    is_set_->setChecked(time.has_value());
    if (time) {
        show_time(*time);
    }
}

void TimeField::require() {
    is_set_->setChecked(true);
}

void TimeField::show_time(Timestamp time) {
    const QDateTime there = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(time), zone_);
    edit_->setDateTime({there.date(), there.time(), Qt::UTC});
    shown_ = time;
    shown_as_ = edit_->dateTime();
}

TermsForm::TermsForm(const LabLink& link)
    : opens_(new TimeField(tr("Opens at a set time"), "opens", link.lab(), days_ahead(link, 1, {9, 0}))),
      due_(new TimeField(tr("Has a deadline"), "due", link.lab(), days_ahead(link, 7, {23, 59}))),
      closes_(new TimeField(tr("Takes no work after"), "closes", link.lab(), days_ahead(link, 14, {23, 59}))),
      penalty_(new QDoubleSpinBox), exam_(new QCheckBox(tr("It is an exam, on chosen PCs only"))),
      pcs_(make_tick_list("exam_pcs", 3)) {
    auto* times = make_row(space::medium);
    for (TimeField* field : {opens_, due_, closes_}) {
        times->addWidget(field, 3);
    }
    penalty_->setObjectName("penalty");
    penalty_->setButtonSymbols(QDoubleSpinBox::NoButtons);
    penalty_->setRange(0, 100);
    penalty_->setDecimals(1);
    penalty_->setSuffix(tr(" %"));
    times->addLayout(make_field(tr("Lost for each day late"), penalty_), 2);
    exam_->setObjectName("exam");
    auto* column = make_column(space::small, this);
    column->addLayout(times);
    column->addWidget(
        make_line(tr("Times are in the lab’s zone, %1.").arg(text(link.lab().time_zone)), "caption"));
    column->addSpacing(space::tight);
    column->addWidget(exam_);
    column->addWidget(make_exam_part(link.lab()));
    due_->set_time(days_ahead(link, 7, {23, 59}));
}

QWidget* TermsForm::make_exam_part(const api::Lab& lab) {
    std::vector<Dialog::Tick> ticks;
    std::map<std::string, std::set<qlonglong>> rooms;
    std::set<qlonglong> all;
    for (const Machine& machine : lab.machines) {
        if (machine.kind == MachineKind::pc) {
            ticks.push_back({text(machine.name), number(machine.id)});
            all.insert(number(machine.id));
            if (machine.seat) {
                rooms[machine.seat->room].insert(number(machine.id));
            }
        }
    }
    std::ranges::sort(ticks, comes_before, &Dialog::Tick::words);
    fill_tick_list(*pcs_, ticks);
    pcs_->setAccessibleName(tr("The exam’s PCs"));

    auto* part = new QWidget;
    auto* column = make_column(space::tight, part);
    auto* row = make_row(0);
    column->addWidget(pcs_);
    column->addLayout(row);
    row->addWidget(
        make_line(tr("Meanwhile its students cannot reach their earlier work on the hub."), "caption"), 1);
    const auto offer = [&](const QString& words, const char* name, const std::set<qlonglong>& ids) {
        QPushButton* button = make_button(plain_entry(words), name, "quiet");
        connect(button, &QPushButton::clicked, this, [this, ids] {
            for (int at = 0; at < pcs_->count(); ++at) {
                QListWidgetItem& item = *pcs_->item(at);
                item.setCheckState(ids.contains(item.data(Qt::UserRole).toLongLong()) ? Qt::Checked
                                                                                      : Qt::Unchecked);
            }
        });
        row->addWidget(button);
    };
    for (int count = 0; const auto& [room, ids] : rooms) {
        if (count++ < most_room_buttons) {
            offer(text(room), "tick_room", ids);
        }
    }
    offer(tr("All"), "tick_all", all);
    offer(tr("None"), "tick_none", {});
    part->hide();
    connect(exam_, &QCheckBox::toggled, part, &QWidget::setVisible);
    connect(exam_, &QCheckBox::clicked, this, [this](bool is_exam) {
        if (is_exam) { // it needs both
            opens_->require();
            due_->require();
        }
    });
    return part;
}

Terms TermsForm::terms() const {
    Terms terms{.opens = opens_->time(),
                .due = due_->time(),
                .closes = closes_->time(),
                .late_percent = penalty_->value()};
    if (exam_->isChecked()) {
        for (const qlonglong id : Dialog::ticked_ids(*pcs_)) {
            terms.exam_pcs.push_back(MachineId{id});
        }
        if (terms.exam_pcs.empty()) {
            throw Failure(Cause::bad_input, tr("Tick the PCs on which the exam is sat.").toStdString());
        }
    }
    return terms;
}

void TermsForm::set_terms(const Terms& terms) {
    opens_->set_time(terms.opens);
    due_->set_time(terms.due);
    closes_->set_time(terms.closes);
    penalty_->setValue(terms.late_percent);
    exam_->setChecked(terms.is_exam());
    for (int at = 0; at < pcs_->count(); ++at) {
        const MachineId id{pcs_->item(at)->data(Qt::UserRole).toLongLong()};
        pcs_->item(at)->setCheckState(std::ranges::count(terms.exam_pcs, id) > 0 ? Qt::Checked
                                                                                 : Qt::Unchecked);
    }
}

} // namespace warproom::desktop

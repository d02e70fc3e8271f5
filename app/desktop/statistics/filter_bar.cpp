#include "app/desktop/statistics/filter_bar.hpp"

#include "app/desktop/widgets/dialog.hpp"

#include <QAbstractItemView>
#include <QComboBox>
#include <QDateEdit>
#include <QTimeZone>

namespace warproom::desktop {
namespace {

constexpr double shortest_period_s = 30;
constexpr int day = 86400;

template <class Id>
std::optional<Id> chosen_id(const QComboBox& box) {
    return box.currentIndex() > 0 ? std::optional(Id{box.currentData().toLongLong()}) : std::nullopt;
}

QTimeZone zone_of(const LabLink& link) {
    const QTimeZone zone(QByteArray::fromStdString(link.lab().time_zone));
    return zone.isValid() ? zone : QTimeZone::systemTimeZone();
}

} // namespace

FilterBar::FilterBar(LabLink& link) : link_(link) {
    auto* row = make_row(space::small, this);
    period_ = add_box("period", tr("Period"), tr("All time"));
    period_->addItem(tr("Last 15 minutes"), 15 * 60);
    period_->addItem(tr("Last hour"), 3600);
    period_->addItem(tr("Last 24 hours"), day);
    period_->addItem(tr("Last 7 days"), 7 * day);
    period_->addItem(tr("Last 30 days"), 30 * day);
    period_->addItem(tr("Choose dates…"), -1);
    row->setStretch(0, 3);
    zoom_back_ = make_button(tr("Zoom back"), "zoom_back", "quiet");
    row->addWidget(zoom_back_);
    course_ = add_box("course_filter", tr("Course"), tr("All courses"));
    person_ = add_box("person_filter", tr("Person"), tr("Everyone"));
    exercise_ = add_box("exercise_filter", tr("Exercise"), tr("All exercises"));
    pool_ = add_box("pool_filter", tr("Pool"), tr("All pools"));
    machine_ = add_box("machine_filter", tr("Machine"), tr("All machines"));
    for (QComboBox* box : {course_, person_, exercise_, pool_, machine_}) {
        connect(box, &QComboBox::currentIndexChanged, this, &FilterBar::changed);
    }
    if (link.identity().person.role == Role::student) {
        course_->hide();
        person_->hide();
        row->addStretch(4);
    }
    connect(period_, &QComboBox::currentIndexChanged, this, &FilterBar::choose_period);
    connect(zoom_back_, &QPushButton::clicked, this, [this] {
        zooms_.pop_back();
        show_period();
        emit changed();
    });
    show_period();
    setFocusProxy(period_);
}

QComboBox* FilterBar::add_box(const char* name, const QString& title, const QString& all) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    box->addItem(all);
    static_cast<QBoxLayout*>(layout())->addWidget(box, 2);
    return box;
}

api::UseFilter FilterBar::filter() const {
    api::UseFilter filter{.course = chosen_id<CourseId>(*course_),
                          .pool = chosen_id<PoolId>(*pool_),
                          .machine = chosen_id<MachineId>(*machine_),
                          .person = chosen_id<PersonId>(*person_)};
    if (exercise_->currentIndex() > 0) {
        filter.exercise = exercise_->currentText().toStdString();
    }
    if (!zooms_.empty()) {
        std::tie(filter.from, filter.to) = zooms_.back();
    } else if (preset_ > 0) {
        filter.from = link_.now() - period_->itemData(preset_).toInt();
    }
    return filter;
}

QString FilterBar::period_words(Period period) const {
    const QDateTime from = QDateTime::fromSecsSinceEpoch(qRound64(period.first), zone_of(link_));
    const QDateTime to = QDateTime::fromSecsSinceEpoch(qRound64(period.second), zone_of(link_));
    const QLocale words;
    if (from.secsTo(to) > 3LL * day) {
        return tr("%1 – %2").arg(
            words.toString(from, from.date().year() == to.date().year() ? "d MMM" : "d MMM yyyy"),
            words.toString(to.addSecs(-1), "d MMM yyyy"));
    }
    return tr("%1 – %2").arg(words.toString(from, "d MMM HH:mm"),
                             words.toString(to, from.date() == to.date() ? "HH:mm" : "d MMM HH:mm"));
}

QString FilterBar::describe(Timestamp from, Timestamp to) const {
    QStringList parts{tr("%1 (%2)").arg(period_words({from, to}), text(link_.lab().time_zone))};
    for (const QComboBox* box : {course_, person_, exercise_, pool_, machine_}) {
        if (box->currentIndex() > 0) {
            parts << tr("%1: %2").arg(box->accessibleName(), box->currentText());
        }
    }
    return parts.join(" · ");
}

void FilterBar::offer(QComboBox& box, Choices choices) {
    std::ranges::sort(choices, comes_before, &Choices::value_type::first);
    Choices offered;
    for (int index = 1; index < box.count(); ++index) {
        offered.emplace_back(box.itemText(index), box.itemData(index));
    }
    if (offered == choices || box.view()->isVisible()) {
        return;
    }
    const QVariant chosen = box.currentData();
    {
        const QSignalBlocker quiet(box);
        box.model()->removeRows(1, box.count() - 1);
        for (const auto& [name, value] : choices) {
            box.addItem(name, value);
        }
        box.setCurrentIndex(chosen.isValid() ? std::max(0, box.findData(chosen)) : 0);
    }
    if (box.currentData() != chosen) {
        emit changed();
    }
}

void FilterBar::show_lab() {
    const auto choices_of = [](const auto& records, auto name) {
        Choices choices;
        for (const auto& record : records) {
            choices.emplace_back(text(record.*name), qlonglong{number(record.id)});
        }
        return choices;
    };
    offer(*course_, choices_of(link_.courses(), &Course::name));
    offer(*person_, choices_of(link_.lab().people, &Person::login));
    offer(*pool_, choices_of(link_.lab().pools, &Pool::name));
    // A GPU server may have an agent of the same name.
    std::vector<Machine> machines = link_.lab().machines;
    for (Machine& machine : machines) {
        if (machine.kind == MachineKind::server) {
            machine.name = tr("%1 (server)").arg(text(machine.name)).toStdString();
        }
    }
    offer(*machine_, choices_of(machines, &Machine::name));
}

void FilterBar::show_exercises(const std::vector<std::string>& exercises) {
    Choices choices;
    for (const std::string& exercise : exercises) {
        choices.emplace_back(text(exercise), text(exercise));
    }
    offer(*exercise_, choices);
}

void FilterBar::zoom(Timestamp from, Timestamp to) {
    const double lacking = std::max(0.0, shortest_period_s - (to - from));
    const Timestamp end = std::min(to + lacking / 2, link_.now());
    zooms_.emplace_back(std::max(0.0, std::min(from - lacking / 2, end - shortest_period_s)), end);
    show_period();
    emit changed();
}

void FilterBar::choose_period() {
    if (period_->currentData() == -1) {
        show_period();
        ask_for_dates();
        return;
    }
    preset_ = period_->currentIndex();
    zooms_.clear();
    show_period();
    emit changed();
}

void FilterBar::show_period() {
    const QSignalBlocker quiet(period_);
    const int own_place = period_->findData(-1) + 1;
    period_->removeItem(own_place);
    if (!zooms_.empty()) {
        period_->addItem(period_words(zooms_.back()));
    }
    period_->setCurrentIndex(zooms_.empty() ? preset_ : own_place);
    zoom_back_->setVisible(!zooms_.empty());
}

void FilterBar::ask_for_dates() {
    auto* dialog = new Dialog(tr("Choose dates"), "dates", this, 380);
    QHBoxLayout* row = dialog->add_row();
    const auto add_date = [&](const QString& caption, const char* name, Timestamp time) {
        auto* field = new QDateEdit(QDateTime::fromSecsSinceEpoch(qRound64(time), zone_of(link_)).date());
        field->setDisplayFormat("yyyy-MM-dd");
        field->setButtonSymbols(QAbstractSpinBox::NoButtons);
        field->setDateRange({1971, 1, 1}, {2199, 1, 1});
        dialog->add_field(caption, name, field, row);
        return field;
    };
    const api::UseFilter now = filter();
    QDateEdit* first = add_date(tr("First day"), "first_day", now.from.value_or(link_.now() - 120 * day));
    QDateEdit* last = add_date(tr("Last day"), "last_day", now.to.value_or(link_.now()) - 1);
    dialog->open_with(tr("Show"), [this, dialog, first, last] {
        if (last->date() < first->date()) {
            dialog->show_error(tr("The last day is before the first. Change one of them."));
            return;
        }
        zooms_ = {Period(first->date().startOfDay(zone_of(link_)).toSecsSinceEpoch(),
                         last->date().addDays(1).startOfDay(zone_of(link_)).toSecsSinceEpoch())};
        dialog->accept();
        show_period();
        emit changed();
    });
}

} // namespace warproom::desktop

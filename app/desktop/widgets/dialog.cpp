#include "app/desktop/widgets/dialog.hpp"

#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>

namespace warproom::desktop {

Dialog::Dialog(const QString& title, const char* name, QWidget* parent, int width) : QDialog(parent) {
    setObjectName(name);
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    auto* column = make_column(space::medium, this);
    column->setContentsMargins(space::page, space::large + 4, space::page, space::large + 4);
    column->setSizeConstraint(QLayout::SetFixedSize);
    column->addStrut(width);
    column->addWidget(make_line(title, "heading"));
    column->addLayout(body_);
    column->addWidget(error_);
    column->addSpacing(space::tight);
    column->addLayout(buttons_);
    buttons_->addStretch();
    error_->setObjectName("error");
    error_->hide();
}

void Dialog::confirm(QWidget* parent, const QString& question, const QString& loss, const QString& verb,
                     const std::function<void(Dialog&)>& act) {
    auto* dialog = new Dialog(question, "confirmation", parent);
    QLabel* words = make_paragraph(loss, "");
    words->setObjectName("loss");
    dialog->body().addWidget(words);
    dialog->open_with(verb, [dialog, act] { act(*dialog); }, "danger")->setDefault(false);
    // A stray Enter must not destroy anything.
    dialog->findChild<QPushButton*>("close")->setFocus();
}

void Dialog::add_field(const QString& caption, const char* name, QWidget* field, QBoxLayout* row) {
    field->setObjectName(name);
    (row != nullptr ? row : body_)->addLayout(make_field(caption, field), row != nullptr ? 1 : 0);
}

QLineEdit* Dialog::add_text(const QString& caption, const char* name, const QString& value,
                            const QString& hint) {
    auto* field = new QLineEdit(value);
    field->setPlaceholderText(hint);
    add_field(caption, name, field);
    return field;
}

QComboBox* Dialog::add_choice(const QString& caption, const char* name, QBoxLayout* row) {
    auto* choice = new QComboBox;
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setMaxVisibleItems(14);
    add_field(caption, name, choice, row);
    return choice;
}

QLineEdit* Dialog::add_text_or_choice(const QString& caption, const char* name, const QStringList& choices,
                                      const QString& value) {
    QComboBox* choice = add_choice(caption, "");
    choice->setEditable(true);
    choice->setInsertPolicy(QComboBox::NoInsert);
    choice->setCompleter(nullptr); // it would turn a new name into an old one that begins the same
    choice->addItems(choices);
    choice->setCurrentIndex(static_cast<int>(choices.indexOf(value)));
    choice->setEditText(value);
    choice->lineEdit()->setObjectName(name);
    return choice->lineEdit();
}

QSpinBox* Dialog::add_number(const QString& caption, const char* name, int value, int least, int most,
                             QBoxLayout* row) {
    auto* field = new QSpinBox;
    field->setButtonSymbols(QSpinBox::NoButtons);
    field->setRange(std::min(least, value), std::max(most, value));
    field->setValue(value);
    add_field(caption, name, field, row);
    return field;
}

QListWidget* Dialog::add_ticks(const QString& caption, const char* name, const std::vector<Tick>& ticks) {
    auto* list = new QListWidget;
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const int row_height = fontMetrics().height() + 18;
    for (const Tick& tick : ticks) {
        auto* item = new QListWidgetItem(tick.words, list);
        item->setSizeHint({0, row_height});
        item->setData(Qt::UserRole, tick.id);
        item->setCheckState(tick.ticked ? Qt::Checked : Qt::Unchecked);
    }
    list->setFixedHeight(qRound(std::clamp<double>(list->count(), 2, 4.5) * row_height) + 12);
    add_field(caption, name, list);
    return list;
}

std::vector<qlonglong> Dialog::ticked_ids(const QListWidget& list) {
    std::vector<qlonglong> ids;
    for (int row = 0; row < list.count(); ++row) {
        if (list.item(row)->checkState() == Qt::Checked) {
            ids.push_back(list.item(row)->data(Qt::UserRole).toLongLong());
        }
    }
    return ids;
}

QHBoxLayout* Dialog::add_row() {
    auto* row = make_row(space::medium);
    body_->addLayout(row);
    return row;
}

void Dialog::add_note(const QString& words) {
    body_->addWidget(make_paragraph(words, "caption"));
}

void Dialog::add_close_button(const QString& words) {
    QPushButton* button = make_button(words, "close");
    connect(button, &QPushButton::clicked, this, &QDialog::reject);
    buttons_->addWidget(button);
}

QPushButton* Dialog::open_with(const QString& verb, const std::function<void()>& act, const char* look) {
    add_close_button(tr("Cancel"));
    QPushButton* save = make_button(verb, "save", look);
    buttons_->addWidget(save);
    save->setDefault(true);
    connect(save, &QPushButton::clicked, this, [this, act] {
        if (!waiting_) {
            act();
        }
    });
    open();
    return save;
}

void Dialog::show_error(const QString& message) {
    set_waiting(false);
    error_->setText(message);
    error_->setVisible(!message.isEmpty());
}

// The button is not disabled, which would move the keyboard's focus.
void Dialog::set_waiting(bool waiting) {
    waiting_ = waiting;
    setCursor(waiting ? Qt::BusyCursor : Qt::ArrowCursor);
    error_->hide();
}

std::string typed(const QLineEdit& field) {
    return field.text().trimmed().toStdString();
}

} // namespace warproom::desktop

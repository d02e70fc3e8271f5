#include "app/desktop/own_controls.hpp"

#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/rail.hpp"

#include <QApplication>
#include <QLineEdit>

#include <ranges>

namespace warproom::desktop {
namespace {

constexpr qsizetype most_in_banner = 3;

} // namespace

OwnControls::OwnControls(LabLink& link, Rail& rail, QWidget* window)
    : QObject(window), link_(link), window_(window), hand_(rail.add_tool("hand", "hand", {})),
      messages_(rail.add_tool("messages", "message", tr("Messages"))) {
    QPushButton* dismiss = make_button(tr("Dismiss"), "dismiss_message");
    banner_ = new Banner("message", Tone::accent, dismiss, "message");
    hand_->setCheckable(true);
    connect(hand_, &QPushButton::clicked, this, &OwnControls::toggle_hand);
    connect(messages_, &QPushButton::clicked, this, &OwnControls::list_messages);
    connect(dismiss, &QPushButton::clicked, this, [this] {
        read_until_ = link_.lab().messages.back().time;
        banner_->hide();
    });
    connect(&rail, &Rail::password_chosen, this, [this] {
        link_.ask(api::WhoAmI{}, this,
                  [this](const api::Identity& self) { change_password(self.has_password); });
    });
    connect(&link, &LabLink::lab_changed, this, &OwnControls::refresh);
    connect(&link, &LabLink::state_changed, this, &OwnControls::refresh);
    refresh();
}

bool OwnControls::hand_is_up() const {
    return std::ranges::count(link_.lab().hands, link_.identity().person.id, &RaisedHand::person) > 0;
}

void OwnControls::refresh() {
    const bool signed_in = link_.state() != LabLink::State::signed_out && !link_.lab().people.empty();
    if (!signed_in) {
        read_until_ = 0; // the next person at this PC has read nothing
    }
    hand_->setVisible(signed_in && link_.identity().person.role == Role::student);
    hand_->setText(hand_is_up() ? tr("Lower my hand") : tr("Raise my hand"));
    hand_->setChecked(hand_is_up());
    messages_->setVisible(signed_in && !link_.lab().messages.empty());
    show_new_messages();
}

void OwnControls::show_new_messages() {
    QStringList lines;
    for (const Message& message : link_.lab().messages) {
        if (!messages_->isHidden() && message.time > read_until_) {
            lines << tr("%1: %2").arg(text(message.from), text(message.text).simplified());
        }
    }
    const QString words = lines.last(std::min(lines.size(), most_in_banner)).join('\n');
    if (words.isEmpty()) {
        banner_->hide();
    } else if (banner_->isHidden() || words != banner_->accessibleName()) {
        banner_->show_message(words);
        QApplication::alert(window_); // a student is mostly in an editor
    }
}

void OwnControls::toggle_hand() {
    hand_->setChecked(hand_is_up()); // it changes once the hub has agreed
    if (hand_is_up()) {
        link_.change(std::vector{api::LowerHand{link_.identity().person.id}}, this);
        return;
    }
    auto* dialog = new Dialog(tr("Raise my hand"), "hand_dialog", window_);
    const QLineEdit* note =
        dialog->add_text(tr("What is it about?"), "note", {}, tr("You may leave this empty"));
    dialog->add_note(tr("Your instructor sees your name, your PC and how long you have waited."));
    dialog->open_with(tr("Raise"),
                      [this, dialog, note] { dialog->submit(link_, api::RaiseHand{typed(*note)}); });
}

void OwnControls::list_messages() {
    auto* dialog = new Dialog(tr("Messages of the last hour"), "messages_dialog", window_);
    auto* column = make_column(2);
    for (const Message& message : std::views::reverse(link_.lab().messages)) {
        QLabel* words = make_paragraph(text(message.text), "");
        words->setObjectName("message_text");
        words->setTextInteractionFlags(Qt::TextSelectableByMouse);
        column->addWidget(make_line(text(message.from) + " · " + Wording::moment(message.time), "caption"));
        column->addWidget(words);
        column->addSpacing(space::medium);
    }
    column->addStretch();
    QWidget* list = make_scrolling(column);
    list->setFixedHeight(260);
    dialog->body().addWidget(list);
    dialog->add_close_button(tr("Close"));
    dialog->open();
}

void OwnControls::change_password(bool has_password) {
    auto* dialog = new Dialog(tr("Change my password"), "password_dialog", window_, 400);
    const auto add_secret = [dialog](const QString& caption, const char* name, const QString& hint = {}) {
        QLineEdit* field = dialog->add_text(caption, name, {}, hint);
        field->setEchoMode(QLineEdit::Password);
        return field;
    };
    const QLineEdit* current =
        has_password ? add_secret(tr("Current password"), "current_password") : nullptr;
    const QLineEdit* chosen = add_secret(tr("New password"), "new_password", tr("At least 8 characters"));
    const QLineEdit* repeated = add_secret(tr("The new password again"), "repeated_password");
    dialog->add_note(tr("This signs you out everywhere else."));
    dialog->open_with(tr("Change password"), [this, dialog, current, chosen, repeated] {
        if (chosen->text() != repeated->text()) {
            dialog->show_error(tr("The two new passwords differ."));
            return;
        }
        dialog->submit(link_, api::ChangePassword{current != nullptr ? current->text().toStdString() : "",
                                                  chosen->text().toStdString()});
    });
}

} // namespace warproom::desktop

#include "app/desktop/pages/entrance.hpp"

#include <QLineEdit>

namespace warproom::desktop {

Entrance::Entrance(LabLink& link)
    : link_(link), retry_(make_button(tr("Try again now"), "retry_connecting")), code_(new QLineEdit),
      submit_(make_button(tr("Sign in"), "sign_in", "primary")) {
    setObjectName("entrance");
    explanation_->setObjectName("explanation");
    explanation_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    error_->setObjectName("error");
    error_->hide();
    code_->setObjectName("code");
    code_->setAccessibleName(tr("Sign-in code"));
    code_->setPlaceholderText(tr("Paste the code here"));
    auto* fields = make_column(space::small, form_);
    fields->setContentsMargins(0, space::small, 0, 0);
    fields->addWidget(make_label(tr("Sign-in code"), "caption"));
    fields->addWidget(code_);
    fields->addWidget(error_);
    fields->addSpacing(space::tight);
    fields->addWidget(submit_);

    auto* card = new Card;
    card->setFixedWidth(460);
    card->body().setContentsMargins(36, 36, 36, 36);
    card->body().addWidget(make_picture(themed_icon("logo"), 48));
    card->body().addWidget(title_);
    card->body().addWidget(explanation_);
    card->body().addWidget(retry_);
    card->body().addWidget(form_);
    auto* row = make_row(0);
    row->addStretch();
    row->addWidget(card);
    row->addStretch();
    auto* column = make_column(0, this);
    column->addStretch(2);
    column->addLayout(row);
    column->addStretch(3);

    connect(retry_, &QPushButton::clicked, &link_, &LabLink::retry);
    connect(submit_, &QPushButton::clicked, this, &Entrance::sign_in);
    connect(code_, &QLineEdit::returnPressed, submit_, &QPushButton::click);
    connect(&link_, &LabLink::state_changed, this, &Entrance::show_state);
    show_state();
}

void Entrance::show_state() {
    using State = LabLink::State;
    const State state = link_.state();
    const bool away = state == State::away || state == State::stopped;
    if (state == State::signed_out) {
        title_->setText(tr("Sign in to the lab"));
        explanation_->setText(
            tr("This machine belongs to a lab that does not know who you are. Your instructor "
               "or the lab’s admin can give you a sign-in code."));
    } else if (away) {
        title_->setText(tr("The lab is not answering"));
        explanation_->setText(link_.reason());
    } else if (state == State::starting) {
        title_->setText(tr("Starting your lab…"));
        explanation_->setText(
            tr("No shared lab is set up here, so Warproom is starting one on this machine."));
    } else {
        title_->setText(tr("Connecting…"));
        explanation_->setText(tr("Looking for your lab."));
    }
    retry_->setVisible(away);
    // A code also leads out of a sign-in to a hub that has moved or been set up anew.
    form_->setVisible(away || state == State::signed_out);
    submit_->setEnabled(true);
    if (state == State::signed_out) {
        code_->setFocus();
    } else if (state == State::connected) {
        code_->clear();
    }
}

void Entrance::sign_in() {
    submit_->setEnabled(false);
    error_->hide();
    link_.sign_in(code_->text(), [this](const Failure& failure) {
        error_->setText(failure.what());
        error_->show();
        submit_->setEnabled(true);
        code_->setFocus();
    });
}

} // namespace warproom::desktop

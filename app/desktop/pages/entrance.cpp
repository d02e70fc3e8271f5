#include "app/desktop/pages/entrance.hpp"

#include "app/desktop/pages/sign_in_form.hpp"
#include "app/desktop/setup/doctor_page.hpp"

namespace warproom::desktop {

Entrance::Entrance(LabLink& link)
    : link_(link), retry_(make_button(tr("Try again now"), "retry_connecting")),
      examine_(make_button(tr("Find out why"), "find_out_why")), form_(new SignInForm(link)) {
    setObjectName("entrance");
    setFocusProxy(form_);
    explanation_->setObjectName("explanation");
    explanation_->setTextInteractionFlags(Qt::TextSelectableByMouse);

    auto* card = new Card;
    card->setFixedWidth(460);
    card->body().setContentsMargins(36, 28, 36, 24);
    card->body().addWidget(make_picture(themed_icon("logo"), 48));
    card->body().addWidget(title_);
    card->body().addWidget(explanation_);
    auto* ways_on = make_row(space::small);
    ways_on->addWidget(retry_, 1);
    ways_on->addWidget(examine_, 1);
    card->body().addLayout(ways_on);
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
    connect(examine_, &QPushButton::clicked, this, [this] { open_doctor(link_.home(), window()); });
    connect(&link_, &LabLink::state_changed, this, &Entrance::show_state);
    show_state();
}

void Entrance::show_state() {
    using State = LabLink::State;
    const State state = link_.state();
    const bool away = state == State::away || state == State::stopped;
    if (state == State::signed_out) {
        title_->setText(tr("Sign in to the lab"));
        explanation_->setText(tr("Use the login and password that you have for this lab. The first time, use "
                                 "the first code from your instructor."));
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
    examine_->setVisible(away);
    // A code also leads out of a sign-in to a hub that has moved or been set up anew.
    form_->setVisible(away || state == State::signed_out);
    if (state == State::connected) {
        form_->clear();
    } else {
        form_->show_way(away ? SignInForm::Way::sign_in_code : SignInForm::Way::password);
    }
}

} // namespace warproom::desktop

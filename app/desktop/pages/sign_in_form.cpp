#include "app/desktop/pages/sign_in_form.hpp"

#include <QCheckBox>
#include <QLineEdit>

namespace warproom::desktop {

SignInForm::SignInForm(LabLink& link)
    : link_(link), keep_(new QCheckBox(tr("Stay signed in for 30 days (not on a shared PC)"))),
      submit_(make_button({}, "sign_in", "primary")) {
    login_ = add_field("your_login", tr("Login"), {});
    password_ = add_field("password", tr("Password"), {}, true);
    first_code_ = add_field("first_code", tr("First code"), tr("The 12 letters and digits on your slip"));
    new_password_ = add_field("new_password", tr("Choose a password"), tr("At least 8 characters"), true);
    repeated_ = add_field("repeated_password", tr("The password again"), {}, true);
    code_ = add_field("code", tr("Sign-in code"), tr("Paste the code that starts with warproom:"));
    keep_->setObjectName("keep");
    error_->setObjectName("error");
    column_->addWidget(keep_);
    column_->addWidget(error_);
    column_->addSpacing(space::tight);
    column_->addWidget(submit_);
    column_->addLayout(ways_);
    add_way("use_password", tr("I have a password"), Way::password);
    add_way("use_first_code", tr("I have a first code"), Way::first_code);
    add_way("use_code", tr("Paste a sign-in code"), Way::sign_in_code);
    connect(submit_, &QPushButton::clicked, this, &SignInForm::submit);
    show_way(Way::password);
}

QLineEdit* SignInForm::add_field(const char* name, const QString& caption, const QString& hint, bool secret) {
    auto* holder = new QWidget;
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(caption);
    field->setPlaceholderText(hint);
    field->setEchoMode(secret ? QLineEdit::Password : QLineEdit::Normal);
    auto* lines = make_column(space::tight, holder);
    lines->addWidget(make_label(caption, "caption"));
    lines->addWidget(field);
    column_->addWidget(holder);
    connect(field, &QLineEdit::returnPressed, submit_, &QPushButton::click);
    return field;
}

void SignInForm::add_way(const char* name, const QString& words, Way way) {
    QPushButton* button = make_button(words, name, "quiet");
    ways_->addWidget(button);
    way_buttons_.emplace_back(way, button);
    connect(button, &QPushButton::clicked, this, [this, way] { show_way(way); });
}

void SignInForm::show_way(Way way) {
    way_ = way;
    login_->parentWidget()->setVisible(way != Way::sign_in_code);
    password_->parentWidget()->setVisible(way == Way::password);
    for (const QLineEdit* field : {first_code_, new_password_, repeated_}) {
        field->parentWidget()->setVisible(way == Way::first_code);
    }
    code_->parentWidget()->setVisible(way == Way::sign_in_code);
    keep_->setVisible(way != Way::sign_in_code);
    for (const auto& [other, button] : way_buttons_) {
        button->setVisible(other != way);
    }
    error_->hide();
    submit_->setText(way == Way::first_code ? tr("Set the password and sign in") : tr("Sign in"));
    submit_->setEnabled(true);
    setFocusProxy(way == Way::sign_in_code ? code_ : login_);
    if (isVisible()) {
        setFocus();
    }
}

void SignInForm::clear() {
    for (QLineEdit* field : findChildren<QLineEdit*>()) {
        field->setText({}); // unlike clear(), this cannot be undone
    }
    keep_->setChecked(false);
    error_->hide();
}

void SignInForm::refuse(const QString& message) {
    error_->setText(message);
    error_->show();
    submit_->setEnabled(true);
}

void SignInForm::submit() {
    submit_->setEnabled(false);
    error_->hide();
    if (way_ == Way::sign_in_code) {
        link_.sign_in(code_->text(), [this](const Failure& failure) {
            refuse(failure.what());
            code_->setFocus();
        });
        return;
    }
    const bool first = way_ == Way::first_code;
    const Credentials credentials{
        login_->text().trimmed().toStdString(), (first ? new_password_ : password_)->text().toStdString(),
        first ? std::optional(first_code_->text().toStdString()) : std::nullopt, keep_->isChecked()};
    if (credentials.login.empty()) {
        refuse(tr("Type your login."));
        login_->setFocus();
    } else if (credentials.password.empty()) {
        refuse(tr("Type a password."));
        (first ? new_password_ : password_)->setFocus();
    } else if (first && new_password_->text() != repeated_->text()) {
        refuse(tr("The two passwords differ."));
        repeated_->setFocus();
    } else {
        link_.sign_in(credentials, [this, first](const Failure& failure) {
            refuse(failure.what());
            password_->setText({});
            (first ? first_code_ : password_)->setFocus();
        });
    }
}

} // namespace warproom::desktop

#pragma once

#include "app/desktop/widgets/parts.hpp"

#include <QDialog>

namespace warproom::desktop {

/// A heading, a body, room for an error and a row of buttons. It deletes itself when it is closed.
class Dialog : public QDialog {
public:
    Dialog(const QString& title, const char* name, QWidget* parent) : QDialog(parent) {
        setObjectName(name);
        setWindowTitle(title);
        setAttribute(Qt::WA_DeleteOnClose);
        auto* column = make_column(space::medium, this);
        column->setContentsMargins(space::page, space::large + 4, space::page, space::large + 4);
        column->setSizeConstraint(QLayout::SetFixedSize);
        column->addStrut(480);
        column->addWidget(make_line(title, "heading"));
        column->addLayout(body_);
        column->addWidget(error_);
        column->addSpacing(space::tight);
        column->addLayout(buttons_);
        buttons_->addStretch();
        error_->setObjectName("error");
        error_->hide();
    }

    QVBoxLayout& body() { return *body_; }
    /// What is added goes to the right; what is inserted first goes to the left.
    QHBoxLayout& buttons() { return *buttons_; }

    void add_close_button(const QString& words) {
        QPushButton* button = make_button(words, "close");
        connect(button, &QPushButton::clicked, this, &QDialog::reject);
        buttons_->addWidget(button);
    }
    void show_error(const QString& message) {
        error_->setText(message);
        error_->show();
    }

private:
    QVBoxLayout* body_ = make_column(space::small);
    QHBoxLayout* buttons_ = make_row(space::small);
    QLabel* error_ = make_paragraph({}, "error");
};

} // namespace warproom::desktop

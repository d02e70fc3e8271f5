#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

/// One entry of the side navigation. A page is made for one person and role, once the hub has answered.
/// To add one, derive from this and list it in main_window.cpp.
class Page : public QWidget {
public:
    /// Brings the page up to date with the link. Called when it comes into view, and then on every change.
    virtual void refresh() {}

protected:
    Page(LabLink& link, const QString& title, const QString& subtitle)
        : link_(link), body_(make_column(space::large, this)), actions_(make_row(space::small)),
          subtitle_(make_line(subtitle, "muted")) {
        auto* titles = make_column(2);
        titles->addWidget(make_line(title, "title"));
        titles->addWidget(subtitle_);
        actions_->addLayout(titles, 1);
        body_->setContentsMargins(space::page, space::large + 2, space::page, space::large + 4);
        body_->addLayout(actions_);
    }

    LabLink& link() const { return link_; }
    Role role() const { return link_.identity().person.role; }
    bool is_admin() const { return role() == Role::admin; }
    QVBoxLayout& body() const { return *body_; }
    /// To the right of the title.
    QHBoxLayout& actions() const { return *actions_; }
    void set_subtitle(const QString& subtitle) { subtitle_->setText(subtitle); }

    /// A button among the actions.
    QPushButton* add_action(QPushButton* button, const std::function<void()>& act) {
        connect(button, &QPushButton::clicked, this, act);
        actions_->addWidget(button);
        return button;
    }

    /// Calls `refresh` on this signal of the link, while the page is in view.
    void refresh_on(void (LabLink::*signal)()) {
        connect(&link_, signal, this, [this] {
            if (isVisible()) {
                refresh();
            }
        });
    }
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    LabLink& link_;
    QVBoxLayout* body_;
    QHBoxLayout* actions_;
    QLabel* subtitle_;
};

} // namespace warproom::desktop

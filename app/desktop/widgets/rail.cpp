#include "app/desktop/widgets/rail.hpp"

#include "app/desktop/widgets/dialog.hpp"

#include <QActionGroup>
#include <QButtonGroup>
#include <QMenu>

namespace warproom::desktop {
namespace {

QPushButton* make_rail_button(const char* name, const QString& icon, const QString& title) {
    QPushButton* button = make_button(title, name);
    button->setIcon(themed_icon(icon, Tone::on_rail));
    button->setIconSize({27, 19});
    return button;
}

} // namespace

Rail::Rail(const Home& home)
    : buttons_(new QButtonGroup(this)), sign_out_(make_rail_button("sign_out", "sign-out", tr("Sign out"))),
      password_(make_rail_button("change_password", "key", {})) {
    setObjectName("rail");
    setFixedWidth(188);
    auto* brand = make_row(space::small + 2);
    brand->setContentsMargins(space::small, space::tight, 0, space::large + 4);
    brand->addWidget(make_picture(themed_icon("logo"), 30));
    brand->addWidget(make_label("Warproom", "heading"), 1);

    auto* names = make_column(0);
    names->addWidget(login_);
    names->addWidget(role_);
    login_->setObjectName("login");
    auto* who = make_row(space::medium, person_);
    who->setContentsMargins(space::medium, space::medium, 0, space::tight);
    who->addWidget(make_picture(themed_icon("person", Tone::on_rail), 19));
    who->addLayout(names, 1);
    who->addWidget(password_);
    password_->setIconSize({18, 18});
    password_->setToolTip(tr("Change my password"));
    password_->setAccessibleName(password_->toolTip());

    QPushButton* about = make_rail_button("about", "info", tr("About"));
    auto* column = make_column(2, this);
    column->setContentsMargins(space::medium, space::large, space::medium, space::medium);
    column->addLayout(brand);
    column->addLayout(entries_);
    column->addStretch();
    column->addLayout(tools_);
    column->addWidget(make_theme_button(home));
    column->addWidget(about);
    column->addWidget(sign_out_);
    column->addWidget(person_);
    sign_out_->hide();
    person_->hide();

    connect(sign_out_, &QPushButton::clicked, this, &Rail::sign_out_chosen);
    connect(password_, &QPushButton::clicked, this, &Rail::password_chosen);
    connect(about, &QPushButton::clicked, this, &Rail::show_about);
    connect(buttons_, &QButtonGroup::idClicked, this, &Rail::chosen);
}

QPushButton* Rail::make_theme_button(const Home& home) {
    QPushButton* button = make_rail_button("theme", "theme", tr("Theme"));
    auto* menu = new QMenu(button);
    auto* group = new QActionGroup(menu);
    const ThemeChoice remembered = remembered_theme(home);
    for (const auto& [choice, title] : {std::pair{ThemeChoice::system, tr("As the system")},
                                        {ThemeChoice::light, tr("Light")},
                                        {ThemeChoice::dark, tr("Dark")}}) {
        QAction* action = menu->addAction(title, this, [home, picked = choice] {
            apply_theme(picked);
            remember_theme(home, picked);
        });
        action->setCheckable(true);
        action->setChecked(choice == remembered);
        group->addAction(action);
    }
    // With setMenu, the style would indent this button unlike its neighbours.
    connect(button, &QPushButton::clicked, menu,
            [menu, button] { menu->popup(button->mapToGlobal(button->rect().topRight())); });
    return button;
}

void Rail::clear_entries() {
    for (QAbstractButton* button : buttons_->buttons()) {
        buttons_->removeButton(button);
    }
    clear_layout(*entries_);
    sign_out_->hide();
    person_->hide();
}

void Rail::add_entry(const char* name, const QString& icon, const QString& title) {
    const int entry = entries_->count();
    QPushButton* button = make_rail_button(name, icon, title);
    button->setCheckable(true);
    if (entry < 10) {
        button->setShortcut(QKeySequence(QString("Ctrl+%1").arg((entry + 1) % 10)));
        button->setToolTip(button->shortcut().toString(QKeySequence::NativeText));
    }
    buttons_->addButton(button, entry);
    entries_->addWidget(button);
}

void Rail::show_count(const char* name, int count, const QString& meaning) {
    for (QAbstractButton* button : buttons_->buttons()) {
        if (button->objectName() != name) {
            continue;
        }
        auto* label = button->findChild<QLabel*>();
        if (label == nullptr) {
            label = make_label({}, "count");
            label->setObjectName("count");
            label->setAttribute(Qt::WA_TransparentForMouseEvents);
            auto* row = make_row(0, button);
            row->setContentsMargins(0, 0, space::small + 2, 0);
            row->addWidget(label, 0, Qt::AlignRight | Qt::AlignVCenter);
        }
        label->setNum(count);
        label->setVisible(count > 0);
        button->setAccessibleDescription(count > 0 ? meaning : QString());
    }
}

QPushButton* Rail::add_tool(const char* name, const QString& icon, const QString& title) {
    QPushButton* button = make_rail_button(name, icon, title);
    tools_->addWidget(button);
    return button;
}

void Rail::choose(int entry) {
    buttons_->button(entry)->click();
}

void Rail::show_person(const Person& person, bool may_sign_out) {
    sign_out_->setVisible(may_sign_out);
    password_->setVisible(may_sign_out);
    login_->setText(text(person.login));
    role_->setText(Wording::role(person.role));
    person_->show();
}

void Rail::show_about() {
    auto* dialog = new Dialog(tr("About Warproom"), "about_dialog", window());
    auto* row = make_row(space::large);
    row->addWidget(make_picture(themed_icon("logo"), 48));
    row->addWidget(make_paragraph(tr("Warproom %1 lets a class share a few GPUs.\nIt uses Qt %2.")
                                      .arg(QCoreApplication::applicationVersion(), qVersion()),
                                  ""),
                   1);
    dialog->body().addLayout(row);
    dialog->body().addSpacing(space::tight);
    QLabel* licence = make_paragraph(tr(
        "This program links Qt Charts, and so is free software under the GNU General Public License, "
        "version 3: you may share and change it on those terms. It comes with no warranty. The licence is at "
        "https://www.gnu.org/licenses/gpl-3.0.html.\n\nWarproom’s own source code is under the Apache "
        "License 2.0."));
    licence->setTextInteractionFlags(Qt::TextSelectableByMouse);
    dialog->body().addWidget(licence);
    dialog->add_close_button(tr("Close"));
    dialog->open();
}

} // namespace warproom::desktop

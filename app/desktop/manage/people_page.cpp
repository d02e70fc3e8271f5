#include "app/desktop/manage/code_sheet.hpp"
#include "app/desktop/manage/manage_page.hpp"
#include "app/desktop/pages/lab_dialogs.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/table_card.hpp"

#include <QComboBox>

#include <map>

namespace warproom::desktop {
namespace {

using Ids = TableCard::Ids;

class PeoplePage : public Page {
    Q_DECLARE_TR_FUNCTIONS(PeoplePage)

public:
    explicit PeoplePage(LabLink& link)
        : Page(link, tr("People"), {}),
          people_(new TableCard(
              tr("Accounts"), "people", {{tr("Login")}, {tr("Name")}, {tr("Role")}, {tr("Courses")}}, {1, 3},
              new EmptyState("person", tr("Nobody yet"), tr("Importing a roster adds its students.")))) {
        set_subtitle(is_admin()
                         ? tr("Everyone who can sign in. A whole class is quicker to add with its roster.")
                         : tr("You, and the students of your courses."));
        if (is_admin()) {
            add_action(make_button(tr("Add a person"), "add_person", "primary", "plus"), [this] { add(); });
            offer(tr("Edit…"), "edit_person", &PeoplePage::edit, true);
        }
        offer(tr("Reset password…"), "reset_password", &PeoplePage::reset);
        offer(tr("Sign-in code…"), "sign_in_code", &PeoplePage::show_sign_in_code);
        offer(tr("Sign out…"), "revoke_tokens", &PeoplePage::revoke);
        if (is_admin()) {
            people_->add_action(tr("Remove…"), "remove_person", TableCard::Needs::some,
                                [this](const Ids& ids) { remove(ids); });
        }
        people_->add_filter();
        body().addWidget(people_, 1);
        refresh_on(&LabLink::lab_changed);
        refresh_on(&LabLink::courses_changed);
    }

    void refresh() override {
        std::map<PersonId, QStringList> courses;
        for (const Course& course : link().courses()) {
            for (const Person& instructor : course.instructors) {
                courses[instructor.id] << tr("Teaches %1").arg(text(course.name));
            }
            for (const Student& student : course.students) {
                courses[student.person.id] << Wording::group(course, student.section);
            }
        }
        std::vector<RecordModel::Row> rows;
        for (const Person& person : link().lab().people) {
            const QStringList& own = courses[person.id];
            rows.push_back({number(person.id),
                            {{.text = text(person.login), .icon = "person"},
                             {text(person.name)},
                             {Wording::role(person.role)},
                             {.text = own.isEmpty() ? tr("None") : own.join("; "), .faint = own.isEmpty()}}});
        }
        people_->set_rows(std::move(rows));
    }

private:
    void offer(const QString& words, const char* name, void (PeoplePage::*act)(const Person&),
               bool usual = false) {
        people_->add_action(
            words, name, TableCard::Needs::one,
            [this, act](const Ids& ids) {
                if (const Person* person = find_by_id(link().lab().people, PersonId{ids.front()})) {
                    (this->*act)(*person);
                }
            },
            usual);
    }

    static std::function<Role()> ask_role(Dialog& dialog, Role role) {
        QComboBox* choice = dialog.add_choice(tr("Role"), "role");
        for (const Role each : {Role::admin, Role::instructor, Role::student}) {
            choice->addItem(Wording::role(each));
        }
        choice->setCurrentIndex(static_cast<int>(role));
        return [choice] { return static_cast<Role>(choice->currentIndex()); };
    }

    void show_first_code(const api::FirstCode& made) { CodeSheet::show({.codes = {made}}, this); }

    void add() {
        auto* dialog = new Dialog(tr("Add a person"), "person_dialog", this);
        const QLineEdit* login = dialog->add_text(tr("Login"), "new_login");
        const QLineEdit* name = dialog->add_text(tr("Name"), "name", {}, tr("The login, if left empty"));
        const auto role = ask_role(*dialog, Role::student);
        dialog->add_note(tr("You then get their first code, with which they choose a password."));
        dialog->open_with(tr("Add"), [this, dialog, login, name, role] {
            dialog->submit(link(), api::AddPerson{typed(*login), typed(*name), role()},
                           [this](const Person& person) {
                               link().change(std::vector{api::ResetPassword{person.id}}, this,
                                             [this](const api::FirstCode& made) { show_first_code(made); });
                           });
        });
    }

    void edit(const Person& person) {
        auto* dialog = new Dialog(text(person.login), "person_dialog", this);
        const QLineEdit* name = dialog->add_text(tr("Name"), "name", text(person.name));
        const auto role = ask_role(*dialog, person.role);
        if (person.id == link().identity().person.id) {
            dialog->add_note(
                tr("This is you. If you give up being an admin, only another admin can undo it."));
        }
        dialog->open_with(tr("Save"), [this, dialog, name, role, id = person.id] {
            dialog->submit(link(), api::ChangePerson{id, typed(*name), role()});
        });
    }

    void reset(const Person& person) {
        Dialog::confirm(
            this, tr("Reset the password of %1?").arg(text(person.login)),
            tr("%1 loses their password and their unused codes, and is signed out everywhere. You get a "
               "first code, with which they choose a new password.")
                .arg(Wording::person(person)),
            tr("Reset"), [this, id = person.id](Dialog& dialog) {
                dialog.submit(link(), api::ResetPassword{id},
                              [this](const api::FirstCode& made) { show_first_code(made); });
            });
    }

    void show_sign_in_code(const Person& person) {
        auto* dialog = new Dialog(tr("Sign-in code for %1").arg(text(person.login)), "code_dialog", this);
        dialog->add_close_button(tr("Close"));
        const auto fill = LabDialogs::show_command(
            *dialog, tr("They run this on a machine that is not a lab PC, such as their laptop."),
            tr("It works once, and replaces their earlier sign-in code. Whoever has it can be that person."));
        link().ask(
            api::MakeSignInCode{person.id}, dialog,
            [fill](const api::Code& reply) { fill("warproom login " + text(reply.code)); },
            [dialog](const Failure& failure) { dialog->show_error(failure.what()); });
        dialog->open();
    }

    void revoke(const Person& person) {
        Dialog::confirm(this, tr("Sign %1 out everywhere?").arg(text(person.login)),
                        tr("Their sign-ins and their unused codes stop working. Their password stays, and a "
                           "program that is running goes on."),
                        tr("Sign out"), [this, id = person.id](Dialog& dialog) {
                            dialog.submit(link(), api::RevokeTokens{id});
                        });
    }

    void remove(const Ids& ids) {
        std::vector<Person> people;
        std::vector<api::RemovePerson> requests;
        for (const qlonglong id : ids) {
            if (const Person* person = find_by_id(link().lab().people, PersonId{id})) {
                people.push_back(*person);
                requests.push_back({person->id});
            }
        }
        Dialog::confirm(
            this, tr("Remove %1?").arg(Wording::logins(people)),
            tr("They lose their account, their assignments and their places in courses, and can no longer "
               "sign in. The record of their runs stays."),
            tr("Remove"), [this, requests](Dialog& dialog) { dialog.submit(link(), requests); });
    }

    TableCard* people_;
};

} // namespace

Page* make_people_page(LabLink& link) {
    return new PeoplePage(link);
}

} // namespace warproom::desktop

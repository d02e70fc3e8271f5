#include "app/desktop/manage/code_sheet.hpp"
#include "app/desktop/manage/manage_page.hpp"
#include "app/desktop/manage/roster_dialog.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/table_card.hpp"

#include <QCheckBox>
#include <QComboBox>

namespace warproom::desktop {
namespace {

using Ids = TableCard::Ids;
using enum TableCard::Needs;

class CoursesPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(CoursesPage)

public:
    explicit CoursesPage(LabLink& link)
        : Page(link, tr("Courses"), tr("Import a roster, then print a first code for each student.")),
          courses_(new TableCard(
              tr("Courses"), "courses", {{tr("Course")}, {tr("Students"), true}}, {0},
              new EmptyState("course", tr("No courses yet"), tr("Importing a roster makes one.")))),
          students_(new TableCard(
              tr("Students"), "students", {{tr("Login")}, {tr("Name")}, {tr("Section")}, {tr("Password")}},
              {1},
              new EmptyState("person", tr("No students"), tr("Choose a course, or import its roster.")))) {
        if (is_admin()) {
            add_action(make_button(tr("New course"), "new_course", "", "plus"), [this] { edit(nullptr); });
            courses_->add_action(
                tr("Instructors…"), "edit_course", one, [this](const Ids&) { edit(course()); }, true);
            courses_->add_action(tr("Remove…"), "remove_course", one, [this](const Ids&) { remove(); });
        }
        add_action(codes_, [this] { make_codes(); });
        add_action(make_button(tr("Import a roster…"), "import_roster", "primary", "folder"), [this, &link] {
            import_roster(link, course() != nullptr ? text(course()->name) : QString(), this,
                          [this](const std::string& name) { wanted_ = name; });
        });
        students_->header().addWidget(add_);
        connect(add_, &QPushButton::clicked, this, [this] { add_student(); });
        students_->add_action(
            tr("Move…"), "move_students", some, [this](const Ids& ids) { move_students(ids); }, true);
        students_->add_action(tr("Drop…"), "drop_students", some,
                              [this](const Ids& ids) { drop_students(ids); });
        students_->add_filter();
        courses_->setFixedWidth(350);
        courses_->body().addWidget(instructors_);
        courses_->on_selection([this] { show_students(); });
        auto* columns = make_row(space::large);
        columns->addWidget(courses_);
        columns->addWidget(students_, 1);
        body().addLayout(columns, 1);
        refresh_on(&LabLink::courses_changed);
    }

    void refresh() override {
        std::vector<RecordModel::Row> rows;
        Ids chosen;
        for (const Course& each : link().courses()) {
            if (may_manage(link().identity().person, each)) {
                rows.push_back({number(each.id),
                                {{.text = text(each.name), .icon = "course"},
                                 RecordModel::number_cell(std::ssize(each.students))}});
                if (each.name == wanted_ || (chosen.empty() && course() == nullptr)) {
                    chosen = {number(each.id)};
                }
            }
        }
        courses_->set_rows(std::move(rows));
        if (!chosen.empty()) {
            wanted_.clear();
            courses_->select(chosen);
        }
        show_students();
    }

private:
    /// The selected one, or null.
    const Course* course() const {
        const Ids ids = courses_->selected();
        return ids.size() == 1 ? find_by_id(link().courses(), CourseId{ids.front()}) : nullptr;
    }

    void show_students() {
        const Course* shown = course();
        std::vector<RecordModel::Row> rows;
        for (const auto& [person, section, has_password] :
             shown != nullptr ? shown->students : std::vector<Student>{}) {
            rows.push_back(
                {number(person.id),
                 {{text(person.login)},
                  {text(person.name)},
                  RecordModel::optional_cell(section, tr("None")),
                  RecordModel::badge_cell(has_password ? Status{tr("Chosen"), "tick", Tone::good}
                                                       : Status{tr("Not yet"), "ring", Tone::neutral})}});
        }
        codes_->setEnabled(!rows.empty());
        add_->setEnabled(shown != nullptr);
        students_->set_rows(std::move(rows));
        instructors_->setText(shown == nullptr ? QString()
                              : shown->instructors.empty()
                                  ? tr("It has no instructor yet.")
                                  : tr("Taught by %1.").arg(Wording::logins(shown->instructors)));
    }

    void edit(const Course* old) {
        const std::string old_name = old != nullptr ? old->name : "";
        auto* dialog = new Dialog(old != nullptr ? text(old_name) : tr("New course"), "course_dialog", this);
        const QLineEdit* name = old == nullptr ? dialog->add_text(tr("Name"), "name") : nullptr;
        std::vector<Dialog::Tick> ticks;
        for (const Person& person : link().lab().people) {
            if (person.role != Role::student) {
                ticks.push_back({Wording::person(person), number(person.id),
                                 old != nullptr && find_by_id(old->instructors, person.id) != nullptr});
            }
        }
        const QListWidget* instructors = dialog->add_ticks(tr("Instructors"), "instructors", ticks);
        dialog->open_with(tr("Save"), [this, dialog, name, old_name, instructors] {
            api::SaveCourse request{name != nullptr ? typed(*name) : old_name};
            for (const qlonglong id : Dialog::ticked_ids(*instructors)) {
                request.instructors.push_back(PersonId{id});
            }
            const auto same_name = [&](const Course& other) {
                return text(other.name).compare(text(request.name), Qt::CaseInsensitive) == 0;
            };
            if (name != nullptr && std::ranges::any_of(link().courses(), same_name)) {
                // The hub would take this for a change to that course.
                dialog->show_error(tr("There is already a course of this name. Choose another."));
            } else {
                dialog->submit(link(), request, [this](const Course& saved) { wanted_ = saved.name; });
            }
        });
    }

    void remove() {
        const Course& doomed = *course();
        Dialog::confirm(
            this, tr("Remove %1?").arg(text(doomed.name)),
            tr("Its list of students (%1), its sections, its assignments and its reservations are lost. "
               "Its people keep their accounts and their runs.")
                .arg(doomed.students.size()),
            tr("Remove"),
            [this, id = doomed.id](Dialog& dialog) { dialog.submit(link(), api::RemoveCourse{id}); });
    }

    void make_codes() {
        auto* dialog = new Dialog(tr("First codes for %1").arg(text(course()->name)), "codes_dialog", this);
        dialog->body().addWidget(make_paragraph(
            tr("Makes a slip for each student who has neither a password nor a working code."), ""));
        QComboBox* section = dialog->add_choice(tr("Section"), "section");
        section->addItems(QStringList(tr("All sections")) + Wording::sections(*course()));
        auto* renew = new QCheckBox(tr("Replace unused codes too; the slips that hold them stop working"));
        renew->setObjectName("renew");
        dialog->body().addWidget(renew);
        dialog->open_with(tr("Make codes"), [this, dialog, section, renew, id = course()->id] {
            const auto only = section->currentIndex() > 0
                                  ? std::optional(section->currentText().toStdString())
                                  : std::nullopt;
            dialog->submit(link(), api::MakeFirstCodes{id, only, renew->isChecked()},
                           [this](const api::FirstCodes& sheet) { CodeSheet::show(sheet, this); });
        });
    }

    std::function<std::optional<std::string>()> ask_section(Dialog& dialog) const {
        const QLineEdit* name =
            dialog.add_text_or_choice(tr("Section (type a name for a new one, or nothing for none)"),
                                      "section", Wording::sections(*course()), {});
        return [name] { return typed(*name).empty() ? std::nullopt : std::optional(typed(*name)); };
    }

    void add_student() {
        auto* dialog =
            new Dialog(tr("Add a student to %1").arg(text(course()->name)), "student_dialog", this);
        QComboBox* who = dialog->add_choice(tr("Person"), "who");
        for (const Person& person : link().lab().people) {
            const auto is_them = [&](const Student& student) { return student.person.id == person.id; };
            if (person.role == Role::student && std::ranges::none_of(course()->students, is_them)) {
                who->addItem(Wording::person(person), static_cast<qlonglong>(number(person.id)));
            }
        }
        const auto section = ask_section(*dialog);
        dialog->add_note(
            is_admin()
                ? tr("Someone new to the lab comes with a roster, or is added under People.")
                : tr("These are the students of your other courses. Anyone else comes with a roster."));
        dialog
            ->open_with(tr("Add"),
                        [this, dialog, who, section, id = course()->id] {
                            dialog->submit(
                                link(),
                                api::PlaceStudent{id, PersonId{who->currentData().toLongLong()}, section()});
                        })
            ->setEnabled(who->count() > 0);
    }

    QString names(const Ids& ids) const {
        std::vector<Person> people;
        for (const Student& student : course()->students) {
            if (std::ranges::count(ids, number(student.person.id)) > 0) {
                people.push_back(student.person);
            }
        }
        return Wording::logins(people);
    }

    void move_students(const Ids& ids) {
        auto* dialog = new Dialog(tr("Move %1").arg(names(ids)), "student_dialog", this);
        const auto section = ask_section(*dialog);
        dialog->open_with(tr("Move"), [this, dialog, section, ids, id = course()->id] {
            std::vector<api::PlaceStudent> requests;
            for (const qlonglong person : ids) {
                requests.push_back({id, PersonId{person}, section()});
            }
            dialog->submit(link(), requests);
        });
    }

    void drop_students(const Ids& ids) {
        std::vector<api::DropStudent> requests;
        for (const qlonglong person : ids) {
            requests.push_back({course()->id, PersonId{person}});
        }
        Dialog::confirm(this, tr("Drop %1?").arg(names(ids)),
                        tr("They leave %1, and lose the use of what is assigned to it. They keep their "
                           "accounts and their runs.")
                            .arg(text(course()->name)),
                        tr("Drop"), [this, requests](Dialog& dialog) { dialog.submit(link(), requests); });
    }

    TableCard* courses_;
    TableCard* students_;
    QPushButton* codes_ = make_button(tr("First codes…"), "make_codes", "", "key");
    QPushButton* add_ = make_button(tr("Add…"), "add_student", "quiet");
    QLabel* instructors_ = make_paragraph({}, "caption");
    std::string wanted_; ///< the course to select once it is listed
};

} // namespace

Page* make_courses_page(LabLink& link) {
    return new CoursesPage(link);
}

} // namespace warproom::desktop

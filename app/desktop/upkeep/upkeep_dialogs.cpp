#include "app/desktop/upkeep/upkeep_dialogs.hpp"

#include "app/desktop/widgets/file_choice.hpp"

#include <QLineEdit>

namespace warproom::desktop {
namespace {

std::optional<std::string> typed_if_any(const QLineEdit& field) {
    const std::string words = typed(field);
    return words.empty() ? std::nullopt : std::optional(words);
}

} // namespace

QLineEdit* UpkeepDialogs::add_file(Dialog& dialog, const QString& caption, const char* name,
                                   const QString& hint) {
    QHBoxLayout* row = dialog.add_row();
    auto* field = new QLineEdit;
    field->setPlaceholderText(hint);
    dialog.add_field(caption, name, field, row);
    QPushButton* choose = make_button(tr("Choose…"), "choose_file", "", "folder");
    choose->setAutoDefault(false);
    choose->setAccessibleName(tr("Choose a file for: %1").arg(caption));
    row->addWidget(choose, 0, Qt::AlignBottom);
    QObject::connect(choose, &QPushButton::clicked, &dialog, [&dialog, field, caption] {
        choose_path(&dialog, FileChoice::existing, caption,
                    [field](const QString& file) { field->setText(file); });
    });
    return field;
}

std::optional<std::string> UpkeepDialogs::read_named_file(const QLineEdit& field) {
    const auto file = typed_if_any(field);
    auto content = file ? read_file(*file) : std::nullopt;
    if (file && !content) {
        throw Failure(Cause::not_found, tr("There is no file %1.").arg(text(*file)).toStdString());
    }
    return content;
}

void UpkeepDialogs::archive_term(LabLink& link, QWidget* parent) {
    auto* dialog = new Dialog(tr("Archive this term"), "term_dialog", parent);
    const QLineEdit* name =
        dialog->add_text(tr("What to call it"), "term_name", {}, tr("Such as 2026 autumn"));
    std::vector<Dialog::Tick> ticks;
    for (const Course& course : link.courses()) {
        ticks.push_back({text(course.name), number(course.id), true});
    }
    const QListWidget* courses = dialog->add_ticks(tr("Courses that end with it"), "ending_courses", ticks);
    dialog->add_note(tr("You will see what this changes before it is done."));
    dialog->open_with(tr("Next"), [&link, dialog, name, courses, ticks, parent] {
        api::ArchiveTerm request{.name = typed(*name), .dry_run = true};
        const std::vector<qlonglong> ending = Dialog::ticked_ids(*courses);
        for (const Dialog::Tick& course : ticks) {
            if (std::ranges::count(ending, course.id) == 0) {
                request.keep.push_back(CourseId{course.id});
            }
        }
        dialog->submit(link, request, [&link, request, parent](const api::TermEnding& preview) {
            confirm_archiving(link, request, preview, parent);
        });
    });
}

void UpkeepDialogs::confirm_archiving(LabLink& link, api::ArchiveTerm request, const api::TermEnding& ending,
                                      QWidget* parent) {
    QStringList courses;
    for (const ArchivedCourse& course : ending.term.courses) {
        courses << text(ending.term.own_name(course.name));
    }
    request.dry_run = false;
    Dialog::confirm(parent, tr("Archive the term %1?").arg(text(request.name)),
                    tr("Courses that end: %1\nStudents’ accounts that close: %2\nAssignments that go: %3\n\n"
                       "Marks, submissions and statistics stay readable. This cannot be undone, so take a "
                       "backup first.")
                        .arg(Wording::some_of(courses), QString::number(ending.signed_out),
                             QString::number(ending.assignments)),
                    tr("Archive"), [&link, request](Dialog& dialog) { dialog.submit(link, request); });
}

void UpkeepDialogs::recall_student(LabLink& link, QWidget* parent) {
    auto* dialog = new Dialog(tr("Recall a student"), "recall_dialog", parent);
    const QLineEdit* login = dialog->add_text(tr("Login"), "recalled_login");
    dialog->add_note(
        tr("They can sign in again with their password. A roster that lists them does the same."));
    dialog->open_with(tr("Recall"),
                      [&link, dialog, login] { dialog->submit(link, api::RecallStudent{typed(*login)}); });
}

void UpkeepDialogs::use_certificate(LabLink& link, QWidget* parent) {
    auto* dialog = new Dialog(tr("Use your institution’s certificate"), "certificate_dialog", parent, 540);
    const QLineEdit* chain =
        add_file(*dialog, tr("Certificate, with its chain"), "chain_file", tr("A file in PEM"));
    const QLineEdit* key =
        add_file(*dialog, tr("Private key"), "key_file", tr("Unless it is in the same file"));
    dialog->add_note(tr("It takes effect at once, and no machine or person has to enrol again. Do the same "
                        "when it is renewed."));
    dialog->open_with(tr("Use it"), [&link, dialog, chain, key] {
        try {
            const std::string certificates = read_named_file(*chain).value_or("");
            dialog->submit(link,
                           api::UseCertificate{certificates, read_named_file(*key).value_or(certificates)});
        } catch (const Failure& failure) {
            dialog->show_error(failure.what());
        }
    });
}

void UpkeepDialogs::use_directory(LabLink& link, const std::optional<DirectorySettings>& before,
                                  QWidget* parent) {
    const DirectorySettings old = before.value_or(DirectorySettings{});
    auto* dialog = new Dialog(tr("Sign in with the university’s directory"), "directory_dialog", parent, 580);
    const QLineEdit* url =
        dialog->add_text(tr("Address"), "url", text(old.url), tr("ldaps://ldap.example.edu"));
    const QLineEdit* base =
        dialog->add_text(tr("Where people are"), "base", text(old.base), tr("ou=people,dc=example,dc=edu"));
    const QLineEdit* filter = dialog->add_text(tr("Which entry is a login’s"), "ldap_filter",
                                               text(old.filter.value_or("")), usual_directory_filter);
    auto* search_as = new QLineEdit(text(old.search_as.value_or("")));
    search_as->setPlaceholderText(tr("None, if anyone may search"));
    auto* password = new QLineEdit;
    password->setEchoMode(QLineEdit::Password);
    QHBoxLayout* row = dialog->add_row();
    dialog->add_field(tr("Account that searches"), "search_as", search_as, row);
    dialog->add_field(tr("Its password"), "search_password", password, row);
    const QLineEdit* authority =
        add_file(*dialog, tr("Authority of its certificate"), "authority_file",
                 old.authorities ? tr("The one given before") : tr("The system’s authorities"));
    dialog->add_note(tr("The hub tries it before it saves anything. Rosters still decide who may come in. "
                        "Admins, and people who have a password at the hub, go on using that."));
    dialog->open_with(tr("Try and save"), [=, &link] {
        try {
            const auto given = read_named_file(*authority);
            dialog->submit(link, api::SetDirectory{{typed(*url), typed(*base), typed_if_any(*filter),
                                                    typed_if_any(*search_as), password->text().toStdString(),
                                                    given ? given : old.authorities}});
        } catch (const Failure& failure) {
            dialog->show_error(failure.what());
        }
    });
}

} // namespace warproom::desktop

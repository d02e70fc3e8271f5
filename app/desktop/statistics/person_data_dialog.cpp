#include "app/desktop/statistics/person_data_dialog.hpp"

#include "app/desktop/charts/graph_files.hpp"
#include "core/protocol/statistics/routes.hpp"

#include <QFile>
#include <QLineEdit>

namespace warproom::desktop {

PersonDataDialog::PersonDataDialog(LabLink& link, QWidget* parent)
    : Dialog(tr("One person’s data"), "person_data_dialog", parent), link_(link) {
    QStringList logins;
    for (const Person& person : link.lab().people) {
        logins << text(person.login);
    }
    std::ranges::sort(logins, comes_before);
    login_ = add_text_or_choice(tr("Login"), "whose", logins, {});
    add_note(
        tr("The export holds their account, courses, runs, coursework and the audit log’s entries on them. "
           "For someone who has been removed, type the login."));
    QPushButton* erase = make_button(tr("Erase…"), "erase", "danger");
    erase->setAutoDefault(false);
    connect(erase, &QPushButton::clicked, this, [this] { erase_data(); });
    buttons().insertWidget(0, erase);
    open_with(tr("Export…"), [this] { export_data(); });
}

void PersonDataDialog::export_data() {
    QWidget* page = parentWidget();
    submit(link_, api::ExportPersonData{typed(*login_)},
           [page, name = login_->text().trimmed() + ".json"](const api::PersonData& reply) {
               GraphFiles::choose(page, name, tr("JSON data"), [page, reply](const QString& file) {
                   if (GraphFiles::save(page, file, QByteArray::fromStdString(reply.document))) {
                       QFile::setPermissions(file, QFile::ReadOwner | QFile::WriteOwner);
                   }
               });
           });
}

void PersonDataDialog::erase_data() {
    const std::string login = typed(*login_);
    if (login.empty()) {
        show_error(tr("Choose or type a login first."));
        return;
    }
    confirm(this, tr("Erase the data of %1?").arg(text(login)),
            tr("Their account, runs, submissions and marks are deleted for good, and leave the statistics. "
               "Backups made earlier still hold them."),
            tr("Erase"), [this, login](Dialog& question) {
                question.submit(link_, api::ErasePersonData{login}, [this](api::Erased) { accept(); });
            });
}

} // namespace warproom::desktop

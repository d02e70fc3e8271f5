#include "app/desktop/upkeep/upkeep_page.hpp"

#include "app/desktop/upkeep/upkeep_dialogs.hpp"
#include "app/desktop/widgets/file_choice.hpp"
#include "app/desktop/widgets/indicators.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "app/desktop/widgets/table_card.hpp"
#include "core/home/installation.hpp"

#include <QDateTime>
#include <QProcess>

namespace warproom::desktop {
namespace {

constexpr double day_s = 24 * 3600;

QString day_of(Timestamp time) {
    return QDateTime::fromSecsSinceEpoch(qRound64(time)).toString("d MMM yyyy");
}

/// A state, what it means, and what can be done about it.
class StateCard : public Card {
public:
    StateCard(const QString& title, const QString& name) : Card(title) {
        badge_->setObjectName(name + "_state");
        words_->setObjectName(name + "_words");
        header().addWidget(badge_);
        body().addWidget(words_);
        body().addStretch();
        body().addLayout(buttons_);
        buttons_->addStretch();
    }

    QPushButton* add_button(const QString& words, const char* name, const std::function<void()>& act) {
        QPushButton* button = make_button(words, name);
        connect(button, &QPushButton::clicked, this, act);
        buttons_->insertWidget(buttons_->count() - 1, button);
        return button;
    }

    void show_state(const Status& status, const QString& words) {
        badge_->set_status(status);
        words_->setText(words);
    }

private:
    Badge* badge_ = new Badge;
    QLabel* words_ = make_paragraph();
    QHBoxLayout* buttons_ = make_row(space::small);
};

class UpkeepPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(UpkeepPage)

public:
    explicit UpkeepPage(LabLink& link)
        : Page(link, tr("Upkeep"), tr("What keeps the lab going from year to year.")) {
        auto* cards = make_row(space::large);
        for (StateCard* card : {backup_, certificate_, directory_}) {
            cards->addWidget(card, 1);
        }
        body().addLayout(cards);
        body().addWidget(terms_, 1);
        setFocusProxy(backup_->add_button(tr("Back up now…"), "back_up", [this] { choose_backup_file(); }));
        certificate_->add_button(tr("Use a certificate…"), "use_certificate",
                                 [this, &link] { UpkeepDialogs::use_certificate(link, this); });
        remove_certificate_ =
            certificate_->add_button(tr("Remove…"), "remove_certificate", [this] { remove_certificate(); });
        directory_->add_button(tr("Set up…"), "use_directory", [this, &link] {
            UpkeepDialogs::use_directory(link, directory_state_.settings, this);
        });
        adopt_ = directory_->add_button(tr("Adopt…"), "adopt_directory", [this] { adopt_directory(); });
        remove_directory_ =
            directory_->add_button(tr("Stop…"), "remove_directory", [this] { remove_directory(); });
        for (QPushButton* button : {remove_certificate_, adopt_, remove_directory_}) {
            button->hide();
        }
        terms_->table().sortByColumn(2, Qt::DescendingOrder);
        add_term_button(tr("Recall a student…"), "recall_student", UpkeepDialogs::recall_student);
        add_term_button(tr("Archive this term…"), "archive_term", UpkeepDialogs::archive_term);
        connect(&saver_, &QProcess::finished, this, [this] { finish_backup(); });
        connect(&saver_, &QProcess::errorOccurred, this, [this] { finish_backup(); });
        refresh_on(&LabLink::acted);
    }
    ~UpkeepPage() override { saver_.disconnect(this); }

    void refresh() override {
        link().ask(api::GetLastBackup{}, this, [this](const api::LastBackup& last) { show_backup(last); });
        link().ask(api::GetCertificate{}, this,
                   [this](const api::Certificates& now) { show_certificates(now); });
        link().ask(api::GetDirectory{}, this,
                   [this](api::DirectoryState now) { show_directory(std::move(now)); });
        link().ask(api::ListTerms{}, this, [this](const api::ArchivedTerms& all) { show_terms(all.terms); });
    }

private:
    void add_term_button(const QString& words, const char* name, void (*open)(LabLink&, QWidget*)) {
        QPushButton* button = make_button(words, name);
        connect(button, &QPushButton::clicked, this, [this, open] { open(link(), this); });
        terms_->header().addWidget(button);
    }

    void show_backup(const api::LastBackup& last) {
        if (saver_.state() != QProcess::NotRunning) {
            return;
        }
        const QString about = tr("One file holds the database, every submission and the hub’s keys. Keep it "
                                 "private, on another machine.");
        if (!last.time) {
            backup_->show_state({tr("None yet"), "warning", Tone::warning}, about);
            return;
        }
        const bool is_old = link().now() > *last.time + 8 * day_s;
        backup_->show_state(is_old ? Status{tr("Over a week old"), "warning", Tone::warning}
                                   : Status{tr("Recent"), "tick", Tone::good},
                            tr("Last taken: %1.").arg(Wording::moment(*last.time)) + " " + about);
    }

    void choose_backup_file() {
        choose_path(
            this, FileChoice::to_save, tr("Back up the lab"),
            [this](const QString& file) { start_backup(file); },
            "warproom-" + QDate::currentDate().toString(Qt::ISODate) + ".backup");
    }

    void start_backup(const QString& file) {
        if (saver_.state() != QProcess::NotRunning) {
            return;
        }
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        if (const auto& root = link().home().root()) {
            environment.insert(home_variable, QFile::decodeName(root->c_str()));
        }
        saver_.setProcessEnvironment(environment);
        try {
            const QString program = QFile::decodeName(installed_program("warproom-upkeep").c_str());
            backup_->show_state({tr("Saving"), "clock", Tone::accent}, tr("The lab goes on meanwhile."));
            saver_.start(program, {"backup", file});
        } catch (const Failure& failure) {
            emit link().refused(failure.what());
        }
    }

    void finish_backup() {
        if (saver_.error() == QProcess::UnknownError && saver_.exitCode() == 0) {
            backup_->show_state({tr("Saved"), "tick", Tone::good},
                                QString::fromUtf8(saver_.readAllStandardOutput()).trimmed());
            return;
        }
        const QString said = QString::fromUtf8(saver_.readAllStandardError()).trimmed().section(": ", 1);
        backup_->show_state({tr("Failed"), "cross", Tone::bad}, said.isEmpty() ? saver_.errorString() : said);
    }

    void show_certificates(const api::Certificates& all) {
        const CertificateFacts& shown = all.institution ? *all.institution : all.own;
        QStringList names;
        for (const std::string& name : shown.names) {
            names << text(name);
        }
        QString words = all.institution
                            ? tr("Your institution’s, for %1.")
                                  .arg(names.isEmpty() ? text(shown.subject) : Wording::some_of(names))
                            : tr("The hub’s own. Browsers and scripts will trust one from your "
                                 "institution.");
        Status status{tr("Never expires"), "tick", Tone::good};
        if (all.problem) {
            status = {tr("Unusable"), "cross", Tone::bad};
            words = text(*all.problem);
        } else if (shown.expires) {
            const double left = *shown.expires - all.now;
            status = left < 0                       ? Status{tr("Expired"), "cross", Tone::bad}
                     : left < certificate_warning_s ? Status{tr("Expires soon"), "warning", Tone::warning}
                                                    : Status{tr("Valid"), "tick", Tone::good};
            words +=
                " " +
                tr("Its last day is %1. Enrolled machines do not depend on it.").arg(day_of(*shown.expires));
        }
        certificate_->show_state(status, words);
        remove_certificate_->setVisible(all.institution || all.problem);
    }

    void remove_certificate() {
        Dialog::confirm(this, tr("Remove your institution’s certificate?"),
                        tr("Browsers and scripts are shown the hub’s own again. Machines and people notice "
                           "nothing."),
                        tr("Remove"),
                        [this](Dialog& dialog) { dialog.submit(link(), api::RemoveCertificate{}); });
    }

    QString own_passwords() const {
        QStringList logins;
        for (const std::string& login : directory_state_.own_passwords) {
            logins << text(login);
        }
        return Wording::some_of(logins);
    }

    void show_directory(api::DirectoryState state) {
        directory_state_ = std::move(state);
        const auto& [settings, own, admins] = directory_state_;
        remove_directory_->setVisible(settings.has_value());
        adopt_->setVisible(settings && !own.empty());
        if (!settings) {
            directory_->show_state(
                {tr("Not used"), "ring", Tone::neutral},
                tr("With your university’s LDAP directory, people sign in with the password "
                   "that they have, and need no first code."));
            return;
        }
        QString words = tr("Passwords are checked at %1.").arg(text(settings->url));
        if (!own.empty()) {
            words += " " + tr("With a password at the hub instead: %1.").arg(own_passwords());
        }
        if (std::ranges::count(admins, link().identity().person.login) > 0) {
            words += " " + tr("Admins never use it, so choose a password of your own.");
        }
        directory_->show_state({tr("In use"), "tick", Tone::good}, words);
    }

    void adopt_directory() {
        Dialog::confirm(this, tr("Have everyone use the directory?"),
                        tr("The hub forgets the password of %1. Anyone whom the directory does not know then "
                           "needs a first code. Admins keep theirs.")
                            .arg(own_passwords()),
                        tr("Adopt"), [this, logins = directory_state_.own_passwords](Dialog& dialog) {
                            dialog.submit(link(), api::AdoptDirectory{logins});
                        });
    }

    void remove_directory() {
        Dialog::confirm(
            this, tr("Stop using the directory?"),
            tr("Those who are signed in stay so. After that, people without a password at the hub "
               "need a first code."),
            tr("Stop"), [this](Dialog& dialog) { dialog.submit(link(), api::RemoveDirectory{}); });
    }

    void show_terms(const std::vector<ArchivedTerm>& terms) {
        std::vector<RecordModel::Row> rows;
        for (const ArchivedTerm& term : terms) {
            QStringList courses;
            for (const ArchivedCourse& course : term.courses) {
                courses << text(term.own_name(course.name));
            }
            rows.push_back({number(term.id),
                            {{.text = text(term.name), .icon = "calendar"},
                             {day_of(term.started), term.started},
                             {day_of(term.ended), term.ended},
                             {courses.join("; ")},
                             RecordModel::number_cell(term.students),
                             RecordModel::number_cell(term.submissions)}});
        }
        terms_->set_rows(std::move(rows));
    }

    StateCard* backup_ = new StateCard(tr("Backup"), "backup");
    StateCard* certificate_ = new StateCard(tr("Certificate"), "certificate");
    StateCard* directory_ = new StateCard(tr("Directory"), "directory");
    TableCard* terms_ = new TableCard(
        tr("Archived terms"), "archived_terms",
        {{tr("Term")},
         {tr("From")},
         {tr("To")},
         {tr("Courses")},
         {tr("Students"), true},
         {tr("Submissions"), true}},
        {3},
        new EmptyState(
            "calendar", tr("No term is archived yet"),
            tr("Archiving clears the lists for the next class. Marks and statistics stay readable.")));
    QPushButton* remove_certificate_ = nullptr;
    QPushButton* adopt_ = nullptr;
    QPushButton* remove_directory_ = nullptr;
    api::DirectoryState directory_state_;
    QProcess saver_;
};

} // namespace

Page* make_upkeep_page(LabLink& link) {
    return new UpkeepPage(link);
}

} // namespace warproom::desktop

#include "app/desktop/manage/roster_dialog.hpp"

#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "core/formats/roster.hpp"

#include <QFileDialog>
#include <QLineEdit>

namespace warproom::desktop {
namespace {

using Then = std::function<void(const std::string&)>;

class RosterDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(RosterDialog)

public:
    RosterDialog(LabLink& link, const QFileInfo& file, const QString& course, QWidget* parent,
                 const Then& then)
        : Dialog(tr("Import %1").arg(file.fileName()), "roster_dialog", parent, 680), link_(link) {
        try {
            roster_ = read(file);
        } catch (const std::exception& failure) {
            show_error(tr("%1 Nothing was changed.").arg(failure.what()));
            add_close_button(tr("Close"));
            open();
            return;
        }
        QStringList courses;
        for (const Course& each : link.courses()) {
            courses << text(each.name);
        }
        course_ = add_text_or_choice(tr("Course (type a name for a new one)"), "name", courses, course);
        course_->setPlaceholderText(tr("Such as GPU Programming"));
        add_note(reading());
        auto* table = new RecordTable(*changes_, "roster_changes", {2});
        table->sortByColumn(0, Qt::AscendingOrder);
        table->fit_rows(7);
        body().addWidget(table);
        summary_ = make_paragraph({}, "");
        summary_->setObjectName("roster_summary");
        body().addWidget(summary_);

        import_ = open_with(tr("Import"), [this, then] {
            submit(link_, request(false), [then](const RosterChanges& changes) { then(changes.course); });
        });
        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, this, &RosterDialog::preview);
        connect(course_, &QLineEdit::textChanged, this, [this] {
            import_->setEnabled(false); // nothing is imported that has not been shown
            pause_.start(300);
        });
        import_->setEnabled(false);
        preview();
    }

private:
    static Roster read(const QFileInfo& source) {
        QFile file(source.filePath());
        if (!source.isFile() || !file.open(QIODevice::ReadOnly)) {
            throw Failure(Cause::bad_input,
                          tr("The file cannot be read. Choose an exported roster.").toStdString());
        }
        return read_roster(file.read(largest_table_bytes + 1).toStdString());
    }

    api::ImportRoster request(bool dry_run) const { return {typed(*course_), roster_.students(), dry_run}; }

    QString reading() const {
        QStringList headings;
        for (const auto& [field, column] : roster_.columns) {
            headings << text(roster_.header.cells[column]).trimmed();
        }
        return tr("Students read: %1. Encoding: %2. Columns used: %3.")
            .arg(QString::number(roster_.rows.size()), text(roster_.dialect.encoding), headings.join(", "));
    }

    void preview() {
        const api::ImportRoster asked = request(true);
        const auto is_stale = [this, course = asked.course] { return course != typed(*course_); };
        const auto clear = [this](const QString& advice, const QString& error) {
            changes_->set_rows({});
            summary_->setText(advice);
            show_error(error);
        };
        if (asked.course.empty()) {
            clear(tr("Name the course to see what the import would change."), {});
            return;
        }
        link_.ask(
            asked, this,
            [this, is_stale](const RosterChanges& changes) {
                if (!is_stale()) {
                    show_changes(changes);
                }
            },
            [this, is_stale, clear](const Failure& failure) {
                if (!is_stale()) {
                    clear({}, text(roster_.explain_refusal(failure.what())));
                }
            });
    }

    void show_changes(const RosterChanges& changes) {
        std::vector<RecordModel::Row> rows;
        const auto add = [&](const Status& status, const QString& login, const QString& name,
                             const QString& section) {
            RecordModel::Cell change = RecordModel::badge_cell(status);
            change.sort_key = static_cast<qlonglong>(rows.size());
            rows.push_back({std::ssize(rows), {change, {login}, {name}, {section}}});
        };
        const auto add_people = [&](const Status& status, const std::vector<RosterChange>& people) {
            for (const RosterChange& person : people) {
                const QString from =
                    &people == &changes.moved ? text(person.previous_section.value_or("–")) + " → " : "";
                add(status, text(person.login), text(person.name), from + text(person.section.value_or("–")));
            }
        };
        const auto add_notes = [&](const Status& status, const std::vector<RowNote>& notes) {
            for (const RowNote& note : notes) {
                add(status, tr("Row %1").arg(note.number), text(note.text), {});
            }
        };
        // What deserves a second look comes first.
        add_people({tr("Dropped"), "cross", Tone::bad}, changes.dropped);
        add_notes({tr("Check"), "warning", Tone::warning}, roster_.warnings);
        add_notes({tr("Skipped"), "ring", Tone::neutral}, roster_.skipped);
        add_people({tr("Moved"), "play", Tone::accent}, changes.moved);
        add_people({tr("Added"), "plus", Tone::good}, changes.added);
        add_people({tr("Kept"), "tick", Tone::neutral}, changes.kept);
        changes_->set_rows(std::move(rows));

        QString words = (changes.new_course ? tr("A new course: %1 added, %2 kept, %3 moved, %4 dropped.")
                                            : tr("%1 added, %2 kept, %3 moved, %4 dropped."))
                            .arg(changes.added.size())
                            .arg(changes.kept.size())
                            .arg(changes.moved.size())
                            .arg(changes.dropped.size());
        if (!changes.dropped.empty()) {
            words += ' ' + tr("Those who are dropped leave the course, and keep their accounts and runs.");
        }
        summary_->setText(words);
        show_error({});
        import_->setEnabled(true);
    }

    LabLink& link_;
    Roster roster_;
    RecordModel* changes_ =
        new RecordModel({{tr("Change")}, {tr("Login")}, {tr("Name")}, {tr("Section")}}, this);
    QLabel* summary_ = nullptr;
    QLineEdit* course_ = nullptr;
    QPushButton* import_ = nullptr;
    QTimer pause_;
};

} // namespace

void import_roster(LabLink& link, const QString& course, QWidget* parent, const Then& then) {
    auto* chooser = new QFileDialog(parent, RosterDialog::tr("Open a class list or a gradebook"));
    chooser->setObjectName("file_dialog");
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    chooser->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(chooser, &QFileDialog::fileSelected, parent,
                     [&link, course, parent, then](const QString& file) {
                         new RosterDialog(link, QFileInfo(file), course, parent, then);
                     });
    chooser->open();
}

} // namespace warproom::desktop

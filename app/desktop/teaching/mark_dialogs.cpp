#include "app/desktop/teaching/mark_dialogs.hpp"

#include "app/desktop/program_runner.hpp"
#include "app/desktop/source/source_pane.hpp"
#include "app/desktop/study/attempts_card.hpp"
#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/teaching/terms_form.hpp"
#include "app/desktop/widgets/file_choice.hpp"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>

namespace warproom::desktop {
namespace {

QString names_of(const std::vector<MarkRow>& students) {
    QStringList logins;
    for (const MarkRow& student : students) {
        logins << text(student.person.login);
    }
    return Wording::some_of(logins);
}

class ExportDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ExportDialog)

public:
    ExportDialog(Home home, const Release& release, QWidget* parent)
        : Dialog(tr("Export the marks of %1").arg(text(release.title)), "export_dialog", parent, 560),
          home_(std::move(home)), release_(release) {
        QHBoxLayout* row = add_row();
        kind_ = add_choice(tr("As"), "export_kind", row);
        kind_->addItem(tr("A plain CSV file"));
        QPushButton* choose = make_button(tr("Fill in a gradebook…"), "choose_gradebook", "", "folder");
        row->addWidget(choose, 0, Qt::AlignBottom);
        column_->setObjectName("column");
        column_->setPlaceholderText(tr("Choose one"));
        column_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        out_of_->setObjectName("out_of");
        out_of_->setPlaceholderText(tr("As the file says"));
        auto* fields = make_row(space::medium, column_field_);
        fields->addLayout(make_field(tr("Into the column"), column_), 3);
        fields->addLayout(make_field(tr("Which is out of"), out_of_), 1);
        body().addWidget(column_field_);
        column_field_->hide();
        add_note(tr(
            "Download the gradebook from Moodle, Canvas or Blackboard, have a copy of it filled in here, and "
            "upload that. A student with no mark is left as they are."));
        connect(kind_, &QComboBox::currentIndexChanged, this,
                [this](int kind) { column_field_->setVisible(kind > 0); });
        connect(choose, &QPushButton::clicked, this, [this] {
            choose_path(this, FileChoice::existing, tr("Open the gradebook"),
                        [this](const QString& file) { read(file); });
        });
        open_with(tr("Export…"), [this] { choose_output(); });
    }

private:
    void read(const QString& gradebook) {
        const auto show = [this, gradebook](const QJsonObject& answer) {
            show_error({});
            kind_->removeItem(1);
            kind_->addItem(tr("%1, filled in").arg(QFileInfo(gradebook).fileName()), gradebook);
            kind_->setCurrentIndex(1);
            column_->clear();
            column_->addItems(answer["columns"].toVariant().toStringList());
            column_->setCurrentIndex(
                column_->count() == 1 ? 0 : column_->findText(text(release_.title), Qt::MatchContains));
        };
        run_errand(home_, {"marks", "columns", gradebook}, this, show,
                   [this](const QString& why) { show_error(why); });
    }

    void choose_output() {
        QStringList words{"marks", "export", text(release_.exercise),
                          QString("--release=%1").arg(number(release_.id))};
        QString suggestion = text(release_.exercise) + "-marks.csv";
        if (kind_->currentIndex() > 0) {
            if (column_->currentIndex() < 0 && column_->count() > 0) {
                show_error(tr("Choose the column for the marks."));
                return;
            }
            const QFileInfo gradebook(kind_->currentData().toString());
            words << "--into=" + gradebook.filePath();
            if (column_->count() > 0) {
                words << "--column=" + column_->currentText();
            }
            if (!typed(*out_of_).empty()) {
                words << "--out-of=" + out_of_->text().trimmed();
            }
            suggestion =
                gradebook.dir().filePath(gradebook.completeBaseName() + "-filled." + gradebook.suffix());
        }
        const auto write = [this, words](const QString& output) {
            set_waiting(true);
            run_errand(
                home_, words + QStringList{"--output=" + output}, this,
                [this, output](const QJsonObject& answer) { conclude(output, answer); },
                [this](const QString& why) { show_error(why); });
        };
        choose_path(this, FileChoice::to_save, tr("Save the marks as"), write, suggestion);
    }

    void conclude(const QString& output, const QJsonObject& answer) {
        QStringList lines{
            tr("Marks written to %1: %2.").arg(output, QString::number(answer["filled"].toInt()))};
        if (answer["column"].isString()) {
            lines << tr("They are under “%1”, out of %2.")
                         .arg(answer["column"].toString(),
                              CourseworkWording::points(answer["out_of"].toDouble()));
        }
        for (const auto& [key, words] :
             {std::pair{"unmarked", tr("Left out, as they are still being marked: %1.")},
              {"not_in_file", tr("Not in the gradebook: %1.")},
              {"not_in_course", tr("In the gradebook, but not given this exercise: %1.")}}) {
            if (const QStringList names = answer[key].toVariant().toStringList(); !names.isEmpty()) {
                lines << words.arg(Wording::some_of(names));
            }
        }
        accept();
        auto* dialog = new Dialog(tr("The marks are exported"), "exported_dialog", parentWidget(), 560);
        QLabel* summary = make_paragraph(lines.join('\n'), "");
        summary->setObjectName("exported");
        dialog->body().addWidget(summary);
        dialog->add_close_button(tr("Close"));
        dialog->open();
    }

    Home home_;
    Release release_;
    QComboBox* kind_ = nullptr;
    QComboBox* column_ = new QComboBox;
    QLineEdit* out_of_ = new QLineEdit;
    QWidget* column_field_ = new QWidget;
};

} // namespace

void MarkDialogs::open(const MarkRow& student, std::optional<SubmissionId> attempt) const {
    auto* dialog = new Dialog(tr("%1: %2").arg(Wording::person(student.person), text(release_.title)),
                              "submission_dialog", parent_, 1140);
    auto* files = new Card;
    auto* source = new SourcePane;
    auto* attempts = new AttemptsCard(link_, release_.id, student.person.id);
    files->body().setSpacing(0);
    files->body().addWidget(source);
    QHBoxLayout* row = dialog->add_row();
    for (Card* card : std::initializer_list<Card*>{files, attempts}) {
        card->setFixedSize(564, 520);
        row->addWidget(card);
    }
    QObject::connect(attempts, &AttemptsCard::files_shown, source, &SourcePane::show_files);
    QObject::connect(attempts, &AttemptsCard::finding_chosen, source, &SourcePane::go_to);
    attempts->show_attempt(attempt.value_or(SubmissionId{}));

    const MarkDialogs over(link_, release_, dialog);
    const auto offer = [dialog](const QString& words, const char* name, const std::function<void()>& act) {
        QPushButton* button = make_button(words, name);
        button->setAutoDefault(false); // Enter is for the findings
        QObject::connect(button, &QPushButton::clicked, dialog, act);
        dialog->buttons().addWidget(button);
    };
    offer(tr("Re-mark…"), "remark_opened", [over, student] { over.remark({student}); });
    offer(tr("Override…"), "override_opened", [over, student, attempts] {
        MarkRow now = student;
        now.mark = attempts->mark();
        over.override_mark(now);
    });
    offer(tr("Close"), "close", [dialog] { dialog->reject(); });
    dialog->open();
}

void MarkDialogs::extend(const std::vector<MarkRow>& students) const {
    constexpr double day = 24 * 3600;
    auto* dialog = new Dialog(tr("Extension for %1").arg(names_of(students)), "extension_dialog", parent_);
    const MarkRow& first = students.front();
    const auto old = std::ranges::find(release_.extensions, first.person.id, &Extension::person);
    const bool has_one = old != release_.extensions.end();
    const Timestamp suggestion = has_one ? old->due : first.due.value_or(link_.now()) + 2 * day;
    auto* due = new TimeField(tr("Their own deadline"), "due", link_.lab(), suggestion);
    auto* opens = new TimeField(tr("Their own opening time"), "opens", link_.lab(), suggestion - day);
    due->set_time(suggestion);
    opens->set_time(has_one ? old->opens : std::nullopt);
    QHBoxLayout* row = dialog->add_row();
    row->addWidget(due);
    row->addWidget(opens);
    dialog->add_note(
        tr("In the lab’s zone, %1. An opening time is for an exam that is sat on another day. Untick the "
           "deadline to take an extension back.")
            .arg(text(link_.lab().time_zone)));
    dialog->open_with(tr("Save"), [&link = link_, id = release_.id, dialog, students, due, opens] {
        std::vector<api::Extend> requests;
        requests.reserve(students.size());
        for (const MarkRow& student : students) {
            requests.push_back(
                {id, student.person.id, due->time(), due->time() ? opens->time() : std::nullopt});
        }
        dialog->submit(link, requests);
    });
}

void MarkDialogs::override_mark(const MarkRow& student) const {
    const Mark& mark = student.mark;
    auto* dialog =
        new Dialog(tr("Set the mark of %1").arg(text(student.person.login)), "override_dialog", parent_);
    auto* points = new QDoubleSpinBox;
    points->setButtonSymbols(QDoubleSpinBox::NoButtons);
    points->setRange(0, 1e6); // the hub says what is too much; a field that ignores a digit would not
    points->setValue(mark.points.value_or(0));
    dialog->add_field(tr("Points, out of %1").arg(CourseworkWording::points(mark.possible)), "points",
                      points);
    const QLineEdit* comment = dialog->add_text(tr("Comment, which the student sees"), "comment",
                                                mark.overridden ? text(mark.overridden->comment) : QString());
    dialog->add_note(
        tr("It stands in place of the tests and any late penalty, whatever is submitted later."));
    const api::OverrideMark removal{release_.id, student.person.id};
    if (mark.overridden) {
        QPushButton* remove = make_button(tr("Go back to the tests’ mark"), "remove_override");
        dialog->buttons().insertWidget(0, remove);
        QObject::connect(remove, &QPushButton::clicked, dialog,
                         [&link = link_, dialog, removal] { dialog->submit(link, removal); });
    }
    dialog->open_with(tr("Save"), [&link = link_, dialog, removal, points, comment] {
        dialog->submit(link, api::OverrideMark{removal.id, removal.person, points->value(), typed(*comment)});
    });
}

void MarkDialogs::remark(const std::vector<MarkRow>& students) const {
    std::vector<api::Remark> requests(std::max<std::size_t>(students.size(), 1), {release_.id});
    for (std::size_t at = 0; at < students.size(); ++at) {
        requests[at].person = students[at].person.id;
    }
    Dialog::confirm(
        parent_, students.empty() ? tr("Re-mark everybody?") : tr("Re-mark %1?").arg(names_of(students)),
        tr("Every attempt is marked again with the tests of version %1, so marks may rise or fall. "
           "Overrides stay.")
            .arg(release_.version),
        tr("Re-mark"), [&link = link_, requests](Dialog& dialog) { dialog.submit(link, requests); });
}

void MarkDialogs::export_marks() const {
    new ExportDialog(link_.home(), release_, parent_);
}

} // namespace warproom::desktop

#include "app/desktop/teaching/release_dialogs.hpp"

#include "app/desktop/program_runner.hpp"
#include "app/desktop/teaching/terms_form.hpp"
#include "app/desktop/widgets/file_choice.hpp"
#include "app/desktop/widgets/output_view.hpp"
#include "core/formats/exercise_files.hpp"
#include "core/protocol/coursework/routes.hpp"

#include <QComboBox>
#include <QJsonArray>
#include <QListWidget>

namespace warproom::desktop {
namespace {

constexpr int dialog_width = 760;

class ReleaseDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ReleaseDialog)

public:
    ReleaseDialog(LabLink& link, const std::optional<Release>& earlier, QWidget* parent,
                  std::function<void(ReleaseId)> then)
        : Dialog(earlier ? tr("Release version %1 of %2").arg(earlier->version + 1).arg(text(earlier->title))
                         : tr("Release an exercise"),
                 "release_dialog", parent, dialog_width),
          link_(link), earlier_(earlier), then_(std::move(then)), runner_(link.home()) {
        QHBoxLayout* row = add_row();
        exercise_ = add_choice(tr("Exercise"), "exercise", row);
        exercise_->setPlaceholderText(tr("Choose a folder"));
        QPushButton* folder = make_button(tr("A folder of mine…"), "choose_folder", "", "folder");
        row->addWidget(folder, 0, Qt::AlignBottom);
        if (earlier) {
            add_note(tr("Its sections and times stay. Students get the new brief, tests and given files, and "
                        "keep their work. What they have handed in is marked again."));
        } else {
            add_terms(row);
            list_bundled();
        }
        log_->setFixedHeight(110);
        body().addWidget(log_);
        log_->hide();

        connect(folder, &QPushButton::clicked, this, [this] {
            choose_path(this, FileChoice::folder, tr("Choose the folder that holds exercise.toml"),
                        [this](const QString& path) { add_folder(path); });
        });
        connect(&runner_, &ProgramRunner::printed, log_, &OutputView::add);
        connect(&runner_, &ProgramRunner::finished, this, [this] { finish(); });
        release_ = open_with(tr("Release"), [this] { release(); });
    }

private:
    void add_terms(QHBoxLayout* row) {
        course_ = add_choice(tr("Course"), "course", row);
        sections_ = make_tick_list("sections", 1);
        auto* sections = new QWidget;
        sections->setLayout(make_field(tr("Sections; with none ticked, the whole course"), sections_));
        body().addWidget(sections);
        form_ = new TermsForm(link_);
        body().addWidget(form_);
        connect(course_, &QComboBox::currentIndexChanged, this, [this, sections] {
            std::vector<Tick> ticks;
            if (const Course* course =
                    find_by_id(link_.courses(), CourseId{course_->currentData().toLongLong()})) {
                for (const QString& section : Wording::sections(*course)) {
                    ticks.push_back({section, std::ssize(ticks)});
                }
            }
            fill_tick_list(*sections_, ticks);
            sections->setVisible(!ticks.empty());
        });
        sections->hide();
        for (const Course& course : link_.courses()) {
            if (may_manage(link_.identity().person, course)) {
                course_->addItem(text(course.name), static_cast<qlonglong>(number(course.id)));
            }
        }
        if (course_->count() == 0) {
            show_error(no_course());
        }
    }

    static QString no_course() {
        return tr("You have no course yet. Import its roster under Manage, Courses.");
    }

    void list_bundled() {
        const auto show = [this](const QJsonObject& answer) {
            for (const auto& entry : answer["exercises"].toArray()) {
                const QJsonObject each = entry.toObject();
                exercise_->addItem(each["title"].toString(), each["id"].toString());
            }
            exercise_->setCurrentIndex(std::max(exercise_->currentIndex(), 0));
        };
        run_errand(link_.home(), {"exercise", "list", "--bundled"}, this, show,
                   [this](const QString& message) { show_error(message); });
    }

    void add_folder(const QString& path) {
        QFile settings(path + '/' + exercise_settings_file);
        if (!settings.open(QIODevice::ReadOnly)) {
            show_error(tr("%1 has no exercise.toml. “warproom exercise new” makes a folder to start from.")
                           .arg(path));
            return;
        }
        if (const std::string id = id_in(settings); earlier_ && !id.empty() && id != earlier_->exercise) {
            show_error(
                tr("That folder holds the exercise “%1”, not “%2”.").arg(text(id), text(earlier_->exercise)));
            return;
        }
        show_error({});
        exercise_->insertItem(0, themed_icon("folder"), QDir(path).dirName(), path);
        exercise_->setCurrentIndex(0);
    }

    /// Empty for a file with a mistake, which the release itself then names.
    static std::string id_in(QFile& settings) {
        try {
            return read_exercise_id({{exercise_settings_file, settings.readAll().toStdString()}});
        } catch (const Failure&) {
            return {};
        }
    }

    QStringList terms_words() const {
        const auto moment = [](std::optional<Timestamp> time) {
            return time ? QDateTime::fromSecsSinceEpoch(qRound64(*time), Qt::UTC)
                              .toString("yyyy-MM-dd HH:mm'Z'")
                        : "none";
        };
        const Terms terms = form_->terms();
        QStringList words{"--opens=" + moment(terms.opens), "--due=" + moment(terms.due),
                          "--closes=" + moment(terms.closes),
                          "--late-penalty=" + QString::number(terms.late_percent)};
        for (const qlonglong row : ticked_ids(*sections_)) {
            words << "--section=" + sections_->item(static_cast<int>(row))->text();
        }
        QStringList pcs;
        for (const MachineId id : terms.exam_pcs) {
            if (const Machine* pc = find_by_id(link_.lab().machines, id)) {
                pcs << text(pc->name);
            }
        }
        if (ticked_ids(*sections_).empty()) {
            words << "--everyone";
        }
        return words << "--exam=" + (terms.is_exam() ? pcs.join(',') : "none");
    }

    void release() {
        const QString course = earlier_ ? text(earlier_->course_name) : course_->currentText();
        if (exercise_->currentIndex() < 0 || course.isEmpty()) {
            show_error(course.isEmpty() ? no_course() : tr("Choose the exercise’s folder."));
            return;
        }
        try {
            QStringList words{"exercise", "release", exercise_->currentData().toString(),
                              "--course=" + course};
            // Started where no folder can be mistaken for a bundled exercise of the same name.
            runner_.start(Invocation{
                .words = earlier_ ? words : words << terms_words(), .folder = "/", .answers = true});
        } catch (const Failure& failure) {
            show_error(failure.what());
            return;
        }
        set_waiting(true);
        release_->setText(tr("Proving it…"));
        log_->begin();
        log_->add(tr("First, the reference must pass every test, and the starter must not.\n").toUtf8());
        log_->show();
    }

    void finish() {
        log_->flush();
        release_->setText(tr("Release"));
        if (const QJsonValue release = runner_.answer()["release"]; release.isDouble()) {
            accept();
            then_(ReleaseId{release.toInteger()});
        } else {
            show_error(last_message(log_->toPlainText()).left(400));
        }
    }

    LabLink& link_;
    std::optional<Release> earlier_;
    std::function<void(ReleaseId)> then_;
    ProgramRunner runner_;
    QComboBox* exercise_ = nullptr;
    QComboBox* course_ = nullptr;
    QListWidget* sections_ = nullptr;
    TermsForm* form_ = nullptr;
    QPushButton* release_ = nullptr;
    OutputView* log_ = new OutputView;
};

class TermsDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(TermsDialog)

public:
    TermsDialog(LabLink& link, const Release& release, QWidget* parent)
        : Dialog(tr("Terms of %1").arg(text(release.title)), "terms_dialog", parent, dialog_width),
          link_(link), release_(release), scope_(add_choice(tr("For"), "section")),
          form_(new TermsForm(link)) {
        const Course* course = release.course ? find_by_id(link.courses(), *release.course) : nullptr;
        QStringList sections = course != nullptr ? Wording::sections(*course) : QStringList();
        for (const Terms& terms : release.terms) {
            if (terms.section && !sections.contains(text(*terms.section))) {
                sections << text(*terms.section);
            }
        }
        scope_->addItem(tr("Every section that has no terms of its own"));
        for (const QString& section : sections) {
            scope_->addItem(tr("Section %1").arg(section), section);
        }
        if (!release.terms.empty() && release.terms.front().section) {
            scope_->setCurrentIndex(scope_->findData(text(*release.terms.front().section)));
        }
        body().addWidget(form_);
        body().addWidget(note_);
        buttons().insertWidget(0, remove_);
        show_scope();
        connect(scope_, &QComboBox::currentIndexChanged, this, [this] { show_scope(); });
        connect(remove_, &QPushButton::clicked, this,
                [this] { submit(link_, api::SetTerms{release_.id, others()}); });
        open_with(release.withdrawn ? tr("Save and release again") : tr("Save"), [this] { save(); });
    }

private:
    std::optional<std::string> section() const {
        return scope_->currentIndex() > 0 ? std::optional(scope_->currentData().toString().toStdString())
                                          : std::nullopt;
    }

    std::vector<Terms> others() const {
        std::vector<Terms> rest = release_.terms;
        std::erase_if(rest, [this](const Terms& terms) { return terms.section == section(); });
        return rest;
    }

    void show_scope() {
        const auto own = std::ranges::find(release_.terms, section(), &Terms::section);
        const bool has_own = own != release_.terms.end();
        if (!release_.terms.empty()) {
            form_->set_terms(has_own ? *own : release_.terms.front());
        }
        remove_->setVisible(has_own && release_.terms.size() > 1);
        note_->setText(has_own ? tr("A moved deadline corrects every late penalty at once.")
                               : tr("These students have no such terms yet. Saving gives them these."));
    }

    void save() {
        try {
            std::vector<Terms> terms = others();
            terms.emplace_back(form_->terms()).section = section();
            submit(link_, api::SetTerms{release_.id, terms});
        } catch (const Failure& failure) {
            show_error(failure.what());
        }
    }

    LabLink& link_;
    Release release_;
    QComboBox* scope_;
    TermsForm* form_;
    QLabel* note_ = make_paragraph({}, "caption");
    QPushButton* remove_ = make_button(tr("Remove these terms"), "remove_terms");
};

} // namespace

void release_exercise(LabLink& link, const std::optional<Release>& earlier, QWidget* parent,
                      const std::function<void(ReleaseId)>& then) {
    new ReleaseDialog(link, earlier, parent, then);
}

void edit_terms(LabLink& link, const Release& release, QWidget* parent) {
    new TermsDialog(link, release, parent);
}

} // namespace warproom::desktop

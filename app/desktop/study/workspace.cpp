#include "app/desktop/study/workspace.hpp"

#include "app/desktop/source/source_pane.hpp"
#include "app/desktop/study/attempts_card.hpp"
#include "app/desktop/study/brief_view.hpp"
#include "app/desktop/study/check_panel.hpp"
#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/study/own_runs.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/run_panel.hpp"
#include "core/formats/exercise_files.hpp"
#include "core/lab/language.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QProcess>
#include <QSplitter>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

/// So that QProcess::splitCommand gives them back.
QString as_typed(const std::vector<std::string>& arguments) {
    QStringList words;
    for (const std::string& argument : arguments) {
        const QString word = text(argument).replace('"', R"(""")");
        words << (word.contains(' ') ? '"' + word + '"' : word);
    }
    return words.join(' ');
}

QPushButton* with_key(QPushButton* button, const QString& key, const QString& purpose) {
    button->setShortcut(QKeySequence(key));
    button->setToolTip(purpose + " (" + key + ')');
    return button;
}

} // namespace

Workspace::Workspace(LabLink& link, const api::MyExercise& exercise)
    : Page(link, text(exercise.title), {}), exercise_(exercise), folder_(link, exercise),
      explain_(new QCheckBox(tr("Explain mistakes"))), input_(new QComboBox), arguments_(new QLineEdit),
      reading_(new QStackedLayout), results_(new QStackedLayout), brief_(new BriefView),
      source_(new SourcePane),
      output_(new RunPanel(link, tr("Read the brief, write your code, then press Run."))),
      tests_(new CheckPanel(link)), attempts_(new AttemptsCard(link, exercise.release, {})) {
    add_actions();
    auto* sides = new QSplitter;
    sides->setHandleWidth(space::large);
    sides->setChildrenCollapsible(false);
    sides->addWidget(make_reading_side());
    sides->addWidget(make_results_side());
    sides->setSizes({1000, 1000});
    body().addWidget(sides, 1);
    setFocusProxy(brief_);
    follow(exercise);

    connect(&folder_, &WorkFolder::changed, this, &Workspace::show_folder);
    connect(&folder_, &WorkFolder::told, this, [this](const QString& words, bool is_trouble) {
        (is_trouble ? trouble_ : saved_)->setText(words);
        trouble_->setVisible(is_trouble);
        saved_->setVisible(!is_trouble);
    });
    connect(output_, &RunPanel::running_changed, this, &Workspace::enable_actions);
    connect(tests_, &CheckPanel::running_changed, this, &Workspace::enable_actions);
    connect(output_, &RunPanel::finding_chosen, this, &Workspace::show_line);
    connect(tests_, &CheckPanel::finding_chosen, this, &Workspace::show_line);
    connect(attempts_, &AttemptsCard::finding_chosen, this, &Workspace::show_line);
}

void Workspace::add_actions() {
    QPushButton* back = with_key(make_button({}, "back", "", "back"), tr("Alt+Left"), tr("All exercises"));
    back->setAccessibleName(tr("All exercises"));
    connect(back, &QPushButton::clicked, this, &Workspace::left);
    actions().insertWidget(0, back);
    actions().insertSpacing(1, space::small);
    explain_->setObjectName("explain");
    explain_->setToolTip(tr(
        "Run and Check then watch every access and barrier, and name the line of a mistake. It is slower."));
    actions().addWidget(explain_);
    actions().addSpacing(space::small);
    run_ = add_action(
        with_key(make_button(tr("Run"), "run", "primary", "play"), tr("Ctrl+R"), tr("Run it on one input")),
        [this] { run(); });
    check_ = add_action(
        with_key(make_button(tr("Check"), "check", "", "tick"), tr("Ctrl+T"), tr("Run the visible tests")),
        [this] { check(); });
    submit_ = add_action(
        with_key(make_button(tr("Submit…"), "submit", "", "send"), tr("Ctrl+Return"), tr("Hand it in")),
        [this] { confirm_submission(); });
}

QWidget* Workspace::make_reading_side() {
    auto* side = new QWidget;
    auto* column = make_column(space::small, side);
    auto* row = make_row(space::tight);
    auto* tabs = new Switch("segment", *reading_);
    row->addWidget(tabs);
    row->addStretch(1);
    column->addLayout(row);
    auto* card = new Card;
    card->body().setSpacing(space::small);
    card->body().addLayout(reading_, 1);
    card->body().addWidget(saved_);
    card->body().addWidget(trouble_);
    card->body().addWidget(damage_);
    tabs->add(tr("Brief"), "show_brief", brief_);
    tabs->add(tr("Code"), "show_code", source_);
    saved_->setObjectName("saved");
    saved_->setToolTip(plain_tooltip(folder_.path()));
    saved_->setText(tr("Fetching your files…"));
    trouble_->setObjectName("folder_trouble");
    trouble_->hide();
    damage_->hide();

    const OwnTools tools(link().home(), this);
    QPushButton* editor = with_key(make_button(tr("My editor"), "open_editor", "quiet", "code"), tr("Ctrl+O"),
                                   tr("Open the folder in your own editor, at the line in view"));
    QPushButton* terminal = make_button(tr("Terminal"), "open_terminal", "quiet", "terminal");
    terminal->setToolTip(tr("A terminal in the folder, in which nvcc and ./a.out use the lab"));
    QPushButton* more = make_button(tr("More"), "more", "quiet", "menu-arrow");
    auto* menu = new QMenu(more);
    menu->addAction(tr("Show the folder"), this, [this, tools] { tools.open_folder(folder_.path()); });
    menu->addAction(tr("Choose another editor…"), this, [this, tools] { tools.choose_editor(place()); });
    menu->addAction(tr("Bring back missing files"), this, &Workspace::fetch);
    connect(editor, &QPushButton::clicked, this, [this, tools] {
        source_->save();
        tools.open_editor(place());
    });
    connect(terminal, &QPushButton::clicked, this, [this, tools] { tools.open_terminal(folder_.path()); });
    connect(more, &QPushButton::clicked, menu,
            [menu, more] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });
    for (QPushButton* tool : {editor, terminal, more}) {
        row->addWidget(tool);
    }
    column->addWidget(card, 1);
    return side;
}

QWidget* Workspace::make_results_side() {
    auto* side = new QWidget;
    auto* column = make_column(space::small, side);
    auto* tabs = new Switch("segment", *results_);
    column->addWidget(tabs, 0, Qt::AlignLeft);
    column->addLayout(results_, 1);
    output_->body().insertLayout(1, make_input_row());
    tabs->add(tr("Output"), "show_output", output_);
    tabs->add(tr("Tests"), "show_tests", tests_);
    tabs->add(tr("Submissions"), "show_submissions", attempts_);
    tabs->add(tr("My runs"), "show_runs", new OwnRuns(link(), exercise_.id));
    return side;
}

QLayout* Workspace::make_input_row() {
    input_->setObjectName("input");
    input_->setAccessibleName(tr("The test whose input is used"));
    input_->setToolTip(input_->accessibleName());
    input_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    arguments_->setObjectName("arguments");
    arguments_->setAccessibleName(tr("Arguments"));
    arguments_->setPlaceholderText(tr("No arguments"));
    connect(arguments_, &QLineEdit::returnPressed, run_, &QPushButton::click);
    connect(input_, &QComboBox::currentIndexChanged, this,
            [this] { arguments_->setText(input_->currentData().toString()); });
    auto* row = make_row(space::small);
    row->addWidget(make_label(tr("Input"), "caption"));
    row->addWidget(input_, 2);
    row->addWidget(arguments_, 3);
    return row;
}

void Workspace::follow(const api::MyExercise& exercise) {
    exercise_ = exercise;
    folder_.follow(exercise);
    set_subtitle(CourseworkWording::terms(link().lab(), exercise, link().now()));
    enable_actions();
}

void Workspace::flush(std::function<void()> then) {
    source_->save();
    folder_.flush(std::move(then));
}

void Workspace::show_folder() {
    brief_->show_brief(folder_.brief(), folder_.path());
    source_->show_folder(folder_.path(), folder_.sources());
    try {
        if (Exercise fresh = folder_.handout(); fresh != handout_) {
            handout_ = std::move(fresh);
            const bool can_explain = language_of(handout_->sources, handout_->flags) == Language::cuda;
            explain_->setVisible(can_explain);
            explain_->setChecked(can_explain && explain_->isChecked());
            input_->clear();
            for (const ExerciseTest& test : handout_->tests) {
                input_->addItem(text(test.name), as_typed(test.arguments));
            }
        }
    } catch (const Failure& failure) {
        handout_.reset();
        damage_->setText(failure.what());
    }
    damage_->setVisible(!handout_);
    enable_actions();
}

void Workspace::show_line(const Finding& finding) {
    reading_->setCurrentWidget(source_);
    source_->go_to(finding);
}

void Workspace::enable_actions() {
    const bool is_idle = handout_ && !output_->is_running() && !tests_->is_running();
    run_->setEnabled(is_idle);
    check_->setEnabled(is_idle);
    submit_->setEnabled(handout_ && exercise_.access == Access::open);
}

OwnTools::Place Workspace::place() const {
    return {folder_.path(), source_->file(), source_->line()};
}

void Workspace::run() {
    if (!source_->save()) {
        reading_->setCurrentWidget(source_);
        return;
    }
    RunRequest request{.arguments = QProcess::splitCommand(arguments_->text()),
                       .check = explain_->isChecked(),
                       .folder = folder_.path(),
                       .exercise = text(exercise_.id)};
    std::ranges::transform(handout_->sources, std::back_inserter(request.flags), text);
    std::ranges::transform(handout_->flags, std::back_inserter(request.flags), text);
    request.file = request.flags.takeFirst();
    if (const ExerciseTest& test = handout_->tests.at(input_->currentIndex()); !test.input.empty()) {
        request.input = folder_.path() + '/' + exercise_tests_folder + '/' + text(test.name) + ".in";
    }
    results_->setCurrentWidget(output_);
    output_->start(request);
}

void Workspace::check() {
    if (!source_->save()) {
        reading_->setCurrentWidget(source_);
        return;
    }
    results_->setCurrentWidget(tests_);
    tests_->start(folder_.path(), explain_->isChecked());
}

void Workspace::confirm_submission() {
    if (!source_->save()) {
        reading_->setCurrentWidget(source_);
        return;
    }
    auto* dialog = new Dialog(tr("Submit %1?").arg(text(exercise_.title)), "submit_dialog", this);
    QString words =
        tr("Your files are handed in as they are now saved, and marked on every test. You may submit "
           "again, and your best attempt counts.");
    if (exercise_.due && link().now() > *exercise_.due) {
        words += "\n\n" + tr("The deadline has passed, so this attempt is late.");
        if (exercise_.late_percent > 0) {
            words +=
                ' ' + tr("It loses %1% for each day.").arg(CourseworkWording::points(exercise_.late_percent));
        }
    }
    dialog->body().addWidget(make_paragraph(words, ""));
    dialog->open_with(tr("Submit"), [this, dialog] {
        dialog->set_waiting(true);
        // It goes on if the dialog is closed, since the hub may have it by then.
        run_errand(
            link().home(), {"exercise", "submit", folder_.path(), "--no-wait"}, this,
            [this, open = QPointer(dialog)](const QJsonObject& receipt) {
                if (open) {
                    open->accept();
                }
                attempts_->show_attempt(SubmissionId{receipt["submission"].toInteger()});
                results_->setCurrentWidget(attempts_);
            },
            [this, open = QPointer(dialog)](const QString& message) {
                const QString refusal = tr("You have no receipt. %1").arg(message);
                open ? open->show_error(refusal) : emit link().refused(refusal);
            });
    });
}

} // namespace warproom::desktop

#include "app/desktop/main_window.hpp"

#include "app/desktop/demos/demos_page.hpp"
#include "app/desktop/manage/manage_page.hpp"
#include "app/desktop/own_controls.hpp"
#include "app/desktop/pages/entrance.hpp"
#include "app/desktop/pages/home_page.hpp"
#include "app/desktop/pages/lab_page.hpp"
#include "app/desktop/pages/run_page.hpp"
#include "app/desktop/pages/usage_page.hpp"
#include "app/desktop/setup/doctor_page.hpp"
#include "app/desktop/setup/setup_page.hpp"
#include "app/desktop/study/exercises_page.hpp"
#include "app/desktop/teaching/class_page.hpp"
#include "app/desktop/widgets/rail.hpp"
#include "app/desktop/widgets/tab_order.hpp"

#include <QCloseEvent>
#include <QDialog>
#include <QScreen>
#include <QShortcut>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

constexpr std::chrono::seconds saving_patience{8};

struct PageEntry {
    const char* name; ///< of the page; its button is "go_" and this
    const char* icon;
    const char* title;
    Role least_role; ///< an admin may do what an instructor may, and an instructor what a student may
    QWidget* (*make)(LabLink&);
    bool (*is_offered)() = nullptr; ///< null for always
};

template <class Kind>
QWidget* make(LabLink& link) {
    return new Kind(link);
}

/// The side navigation, from top to bottom.
constexpr std::array page_entries{
    PageEntry{"home", "home", QT_TRANSLATE_NOOP("Pages", "Home"), Role::student, make<HomePage>},
    PageEntry{"exercises", "book", QT_TRANSLATE_NOOP("Pages", "Exercises"), Role::student,
              make<ExercisesPage>},
    PageEntry{"class", "marks", QT_TRANSLATE_NOOP("Pages", "Class"), Role::instructor, make<ClassPage>},
    PageEntry{"lab", "lab", QT_TRANSLATE_NOOP("Pages", "Lab"), Role::student, make<LabPage>},
    PageEntry{"run", "terminal", QT_TRANSLATE_NOOP("Pages", "Run"), Role::student, make<RunPage>},
    PageEntry{"demos", "demos", QT_TRANSLATE_NOOP("Pages", "Demos"), Role::student, make<DemosPage>,
              DemosPage::has_tabs},
    PageEntry{"usage", "usage", QT_TRANSLATE_NOOP("Pages", "Statistics"), Role::student, make<UsagePage>},
    PageEntry{"manage", "manage", QT_TRANSLATE_NOOP("Pages", "Manage"), Role::instructor, make<ManagePage>},
    PageEntry{"doctor", "pulse", QT_TRANSLATE_NOOP("Pages", "Doctor"), Role::student, make_doctor_page},
    PageEntry{"setup", "steps", QT_TRANSLATE_NOOP("Pages", "Set up"), Role::admin, make_setup_page},
};

constexpr int students_first_page = 1;
static_assert(page_entries[students_first_page].name == std::string_view("exercises"));
static_assert(page_entries.back().name == std::string_view("setup"));

static_assert(Role::admin < Role::instructor && Role::instructor < Role::student);

} // namespace

MainWindow::MainWindow(const Home& home) : link_(home) {
    apply_theme(remembered_theme(home));
    setWindowTitle("Warproom");
    setWindowIcon(QIcon(":/icons/logo.svg"));
    setFocusPolicy(Qt::ClickFocus);

    rail_ = new Rail(home);
    retry_ = make_button({}, "retry");
    away_ = new Banner("away", Tone::warning, retry_);
    QPushButton* dismiss = make_button(tr("Dismiss"), "dismiss");
    refusal_ = new Banner("refusal", Tone::bad, dismiss);
    entrance_ = new Entrance(link_);
    stack_ = new QStackedLayout;

    auto* row = make_row(0, this);
    auto* column = make_column(0);
    row->addWidget(rail_);
    row->addLayout(column, 1);
    column->addWidget(away_);
    column->addWidget(refusal_);
    column->addWidget((new OwnControls(link_, *rail_, this))->banner());
    column->addLayout(stack_, 1);
    stack_->addWidget(entrance_);
    resize(QSize(1366, 768).boundedTo(screen()->availableSize()));
    setFocus();

    connect(&link_, &LabLink::state_changed, this, &MainWindow::show_state);
    connect(&link_, &LabLink::refused, refusal_, &Banner::show_message);
    connect(&link_, &LabLink::lab_changed, this, [this] {
        const int hands =
            link_.identity().person.role == Role::student ? 0 : static_cast<int>(link_.lab().hands.size());
        rail_->show_count("go_lab", hands, tr("Raised hands: %1").arg(hands));
    });
    connect(retry_, &QPushButton::clicked, &link_, &LabLink::retry);
    connect(rail_, &Rail::sign_out_chosen, this, [this] { save_work([this] { link_.sign_out(); }); });
    connect(dismiss, &QPushButton::clicked, refusal_, &QWidget::hide);
    connect(new QShortcut(QKeySequence(tr("Ctrl+Q")), this), &QShortcut::activated, this, &QWidget::close);
    connect(rail_, &Rail::chosen, this, [this](int entry) {
        stack_->setCurrentWidget(pages_.at(entry));
        pages_.at(entry)->setFocus();
    });
}

MainWindow::~MainWindow() {
    remove_pages(); // they use the link, which would otherwise go first
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!std::exchange(is_closing_, true)) {
        event->ignore();
        save_work([this] { close(); });
    }
}

bool MainWindow::focusNextPrevChild(bool next) {
    return move_focus(*this, next);
}

// The last edit must reach the hub before the student walks to another PC, yet a silent hub keeps nobody
// there.
void MainWindow::save_work(const std::function<void()>& then) {
    auto* patience = new QTimer(this);
    connect(patience, &QTimer::timeout, this, [patience, then] {
        patience->stop();
        patience->deleteLater();
        then();
    });
    auto* page = findChild<ExercisesPage*>();
    patience->start(page != nullptr ? saving_patience : std::chrono::seconds(0));
    if (page != nullptr) {
        page->flush([waiting = QPointer(patience)] {
            if (waiting && waiting->isActive()) {
                waiting->start(0);
            }
        });
    }
}

void MainWindow::show_state() {
    using State = LabLink::State;
    const State state = link_.state();
    if (state == State::connected) {
        make_pages();
        refusal_->hide();
        emit link_.lab_changed();
        emit link_.runs_changed();
    } else if (state == State::signed_out) {
        remove_pages();
        entrance_->setFocus();
    }

    if (state == State::connected || pages_.empty()) {
        away_->hide();
    } else if (state == State::stopped) {
        away_->show_message(
            tr("The lab on this machine has stopped. You are looking at its last known state."));
    } else if (state == State::starting) {
        away_->show_message(tr("Starting the lab on this machine…"));
    } else {
        away_->show_message(tr("The hub is away, and you are looking at the lab’s last known state. Warproom "
                               "reconnects by itself.\n%1")
                                .arg(link_.reason()));
    }
    retry_->setText(state == State::stopped ? tr("Start it again") : tr("Try now"));
    retry_->setEnabled(state != State::starting);
}

void MainWindow::make_pages() {
    const Person& person = link_.identity().person;
    const std::string owner =
        link_.hub().fingerprint + ' ' + person.login + ' ' + std::to_string(static_cast<int>(person.role));
    if (owner == pages_owner_) {
        return;
    }
    // Its first step leads to another hub, where the second goes on.
    const bool is_setting_up =
        stack_->currentWidget()->objectName() == "setup_page" && person.role == Role::admin;
    remove_pages();
    pages_owner_ = owner;
    for (const PageEntry& entry : page_entries) {
        if (person.role <= entry.least_role && (entry.is_offered == nullptr || entry.is_offered())) {
            rail_->add_entry((QByteArray("go_") + entry.name).constData(), entry.icon,
                             QCoreApplication::translate("Pages", entry.title));
            pages_.push_back(entry.make(link_));
            pages_.back()->setObjectName(QString(entry.name) + "_page");
            pages_.back()->setAccessibleName(QCoreApplication::translate("Pages", entry.title));
            stack_->addWidget(pages_.back());
        }
    }

    rail_->show_person(person, !link_.identity().embedded);
    const int first_page = person.role == Role::student ? students_first_page : 0;
    rail_->choose(is_setting_up ? static_cast<int>(pages_.size()) - 1 : first_page);
}

void MainWindow::remove_pages() {
    stack_->setCurrentWidget(entrance_);
    // What one person left open is not for the next.
    for (QDialog* dialog : findChildren<QDialog*>()) {
        dialog->reject();
    }
    qDeleteAll(std::exchange(pages_, {}));
    pages_owner_.clear();
    rail_->clear_entries();
}

} // namespace warproom::desktop

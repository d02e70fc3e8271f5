#include "app/desktop/setup/doctor_page.hpp"

#include "app/desktop/pages/page.hpp"
#include "app/desktop/setup/setup_process.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/indicators.hpp"

#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QScrollArea>

namespace warproom::desktop {
namespace {

struct CheckWords {
    const char* name; ///< as `warproom doctor` has it, and in its order
    const char* title;
    const char* question;
};

#define WORDS(text) QT_TRANSLATE_NOOP("DoctorView", text)
constexpr std::array check_words{
    CheckWords{"toolkit", WORDS("Toolkit"), WORDS("Can nvcc compile a kernel here?")},
    CheckWords{"driver", WORDS("Driver"),
               WORDS("On a GPU server, is NVIDIA’s driver new enough, and does it find a GPU?")},
    CheckWords{"sandbox", WORDS("Sandbox"), WORDS("Can students’ programs be kept apart?")},
    CheckWords{"hub", WORDS("Hub"), WORDS("Does the lab’s hub answer?")},
    CheckWords{"certificate", WORDS("Certificate"), WORDS("Is it the hub that this machine was given?")},
    CheckWords{"sign-in", WORDS("Sign-in"), WORDS("Does the hub know you?")},
    CheckWords{"agent", WORDS("Agent"), WORDS("On a lab PC, does the hub know where you sit?")},
    CheckWords{"clock", WORDS("Clock"), WORDS("Does this machine’s clock agree with the hub’s?")},
    CheckWords{"device", WORDS("Device"), WORDS("Is a device assigned to you, and online?")},
    CheckWords{"server", WORDS("Server"), WORDS("Can a program reach that device’s server?")},
    CheckWords{"kernel", WORDS("Kernel"), WORDS("Does a real kernel run, and get the right results?")},
    CheckWords{"round-trip", WORDS("Round trip"), WORDS("How long does a call to the device take?")},
    CheckWords{"bandwidth", WORDS("Bandwidth"), WORDS("How fast are copies to and from it?")}};
#undef WORDS

class DoctorView : public Card {
    Q_DECLARE_TR_FUNCTIONS(DoctorView)

public:
    DoctorView(const Home& home, QBoxLayout& buttons) : process_(home) {
        auto* grid = new QGridLayout;
        grid->setContentsMargins(0, space::tight, space::small, 0);
        grid->setHorizontalSpacing(space::large);
        grid->setVerticalSpacing(space::medium);
        grid->setColumnMinimumWidth(0, badge_size(waiting()).width());
        grid->setColumnStretch(2, 1);
        for (const CheckWords& words : check_words) {
            add_row(*grid, words);
        }
        grid->setRowStretch(grid->rowCount(), 1);
        list_ = static_cast<QScrollArea*>(make_scrolling(grid));
        list_->setAccessibleName(tr("Checks"));
        verdict_->setObjectName("verdict");
        header().addWidget(verdict_, 1);
        body().addWidget(list_, 1);
        buttons.addWidget(copy_);
        buttons.addWidget(start_);
        setFocusProxy(start_);
        clear();

        connect(start_, &QPushButton::clicked, this, [this] { start(); });
        connect(copy_, &QPushButton::clicked, this,
                [this] { QGuiApplication::clipboard()->setText(report_); });
        connect(&process_, &SetupProcess::reported, this,
                [this](const QJsonObject& finding) { show_finding(finding); });
        connect(&process_, &SetupProcess::finished, this,
                [this](bool /*succeeded*/, const QString& messages) { finish(messages); });
    }

    // The button stays enabled, so that the keyboard keeps its place.
    void start() {
        if (std::exchange(is_running_, true)) {
            return;
        }
        clear();
        verdict_->setText(tr("Checking…"));
        rows_.front().badge->set_status(checking());
        process_.start({"doctor", "--events"});
    }

private:
    struct Row {
        CheckWords words;
        Badge* badge = new Badge;
        QLabel* detail = make_paragraph();
        QLabel* remedy = make_paragraph({}, "remark");
    };

    static Status waiting() { return {tr("Not checked"), "ring", Tone::neutral}; }
    static Status checking() { return {tr("Checking"), "clock", Tone::accent}; }
    static Status status_of(const QString& state) {
        return state == "passed"    ? Status{tr("Passed"), "tick", Tone::good}
               : state == "warning" ? Status{tr("Warning"), "warning", Tone::warning}
               : state == "failed"  ? Status{tr("Failed"), "cross", Tone::bad}
                                    : Status{tr("Skipped"), "ring", Tone::neutral};
    }

    void add_row(QGridLayout& grid, const CheckWords& words) {
        const int place = static_cast<int>(rows_.size());
        const Row& row = rows_.emplace_back(words);
        row.badge->setObjectName(QString(words.name) + "_state");
        row.remedy->setObjectName(QString(words.name) + "_remedy");
        row.remedy->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QLabel* title = make_label(tr(words.title), "strong");
        auto* story = make_column(space::tight + 2);
        story->addWidget(row.detail);
        story->addWidget(row.remedy);
        title->setContentsMargins(0, 2, 0, 0);
        row.detail->setContentsMargins(0, 2, 0, 0);
        row.detail->setAlignment(Qt::AlignTop);
        grid.addWidget(row.badge, place, 0, Qt::AlignTop);
        grid.addWidget(title, place, 1, Qt::AlignTop);
        grid.addLayout(story, place, 2);
    }

    void clear() {
        done_ = failures_ = warnings_ = 0;
        report_.clear();
        copy_->setEnabled(false);
        verdict_->setText(tr("Nothing has been checked yet"));
        for (const Row& row : rows_) {
            row.badge->set_status(waiting());
            row.detail->setText(tr(row.words.question));
            row.remedy->hide();
        }
    }

    void show_finding(const QJsonObject& finding) {
        const auto row =
            std::ranges::find_if(rows_, [&](const Row& each) { return finding["name"] == each.words.name; });
        if (row == rows_.end()) {
            return;
        }
        const QString state = finding["state"].toString();
        const QString remedy = finding["remedy"].toString();
        row->badge->set_status(status_of(state));
        row->detail->setText(finding["detail"].toString());
        row->remedy->setText(tr("To mend it: %1").arg(remedy));
        row->remedy->setVisible(!remedy.isEmpty());
        report_ += QString("%1: %2. %3 %4")
                       .arg(tr(row->words.title), status_of(state).text, row->detail->text(), remedy)
                       .trimmed() +
                   '\n';
        ++done_;
        failures_ += state == "failed" ? 1 : 0;
        warnings_ += state == "warning" ? 1 : 0;
        if (row + 1 != rows_.end()) {
            (row + 1)->badge->set_status(checking());
        }
    }

    void finish(const QString& messages) {
        is_running_ = false;
        copy_->setEnabled(done_ > 0);
        if (done_ < std::ssize(rows_)) {
            rows_.at(done_).badge->set_status(waiting());
            verdict_->setText(tr("The checks did not finish. %1").arg(messages));
        } else if (failures_ > 0) {
            verdict_->setText(failures_ == 1 ? tr("One check failed")
                                             : tr("%1 checks failed").arg(failures_));
        } else if (warnings_ > 0) {
            verdict_->setText(warnings_ == 1
                                  ? tr("Nothing failed, but there is one warning")
                                  : tr("Nothing failed, but there are %1 warnings").arg(warnings_));
        } else {
            verdict_->setText(tr("All is well"));
        }
        list_->setAccessibleDescription(report_);
    }

    SetupProcess process_;
    std::vector<Row> rows_;
    QScrollArea* list_ = nullptr;
    QLabel* verdict_ = make_paragraph({}, "heading");
    QPushButton* copy_ = make_button(tr("Copy the report"), "copy_report", "", "copy");
    QPushButton* start_ = make_button(tr("Check now"), "check_now", "primary", "play");
    QString report_;
    bool is_running_ = false;
    int done_ = 0;
    int failures_ = 0;
    int warnings_ = 0;
};

class DoctorPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(DoctorPage)

public:
    explicit DoctorPage(LabLink& link)
        : Page(link, tr("Doctor"), tr("Checks this machine and its way to the lab, with one short run.")) {
        auto* view = new DoctorView(link.home(), actions());
        body().addWidget(view, 1);
        setFocusProxy(view);
    }
};

} // namespace

QWidget* make_doctor_page(LabLink& link) {
    return new DoctorPage(link);
}

void open_doctor(const Home& home, QWidget* parent) {
    auto* dialog = new Dialog(DoctorPage::tr("Doctor"), "doctor_dialog", parent, 900);
    dialog->add_close_button(DoctorPage::tr("Close"));
    auto* view = new DoctorView(home, dialog->buttons());
    view->setFixedHeight(480);
    dialog->body().addWidget(view);
    dialog->open();
    view->start();
}

} // namespace warproom::desktop

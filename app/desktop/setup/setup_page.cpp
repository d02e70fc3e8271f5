#include "app/desktop/setup/setup_page.hpp"

#include "app/desktop/pages/page.hpp"
#include "app/desktop/setup/setup_process.hpp"
#include "app/desktop/widgets/indicators.hpp"

#include <QClipboard>
#include <QFile>
#include <QGuiApplication>
#include <QLineEdit>
#include <QSettings>

namespace warproom::desktop {
namespace {

class Steps {
    Q_DECLARE_TR_FUNCTIONS(Steps)

public:
    static QStringList titles() {
        return {tr("Make this machine a hub"), tr("Paste one line on each GPU server"),
                tr("Paste one line on each PC")};
    }

    /// The embedded lab's own do not count.
    static int joined(const LabLink& link, MachineKind kind) {
        return link.identity().embedded
                   ? 0
                   : static_cast<int>(std::ranges::count(link.lab().machines, kind, &Machine::kind));
    }

    static QLabel* make_number(int step) {
        QLabel* number = make_label(QString::number(step + 1), "step");
        number->setAlignment(Qt::AlignCenter);
        number->setFixedSize(24, 24);
        return number;
    }
};

/// By its button in the side bar, which then shows where one is.
void go_to(const QWidget& from, const char* button) {
    if (auto* entry = from.window()->findChild<QPushButton*>(button)) {
        entry->click();
    }
}

class StepCard : public Card {
public:
    StepCard(int step, const char* name) {
        setAccessibleName(Steps::titles().at(step));
        badge_->setObjectName(QString(name) + "_state");
        advice_->setObjectName(QString(name) + "_advice");
        error_->setObjectName("error");
        error_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        header().addWidget(Steps::make_number(step));
        header().addWidget(make_label(accessibleName(), "heading"), 1);
        header().addWidget(badge_);
        body().setSpacing(space::small + 2);
        body().addWidget(advice_);
        body().addLayout(controls_);
        body().addWidget(error_);
        error_->hide();
    }

    virtual void show_lab() = 0;

protected:
    QHBoxLayout& controls() { return *controls_; }
    void show_state(const Status& status, const QString& advice) {
        badge_->set_status(status);
        advice_->setText(advice);
    }
    void show_error(const QString& message) {
        error_->setText(message);
        error_->setVisible(!message.isEmpty());
    }

private:
    Badge* badge_ = new Badge;
    QLabel* advice_ = make_paragraph();
    QHBoxLayout* controls_ = make_row(space::small);
    QLabel* error_ = make_paragraph({}, "error");
};

class HubStep : public StepCard {
    Q_DECLARE_TR_FUNCTIONS(HubStep)

public:
    explicit HubStep(LabLink& link) : StepCard(0, "hub"), link_(link), process_(link.home()) {
        if (!link.identity().embedded) {
            return;
        }
        auto* host = new QLineEdit;
        host->setObjectName("hub_host");
        host->setAccessibleName(tr("The name by which other machines find this one"));
        host->setPlaceholderText(
            tr("Its name on the network, such as hub.example.edu. Left empty, its address is used"));
        QPushButton* start = make_button(tr("Make this machine a hub"), "make_hub", "primary", "server");
        controls().addWidget(host, 1);
        controls().addWidget(start);
        setFocusProxy(host);

        connect(host, &QLineEdit::returnPressed, start, &QPushButton::click);
        connect(start, &QPushButton::clicked, this, [this, host] {
            if (std::exchange(is_starting_, true)) {
                return;
            }
            show_error({});
            show_lab();
            QStringList words{"setup", "hub", "--json", "--ask-for-root"};
            if (const QString name = host->text().trimmed(); !name.isEmpty()) {
                words << "--advertise" << name;
            }
            process_.start(words);
        });
        connect(&process_, &SetupProcess::finished, this, [this](bool succeeded, const QString& messages) {
            is_starting_ = false;
            if (succeeded) {
                link_.retry(); // this home is now signed in to the new hub
            } else {
                show_error(messages);
                show_lab();
            }
        });
    }

    void show_lab() override {
        if (link_.identity().embedded) {
            show_state(is_starting_ ? Status{tr("Starting"), "clock", Tone::accent}
                                    : Status{tr("To do"), "ring", Tone::neutral},
                       tr("The hub keeps the lab’s people, queue and marks. Choose a machine that stays on, "
                          "and whose name or "
                          "address does not change. It needs no GPU. In a terminal, this is “sudo warproom "
                          "setup hub”."));
            return;
        }
        std::error_code ignored;
        const bool is_temporary = exists(link_.home().state_folder() / "hub.pid", ignored);
        show_state({tr("Done"), "tick", Tone::good},
                   is_temporary ? tr("The hub is running on this machine, until it restarts; “warproom setup "
                                     "hub” then starts it "
                                     "again. Installed from its package, a hub starts at boot.")
                                : tr("The hub is running, and you are its admin."));
    }

private:
    LabLink& link_;
    SetupProcess process_;
    bool is_starting_ = false;
};

class JoinStep : public StepCard {
    Q_DECLARE_TR_FUNCTIONS(JoinStep)

public:
    JoinStep(LabLink& link, MachineKind kind)
        : StepCard(kind == MachineKind::server ? 1 : 2, kind == MachineKind::server ? "server" : "pc"),
          link_(link), kind_(kind) {
        const bool is_server = kind == MachineKind::server;
        line_->setObjectName(is_server ? "server_line" : "pc_line");
        line_->setAccessibleName(is_server ? tr("The line for GPU servers") : tr("The line for PCs"));
        line_->setReadOnly(true);
        line_->setPlaceholderText(is_server ? "sudo warproom setup server …" : "sudo warproom setup pc …");
        QPushButton* copy =
            make_button(tr("Copy the line"), is_server ? "copy_server_line" : "copy_pc_line", "", "copy");
        controls().addWidget(line_, 1);
        controls().addWidget(copy);
        setFocusProxy(copy);
        line_->setDisabled(link.identity().embedded);
        copy->setDisabled(link.identity().embedded);
        connect(copy, &QPushButton::clicked, this, [this, copy] { copy_line(*copy); });
    }

    void show_lab() override {
        const int count = Steps::joined(link_, kind_);
        const auto online = std::ranges::count_if(link_.lab().machines, [this](const Machine& machine) {
            return machine.kind == kind_ && machine.online;
        });
        const Status joined{tr("%1 joined, %2 online").arg(count).arg(online),
                            online == count ? "tick" : "warning",
                            online == count ? Tone::good : Tone::warning};
        show_state(
            count > 0
                ? joined
                : Status{link_.identity().embedded ? tr("After step 1") : tr("To do"), "ring", Tone::neutral},
            kind_ == MachineKind::server ? tr("First install NVIDIA’s driver and the package warproom-node "
                                              "there. One line serves every server for 7 "
                                              "days, so keep it from students.")
                                         : tr("First install the CUDA Toolkit and the package "
                                              "warproom-desktop there. The line also fits an "
                                              "unattended install, or one PC whose disk you then clone."));
    }

private:
    // A code is made only when it is wanted.
    void copy_line(QPushButton& button) {
        if (!line_->text().isEmpty()) {
            QGuiApplication::clipboard()->setText(line_->text());
            button.setText(tr("Copied"));
            button.setIcon(themed_icon("tick"));
            return;
        }
        const auto on_code = [this, &button](const api::Code& reply) {
            show_error({});
            line_->setText(join_line(kind_, reply.code));
            line_->setCursorPosition(0);
            copy_line(button);
        };
        link_.change(std::vector{api::MakeJoinCode{kind_}}, this, on_code,
                     [this](const Failure& failure) { show_error(failure.what()); });
    }

    LabLink& link_;
    MachineKind kind_;
    QLineEdit* line_ = new QLineEdit;
};

class SetupPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(SetupPage)

public:
    explicit SetupPage(LabLink& link)
        : Page(link, tr("Set up a lab"),
               tr("Three steps, and doing one twice harms nothing. One machine may take all three.")),
          steps_{new HubStep(link), new JoinStep(link, MachineKind::server),
                 new JoinStep(link, MachineKind::pc)} {
        auto* column = make_column(space::medium);
        for (StepCard* step : steps_) {
            column->addWidget(step);
        }
        QPushButton* next = make_button(tr("Give out devices"), "give_out_devices", "quiet", "lab");
        auto* afterwards = make_row(space::small);
        afterwards->addWidget(
            make_paragraph(tr("Then drag a device onto the PCs, and add instructors under Manage.")), 1);
        afterwards->addWidget(next);
        column->addLayout(afterwards);
        column->addStretch();
        body().addWidget(make_scrolling(column), 1);
        setFocusProxy(steps_.at(link.identity().embedded ? 0 : 1));
        connect(next, &QPushButton::clicked, this, [this] { go_to(*this, "go_lab"); });
        refresh_on(&LabLink::lab_changed);
    }

    void refresh() override { std::ranges::for_each(steps_, &StepCard::show_lab); }

private:
    std::array<StepCard*, 3> steps_;
};

} // namespace

QWidget* make_setup_page(LabLink& link) {
    return new SetupPage(link);
}

QWidget* make_setup_invitation(LabLink& link) {
    const QString settings = QFile::decodeName((link.home().settings_folder() / "desktop.ini").c_str());
    static constexpr const char* dismissed = "setup_dismissed";
    auto* card = new Card(Steps::tr("Sharing GPUs with a class takes three steps"));
    card->setObjectName("setup_invitation");
    QPushButton* dismiss = make_button(Steps::tr("Hide this"), "hide_setup", "quiet");
    QPushButton* begin = make_button(Steps::tr("Set up a lab"), "begin_setup");
    auto* row = make_row(space::small);
    for (int step = 0; const QString& title : Steps::titles()) {
        row->addWidget(Steps::make_number(step++));
        row->addWidget(make_label(title));
        row->addSpacing(space::medium);
    }
    row->addStretch();
    row->addWidget(dismiss);
    row->addWidget(begin);
    card->body().setSpacing(space::tight);
    card->body().addLayout(row);

    const auto follow = [card, &link] {
        const bool is_done =
            Steps::joined(link, MachineKind::server) > 0 && Steps::joined(link, MachineKind::pc) > 0;
        if (is_done || link.identity().person.role != Role::admin) {
            card->hide();
        }
    };
    if (QSettings(settings, QSettings::IniFormat).value(dismissed).toBool()) {
        card->hide();
    }
    follow();
    QObject::connect(&link, &LabLink::lab_changed, card, follow);
    QObject::connect(begin, &QPushButton::clicked, card, [card] { go_to(*card, "go_setup"); });
    QObject::connect(dismiss, &QPushButton::clicked, card, [card, settings] {
        QSettings(settings, QSettings::IniFormat).setValue(dismissed, true);
        card->hide();
    });
    return card;
}

QString join_line(MachineKind kind, const std::string& code) {
    return QString("sudo warproom setup %1 %2")
        .arg(kind == MachineKind::server ? "server" : "pc", text(code));
}

} // namespace warproom::desktop

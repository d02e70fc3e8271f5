#include "app/desktop/pages/home_page.hpp"

#include "app/desktop/pages/lab_dialogs.hpp"
#include "app/desktop/setup/setup_page.hpp"
#include "app/desktop/widgets/run_panel.hpp"
#include "app/desktop/widgets/tiles.hpp"

#include <QMenu>
#include <QSysInfo>

namespace warproom::desktop {
namespace {

constexpr int aside_width = 400;

} // namespace

HomePage::HomePage(LabLink& link)
    : Page(link, tr("Welcome to Warproom"), tr("Run CUDA programs on the lab’s devices, from this machine.")),
      panel_(new RunPanel(link, tr("Run the example to see its output here, and where its time went."))) {
    auto* work = make_column(space::large);
    work->addWidget(make_invitation());
    work->addWidget(panel_, 1);
    auto* columns = make_row(space::large);
    columns->addLayout(work, 1);
    auto* aside = make_column(space::large);
    aside->addWidget(make_machine_card(), 1);
    aside->addWidget(make_terminal_card());
    columns->addLayout(aside);
    body().addLayout(columns, 1);
    body().addWidget(make_setup_invitation(link));
    refresh_on(&LabLink::lab_changed);
}

QWidget* HomePage::make_invitation() {
    auto* card = new Card;
    const std::vector<Example> examples = bundled_examples();
    if (examples.empty()) {
        card->body().addWidget(
            new EmptyState("folder", tr("The examples are missing"),
                           tr("Install Warproom again, or choose a file on the Run page.")));
        return card;
    }
    const Example& example = examples.front();
    auto* words = make_column(space::tight);
    words->addWidget(make_label(tr("Try the lab"), "caption"));
    words->addWidget(make_line(example.title, "figure"));
    words->addWidget(make_paragraph(example.description));
    QPushButton* run = make_button(tr("Run the example"), "run_example", "hero", "play");
    auto* row = make_row(space::page);
    row->setContentsMargins(space::tight, space::small, space::tight, space::small);
    row->addLayout(words, 1);
    row->addWidget(run);
    card->body().addLayout(row);
    setFocusProxy(run);

    connect(run, &QPushButton::clicked, this, [this, file = example.file] { panel_->start({file}); });
    connect(panel_, &RunPanel::running_changed, run, &QWidget::setDisabled);
    return card;
}

QWidget* HomePage::make_machine_card() {
    auto* card = new Card(tr("This machine"));
    card->setFixedWidth(aside_width);
    const bool embedded = link().identity().embedded;
    auto* names = make_column(1);
    names->addWidget(make_line(QSysInfo::machineHostName(), "strong"));
    names->addWidget(make_line(embedded ? tr("Runs a lab of its own, for you alone")
                                        : tr("Uses the lab whose hub is at %1").arg(text(link().hub().host)),
                               "caption"));
    auto* machine = make_row(space::medium);
    machine->addWidget(make_picture(themed_icon("pc", Tone::accent), 32));
    machine->addLayout(names, 1);
    destination_->setObjectName("destination");
    card->body().addLayout(machine);
    card->body().addWidget(destination_);
    card->body().addWidget(assign_self_, 0, Qt::AlignLeft);
    offer_self_assignment();
    card->body().addSpacing(space::tight);
    card->body().addWidget(make_label(embedded ? tr("Its devices") : tr("The lab’s devices"), "caption"));
    card->body().addWidget(make_scrolling(devices_), 1);
    return card;
}

// An instructor's own machine is seldom a lab PC, so there may be no row to drop a device on.
void HomePage::offer_self_assignment() {
    auto* menu = new QMenu(assign_self_);
    assign_self_->setMenu(menu);
    assign_self_->hide();
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        LabDialogs::offer_grants(*menu, link().lab(), [this](const Grant& grant) {
            link().ask(api::Assign{.person = link().identity().person.id,
                                   .pool = grant.pool,
                                   .device = grant.device},
                       this);
        });
    });
}

QWidget* HomePage::make_terminal_card() {
    auto* card = new Card(tr("In a terminal"));
    card->setFixedWidth(aside_width);
    card->body().setSpacing(space::tight + 2);
    for (const auto& [command, purpose] :
         {std::pair{"warproom run FILE.cu", tr("Compile your own program and run it")},
          {"warproom shell", tr("Use nvcc, make and ./a.out as usual")}}) {
        QLabel* code = make_label(command, "code");
        code->setTextInteractionFlags(Qt::TextSelectableByMouse);
        card->body().addSpacing(space::tight);
        card->body().addWidget(make_line(purpose, "caption"));
        card->body().addWidget(code);
    }
    return card;
}

void HomePage::refresh() {
    const api::Lab& lab = link().lab();
    std::vector<DeviceId> ids;
    std::ranges::transform(lab.devices, std::back_inserter(ids), &Device::id);
    if (ids != std::exchange(shown_devices_, ids)) {
        clear_layout(*devices_);
        tiles_.clear();
        for (const Device& device : lab.devices) {
            devices_->addWidget(tiles_.emplace_back(new DeviceTile(device)));
        }
        if (tiles_.empty()) {
            devices_->addWidget(new EmptyState("gpu", tr("No devices yet"),
                                               tr("They appear here when a GPU server joins the lab.")));
        }
        devices_->addStretch();
    }
    for (DeviceTile* tile : tiles_) {
        tile->show_lab(lab);
    }
    ask_where_runs_go();
}

// The hub answers as it would for a run, so this is never a guess from the assignments.
void HomePage::ask_where_runs_go() {
    if (link().state() != LabLink::State::connected || std::exchange(asking_, true)) {
        return;
    }
    const auto on_reply = [this](const api::BuildTarget& target) {
        asking_ = false;
        assign_self_->hide();
        destination_->setText(tr("Your runs go to %1.").arg(text(target.description)));
    };
    link().ask(api::GetBuildTarget{}, this, on_reply, [this](const Failure& failure) {
        asking_ = false;
        const bool can_help_self = failure.cause() == Cause::unassigned && role() != Role::student;
        assign_self_->setVisible(can_help_self && !tiles_.empty());
        if (can_help_self) {
            destination_->setText(tr("No device is assigned to you or to this machine yet."));
        } else if (failure.cause() != Cause::unreachable) {
            destination_->setText(failure.what());
        }
    });
}

} // namespace warproom::desktop

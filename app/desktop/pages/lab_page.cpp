#include "app/desktop/pages/lab_page.hpp"

#include "app/desktop/pages/lab_dialogs.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "app/desktop/widgets/tiles.hpp"

#include <QHeaderView>
#include <QMenu>
#include <QStackedLayout>

namespace warproom::desktop {

LabPage::LabPage(LabLink& link) : Page(link, tr("Lab"), {}), pcs_(new PcModel(this)) {
    auto* servers = new Card(tr("GPU servers"));
    auto* pools = new Card(tr("Pools"));
    servers->body().addLayout(servers_);
    pools->body().addLayout(pools_);
    if (may_administer()) {
        actions().addWidget(make_join_button(tr("Add a GPU server"), "add_server", MachineKind::server));
        actions().addWidget(make_join_button(tr("Add lab PCs"), "add_pc", MachineKind::pc));
        QPushButton* new_pool = make_button(tr("New pool"), "new_pool", "quiet", "plus");
        connect(new_pool, &QPushButton::clicked, this,
                [this] { LabDialogs::edit_pool(this->link(), {}, this); });
        pools->header().addWidget(new_pool);
    }
    auto* supply = make_column(space::large);
    supply->addWidget(servers);
    supply->addWidget(pools, 1);
    QWidget* left = make_scrolling(supply);
    left->setFixedWidth(430);

    auto* columns = make_row(space::large);
    columns->addWidget(left);
    columns->addWidget(make_pc_card(), 1);
    body().addLayout(columns, 1);
    refresh_on(&LabLink::lab_changed);
}

QPushButton* LabPage::make_join_button(const QString& words, const char* name, MachineKind kind) {
    QPushButton* button = make_button(words, name, "", "plus");
    connect(button, &QPushButton::clicked, this,
            [this, kind] { LabDialogs::show_join_code(link(), kind, this); });
    return button;
}

QWidget* LabPage::make_pc_card() {
    auto* card = new Card(tr("Lab PCs"));
    card->body().setSpacing(space::small);
    table_ =
        new RecordTable(*pcs_, "pcs", {PcModel::name, PcModel::state, PcModel::seated, PcModel::assigned});
    table_->setAccessibleName(tr("Lab PCs"));
    table_->sortByColumn(PcModel::name, Qt::AscendingOrder);
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 26);
    pc_stack_ = new QStackedLayout;
    card->body().addLayout(pc_stack_, 1);
    pc_stack_->addWidget(new EmptyState("pc", tr("No lab PCs yet"),
                                        may_administer()
                                            ? tr("“Add lab PCs” gives the command that enrols one.")
                                            : tr("They appear here once an admin has enrolled them.")));
    pc_stack_->addWidget(table_);
    setFocusProxy(table_);
    if (!may_assign()) {
        // The hub keeps these from a student, and "Nobody" or "Not assigned" would be untrue.
        table_->hideColumn(PcModel::seated);
        table_->hideColumn(PcModel::assigned);
        return card;
    }

    assign_menu_ = new QMenu(this);
    assign_menu_->setObjectName("assign_menu");
    connect(assign_menu_, &QMenu::aboutToShow, this, &LabPage::fill_assign_menu);
    QPushButton* button = make_button(tr("Assign selected"), "assign", "menu");
    button->setMenu(assign_menu_);
    assign_controls_ = new QWidget;
    auto* controls = make_row(space::medium, assign_controls_);
    controls->addWidget(make_label(tr("Drag a device or a pool onto a PC"), "caption"));
    controls->addWidget(button);
    card->header().addWidget(assign_controls_);

    table_->setDragDropMode(QAbstractItemView::DropOnly);
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(table_, &QWidget::customContextMenuRequested, this,
            [this](const QPoint& at) { assign_menu_->popup(table_->viewport()->mapToGlobal(at)); });
    connect(table_, &QAbstractItemView::activated, this, [this](const QModelIndex& index) {
        if (!table_->selectionModel()->isSelected(index)) {
            table_->selectRow(index.row());
        }
        const QRect cell = table_->visualRect(index.siblingAtColumn(PcModel::assigned));
        assign_menu_->popup(table_->viewport()->mapToGlobal(cell.bottomLeft()));
    });
    connect(pcs_, &PcModel::dropped, this, [this](qlonglong id, const Grant& grant) {
        const MachineId pc{id};
        const std::vector<MachineId> selected = selected_pcs();
        assign(std::ranges::count(selected, pc) > 0 ? selected : std::vector{pc}, grant);
    });
    return card;
}

void LabPage::refresh() {
    const api::Lab& lab = link().lab();
    // Tiles are replaced only when something comes or goes, so that a reading does not move the focus.
    if (const QString now = arrangement(); now != std::exchange(arranged_, now)) {
        tiles_.clear();
        arrange_servers();
        arrange_pools();
    }
    for (GrantTile* tile : tiles_) {
        tile->show_lab(lab);
    }
    pcs_->set_lab(lab);
    pc_stack_->setCurrentIndex(pcs_->rowCount() > 0 ? 1 : 0);
    if (assign_controls_ != nullptr) {
        assign_controls_->setVisible(pcs_->rowCount() > 0);
    }

    const auto pcs_online = std::ranges::count_if(lab.machines, [](const Machine& machine) {
        return machine.kind == MachineKind::pc && machine.online;
    });
    int running = 0;
    for (const Device& device : lab.devices) {
        running += device.running;
    }
    set_subtitle(tr("Devices online: %1 of %2  ·  PCs online: %3 of %4  ·  Running now: %5")
                     .arg(std::ranges::count(lab.devices, true, &Device::online))
                     .arg(lab.devices.size())
                     .arg(pcs_online)
                     .arg(pcs_->rowCount())
                     .arg(running));
}

QString LabPage::arrangement() const {
    const api::Lab& lab = link().lab();
    QStringList parts;
    for (const Machine& machine : lab.machines) {
        if (machine.kind == MachineKind::server) {
            parts << text(machine.name) << text(machine.address) << (machine.online ? "on" : "off");
        }
    }
    for (const Device& device : lab.devices) {
        parts << QString("device %1").arg(number(device.id));
    }
    for (const Pool& pool : lab.pools) {
        parts << QString("pool %1").arg(number(pool.id));
    }
    return parts.join('\n');
}

void LabPage::add_tile(QVBoxLayout& column, GrantTile* tile) {
    if (may_assign()) {
        tile->allow_dragging();
    }
    column.addWidget(tiles_.emplace_back(tile));
}

void LabPage::arrange_servers() {
    const api::Lab& lab = link().lab();
    clear_layout(*servers_);
    for (const Machine& server : lab.machines) {
        if (server.kind != MachineKind::server) {
            continue;
        }
        auto* heading = make_row(space::small);
        heading->setContentsMargins(0, servers_->count() == 0 ? 0 : space::small, 0, 0);
        heading->addWidget(make_picture(themed_icon("server"), 16));
        heading->addWidget(make_line(text(server.name), "reading"));
        heading->addStretch();
        const QString offline =
            server.last_seen ? tr("Offline since %1").arg(Wording::moment(*server.last_seen)) : tr("Offline");
        heading->addWidget(make_line(server.online ? text(server.address) : offline, "caption"));
        servers_->addLayout(heading);
        for (const Device& device : lab.devices) {
            if (device.machine == server.id) {
                add_tile(*servers_, new DeviceTile(device));
            }
        }
    }
    if (servers_->count() == 0) {
        servers_->addWidget(new EmptyState("server", tr("No GPU servers yet"),
                                           may_administer()
                                               ? tr("“Add a GPU server” gives the command that enrols one.")
                                               : tr("They appear here once an admin has enrolled them.")));
    }
}

void LabPage::arrange_pools() {
    clear_layout(*pools_);
    for (const Pool& pool : link().lab().pools) {
        auto* tile = new PoolTile(pool);
        if (may_administer()) {
            QPushButton* edit = make_button(tr("Edit"), "edit_pool", "quiet");
            edit->setAccessibleName(tr("Edit pool %1").arg(text(pool.name)));
            connect(edit, &QPushButton::clicked, this,
                    [this, id = pool.id] { LabDialogs::edit_pool(link(), id, this); });
            tile->add_action(edit);
        }
        add_tile(*pools_, tile);
    }
    if (pools_->count() == 0) {
        pools_->addWidget(new EmptyState("pool", tr("No pools yet"),
                                         tr("The devices of a pool share the runs sent to it.")));
    } else {
        pools_->addStretch(1);
    }
}

std::vector<MachineId> LabPage::selected_pcs() const {
    std::vector<MachineId> pcs;
    for (const qlonglong id : table_->selected_ids()) {
        pcs.push_back(MachineId{id});
    }
    return pcs;
}

void LabPage::fill_assign_menu() {
    const api::Lab& lab = link().lab();
    const std::vector<MachineId> pcs = selected_pcs();
    assign_menu_->clear();
    if (pcs.empty() || lab.devices.empty()) {
        assign_menu_
            ->addAction(pcs.empty() ? tr("Select one or more PCs first") : tr("The lab has no devices yet"))
            ->setEnabled(false);
        return;
    }
    LabDialogs::offer_grants(*assign_menu_, lab, [this, pcs](const Grant& grant) { assign(pcs, grant); });
    assign_menu_->addSeparator();
    assign_menu_->addAction(tr("Unassign"), this, [this, pcs] { unassign(pcs); })
        ->setEnabled(
            std::ranges::any_of(pcs, [&](MachineId pc) { return assignment_of(lab, pc) != nullptr; }));
}

void LabPage::assign(const std::vector<MachineId>& pcs, const Grant& grant) {
    for (const MachineId pc : pcs) {
        link().ask(api::Assign{.machine = pc, .pool = grant.pool, .device = grant.device}, this);
    }
}

void LabPage::unassign(const std::vector<MachineId>& pcs) {
    for (const MachineId pc : pcs) {
        if (const Assignment* assignment = assignment_of(link().lab(), pc)) {
            link().ask(api::Unassign{assignment->id}, this);
        }
    }
}

} // namespace warproom::desktop

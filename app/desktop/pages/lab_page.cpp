#include "app/desktop/pages/lab_page.hpp"

#include "app/desktop/pages/lab_dialogs.hpp"
#include "app/desktop/room/hands_card.hpp"
#include "app/desktop/room/room_actions.hpp"
#include "app/desktop/widgets/tiles.hpp"

namespace warproom::desktop {

LabPage::LabPage(LabLink& link) : Page(link, tr("Lab"), {}), room_(new RoomView(role())) {
    auto* servers = new Card(tr("GPU servers"));
    auto* pools = new Card(tr("Pools"));
    servers->body().addLayout(servers_);
    pools->body().addLayout(pools_);
    if (is_admin()) {
        actions().addWidget(make_join_button(tr("Add a GPU server"), "add_server", MachineKind::server));
        actions().addWidget(make_join_button(tr("Add lab PCs"), "add_pc", MachineKind::pc));
        QPushButton* new_pool = make_button(tr("New pool"), "new_pool", "quiet", "plus");
        connect(new_pool, &QPushButton::clicked, this,
                [this] { LabDialogs::edit_pool(this->link(), {}, this); });
        pools->header().addWidget(new_pool);
    }
    auto* supply = make_column(space::large);
    if (may_assign()) {
        auto* acts = new RoomActions(link, *room_);
        add_action(make_button(tr("Message the room"), "message_room", "", "message"),
                   [acts] { acts->write_message({}); });
        hands_ = new HandsCard(link, [this](MachineId pc) { room_->show_pc(pc); });
        supply->addWidget(hands_);
    }
    supply->addWidget(servers);
    supply->addWidget(pools, 1);
    QWidget* left = make_scrolling(supply);
    left->setFixedWidth(400);

    auto* columns = make_row(space::large);
    columns->addWidget(left);
    columns->addWidget(room_, 1);
    body().addLayout(columns, 1);
    setFocusProxy(room_);
    refresh_on(&LabLink::lab_changed);

    // A hand's wait grows with or without news.
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, [this] {
        if (hands_ != nullptr && hands_->isVisible()) {
            hands_->refresh();
        }
    });
    clock->start(std::chrono::seconds(5));
}

QPushButton* LabPage::make_join_button(const QString& words, const char* name, MachineKind kind) {
    QPushButton* button = make_button(words, name, "", "plus");
    connect(button, &QPushButton::clicked, this,
            [this, kind] { LabDialogs::show_join_code(link(), kind, this); });
    return button;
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
    room_->show_lab(lab, link().courses());
    if (hands_ != nullptr) {
        hands_->refresh();
    }

    const auto pcs_online = std::ranges::count_if(lab.machines, [](const Machine& machine) {
        return machine.kind == MachineKind::pc && machine.online;
    });
    int running = 0;
    for (const Device& device : lab.devices) {
        running += device.running;
    }
    const QString queued = may_assign() ? tr("  ·  Queued: %1").arg(lab.queue.size()) : QString();
    set_subtitle(tr("Devices online: %1 of %2  ·  PCs online: %3 of %4  ·  Running: %5")
                     .arg(std::ranges::count(lab.devices, true, &Device::online))
                     .arg(lab.devices.size())
                     .arg(pcs_online)
                     .arg(room_->desks().size())
                     .arg(running) +
                 queued);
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
                                           is_admin()
                                               ? tr("“Add a GPU server” gives the command that enrols one.")
                                               : tr("They appear here once an admin has enrolled them.")));
    }
}

void LabPage::arrange_pools() {
    clear_layout(*pools_);
    for (const Pool& pool : link().lab().pools) {
        auto* tile = new PoolTile(pool);
        if (is_admin()) {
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

} // namespace warproom::desktop

#include "app/desktop/pages/lab_dialogs.hpp"

#include "app/desktop/widgets/dialog.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>

namespace warproom::desktop {
namespace {

QListWidget* make_device_list(const api::Lab& lab, const Pool* pool) {
    auto* list = new QListWidget;
    list->setObjectName("devices");
    list->setAccessibleName(LabDialogs::tr("Devices"));
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const Device& device : lab.devices) {
        auto* item = new QListWidgetItem(text(device.label + "  ·  " + device.description.name), list);
        item->setSizeHint({0, list->fontMetrics().height() + 18});
        item->setData(Qt::UserRole, static_cast<qlonglong>(number(device.id)));
        const bool member = pool != nullptr && std::ranges::count(pool->devices, device.id) > 0;
        item->setCheckState(member ? Qt::Checked : Qt::Unchecked);
    }
    return list;
}

std::vector<DeviceId> ticked_devices(const QListWidget& list) {
    std::vector<DeviceId> devices;
    for (int row = 0; row < list.count(); ++row) {
        if (list.item(row)->checkState() == Qt::Checked) {
            devices.push_back(DeviceId{list.item(row)->data(Qt::UserRole).toLongLong()});
        }
    }
    return devices;
}

/// Closes the dialog when the hub agrees. When it refuses, what was typed stays.
template <class Request>
void submit(LabLink& link, const Request& request, Dialog* dialog) {
    link.ask(
        request, dialog, [dialog](const typename Request::Reply&) { dialog->accept(); },
        [dialog](const Failure& failure) { dialog->show_error(failure.what()); });
}

QPushButton* make_remove_button(LabLink& link, PoolId pool, Dialog* dialog) {
    QPushButton* remove = make_button(LabDialogs::tr("Remove pool"), "remove");
    QObject::connect(
        remove, &QPushButton::clicked, dialog, [&link, pool, dialog, remove, warned = false]() mutable {
            const auto uses =
                std::ranges::count(link.lab().assignments, std::optional(pool), &Assignment::pool);
            if (uses > 0 && !std::exchange(warned, true)) {
                dialog->show_error(
                    LabDialogs::tr("Removing this pool also ends the assignments to it (%1).").arg(uses));
                remove->setText(LabDialogs::tr("Remove anyway"));
                return;
            }
            submit(link, api::RemovePool{pool}, dialog);
        });
    return remove;
}

} // namespace

void LabDialogs::offer_grants(QMenu& menu, const api::Lab& lab,
                              const std::function<void(const Grant&)>& on_choice) {
    const auto offer = [&](const QString& icon, QString name, const Grant& grant) {
        // A lone ampersand would mark a shortcut key.
        menu.addAction(themed_icon(icon), name.replace('&', "&&"), &menu, [=] { on_choice(grant); });
    };
    for (const Pool& pool : lab.pools) {
        offer("pool", Wording::grant(lab, {.pool = pool.id}), {.pool = pool.id});
    }
    for (const Device& device : lab.devices) {
        offer(device.description.kind == DeviceKind::cpu ? "cpu" : "gpu",
              device.online ? text(device.label) : tr("%1 (offline)").arg(text(device.label)),
              {.device = device.id});
    }
}

void LabDialogs::edit_pool(LabLink& link, std::optional<PoolId> id, QWidget* parent) {
    const Pool* pool = id ? find_by_id(link.lab().pools, *id) : nullptr;
    const bool is_new = pool == nullptr;
    auto* dialog =
        new Dialog(is_new ? tr("New pool") : tr("Pool %1").arg(text(pool->name)), "pool_dialog", parent);
    auto* name = new QLineEdit(is_new ? QString() : text(pool->name), dialog);
    name->setObjectName("name");
    name->setAccessibleName(tr("Name"));
    name->setPlaceholderText(tr("Such as lab-a"));
    name->setVisible(is_new);
    if (is_new) {
        dialog->body().addWidget(make_label(tr("Name"), "caption"));
        dialog->body().addWidget(name);
    }
    QListWidget* devices = make_device_list(link.lab(), pool);
    dialog->body().addWidget(make_label(tr("Devices"), "caption"));
    dialog->body().addWidget(devices);

    if (!is_new) {
        dialog->buttons().insertWidget(0, make_remove_button(link, pool->id, dialog));
    }
    dialog->add_close_button(tr("Cancel"));
    QPushButton* save = make_button(is_new ? tr("Make pool") : tr("Save"), "save", "primary");
    dialog->buttons().addWidget(save);
    save->setDefault(true);
    QObject::connect(save, &QPushButton::clicked, dialog, [&link, dialog, name, devices, is_new] {
        const api::SavePool request{name->text().trimmed().toStdString(), ticked_devices(*devices)};
        const auto same_name = [&](const Pool& other) {
            return text(other.name).compare(text(request.name), Qt::CaseInsensitive) == 0;
        };
        if (request.name.empty()) {
            dialog->show_error(tr("Give the pool a name."));
        } else if (is_new && std::ranges::any_of(link.lab().pools, same_name)) {
            // The hub would take this for a change to that pool.
            dialog->show_error(
                tr("There is already a pool of this name. Choose another, or edit that pool."));
        } else if (request.devices.empty()) {
            dialog->show_error(tr("Tick at least one device."));
        } else {
            submit(link, request, dialog);
        }
    });
    dialog->open();
}

void LabDialogs::show_join_code(LabLink& link, MachineKind kind, QWidget* parent) {
    const bool is_server = kind == MachineKind::server;
    auto* dialog = new Dialog(is_server ? tr("Add a GPU server") : tr("Add lab PCs"), "join_dialog", parent);
    dialog->add_close_button(tr("Close"));
    if (link.identity().embedded) {
        dialog->body().addWidget(make_paragraph(
            tr("This lab is yours alone, and other machines cannot reach it. To share devices with a class, "
               "run “warproom hub” on a machine that stays on, and open Warproom there: this button then "
               "gives a join code."),
            ""));
        dialog->open();
        return;
    }

    auto* command = new QPlainTextEdit;
    command->setObjectName("command");
    command->setAccessibleName(tr("Command"));
    command->setReadOnly(true);
    command->setTabChangesFocus(true);
    command->setWordWrapMode(QTextOption::WrapAnywhere);
    command->setFixedHeight(96);
    command->setPlaceholderText(tr("Asking the hub for a join code…"));
    dialog->body().addWidget(make_paragraph(
        is_server ? tr("Run this on the server that has the GPUs.") : tr("Run this on each lab PC."), ""));
    dialog->body().addWidget(command);
    dialog->body().addWidget(make_paragraph(
        tr("Whoever has this join code can add a machine to the lab, so keep it from students."), "caption"));
    QPushButton* copy = make_button(tr("Copy"), "copy", "primary", "copy");
    copy->setEnabled(false);
    dialog->buttons().addWidget(copy);
    QObject::connect(copy, &QPushButton::clicked, dialog, [command, copy] {
        QGuiApplication::clipboard()->setText(command->toPlainText());
        copy->setText(tr("Copied"));
        copy->setIcon(themed_icon("tick", Tone::on_fill));
    });
    const auto on_code = [=](const api::Code& reply) {
        command->setPlainText(
            QString("warproom %1 --join %2").arg(is_server ? "node" : "agent", text(reply.code)));
        copy->setEnabled(true);
        copy->setFocus();
    };
    link.ask(api::MakeJoinCode{kind}, dialog, on_code,
             [dialog](const Failure& failure) { dialog->show_error(failure.what()); });
    dialog->open();
}

} // namespace warproom::desktop

#include "app/desktop/pages/lab_dialogs.hpp"

#include "app/desktop/setup/setup_page.hpp"
#include "app/desktop/widgets/dialog.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace warproom::desktop {
namespace {

/// A limit in whole `unit`s, where 0 stands for none. One that is not touched keeps its exact value.
template <class Value>
std::function<std::optional<Value>()> add_limit(Dialog& dialog, QBoxLayout* row, const QString& caption,
                                                const char* name, std::optional<Value> limit, Value unit,
                                                const QString& none) {
    constexpr double most = 10'000'000;
    const int shown = limit ? qRound(std::clamp(static_cast<double>(*limit) / unit, 1.0, most)) : 0;
    QSpinBox* field = dialog.add_number(caption, name, shown, 0, most, row);
    field->setSpecialValueText(none);
    return [=] {
        const int value = field->value();
        return value == shown ? limit : value > 0 ? std::optional<Value>(value * unit) : std::nullopt;
    };
}

std::function<PoolRules()> add_rules(Dialog& dialog, const PoolRules& rules) {
    using Words = LabDialogs;
    QHBoxLayout* row = dialog.add_row();
    const QSpinBox* at_once = dialog.add_number(Words::tr("Runs at once per device"), "runs_at_once",
                                                rules.runs_at_once, 1, 256, row);
    const QSpinBox* each = dialog.add_number(Words::tr("Runs per person"), "runs_per_person",
                                             rules.runs_per_person, 1, 256, row);
    const auto memory =
        add_limit(dialog, row, Words::tr("Memory per run (MiB)"), "memory", rules.limits.memory_bytes,
                  std::uint64_t{1} << 20, Words::tr("An equal share"));
    row = dialog.add_row();
    const QString none = Words::tr("No limit");
    const auto run =
        add_limit(dialog, row, Words::tr("Time per run (s)"), "run_s", rules.limits.run_s, 1.0, none);
    const auto kernel = add_limit(dialog, row, Words::tr("Time per kernel (s)"), "kernel_s",
                                  rules.limits.kernel_s, 1.0, none);
    const auto idle =
        add_limit(dialog, row, Words::tr("Idle time (s)"), "idle_s", rules.limits.idle_s, 1.0, none);
    dialog.add_note(
        Words::tr("Type 0 for no time limit, or for an equal share of the memory for each slot."));
    return [=] { return PoolRules{at_once->value(), each->value(), {memory(), run(), kernel(), idle()}}; };
}

} // namespace

void LabDialogs::offer_grants(QMenu& menu, const api::Lab& lab,
                              const std::function<void(const Grant&)>& on_choice) {
    const auto offer = [&](const QString& icon, const QString& name, const Grant& grant) {
        menu.addAction(themed_icon(icon), plain_entry(name), &menu, [=] { on_choice(grant); });
    };
    for (const Pool& pool : lab.pools) {
        offer("pool", Wording::grant(lab, {.pool = pool.id}), {.pool = pool.id});
    }
    for (const Device& device : lab.devices) {
        offer(device.description.is_gpu() ? "gpu" : "cpu",
              device.online ? text(device.label) : tr("%1 (offline)").arg(text(device.label)),
              {.device = device.id});
    }
}

void LabDialogs::edit_pool(LabLink& link, std::optional<PoolId> id, QWidget* parent) {
    const Pool* pool = id ? find_by_id(link.lab().pools, *id) : nullptr;
    const bool is_new = pool == nullptr;
    auto* dialog =
        new Dialog(is_new ? tr("New pool") : tr("Pool %1").arg(text(pool->name)), "pool_dialog", parent);
    const std::string old_name = is_new ? "" : pool->name;
    const QLineEdit* name = is_new ? dialog->add_text(tr("Name"), "name", {}, tr("Such as lab-a")) : nullptr;
    std::vector<Dialog::Tick> ticks;
    for (const Device& device : link.lab().devices) {
        ticks.push_back({text(device.label + "  ·  " + device.description.name), number(device.id),
                         !is_new && std::ranges::count(pool->devices, device.id) > 0});
    }
    const QListWidget* devices = dialog->add_ticks(tr("Devices"), "devices", ticks);
    const auto rules = add_rules(*dialog, is_new ? PoolRules{} : pool->rules);

    if (!is_new) {
        QPushButton* remove = make_button(tr("Remove pool…"), "remove");
        dialog->buttons().insertWidget(0, remove);
        QObject::connect(remove, &QPushButton::clicked, dialog, [&link, id, dialog, parent] {
            dialog->reject();
            remove_pool(link, *id, parent);
        });
    }
    dialog->open_with(is_new ? tr("Make pool") : tr("Save"), [&link, dialog, name, old_name, devices, rules] {
        api::SavePool request{name != nullptr ? typed(*name) : old_name, {}, rules()};
        for (const qlonglong device : Dialog::ticked_ids(*devices)) {
            request.devices.push_back(DeviceId{device});
        }
        const auto same_name = [&](const Pool& other) {
            return text(other.name).compare(text(request.name), Qt::CaseInsensitive) == 0;
        };
        if (request.name.empty()) {
            dialog->show_error(tr("Give the pool a name."));
        } else if (name != nullptr && std::ranges::any_of(link.lab().pools, same_name)) {
            // The hub would take this for a change to that pool.
            dialog->show_error(
                tr("There is already a pool of this name. Choose another, or edit that pool."));
        } else if (request.devices.empty()) {
            dialog->show_error(tr("Tick at least one device."));
        } else {
            dialog->submit(link, request);
        }
    });
}

void LabDialogs::remove_pool(LabLink& link, PoolId id, QWidget* parent) {
    if (const Pool* pool = find_by_id(link.lab().pools, id)) {
        const auto uses = std::ranges::count(link.lab().assignments, std::optional(id), &Assignment::pool);
        Dialog::confirm(parent, tr("Remove pool %1?").arg(text(pool->name)),
                        tr("Its rules are lost, and it ends the assignments and reservations of it (%1). Its "
                           "devices stay in the lab.")
                            .arg(uses),
                        tr("Remove"),
                        [&link, id](Dialog& dialog) { dialog.submit(link, api::RemovePool{id}); });
    }
}

void LabDialogs::show_join_code(LabLink& link, MachineKind kind, QWidget* parent) {
    const bool is_server = kind == MachineKind::server;
    auto* dialog = new Dialog(is_server ? tr("Add a GPU server") : tr("Add lab PCs"), "join_dialog", parent);
    dialog->add_close_button(tr("Close"));
    if (link.identity().embedded) {
        dialog->body().addWidget(make_paragraph(
            tr("This lab is yours alone, and other machines cannot reach it. To share devices with a class, "
               "follow the three steps of the Set up page."),
            ""));
        dialog->open();
        return;
    }

    const auto fill = show_command(
        *dialog, is_server ? tr("Run this on the server that has the GPUs.") : tr("Run this on each lab PC."),
        tr("Whoever has this join code can add a machine to the lab, so keep it from students. It is shown "
           "only now."));
    const auto on_code = [=](const api::Code& reply) { fill(join_line(kind, reply.code)); };
    link.change(std::vector{api::MakeJoinCode{kind}}, dialog, on_code,
                [dialog](const Failure& failure) { dialog->show_error(failure.what()); });
    dialog->open();
}

std::function<void(const QString&)> LabDialogs::show_command(Dialog& dialog, const QString& advice,
                                                             const QString& warning) {
    auto* command = new QPlainTextEdit;
    command->setObjectName("command");
    command->setAccessibleName(tr("Command"));
    command->setReadOnly(true);
    command->setTabChangesFocus(true);
    command->setWordWrapMode(QTextOption::WrapAnywhere);
    command->setFixedHeight(96);
    command->setPlaceholderText(tr("Asking the hub for a code…"));
    dialog.body().addWidget(make_paragraph(advice, ""));
    dialog.body().addWidget(command);
    dialog.add_note(warning);
    QPushButton* copy = make_button(tr("Copy"), "copy", "primary", "copy");
    copy->setEnabled(false);
    dialog.buttons().addWidget(copy);
    QObject::connect(copy, &QPushButton::clicked, &dialog, [command, copy] {
        QGuiApplication::clipboard()->setText(command->toPlainText());
        copy->setText(tr("Copied"));
        copy->setIcon(themed_icon("tick", Tone::on_fill));
    });
    return [command, copy](const QString& words) {
        command->setPlainText(words);
        copy->setEnabled(true);
        copy->setFocus();
    };
}

} // namespace warproom::desktop

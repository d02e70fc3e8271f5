// The admin's pages for pools, machines and join codes.

#include "app/desktop/manage/manage_page.hpp"
#include "app/desktop/pages/lab_dialogs.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/table_card.hpp"

namespace warproom::desktop {
namespace {

using Cell = RecordModel::Cell;
using Ids = TableCard::Ids;
using enum TableCard::Needs;

class PoolsPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(PoolsPage)

public:
    explicit PoolsPage(LabLink& link)
        : Page(link, tr("Pools"), tr("A pool’s devices share the runs sent to it, under one set of rules.")),
          pools_(new TableCard(tr("Pools and their rules"), "pools",
                               {{tr("Pool")},
                                {tr("Devices")},
                                {tr("Runs per device"), true},
                                {tr("Per person"), true},
                                {tr("Memory per run"), true},
                                {tr("Run"), true},
                                {tr("Kernel"), true},
                                {tr("Idle"), true}},
                               {1},
                               new EmptyState("pool", tr("No pools yet"),
                                              tr("“New pool” groups devices, and sets their limits.")))) {
        add_action(make_button(tr("New pool"), "add_pool", "primary", "plus"),
                   [this, &link] { LabDialogs::edit_pool(link, {}, this); });
        pools_->add_action(
            tr("Edit…"), "change_pool", one,
            [this, &link](const Ids& ids) { LabDialogs::edit_pool(link, PoolId{ids.front()}, this); }, true);
        pools_->add_action(tr("Remove…"), "remove_pool", one, [this, &link](const Ids& ids) {
            LabDialogs::remove_pool(link, PoolId{ids.front()}, this);
        });
        body().addWidget(pools_, 1);
        refresh_on(&LabLink::lab_changed);
    }

    void refresh() override {
        const api::Lab& lab = link().lab();
        const auto time = [](std::optional<double> seconds) {
            return Cell{.text = seconds ? tr("%1 s").arg(*seconds) : tr("No limit"),
                        .sort_key = seconds.value_or(qInf()),
                        .faint = !seconds};
        };
        std::vector<RecordModel::Row> rows;
        for (const Pool& pool : lab.pools) {
            const auto& [memory, run, kernel, idle] = pool.rules.limits;
            rows.push_back({number(pool.id),
                            {{.text = text(pool.name), .icon = "pool"},
                             {Wording::devices(lab, pool)},
                             RecordModel::number_cell(pool.rules.runs_at_once),
                             RecordModel::number_cell(pool.rules.runs_per_person),
                             {.text = memory ? Wording::bytes(*memory) : tr("An equal share"),
                              .sort_key = static_cast<qulonglong>(memory.value_or(0)),
                              .faint = !memory},
                             time(run),
                             time(kernel),
                             time(idle)}});
        }
        pools_->set_rows(std::move(rows));
    }

private:
    TableCard* pools_;
};

QString kind_name(MachineKind kind) {
    return kind == MachineKind::server ? ManagePage::tr("GPU server") : ManagePage::tr("Lab PC");
}

Cell kind_cell(MachineKind kind) {
    return {.text = kind_name(kind), .icon = kind == MachineKind::server ? "server" : "pc"};
}

class MachinesPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(MachinesPage)

public:
    explicit MachinesPage(LabLink& link)
        : Page(link, tr("Servers and PCs"), tr("A drained device finishes its runs, and gets no new ones.")),
          devices_(new TableCard(tr("Devices"), "device_table",
                                 {{tr("Device")},
                                  {tr("State")},
                                  {tr("Model")},
                                  {tr("Memory"), true},
                                  {tr("Pools")},
                                  {tr("Problem")}},
                                 {5},
                                 new EmptyState("gpu", tr("No devices yet"),
                                                tr("They appear when a GPU server joins the lab.")))),
          machines_(new TableCard(
              tr("Machines"), "machines",
              {{tr("Kind")}, {tr("Name")}, {tr("State")}, {tr("Address")}, {tr("Details")}}, {4},
              new EmptyState("server", tr("No machines yet"), tr("A join code enrols one.")))) {
        devices_->add_action(tr("Drain"), "drain", some, [this](const Ids& ids) { drain(ids, true); });
        devices_->add_action(tr("Resume"), "resume", some, [this](const Ids& ids) { drain(ids, false); });
        machines_->add_action(
            tr("Rename…"), "rename_machine", one, [this](const Ids& ids) { rename(MachineId{ids.front()}); },
            true);
        machines_->add_action(tr("Remove…"), "remove_machine", some, [this](const Ids& ids) { remove(ids); });
        machines_->add_filter();
        body().addWidget(devices_, 2);
        body().addWidget(machines_, 3);
        refresh_on(&LabLink::lab_changed);
    }

    void refresh() override {
        const api::Lab& lab = link().lab();
        std::vector<RecordModel::Row> rows;
        for (const Device& device : lab.devices) {
            QStringList pools;
            for (const Pool& pool : lab.pools) {
                if (std::ranges::count(pool.devices, device.id) > 0) {
                    pools << text(pool.name);
                }
            }
            const DeviceDescription& facts = device.description;
            rows.push_back(
                {number(device.id),
                 {{.text = text(device.label), .icon = facts.is_gpu() ? "gpu" : "cpu"},
                  RecordModel::badge_cell(Wording::state(device)),
                  {text(facts.name)},
                  {Wording::bytes(facts.memory_bytes), static_cast<qulonglong>(facts.memory_bytes)},
                  {.text = pools.isEmpty() ? tr("None") : pools.join(", "), .faint = pools.isEmpty()},
                  RecordModel::optional_cell(device.problem, tr("None"))}});
        }
        devices_->set_rows(std::exchange(rows, {}));
        for (const Machine& machine : lab.machines) {
            Cell kind = kind_cell(machine.kind);
            kind.sort_key = kind.text + ' ' + text(machine.name);
            rows.push_back(
                {number(machine.id),
                 {kind,
                  {text(machine.name)},
                  RecordModel::badge_cell(machine.online ? Status{tr("Online"), "dot", Tone::good}
                                                         : Status{tr("Offline"), "ring", Tone::neutral}),
                  {text(machine.address)},
                  {machine.online ? QString() : Wording::why_offline(machine)}}});
        }
        machines_->set_rows(std::move(rows));
    }

private:
    void drain(const Ids& ids, bool draining) {
        std::vector<api::DrainDevice> requests;
        for (const qlonglong id : ids) {
            requests.push_back({DeviceId{id}, draining});
        }
        link().change(std::move(requests), this);
    }

    void rename(MachineId id) {
        const Machine* machine = find_by_id(link().lab().machines, id);
        if (machine == nullptr) {
            return;
        }
        auto* dialog = new Dialog(tr("Rename %1").arg(text(machine->name)), "machine_dialog", this);
        const QLineEdit* name = dialog->add_text(tr("Name"), "name", text(machine->name));
        dialog->open_with(tr("Rename"), [this, dialog, name, id] {
            dialog->submit(link(), api::RenameMachine{id, typed(*name)});
        });
    }

    void remove(const Ids& ids) {
        std::vector<api::RemoveMachine> requests;
        QStringList names;
        for (const qlonglong id : ids) {
            if (const Machine* machine = find_by_id(link().lab().machines, MachineId{id})) {
                requests.push_back({machine->id});
                names << text(machine->name);
            }
        }
        Dialog::confirm(
            this, tr("Remove %1?").arg(Wording::some_of(names)),
            tr("A removed machine loses its seat, its devices and every assignment of them or to it, and "
               "needs a join code to come back. The record of its runs stays."),
            tr("Remove"), [this, requests](Dialog& dialog) { dialog.submit(link(), requests); });
    }

    TableCard* devices_;
    TableCard* machines_;
};

class JoinCodesPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(JoinCodesPage)

public:
    explicit JoinCodesPage(LabLink& link)
        : Page(link, tr("Join codes"),
               tr("A code enrols any number of machines until it expires, and is shown only once.")),
          codes_(new TableCard(tr("Codes that still work"), "join_codes",
                               {{tr("Number")}, {tr("Enrols")}, {tr("Expires")}, {tr("Times used"), true}},
                               {1, 2},
                               new EmptyState("key", tr("No code works now"),
                                              tr("Make one when you have a machine to add.")))) {
        add_action(make_button(tr("Code for a GPU server"), "server_code", "", "plus"),
                   [this, &link] { LabDialogs::show_join_code(link, MachineKind::server, this); });
        add_action(make_button(tr("Code for lab PCs"), "pc_code", "", "plus"),
                   [this, &link] { LabDialogs::show_join_code(link, MachineKind::pc, this); });
        codes_->add_action(tr("Revoke…"), "revoke_code", some, [this](const Ids& ids) { revoke(ids); });
        body().addWidget(codes_, 1);
        refresh_on(&LabLink::acted);
        refresh_on(&LabLink::courses_changed); // which follows any change of the lab, at a slow pace
    }

    void refresh() override {
        const auto show = [this](const api::JoinCodes& reply) {
            std::vector<RecordModel::Row> rows;
            rows.reserve(reply.codes.size());
            for (const api::JoinCode& code : reply.codes) {
                rows.push_back(
                    {number(code.id),
                     {RecordModel::number_cell(number(code.id)), kind_cell(code.kind),
                      RecordModel::moment_cell(code.expires), RecordModel::number_cell(code.uses)}});
            }
            codes_->set_rows(std::move(rows));
        };
        link().ask(api::ListJoinCodes{}, this, show,
                   [](const Failure&) {}); // a banner says when the hub is away
    }

private:
    void revoke(const Ids& ids) {
        std::vector<api::RevokeJoinCode> requests;
        for (const qlonglong id : ids) {
            requests.push_back({JoinCodeId{id}});
        }
        Dialog::confirm(
            this,
            ids.size() == 1 ? tr("Revoke this join code?") : tr("Revoke %1 join codes?").arg(ids.size()),
            tr("No further machine can join with a revoked code, even from a disk image that holds it. "
               "Those that have joined stay."),
            tr("Revoke"), [this, requests](Dialog& dialog) { dialog.submit(link(), requests); });
    }

    TableCard* codes_;
};

} // namespace

Page* make_pools_page(LabLink& link) {
    return new PoolsPage(link);
}

Page* make_machines_page(LabLink& link) {
    return new MachinesPage(link);
}

Page* make_join_codes_page(LabLink& link) {
    return new JoinCodesPage(link);
}

} // namespace warproom::desktop

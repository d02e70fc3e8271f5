#include "app/desktop/models/pc_model.hpp"

#include <QMimeData>

namespace warproom::desktop {
namespace {

constexpr const char* pool_type = "application/x-warproom-pool";
constexpr const char* device_type = "application/x-warproom-device";

template <class Id>
std::optional<Id> read_id(const QMimeData& data, const char* type) {
    bool valid = false;
    const qlonglong id = data.data(type).toLongLong(&valid);
    return valid ? std::optional(Id{id}) : std::nullopt;
}

Grant read_grant(const QMimeData& data) {
    return {read_id<PoolId>(data, pool_type), read_id<DeviceId>(data, device_type)};
}

const Assignment* assignment_of_seated(const api::Lab& lab, const Machine& pc) {
    for (const Assignment& assignment : lab.assignments) {
        const Person* person = assignment.person ? find_by_id(lab.people, *assignment.person) : nullptr;
        if (person != nullptr && person->login == pc.seated) {
            return &assignment;
        }
    }
    return nullptr;
}

} // namespace

std::unique_ptr<QMimeData> to_mime_data(const Grant& grant) {
    auto data = std::make_unique<QMimeData>();
    const qlonglong id = grant.pool ? number(*grant.pool) : number(grant.device.value());
    data->setData(grant.pool ? pool_type : device_type, QByteArray::number(id));
    return data;
}

const Assignment* assignment_of(const api::Lab& lab, MachineId machine) {
    const auto found = std::ranges::find(lab.assignments, std::optional(machine), &Assignment::machine);
    return found == lab.assignments.end() ? nullptr : &*found;
}

PcModel::PcModel(QObject* parent)
    : RecordModel({{tr("PC")}, {tr("State")}, {tr("Seated")}, {tr("Assigned")}}, parent) {}

void PcModel::set_lab(const api::Lab& lab) {
    std::vector<Row> rows;
    for (const Machine& pc : lab.machines) {
        if (pc.kind == MachineKind::pc) {
            const QString where = tr("%1, at %2").arg(text(pc.name), text(pc.address));
            rows.push_back({number(pc.id),
                            {{.text = text(pc.name), .icon = "pc", .tooltip = where},
                             state_cell(lab, pc),
                             optional_cell(pc.seated, tr("Nobody")),
                             assigned_cell(lab, pc)}});
        }
    }
    set_rows(std::move(rows));
}

RecordModel::Cell PcModel::state_cell(const api::Lab& lab, const Machine& pc) {
    if (!pc.online) {
        return badge_cell({tr("Offline"), "ring", Tone::neutral},
                          pc.last_seen ? tr("Last seen %1").arg(Wording::moment(*pc.last_seen)) : QString());
    }
    const auto run = std::ranges::find(lab.running, std::optional(pc.name), &Run::machine);
    if (run != lab.running.end()) {
        return badge_cell({tr("Running"), "play", Tone::accent}, tr("Running %1").arg(text(run->program)));
    }
    return badge_cell({tr("Online"), "dot", Tone::good});
}

RecordModel::Cell PcModel::assigned_cell(const api::Lab& lab, const Machine& pc) {
    const Assignment* assignment = assignment_of(lab, pc.id);
    if (const Assignment* own = assignment == nullptr ? assignment_of_seated(lab, pc) : nullptr) {
        return {.text = Wording::grant(lab, *own),
                .icon = "person",
                .faint = true,
                .tooltip =
                    tr("This PC is not assigned, so the assignment of %1 counts.").arg(text(*pc.seated))};
    }
    if (assignment == nullptr) {
        return {.text = tr("Not assigned"),
                .faint = true,
                .tooltip = tr("Only a person with an assignment of their own can run programs here.")};
    }
    const Device* device = assignment->device ? find_by_id(lab.devices, *assignment->device) : nullptr;
    const char* device_icon =
        device != nullptr && device->description.kind == DeviceKind::cpu ? "cpu" : "gpu";
    return {.text = Wording::grant(lab, *assignment), .icon = assignment->pool ? "pool" : device_icon};
}

Qt::ItemFlags PcModel::flags(const QModelIndex& index) const {
    return RecordModel::flags(index).setFlag(Qt::ItemIsDropEnabled, index.isValid());
}

QStringList PcModel::mimeTypes() const {
    return {pool_type, device_type};
}

bool PcModel::canDropMimeData(const QMimeData* data, Qt::DropAction /*action*/, int /*row*/, int /*column*/,
                              const QModelIndex& parent) const {
    const Grant grant = data != nullptr ? read_grant(*data) : Grant{};
    return parent.isValid() && grant.pool.has_value() != grant.device.has_value();
}

bool PcModel::dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                           const QModelIndex& parent) {
    if (!canDropMimeData(data, action, row, column, parent)) {
        return false;
    }
    emit dropped(parent.data(id_role).toLongLong(), read_grant(*data));
    return true;
}

} // namespace warproom::desktop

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

} // namespace

std::unique_ptr<QMimeData> to_mime_data(const Grant& grant) {
    auto data = std::make_unique<QMimeData>();
    const qlonglong id = grant.pool ? number(*grant.pool) : number(grant.device.value());
    data->setData(grant.pool ? pool_type : device_type, QByteArray::number(id));
    return data;
}

std::optional<Grant> from_mime_data(const QMimeData* data) {
    if (data == nullptr) {
        return std::nullopt;
    }
    const Grant grant{read_id<PoolId>(*data, pool_type), read_id<DeviceId>(*data, device_type)};
    return grant.pool.has_value() != grant.device.has_value() ? std::optional(grant) : std::nullopt;
}

PcModel::PcModel(QObject* parent)
    : RecordModel({{tr("PC")}, {tr("State")}, {tr("Seated")}, {tr("Details")}, {tr("Assigned")}}, parent) {}

void PcModel::set_desks(const std::vector<Desk>& desks) {
    const Cell nobody{.text = tr("Nobody"), .faint = true};
    const QString where = tr("%1, at %2");
    std::vector<Row> rows;
    rows.reserve(desks.size());
    for (const Desk& desk : desks) {
        const Cell person{.text = desk.login,
                          .icon = desk.hand ? "hand" : "",
                          .tooltip = desk.hand ? desk.description() : desk.person,
                          .keywords = desk.person};
        rows.push_back({number(desk.id),
                        {{.text = desk.name, .icon = "pc", .tooltip = where.arg(desk.name, desk.address)},
                         badge_cell(desk.status, desk.detail),
                         desk.login.isEmpty() ? nobody : person,
                         {desk.detail},
                         desk.assigned}});
    }
    set_rows(std::move(rows));
}

Qt::ItemFlags PcModel::flags(const QModelIndex& index) const {
    return RecordModel::flags(index).setFlag(Qt::ItemIsDropEnabled, index.isValid());
}

QStringList PcModel::mimeTypes() const {
    return {pool_type, device_type};
}

bool PcModel::canDropMimeData(const QMimeData* data, Qt::DropAction /*action*/, int /*row*/, int /*column*/,
                              const QModelIndex& parent) const {
    return parent.isValid() && from_mime_data(data);
}

bool PcModel::dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                           const QModelIndex& parent) {
    if (!canDropMimeData(data, action, row, column, parent)) {
        return false;
    }
    emit dropped(parent.data(id_role).toLongLong(), *from_mime_data(data));
    return true;
}

} // namespace warproom::desktop

#pragma once

#include "app/desktop/models/record_model.hpp"

class QMimeData;

namespace warproom::desktop {

/// What can be given to a PC: one pool or one device.
struct Grant {
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;

    bool operator==(const Grant&) const = default;
};

/// What a drag carries.
std::unique_ptr<QMimeData> to_mime_data(const Grant& grant);

/// Null when the machine has none.
const Assignment* assignment_of(const api::Lab& lab, MachineId machine);

/// The lab's PCs. A Grant can be dropped on a row.
class PcModel : public RecordModel {
    Q_OBJECT

public:
    enum Column { name, state, seated, assigned };

    explicit PcModel(QObject* parent = nullptr);

    void set_lab(const api::Lab& lab);

    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QStringList mimeTypes() const override;
    bool canDropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                         const QModelIndex& parent) const override;
    bool dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                      const QModelIndex& parent) override;

signals:
    /// The row changes only once the hub has agreed.
    void dropped(qlonglong pc, const warproom::desktop::Grant& grant);

private:
    static Cell state_cell(const api::Lab& lab, const Machine& pc);
    static Cell assigned_cell(const api::Lab& lab, const Machine& pc);
};

} // namespace warproom::desktop

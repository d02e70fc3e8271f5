#pragma once

#include "app/desktop/models/desk.hpp"
#include "app/desktop/models/grant.hpp"

namespace warproom::desktop {

/// The lab's PCs. A Grant can be dropped on a row.
class PcModel : public RecordModel {
    Q_OBJECT

public:
    enum Column { name, state, seated, detail, assigned };

    explicit PcModel(QObject* parent = nullptr);

    void set_desks(const std::vector<Desk>& desks);

    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QStringList mimeTypes() const override;
    bool canDropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                         const QModelIndex& parent) const override;
    bool dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                      const QModelIndex& parent) override;

signals:
    /// The row changes only once the hub has agreed.
    void dropped(qlonglong pc, const warproom::desktop::Grant& grant);
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/lab_link.hpp"

#include <QCoreApplication>

namespace warproom::desktop {

/// The lab page's dialogs. Each opens over `parent`, returns at once and deletes itself.
class LabDialogs {
    Q_DECLARE_TR_FUNCTIONS(LabDialogs)

public:
    /// Changes or removes a pool; without one, makes a new pool.
    static void edit_pool(LabLink& link, std::optional<PoolId> id, QWidget* parent);
    /// Shows the command that enrols a machine.
    static void show_join_code(LabLink& link, MachineKind kind, QWidget* parent);
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/models/grant.hpp"

#include <QCoreApplication>

class QMenu;

namespace warproom::desktop {

class Dialog;

/// The dialogs and menus that change the lab. A dialog opens over `parent`, returns at once and deletes
/// itself.
class LabDialogs {
    Q_DECLARE_TR_FUNCTIONS(LabDialogs)

public:
    /// Changes or removes a pool; without one, makes a new pool.
    static void edit_pool(LabLink& link, std::optional<PoolId> id, QWidget* parent);
    static void remove_pool(LabLink& link, PoolId id, QWidget* parent);
    /// Shows the command that enrols a machine.
    static void show_join_code(LabLink& link, MachineKind kind, QWidget* parent);
    /// Shows a command that holds a secret, with a button that copies it. The result fills it in.
    static std::function<void(const QString&)> show_command(Dialog& dialog, const QString& advice,
                                                            const QString& warning);
    /// Adds an entry for each pool and each device.
    static void offer_grants(QMenu& menu, const api::Lab& lab,
                             const std::function<void(const Grant&)>& on_choice);
};

} // namespace warproom::desktop

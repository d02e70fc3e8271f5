#pragma once

#include "app/desktop/models/pc_model.hpp"
#include "app/desktop/pages/page.hpp"

class QMenu;
class QStackedLayout;

namespace warproom::desktop {

class GrantTile;
class RecordTable;

/// The lab, live: GPU servers and pools on the left, and on the right the PCs to which they are assigned.
class LabPage : public Page {
    Q_OBJECT

public:
    explicit LabPage(LabLink& link);

    void refresh() override;

private:
    bool may_assign() const { return role() != Role::student; }
    bool may_administer() const { return role() == Role::admin; }

    QWidget* make_pc_card();
    QPushButton* make_join_button(const QString& words, const char* name, MachineKind kind);
    QString arrangement() const;
    void arrange_servers();
    void arrange_pools();
    void add_tile(QVBoxLayout& column, GrantTile* tile);

    void fill_assign_menu();
    std::vector<MachineId> selected_pcs() const;
    void assign(const std::vector<MachineId>& pcs, const Grant& grant);
    void unassign(const std::vector<MachineId>& pcs);

    PcModel* pcs_;
    RecordTable* table_ = nullptr;
    QStackedLayout* pc_stack_ = nullptr;
    QWidget* assign_controls_ = nullptr;
    QMenu* assign_menu_ = nullptr;
    QVBoxLayout* servers_ = make_column(space::small);
    QVBoxLayout* pools_ = make_column(space::small);
    std::vector<GrantTile*> tiles_;
    std::optional<QString> arranged_;
};

} // namespace warproom::desktop

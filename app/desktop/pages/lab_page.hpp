#pragma once

#include "app/desktop/pages/page.hpp"

namespace warproom::desktop {

class GrantTile;
class HandsCard;
class RoomView;

/// The lab, live: raised hands, GPU servers and pools on the left, and on the right the room.
class LabPage : public Page {
    Q_OBJECT

public:
    explicit LabPage(LabLink& link);

    void refresh() override;

private:
    bool may_assign() const { return role() != Role::student; }

    QPushButton* make_join_button(const QString& words, const char* name, MachineKind kind);
    QString arrangement() const;
    void arrange_servers();
    void arrange_pools();
    void add_tile(QVBoxLayout& column, GrantTile* tile);

    RoomView* room_;
    HandsCard* hands_ = nullptr;
    QVBoxLayout* servers_ = make_column(space::small);
    QVBoxLayout* pools_ = make_column(space::small);
    std::vector<GrantTile*> tiles_;
    std::optional<QString> arranged_;
};

} // namespace warproom::desktop

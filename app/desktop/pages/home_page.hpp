#pragma once

#include "app/desktop/pages/page.hpp"

namespace warproom::desktop {

class DeviceTile;
class RunPanel;

/// The first start: this machine, the devices that its runs can use, and one button that runs an example.
class HomePage : public Page {
    Q_OBJECT

public:
    explicit HomePage(LabLink& link);

    void refresh() override;

private:
    QWidget* make_invitation();
    QWidget* make_machine_card();
    static QWidget* make_terminal_card();
    void offer_self_assignment();
    void ask_where_runs_go();

    RunPanel* panel_;
    QLabel* destination_ = make_paragraph({}, "");
    QPushButton* assign_self_ = make_button(tr("Assign to myself"), "assign_self", "menu");
    QVBoxLayout* devices_ = make_column(space::small);
    std::vector<DeviceTile*> tiles_;
    std::optional<std::vector<DeviceId>> shown_devices_;
    bool asking_ = false;
};

} // namespace warproom::desktop

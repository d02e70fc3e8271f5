#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/room/room_view.hpp"

class QMenu;

namespace warproom::desktop {

/// What an instructor does to the selection of a RoomView: its buttons, its menu and their dialogs.
class RoomActions : public QObject {
    Q_DECLARE_TR_FUNCTIONS(RoomActions)

public:
    /// It belongs to the view.
    RoomActions(LabLink& link, RoomView& view);

    /// To those at these PCs; with none, to the room that is shown.
    void write_message(const PcSet& pcs);

private:
    QPushButton* add_button(QHBoxLayout& row, const QString& words, const char* name,
                            const std::function<void()>& act);
    void enable_buttons();
    void offer_assignments(QMenu& menu);
    void show_menu(const QPoint& on_screen);
    void assign(const PcSet& pcs, const Grant& grant);
    void unassign(const PcSet& pcs);
    void end_runs();
    void move(const SeatChanges& changes);
    void lay_out_rows();
    void rename_room();
    void take_off_map();
    /// That of the first selected PC with a seat.
    std::optional<std::string> selected_room() const;

    LabLink& link_;
    RoomView& view_;
    QMenu* menu_;
    QPushButton* message_;
    QPushButton* end_;
    QPushButton* assign_;
    QPushButton* lay_out_;
    QPushButton* rename_;
    QPushButton* take_off_;
    int moves_under_way_ = 0;
};

} // namespace warproom::desktop

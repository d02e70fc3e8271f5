#pragma once

#include "app/desktop/models/pc_model.hpp"
#include "app/desktop/room/floor_plan.hpp"
#include "app/desktop/widgets/parts.hpp"

class QComboBox;
class QLineEdit;

namespace warproom::desktop {

class RecordTable;
class SeatMap;

/// The lab's PCs as a seat map and as a table, which share a filter and a selection, and the runs in
/// progress. It only shows and selects: what it emits is for its page to ask of the hub.
class RoomView : public Card {
    Q_OBJECT

public:
    /// A student gets the table alone.
    explicit RoomView(Role role);

    void show_lab(const api::Lab& lab, const std::vector<Course>& courses);
    /// Shows these seats until `forget_moves`, so that the next move need not wait for the hub.
    void expect_moves(const SeatChanges& changes);
    void forget_moves() { expected_.clear(); }
    void show_pc(MachineId pc);

    /// Of every room.
    const std::vector<Desk>& desks() const { return desks_; }
    /// Empty while all are shown.
    std::optional<std::string> room() const;
    bool is_arranging() const { return arranging_; }
    /// Nothing is selected in a view that is hidden.
    PcSet selected_pcs() const;
    std::vector<RunId> selected_runs() const;

    /// For the page's buttons, under the views: those for everyday, and those for arranging.
    QHBoxLayout& usual_actions() { return *usual_actions_; }
    QHBoxLayout& arranging_actions() { return *arranging_actions_; }

signals:
    void selection_changed();
    void menu_wanted(const QPoint& on_screen);
    void dropped(const warproom::desktop::PcSet& pcs, const warproom::desktop::Grant& grant);
    void moved(const warproom::desktop::SeatChanges& changes);

private:
    enum View { map_view, table_view, runs_view };

    void add_controls(QWidget* runs);
    void connect_views();
    void offer_menu(RecordTable& table);
    void show_desks();
    void show_rooms();
    void show_runs(const api::Lab& lab);
    void show_matches();
    void show_controls();
    void set_arranging(bool arranging);
    void drop(qlonglong id, const Grant& grant);

    const bool instructs_;
    std::vector<Desk> desks_;
    std::map<MachineId, std::optional<Seat>> expected_;
    std::vector<std::string> room_names_;
    bool arranging_ = false;
    bool view_chosen_ = false;

    QWidget* content_ = new QWidget;
    PcModel* pcs_;
    RecordModel* runs_;
    SeatMap* map_;
    RecordTable* table_;
    RecordTable* run_table_;
    QStackedLayout* views_;
    QStackedLayout* run_stack_;
    EmptyState* no_pcs_;
    QComboBox* rooms_;
    QLineEdit* filter_;
    QPushButton* arrange_ = make_button({}, "arrange");
    QPushButton* first_arrangement_ = make_button(tr("Seat them in rows"), "first_arrangement", "primary");
    QLabel* summary_ = make_line({}, "caption");
    QHBoxLayout* usual_actions_ = make_row(space::small, new QWidget);
    QHBoxLayout* arranging_actions_ = make_row(space::small, new QWidget);
};

} // namespace warproom::desktop

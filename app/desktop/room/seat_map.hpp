#pragma once

#include "app/desktop/models/grant.hpp"
#include "app/desktop/room/map_canvas.hpp"

#include <QAbstractScrollArea>

namespace warproom::desktop {

/// The PCs where they stand in their rooms. It is one widget however many there are, and paints only those in
/// view.
class SeatMap : public QAbstractScrollArea {
    Q_OBJECT

public:
    SeatMap();

    void set_desks(std::vector<Desk> desks);
    /// The other PCs are dimmed, and cannot be selected.
    void set_matching(PcSet pcs);
    /// While arranging, a drag or Ctrl and an arrow key moves the selected PCs.
    void set_arranging(bool arranging);
    const PcSet& selection() const { return selected_; }
    void set_selection(PcSet pcs);
    void reveal(MachineId pc);

    const FloorPlan& plan() const { return plan_; }
    /// In the viewport.
    QRect rect_of(const Place& place) const { return canvas_.rect_of(place).translated(-scrolled()); }

signals:
    /// By the person, not by `set_selection`.
    void selection_changed();
    void menu_wanted(const QPoint& on_screen);
    void dropped(qlonglong pc, const warproom::desktop::Grant& grant);
    void moved(const warproom::desktop::SeatChanges& changes);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// From a press of the mouse to its release, in the canvas's coordinates.
    struct Gesture {
        QPoint start;
        QPoint end;
        PcSet kept;                       ///< stays selected whatever a band covers
        std::optional<MachineId> carried; ///< empty for a band
        bool dragged = false;
    };

    QPoint scrolled() const;
    void fit();
    void zoom(double factor);
    void scroll_to(const QRect& wanted);
    const Desk* desk_at(const QPoint& in_viewport) const;
    PcSet pcs_within(const QRect& band) const;
    void choose(PcSet pcs);
    void press_arrow(int down, int right, Qt::KeyboardModifiers held);
    void move_selection(const Place& from, const std::optional<Place>& to);
    void follow_drag(QDropEvent& event);
    void paint_gesture(QPainter& painter);

    std::vector<Desk> desks_;
    FloorPlan plan_;
    MapCanvas canvas_;
    PcSet matching_;
    PcSet selected_;
    MachineId current_{}; ///< where the keyboard is
    std::optional<MachineId> drop_target_;
    std::optional<Gesture> gesture_;
    bool arranging_ = false;
    bool by_keyboard_ = false;
    double zoom_ = 1;
};

} // namespace warproom::desktop

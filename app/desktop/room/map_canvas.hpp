#pragma once

#include "app/desktop/room/floor_plan.hpp"

#include <QHash>
#include <QPixmap>

namespace warproom::desktop {

/// The seat map's geometry and drawing, in coordinates that do not scroll. The smaller its cells, the less a
/// desk says.
class MapCanvas {
    Q_DECLARE_TR_FUNCTIONS(MapCanvas)

public:
    struct Marks {
        bool selected = false;
        bool dimmed = false;
    };

    /// At a `zoom` of 1 the widest area fills `width`, within reason.
    void fit(const FloorPlan& plan, int width, double zoom);

    QSize size() const { return size_; }
    QRect rect_of(const Place& place) const;
    QRect heading_of(int area) const;
    std::optional<Place> place_at(const QPoint& point) const;

    /// Its heading, and with `grid` the outline of each cell within `exposed`.
    void paint_area(QPainter& painter, int area, bool grid, const QRect& exposed);
    void paint_desk(QPainter& painter, const QRect& cell, const Desk& desk, Marks marks);
    static void paint_outline(QPainter& painter, const QRect& cell, const QPen& pen);
    /// After a change of theme.
    void forget_pictures() { pictures_.clear(); }

private:
    /// All but the words. Hundreds of desks share a handful of these, and copying beats drawing.
    const QPixmap& picture(const Status& status, bool hand, bool selected, double ratio);
    QRect icon_rect() const;

    std::vector<FloorPlan::Area> areas_;
    std::vector<int> tops_; ///< of each area's first row
    int left_ = 0;
    QSize cell_;
    QSize size_;
    QHash<QString, QPixmap> pictures_;
};

} // namespace warproom::desktop

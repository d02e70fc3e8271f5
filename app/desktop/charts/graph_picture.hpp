#pragma once

#include "app/desktop/charts/graph_labels.hpp"
#include "app/desktop/theme.hpp"

#include <QFontMetricsF>
#include <QPen>

namespace warproom::desktop {

/// A place of a graph, and in a heat map a row.
struct GraphSpot {
    int place = 0;
    int series = 0;

    bool operator==(const GraphSpot&) const = default;
};

/// A graph laid out in a rectangle. The window, saved pictures and the term report all paint with this, as
/// Qt Charts has neither gaps nor heat maps.
class GraphPicture {
    Q_DECLARE_TR_FUNCTIONS(GraphPicture)

public:
    static constexpr double row_height = 22;

    /// The graph must have values, and outlive this. Of bars, it shows those from `first_row` that fit.
    GraphPicture(const Graph& graph, const Colours& colours, const QRectF& area, int first_row = 0);

    void paint(QPainter& painter) const;

    const QRectF& plot() const { return plot_; }
    int first_row() const { return first_row_; }
    int shown_rows() const { return rows_; }
    std::optional<GraphSpot> spot_at(const QPointF& point) const;
    QRectF area_of(GraphSpot spot) const;
    /// For a graph over time.
    Timestamp time_at(double x) const;

    /// Sized in pixels, so that it is the same on every kind of page.
    static QFont font(int pixels = 12, QFont::Weight weight = QFont::Normal);

private:
    int place_count() const { return static_cast<int>(graph_.places.size()); }
    int series_count() const { return static_cast<int>(graph_.series.size()); }
    bool has_two_line_places() const;
    bool stands_out(int place) const;
    double x_of_time(Timestamp time) const;
    /// Along the axis of values, which for bars runs to the right.
    double position_of(double value) const;
    QPen pen_of(int series) const;
    QColor heat_of(double part) const;

    void lay_out_legend();
    void lay_out_bars(double bottom, int first_row);
    void paint_value_axis(QPainter& painter) const;
    void paint_place_axis(QPainter& painter) const;
    void paint_lines(QPainter& painter) const;
    void paint_stack(QPainter& painter, int place, const QRectF& room) const;
    void paint_bars(QPainter& painter) const;
    void paint_heat_map(QPainter& painter) const;
    void paint_marks(QPainter& painter) const;
    void paint_legend(QPainter& painter) const;
    void paint_heat_legend(QPainter& painter) const;

    const Graph& graph_;
    const Colours& colours_;
    QFontMetricsF metrics_{font()};
    QRectF area_;
    QRectF plot_;
    std::vector<GraphLabels::Tick> ticks_;
    std::vector<QPointF> legend_; ///< each entry's corner, from the legend's own
    double legend_height_ = 0;
    double hottest_ = 0;
    int first_row_ = 0;
    int rows_ = 0;
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/charts/graph_picture.hpp"

#include <QWidget>

namespace warproom::desktop {

/// A graph whose values are read by pointing at them, or with the arrow keys. It offers clicks and zooming
/// only if their signals are connected.
class GraphView : public QWidget {
    Q_OBJECT

public:
    explicit GraphView(const QString& name);

    void set_graph(Graph graph);
    const Graph& graph() const { return graph_; }
    /// For a graph that has values.
    GraphPicture picture() const { return {graph_, colours(), rect(), first_row_}; }

signals:
    /// By a click, or Enter.
    void opened(warproom::desktop::GraphSpot spot);
    /// By dragging across a graph over time, by Ctrl and the wheel, or by + and -.
    void zoomed(double from, double to);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    bool can_open() const;
    bool can_zoom() const;
    void point_at(std::optional<GraphSpot> spot);
    void zoom_about(Timestamp time, double factor);
    void paint_reading(QPainter& painter, const QRectF& beside) const;

    Graph graph_;
    bool has_values_ = false;
    int first_row_ = 0;
    std::optional<GraphSpot> pointed_;
    std::optional<double> pressed_x_;
    std::optional<double> dragged_x_;
};

} // namespace warproom::desktop

#include "app/desktop/charts/graph_view.hpp"

#include "app/desktop/wording.hpp"
#include "core/statistics/graph_table.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QMetaMethod>
#include <QPainter>

namespace warproom::desktop {

GraphView::GraphView(const QString& name) {
    setObjectName(name);
    setFocusPolicy(Qt::TabFocus);
    setMouseTracking(true);
    setMinimumHeight(130);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void GraphView::set_graph(Graph graph) {
    graph_ = std::move(graph);
    has_values_ = has_values(graph_);
    setAccessibleName(text(graph_.title));
    const bool remains = has_values_ && pointed_ && pointed_->place < std::ssize(graph_.places) &&
                         pointed_->series < std::ssize(graph_.series);
    point_at(remains ? pointed_ : std::nullopt);
}

bool GraphView::can_open() const {
    return isSignalConnected(QMetaMethod::fromSignal(&GraphView::opened));
}

bool GraphView::can_zoom() const {
    return has_values_ && !graph_.edges.empty() &&
           isSignalConnected(QMetaMethod::fromSignal(&GraphView::zoomed));
}

void GraphView::point_at(std::optional<GraphSpot> spot) {
    pointed_ = spot;
    setAccessibleDescription(spot ? GraphLabels::reading(graph_, spot->place, spot->series) : QString());
    setCursor(spot && can_open() ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void GraphView::zoom_about(Timestamp time, double factor) {
    emit zoomed(time - (time - graph_.edges.front()) * factor, time + (graph_.edges.back() - time) * factor);
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    if (!has_values_) {
        return;
    }
    QPainter painter(this);
    const GraphPicture shown = picture();
    shown.paint(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    if (const auto rows = static_cast<double>(graph_.places.size());
        graph_.form == GraphForm::bars && shown.shown_rows() < rows) {
        // A thumb, to say that the wheel has more to show.
        const double length = std::max(16.0, shown.plot().height() * shown.shown_rows() / rows);
        const double top = (shown.plot().height() - length) * shown.first_row() / (rows - shown.shown_rows());
        painter.setPen(Qt::NoPen);
        painter.setBrush(colours().border);
        painter.drawRoundedRect(QRectF(width() - 5, shown.plot().top() + top, 5, length), 2.5, 2.5);
    }
    QColor wash = dragged_x_ ? colours().accent : colours().muted;
    wash.setAlpha(44);
    if (dragged_x_) {
        const QRectF band(QPointF(*pressed_x_, 0), QPointF(*dragged_x_, height()));
        painter.fillRect(band.normalized() & shown.plot(), wash);
    } else if (pointed_) {
        painter.fillRect(shown.area_of(*pointed_), wash);
        paint_reading(painter, shown.area_of(*pointed_));
    }
}

void GraphView::paint_reading(QPainter& painter, const QRectF& beside) const {
    const QString words = accessibleDescription();
    const QString hint = !can_open()  ? QString()
                         : can_zoom() ? tr("Click for the runs, drag to zoom")
                                      : tr("Click for the runs");
    painter.setFont(GraphPicture::font());
    QRectF box = painter.boundingRect(QRectF(), Qt::AlignLeft, hint.isEmpty() ? words : words + '\n' + hint)
                     .adjusted(0, 0, 20, 14);
    const bool is_row = graph_.form == GraphForm::bars;
    const bool fits_right = beside.right() + 8 + box.width() < width();
    const double x = is_row       ? width() - box.width() - 2
                     : fits_right ? beside.right() + 8
                                  : beside.left() - 8 - box.width();
    const bool fits_below = beside.bottom() + box.height() < height();
    const double y = !is_row ? beside.top() : fits_below ? beside.bottom() : beside.top() - box.height();
    box.moveTo(std::max(1.0, x), std::max(1.0, std::min(y, height() - box.height() - 2)));
    painter.setPen(colours().muted);
    painter.setBrush(colours().surface);
    painter.drawRoundedRect(QRectF(box.toRect()).translated(0.5, 0.5), 6, 6);
    painter.drawText(box.adjusted(10, 0, 0, -7), Qt::AlignLeft | Qt::AlignBottom, hint);
    painter.setPen(colours().text);
    painter.drawText(box.adjusted(10, 7, 0, 0), Qt::AlignLeft, words);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        pressed_x_ = event->position().x();
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    if (pressed_x_ && can_zoom()) {
        dragged_x_ =
            std::abs(x - *pressed_x_) >= QApplication::startDragDistance() ? std::optional(x) : std::nullopt;
    }
    point_at(has_values_ ? picture().spot_at(event->position()) : std::nullopt);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    const auto pressed = std::exchange(pressed_x_, std::nullopt);
    const auto dragged = std::exchange(dragged_x_, std::nullopt);
    update();
    if (!pressed || !has_values_) {
        return;
    }
    const GraphPicture shown = picture();
    if (dragged && can_zoom()) {
        emit zoomed(shown.time_at(std::min(*pressed, *dragged)), shown.time_at(std::max(*pressed, *dragged)));
    } else if (const auto spot = shown.spot_at(event->position())) {
        emit opened(*spot);
    }
}

void GraphView::wheelEvent(QWheelEvent* event) {
    const int turn = event->angleDelta().y();
    event->ignore();
    if (turn != 0 && can_zoom() && event->modifiers().testFlag(Qt::ControlModifier)) {
        event->accept();
        zoom_about(picture().time_at(event->position().x()), turn > 0 ? 0.5 : 2);
    } else if (turn != 0 && has_values_ && graph_.form == GraphForm::bars) {
        const int before = picture().first_row();
        first_row_ = before + (turn > 0 ? -3 : 3);
        first_row_ = picture().first_row();
        event->setAccepted(first_row_ != before);
        point_at(picture().spot_at(event->position()));
    }
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const int across = key == Qt::Key_Right ? 1 : key == Qt::Key_Left ? -1 : 0;
    const int down = key == Qt::Key_Down ? 1 : key == Qt::Key_Up ? -1 : 0;
    GraphSpot spot = pointed_.value_or(GraphSpot{});
    if (has_values_ && (across != 0 || down != 0)) {
        const bool has_rows = graph_.form == GraphForm::heat_map;
        spot.place = std::clamp<int>(spot.place + across + (has_rows ? 0 : down), 0,
                                     static_cast<int>(graph_.places.size()) - 1);
        spot.series =
            has_rows ? std::clamp(spot.series + down, 0, static_cast<int>(graph_.series.size()) - 1) : 0;
        if (graph_.form == GraphForm::bars) {
            first_row_ =
                std::clamp(picture().first_row(), spot.place + 1 - picture().shown_rows(), spot.place);
        }
        point_at(spot);
    } else if (pointed_ && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
        emit opened(spot);
    } else if (can_zoom() && (key == Qt::Key_Plus || key == Qt::Key_Minus)) {
        zoom_about(graph_.edges.at(spot.place), key == Qt::Key_Plus ? 0.5 : 2);
    } else {
        event->ignore();
    }
}

void GraphView::leaveEvent(QEvent* /*event*/) {
    point_at(std::nullopt);
}

void GraphView::focusInEvent(QFocusEvent* event) {
    if (has_values_ && (event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason)) {
        point_at(GraphSpot{graph_.edges.empty() ? picture().first_row()
                                                : static_cast<int>(graph_.places.size()) - 1});
    }
}

void GraphView::focusOutEvent(QFocusEvent* /*event*/) {
    point_at(std::nullopt);
}

} // namespace warproom::desktop

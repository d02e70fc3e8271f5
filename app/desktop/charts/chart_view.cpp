#include "app/desktop/charts/chart_view.hpp"

#include "app/desktop/widgets/parts.hpp"

#include <QCategoryAxis>
#include <QGraphicsLayout>
#include <QKeyEvent>

namespace warproom::desktop {

ChartView::ChartView(const char* name, const QString& description)
    : legend_(new QWidget(this)), legend_row_(make_row(space::medium, legend_)) {
    setObjectName(name);
    setAccessibleName(description);
    setRenderHint(QPainter::Antialiasing);
    setFocusPolicy(Qt::TabFocus);
    setMinimumHeight(130);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setViewportUpdateMode(FullViewportUpdate);
    viewport()->setMouseTracking(true);
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->setMargins({0, space::small, space::medium, 0});
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
}

void ChartView::redraw() {
    chart()->removeAllSeries();
    for (QAbstractAxis* axis : chart()->axes()) {
        chart()->removeAxis(axis);
        delete axis;
    }
    clear_layout(*legend_row_);
    legend_row_->addStretch();
    draw();
    point_at(std::min(pointed_, place_count() - 1));
}

void ChartView::add_axis(Qt::Alignment side, double extent,
                         const std::vector<std::pair<double, QString>>& labels) {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setStartValue(-1);
    for (const auto& [value, label] : labels) {
        axis->append(label, value);
    }
    axis->setRange(0, extent);
    axis->setLabelsFont(small_font());
    axis->setLabelsColor(colours().muted);
    axis->setTruncateLabels(false);
    axis->setLineVisible(false);
    axis->setGridLineColor(colours().border);
    axis->setGridLineVisible(side == Qt::AlignLeft);
    chart()->addAxis(axis, side);
}

void ChartView::add_series(QAbstractSeries* series) {
    chart()->addSeries(series);
    for (QAbstractAxis* axis : chart()->axes()) {
        series->attachAxis(axis);
    }
}

void ChartView::add_legend_entry(QWidget* entry) {
    legend_row_->insertWidget(legend_row_->count() - 1, entry);
}

void ChartView::point_at(int place) {
    pointed_ = place;
    setAccessibleDescription(place >= 0 ? reading(place) : QString());
    viewport()->update();
}

bool ChartView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::MouseMove) {
        const QPointF at = mapToScene(static_cast<QMouseEvent*>(event)->pos());
        const QRectF plot = chart()->plotArea();
        const int place = static_cast<int>((at.x() - plot.left()) / plot.width() * place_count());
        point_at(plot.contains(at) ? std::min(place, place_count() - 1) : -1);
    } else if (event->type() == QEvent::Leave) {
        point_at(-1);
    }
    return QChartView::viewportEvent(event);
}

void ChartView::changeEvent(QEvent* event) {
    QChartView::changeEvent(event);
    if (event->type() == QEvent::StyleChange) {
        // Later, because the legend's widgets must not be replaced while the new style goes round.
        QMetaObject::invokeMethod(this, &ChartView::redraw, Qt::QueuedConnection);
    }
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    const int last = place_count() - 1;
    if (event->key() == Qt::Key_Left) {
        point_at(std::min(std::max(pointed_ - 1, 0), last));
    } else if (event->key() == Qt::Key_Right) {
        point_at(std::min(pointed_ + 1, last));
    } else {
        event->ignore();
    }
}

void ChartView::focusInEvent(QFocusEvent* event) {
    if (event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason) {
        point_at(place_count() - 1);
    }
}

void ChartView::focusOutEvent(QFocusEvent* /*event*/) {
    point_at(-1);
}

void ChartView::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    if (pointed_ < 0) {
        return;
    }
    const QRectF plot = chart()->plotArea();
    const double step = plot.width() / place_count();
    const QRectF column(plot.left() + pointed_ * step, plot.top(), step, plot.height());
    QColor mark = colours().muted;
    if (marks_with_band()) {
        mark.setAlpha(36);
        painter->fillRect(column, mark);
    } else {
        painter->fillRect(QRectF(column.center().x(), plot.top(), 1, plot.height()), mark);
    }
    draw_reading(*painter, column);
}

void ChartView::draw_reading(QPainter& painter, const QRectF& column) const {
    const QString words = reading(pointed_);
    painter.setFont(small_font());
    QRectF box = painter.boundingRect(QRectF(), Qt::AlignLeft, words).adjusted(0, 0, 20, 14);
    const double right_of = column.right() + space::small;
    const bool fits = right_of + box.width() < width();
    box.moveTo(fits ? right_of : std::max(1.0, column.left() - space::small - box.width()), 2);
    painter.setPen(colours().muted);
    painter.setBrush(colours().surface);
    painter.drawRoundedRect(QRectF(box.toRect()).translated(0.5, 0.5), 6, 6);
    painter.setPen(colours().text);
    painter.drawText(box.adjusted(10, 7, 0, 0), Qt::AlignLeft, words);
}

} // namespace warproom::desktop

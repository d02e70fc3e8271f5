#include "app/desktop/demos/triple_plot.hpp"

#include "app/desktop/theme.hpp"

#include <QKeyEvent>
#include <QPainter>

namespace warproom::desktop {

TriplePlot::TriplePlot(const QString& description, std::vector<QVector3D> points, const QMatrix4x4& turn)
    : points_(std::move(points)), turn_(turn) {
    setObjectName("triple_plot");
    setAccessibleName(description);
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
    setMinimumSize(160, 160);
}

QMatrix4x4 TriplePlot::along_randus_planes() {
    const QVector3D across = QVector3D(9, -6, 1).normalized();
    const QVector3D sight =
        QVector3D(2, 3.25F, 1.5F).normalized(); // any direction within the planes would do
    QMatrix4x4 turn;
    turn.lookAt({}, sight, QVector3D::crossProduct(across, sight));
    return turn;
}

void TriplePlot::set_turn(const QMatrix4x4& turn) {
    turn_ = turn;
    update();
}

QPointF TriplePlot::project(QVector3D point) const {
    const QVector3D seen = turn_.map(point - QVector3D(0.5, 0.5, 0.5));
    return {seen.x(), -seen.y()};
}

QList<QPointF> TriplePlot::projected() const {
    QList<QPointF> places;
    for (const QVector3D point : points_) {
        places << project(point);
    }
    return places;
}

void TriplePlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? colours().accent : colours().border);
    painter.setBrush(colours().sunken);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);

    const double side = std::min(width(), height()) / 1.78; // the cube's diagonal always fits
    painter.translate(QRectF(rect()).center());
    const auto corner = [this, side](int bits) {
        return side * project({static_cast<float>(bits & 1), static_cast<float>(bits >> 1 & 1),
                               static_cast<float>(bits >> 2)});
    };
    painter.setPen(QPen(colours().muted, 0.8));
    for (int from = 0; from < 8; ++from) {
        for (const int axis : {1, 2, 4}) {
            if ((from & axis) == 0) {
                painter.drawLine(corner(from), corner(from | axis));
            }
        }
    }
    painter.setPen(QPen(colours().series.at(0), 1.6));
    painter.drawPoints(QTransform::fromScale(side, side).map(QPolygonF(projected())));
}

void TriplePlot::turn_by(QPointF degrees) {
    QMatrix4x4 change;
    change.rotate(static_cast<float>(degrees.x()), 0, 1, 0);
    change.rotate(static_cast<float>(degrees.y()), 1, 0, 0);
    set_turn(change * turn_);
    emit turned(turn_);
}

void TriplePlot::mousePressEvent(QMouseEvent* event) {
    held_at_ = event->position();
}

void TriplePlot::mouseMoveEvent(QMouseEvent* event) {
    turn_by(0.4 * (event->position() - std::exchange(held_at_, event->position())));
}

void TriplePlot::keyPressEvent(QKeyEvent* event) {
    const auto pressed = [event](Qt::Key key) { return event->key() == key ? 1.0 : 0.0; };
    const QPointF direction(pressed(Qt::Key_Right) - pressed(Qt::Key_Left),
                            pressed(Qt::Key_Down) - pressed(Qt::Key_Up));
    if (direction.isNull()) {
        event->ignore();
    } else {
        turn_by(2 * direction);
    }
}

} // namespace warproom::desktop

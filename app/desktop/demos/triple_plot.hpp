#pragma once

#include <QMatrix4x4>
#include <QWidget>

namespace warproom::desktop {

/// Points in a cube, which dragging and the arrow keys turn.
class TriplePlot : public QWidget {
    Q_OBJECT

public:
    /// Coordinates are from 0 to 1.
    TriplePlot(const QString& description, std::vector<QVector3D> points, const QMatrix4x4& turn);

    /// The turn that shows RANDU's planes, 9x - 6y + z = k, from their edge.
    static QMatrix4x4 along_randus_planes();

    const QMatrix4x4& turn() const { return turn_; }
    void set_turn(const QMatrix4x4& turn);
    /// Where the points appear, from the cube's centre, in lengths of its side.
    QList<QPointF> projected() const;

signals:
    void turned(const QMatrix4x4& turn);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QPointF project(QVector3D point) const;
    void turn_by(QPointF degrees);

    std::vector<QVector3D> points_;
    QMatrix4x4 turn_;
    QPointF held_at_;
};

} // namespace warproom::desktop

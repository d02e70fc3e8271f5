#pragma once

#include <QJsonObject>
#include <QWidget>

namespace warproom::desktop {

/// Nested membranes with their labels, charges and objects. Once there are many, one stack stands for all of
/// a label and charge.
class MembraneView : public QWidget {
    Q_OBJECT

public:
    /// With the skin.
    static constexpr int most_drawn = 33;

    MembraneView();

    /// A line of `warproom psystem --trace --show`.
    void show_report(const QJsonObject& report);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    struct Shape {
        QString label;
        QString charge;
        QString objects;
        qint64 copies = 0; ///< that a stack stands for; 0 for a single membrane
        std::vector<std::size_t> children;
        QRectF drawn;
    };

    void paint_shape(QPainter& painter, std::size_t index, const QRectF& room, int depth);
    void paint_children(QPainter& painter, const Shape& parent, const QRectF& room, int depth);
    static QString describe(const Shape& shape);

    std::vector<Shape> shapes_;
    qsizetype groups_left_out_ = 0;
};

} // namespace warproom::desktop

#pragma once

// Small painted widgets that show one state or figure.

#include "app/desktop/wording.hpp"

#include <QPen>
#include <QWidget>

#include <functional>

class QLabel;

namespace warproom::desktop {

QSize badge_size(const Status& status);
/// At the left of `room`, centred from top to bottom.
void paint_badge(QPainter& painter, const QRect& room, const Status& status);

class Badge : public QWidget {
public:
    void set_status(const Status& status);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Status status_;
};

/// A caption and a reading, over a bar that is as full as the reading is high.
class Meter : public QWidget {
public:
    explicit Meter(const QString& caption);

    void set_reading(const QString& reading, std::optional<double> fraction);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* reading_;
    std::optional<double> fraction_;
};

/// One entry of a legend: a stroke of the pen, which is asked for at each painting, and a name.
QWidget* make_legend_entry(const QString& name, std::function<QPen()> pen);
/// The legend entry for one of `Wording::part_names`.
QWidget* make_part_entry(int part, const QString& name);

} // namespace warproom::desktop

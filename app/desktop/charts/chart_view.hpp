#pragma once

#include <QChartView>

class QHBoxLayout;

namespace warproom::desktop {

/// A chart in the theme's colours whose values are read by pointing at them, or with the arrow keys.
/// Qt Charts takes its labels for HTML, so names from the lab appear only in `legend` and `reading`.
class ChartView : public QChartView {
public:
    /// For the page to place; it stays this chart's to fill.
    QWidget* legend() const { return legend_; }

    /// How many places can be pointed at, from left to right.
    virtual int place_count() const = 0;
    /// The values at one of them, as lines of plain text.
    virtual QString reading(int place) const = 0;

protected:
    ChartView(const char* name, const QString& description);

    /// Makes the series and axes again from the data and the theme.
    void redraw();
    /// Adds the series and axes to an empty chart.
    virtual void draw() = 0;

    /// An axis from 0 to `extent`, labelled at the given values, which rise.
    void add_axis(Qt::Alignment side, double extent, const std::vector<std::pair<double, QString>>& labels);
    void add_series(QAbstractSeries* series);
    void add_legend_entry(QWidget* entry);

    /// Whether the place pointed at is marked by a line or by a band.
    virtual bool marks_with_band() const = 0;

    bool viewportEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;

private:
    void point_at(int place);
    void draw_reading(QPainter& painter, const QRectF& column) const;

    QWidget* legend_;
    QHBoxLayout* legend_row_;
    int pointed_ = -1;
};

} // namespace warproom::desktop

#pragma once

#include "app/desktop/timeline/trace.hpp"

#include <QWidget>

#include <optional>

namespace warproom::desktop {

/// A trace's lanes under a time axis. The wheel, + and - zoom, a drag pans, and the arrows go from span to
/// span.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(Trace trace);

    /// Above 1 shows less. It keeps the chosen span, or else the middle, where it is.
    void zoom(double factor);
    void fit();
    /// From the first copy or kernel to the last, since a run is mostly starting up.
    void fit_device();
    double seconds_in_view() const { return width_s_; }

    static QString kind_name(Trace::Kind kind);
    /// Each kind has a pattern as well as a colour.
    static void paint_bar(QPainter& painter, const QRectF& bar, Trace::Kind kind);
    /// Down to nanoseconds.
    static QString time_text(double seconds);

signals:
    /// The span that is pointed at or chosen, in words.
    void described(const QString& words);

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Choice {
        int lane = 0;
        int span = 0;
    };

    double plot_width() const;
    double x_of(double time) const;
    double time_at(double x) const;
    QRectF bar_of(const Choice& choice) const;
    const Trace::Span& span_of(const Choice& choice) const;
    Choice nearest(int lane, double time) const;
    void set_view(double from, double seconds);
    void zoom_about(double time, double factor);
    void zoom_to_choice();
    void choose(const Choice& choice);
    void paint_axis(QPainter& painter) const;
    void paint_lane(QPainter& painter, int lane) const;

    Trace trace_;
    double from_s_ = 0;
    double width_s_ = 1;
    double grabbed_s_ = 0;
    std::optional<Choice> chosen_;
};

} // namespace warproom::desktop

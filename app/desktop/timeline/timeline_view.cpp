#include "app/desktop/timeline/timeline_view.hpp"

#include "app/desktop/theme.hpp"

#include <QKeyEvent>
#include <QLocale>
#include <QPainter>

#include <cmath>

namespace warproom::desktop {
namespace {

constexpr int names_width = 104;
constexpr int right_margin = 12;
constexpr int axis_height = 28;
constexpr int lane_height = 42;
constexpr int bar_margin = 7;
constexpr double thinnest_bar = 2;
constexpr double shortest_view_s = 1e-6;

/// 1, 2 or 5 times a power of ten.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (power * factor >= least) {
            return power * factor;
        }
    }
    return power * 10;
}

/// With as many decimals as tell `seconds` from a time that is `step` away.
QString time_to_step(double seconds, double size, double step) {
    const auto [unit, scale] = size >= 1      ? std::pair{TimelineView::tr("%1 s"), 1.0}
                               : size >= 1e-3 ? std::pair{TimelineView::tr("%1 ms"), 1e3}
                                              : std::pair{TimelineView::tr("%1 µs"), 1e6};
    const int decimals = std::clamp(static_cast<int>(-std::floor(std::log10(step * scale) + 1e-6)), 0, 9);
    return unit.arg(QLocale().toString(seconds * scale, 'f', decimals));
}

} // namespace

TimelineView::TimelineView(Trace trace) : trace_(std::move(trace)) {
    setObjectName("timeline");
    setAccessibleName(tr("Timeline"));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumHeight(axis_height + lane_height * static_cast<int>(trace_.lanes.size()) + 2);
    fit_device();
}

QString TimelineView::kind_name(Trace::Kind kind) {
    return QStringList{tr("Kernel"), tr("Copy or fill"), tr("Wait"), tr("Setting up")}.at(
        static_cast<int>(kind));
}

QString TimelineView::time_text(double seconds) {
    return time_to_step(seconds, seconds, std::max(seconds / 100, 1e-7));
}

void TimelineView::paint_bar(QPainter& painter, const QRectF& bar, Trace::Kind kind) {
    constexpr std::array parts{2, 1, 0, 3}; // the colours of a run's time everywhere else
    constexpr std::array patterns{Qt::SolidPattern, Qt::BDiagPattern, Qt::NoBrush, Qt::Dense6Pattern};
    const auto index = static_cast<std::size_t>(kind);
    const QColor ink = colours().parts.at(parts.at(index));
    if (bar.width() < 5) {
        painter.fillRect(bar, ink);
        return;
    }
    QColor wash = ink;
    wash.setAlpha(kind == Trace::Kind::wait ? 28 : 80);
    painter.fillRect(bar, wash);
    painter.setPen(QPen(ink, 1, kind == Trace::Kind::wait ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(QBrush(wash, patterns.at(index)));
    painter.drawRect(bar.adjusted(0, 0, -1, -1));
}

double TimelineView::plot_width() const {
    return std::max(width() - names_width - right_margin, 1);
}

double TimelineView::x_of(double time) const {
    return names_width + (time - from_s_) / width_s_ * plot_width();
}

double TimelineView::time_at(double x) const {
    return from_s_ + (x - names_width) / plot_width() * width_s_;
}

const Trace::Span& TimelineView::span_of(const Choice& choice) const {
    return trace_.lanes.at(choice.lane).spans.at(choice.span);
}

QRectF TimelineView::bar_of(const Choice& choice) const {
    const Trace::Span& span = span_of(choice);
    const double left = std::clamp(x_of(span.start), names_width - 8.0, width() + 8.0);
    const double right = std::clamp(x_of(span.end()), left + thinnest_bar, width() + 16.0);
    return {std::floor(left), static_cast<double>(axis_height + choice.lane * lane_height + bar_margin),
            std::round(right - left), lane_height - 2 * bar_margin};
}

TimelineView::Choice TimelineView::nearest(int lane, double time) const {
    const std::vector<Trace::Span>& spans = trace_.lanes.at(lane).spans;
    const auto found = std::ranges::min_element(spans, {}, [time](const Trace::Span& span) {
        return std::pair{std::max({span.start - time, time - span.end(), 0.0}), span.length};
    });
    return {lane, static_cast<int>(found - spans.begin())};
}

void TimelineView::set_view(double from, double seconds) {
    const double whole = std::max(trace_.length, shortest_view_s);
    width_s_ = std::clamp(seconds, shortest_view_s, whole);
    from_s_ = std::clamp(from, 0.0, whole - width_s_);
    update();
}

void TimelineView::fit() {
    set_view(0, trace_.length);
}

void TimelineView::fit_device() {
    double from = trace_.length;
    double to = 0;
    for (const Trace::Lane& lane : trace_.lanes) {
        for (const Trace::Span& span : lane.spans) {
            if (span.kind == Trace::Kind::kernel || span.kind == Trace::Kind::copy) {
                from = std::min(from, span.start);
                to = std::max(to, span.end());
            }
        }
    }
    const double margin = (to - from) / 30;
    set_view(from - margin, to > from ? to - from + 2 * margin : trace_.length);
}

void TimelineView::zoom_about(double time, double factor) {
    const double seconds = std::max(width_s_ / factor, shortest_view_s);
    set_view(time - (time - from_s_) * seconds / width_s_, seconds);
}

void TimelineView::zoom(double factor) {
    const double chosen = chosen_ ? span_of(*chosen_).start + span_of(*chosen_).length / 2 : -1;
    zoom_about(chosen >= from_s_ && chosen <= from_s_ + width_s_ ? chosen : from_s_ + width_s_ / 2, factor);
}

void TimelineView::zoom_to_choice() {
    if (chosen_) {
        set_view(span_of(*chosen_).start - span_of(*chosen_).length, 3 * span_of(*chosen_).length);
    }
}

void TimelineView::choose(const Choice& choice) {
    chosen_ = choice;
    const Trace::Span& span = span_of(choice);
    const QString words =
        tr("%1\n%2  ·  took %3  ·  began at %4")
            .arg(span.kind == Trace::Kind::kernel ? tr("Kernel %1").arg(span.name) : span.name,
                 trace_.lanes.at(choice.lane).name, time_text(span.length),
                 time_to_step(span.start, span.start, 1e-6)) +
        span.facts;
    setAccessibleDescription(words);
    emit described(words);
    update();
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? colours().accent : colours().border);
    painter.setBrush(colours().surface);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(small_font());
    paint_axis(painter);
    for (int lane = 0; lane < std::ssize(trace_.lanes); ++lane) {
        paint_lane(painter, lane);
    }
    if (chosen_) {
        painter.setPen(QPen(colours().text, 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(bar_of(*chosen_).adjusted(-1, -1, 1, 1));
    }
}

void TimelineView::paint_axis(QPainter& painter) const {
    const double step = round_step(width_s_ * 100 / plot_width());
    for (auto tick = std::llround(std::ceil(from_s_ / step));; ++tick) {
        const double time = static_cast<double>(tick) * step;
        const int x = qRound(x_of(time));
        if (x > width() - right_margin) {
            break;
        }
        painter.setPen(colours().border);
        painter.drawLine(x, axis_height - 4, x, height() - 2);
        const QString words = time_to_step(time, from_s_ + width_s_, step);
        const int half = painter.fontMetrics().horizontalAdvance(words) / 2;
        painter.setPen(colours().muted);
        if (x + half < width() - 4) {
            painter.drawText(x - half, axis_height - 9, words);
        }
    }
}

void TimelineView::paint_lane(QPainter& painter, int lane) const {
    const auto& [name, spans] = trace_.lanes.at(lane);
    const QFontMetrics metrics = painter.fontMetrics();
    const int top = axis_height + lane * lane_height;
    painter.setClipping(false);
    painter.setPen(colours().border);
    painter.drawLine(1, top, width() - 2, top);
    painter.setPen(colours().text);
    painter.drawText(QRect(12, top, names_width - 16, lane_height), Qt::AlignVCenter,
                     metrics.elidedText(name, Qt::ElideRight, names_width - 16));
    painter.setClipRect(names_width - 2, axis_height, width() - names_width - right_margin + 6, height());

    // Thousands of spans may fall on one pixel, which is painted once.
    double painted_to = -1;
    for (int index = 0; index < std::ssize(spans) && spans[index].start <= from_s_ + width_s_; ++index) {
        const Trace::Span& span = spans[index];
        const QRectF bar = bar_of({lane, index});
        if (span.end() < from_s_ || (bar.width() <= thinnest_bar && bar.right() == painted_to)) {
            continue;
        }
        painted_to = bar.right();
        painter.setOpacity(span.is_measured ? 1 : 0.6);
        paint_bar(painter, bar, span.kind);
        painter.setOpacity(1);
        const QRectF room = (bar & QRectF(names_width, 0, plot_width(), height())).adjusted(5, 0, -4, 0);
        if (room.width() > 28) {
            painter.setPen(colours().text);
            painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                             metrics.elidedText(span.is_measured ? span.name : "≈ " + span.name,
                                                Qt::ElideRight, qRound(room.width())));
        }
    }
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    const QPoint turn = event->angleDelta();
    if (std::abs(turn.x()) > std::abs(turn.y())) {
        set_view(from_s_ - width_s_ * turn.x() / 1200, width_s_);
    } else if (event->position().x() >= names_width) {
        zoom_about(time_at(event->position().x()), std::pow(1.5, turn.y() / 120.0));
    } else {
        event->ignore(); // over the names, it scrolls the lanes
    }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    grabbed_s_ = time_at(event->position().x());
    mouseMoveEvent(event);
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF at = event->position();
    if (event->buttons().testFlag(Qt::LeftButton)) {
        set_view(from_s_ + grabbed_s_ - time_at(at.x()), width_s_);
    }
    const int lane = static_cast<int>(std::floor((at.y() - axis_height) / lane_height));
    if (lane >= 0 && lane < std::ssize(trace_.lanes) && at.x() >= names_width - 4) {
        if (const Choice choice = nearest(lane, time_at(at.x()));
            bar_of(choice).adjusted(-5, -5, 5, 5).contains(at)) {
            choose(choice);
        }
    }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    zoom_to_choice();
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const int along = key == Qt::Key_Right ? 1 : key == Qt::Key_Left ? -1 : 0;
    const int across = key == Qt::Key_Down ? 1 : key == Qt::Key_Up ? -1 : 0;
    if ((along != 0 || across != 0) && !trace_.lanes.empty()) {
        Choice next = chosen_.value_or(Choice{});
        if (chosen_ && across != 0) {
            next = nearest(std::clamp(next.lane + across, 0, static_cast<int>(trace_.lanes.size()) - 1),
                           span_of(next).start);
        } else if (chosen_) {
            next.span =
                std::clamp(next.span + along, 0, static_cast<int>(trace_.lanes[next.lane].spans.size()) - 1);
        }
        if (const Trace::Span& span = span_of(next);
            span.end() < from_s_ || span.start > from_s_ + width_s_) {
            set_view(span.start - width_s_ / 3, width_s_);
        }
        choose(next);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoom(key == Qt::Key_Minus ? 0.5 : 2);
    } else if (key == Qt::Key_0) {
        fit();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        zoom_to_choice();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace warproom::desktop

#include "app/desktop/charts/graph_picture.hpp"

#include "app/desktop/wording.hpp"

#include <QPainter>

#include <cmath>

namespace warproom::desktop {
namespace {

constexpr int to_the_right = Qt::AlignRight | Qt::AlignVCenter;
constexpr int to_the_left = Qt::AlignLeft | Qt::AlignVCenter;

void write(QPainter& painter, const QColor& colour, const QRectF& room, int flags, const QString& words) {
    painter.setPen(colour);
    painter.drawText(room, flags | Qt::TextDontClip, words);
}

void fill_rounded(QPainter& painter, const QRectF& shape, const QColor& colour, double radius = 2) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    radius = std::min({radius, shape.width() / 4, shape.height() / 4});
    painter.drawRoundedRect(shape, radius, radius);
}

void mark_gap(QPainter& painter, const QPointF& centre, const QColor& colour) {
    painter.fillRect(QRectF(centre.x() - 2, centre.y() - 0.5, 4, 1), colour);
}

} // namespace

QPen GraphPicture::pen_of(int series) const {
    // These two show what has a colour of its own elsewhere in the window.
    if (graph_.name == "run_times") {
        return colours_.parts.at(series);
    }
    if (graph_.name == "runs") {
        return series == 0 ? colours_.series[1] : colours_.parts[3];
    }
    // Lines differ in their dashes as well as their colour.
    constexpr std::array styles{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    const bool has_gaps = !graph_.edges.empty() && series_count() <= 2; // which dashes would look like
    return {colours_.series.at(series % colours_.series.size()), 1.7,
            has_gaps ? Qt::SolidLine : styles.at(series % styles.size()), Qt::FlatCap, Qt::RoundJoin};
}

QColor GraphPicture::heat_of(double part) const {
    const QColor& cold = colours_.surface;
    const QColor& hot = colours_.series[0];
    const auto mix = static_cast<float>(part > 0 ? 0.25 + 0.75 * part : 0.08);
    return QColor::fromRgbF(std::lerp(cold.redF(), hot.redF(), mix),
                            std::lerp(cold.greenF(), hot.greenF(), mix),
                            std::lerp(cold.blueF(), hot.blueF(), mix));
}

void GraphPicture::paint(QPainter& painter) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(font());
    if (graph_.form == GraphForm::bars) {
        paint_bars(painter);
    } else if (graph_.form == GraphForm::heat_map) {
        paint_heat_map(painter);
        paint_place_axis(painter);
        paint_heat_legend(painter);
    } else {
        paint_value_axis(painter);
        paint_place_axis(painter);
    }
    if (graph_.form == GraphForm::lines) {
        paint_lines(painter);
    }
    for (int place = 0; graph_.form == GraphForm::columns && place < place_count(); ++place) {
        const QRectF room = area_of({place});
        const double margin = std::max(0.12 * room.width(), (room.width() - 64) / 2);
        paint_stack(painter, place, room.adjusted(margin, 0, -margin, 0));
    }
    paint_marks(painter);
    paint_legend(painter);
    painter.restore();
}

void GraphPicture::paint_value_axis(QPainter& painter) const {
    for (const GraphLabels::Tick& tick : ticks_) {
        const double y = std::round(position_of(tick.at));
        painter.fillRect(QRectF(plot_.left(), y, plot_.width(), 1), colours_.border);
        write(painter, colours_.muted, {area_.left(), y - 8, plot_.left() - area_.left() - 8, 16},
              to_the_right, tick.words);
    }
}

void GraphPicture::paint_place_axis(QPainter& painter) const {
    const double top = plot_.bottom() + 5;
    if (!graph_.edges.empty()) {
        for (const GraphLabels::Tick& tick :
             GraphLabels::time_ticks(graph_, static_cast<int>(plot_.width() / 60))) {
            const double x = std::round(x_of_time(tick.at));
            painter.fillRect(QRectF(x, plot_.bottom(), 1, 4), colours_.border);
            if (x + metrics_.horizontalAdvance(tick.words) / 2 < area_.right()) {
                write(painter, colours_.muted, {x - 50, top, 100, 16}, Qt::AlignHCenter, tick.words);
            }
        }
        return;
    }
    QStringList labels;
    double widest = 0;
    for (int place = 0; place < place_count(); ++place) {
        QString label = GraphLabels::place(graph_, place);
        if (const qsizetype space = label.lastIndexOf(' '); has_two_line_places() && space > 0) {
            label[space] = '\n';
        }
        widest = std::max(widest, metrics_.size(0, label).width());
        labels << label;
    }
    const int stride = std::max(1, static_cast<int>(std::ceil((widest + (has_two_line_places() ? 2 : 8)) *
                                                              place_count() / plot_.width())));
    const int spacing = graph_.form == GraphForm::heat_map ? std::max(stride, 3) : stride;
    for (int place = 0; place < place_count(); place += spacing) {
        const QRectF room = area_of({place});
        write(painter, stands_out(place) ? colours_.accent : colours_.muted,
              {room.left(), top, room.width(), 30}, Qt::AlignHCenter, labels[place]);
    }
    if (graph_.form == GraphForm::lines) {
        write(painter, colours_.muted, {plot_.left(), area_.bottom() - 16, plot_.width(), 16}, to_the_right,
              text(graph_.place_title));
    }
}

void GraphPicture::paint_lines(QPainter& painter) const {
    for (int place = 0; place < place_count(); ++place) {
        if (stands_out(place)) {
            QColor wash = colours_.accent;
            wash.setAlpha(30);
            painter.fillRect(area_of({place}), wash);
        }
    }
    for (int series = series_count() - 1; series >= 0; --series) {
        const QPen pen = pen_of(series);
        QPolygonF stretch;
        for (int place = 0; place <= place_count(); ++place) {
            if (const auto value =
                    place < place_count() ? graph_.series[series].values.at(place) : std::nullopt) {
                stretch << QPointF(area_of({place}).center().x(), position_of(*value));
                continue;
            }
            painter.setPen(pen);
            painter.drawPolyline(stretch);
            painter.setPen(Qt::NoPen);
            painter.setBrush(pen.color());
            // Or a lone value would not show.
            if (stretch.size() == 1 || (graph_.edges.empty() && place_count() <= 30)) {
                const double radius = graph_.edges.empty() ? 3 : 1.8;
                for (const QPointF& point : stretch) {
                    painter.drawEllipse(point, radius, radius);
                }
            }
            stretch.clear();
        }
    }
}

void GraphPicture::paint_stack(QPainter& painter, int place, const QRectF& room) const {
    double sum = 0;
    for (int series = 0; series < series_count(); ++series) {
        const double value = graph_.series[series].values.at(place).value_or(0);
        const double start = position_of(sum);
        sum += value;
        const double length = std::max(1.0, std::abs(position_of(sum) - start));
        const double low = std::min(start, position_of(sum));
        if (value != 0) {
            fill_rounded(painter,
                         graph_.form == GraphForm::bars ? QRectF(low, room.top(), length, room.height())
                                                        : QRectF(room.left(), low, room.width(), length),
                         series == 0 && stands_out(place) ? colours_.bad : pen_of(series).color());
        }
    }
    if (graph_.form == GraphForm::columns && !graph_.edges.empty() &&
        GraphLabels::total(graph_, place) == 0.0) {
        // A counted zero, unlike a gap, leaves a trace.
        const QRectF step = area_of({place});
        painter.fillRect(QRectF(step.left(), position_of(0) - 0.5, step.width(), 1.5), pen_of(0).color());
    }
}

void GraphPicture::paint_bars(QPainter& painter) const {
    for (int place = first_row_; place < first_row_ + rows_; ++place) {
        const QRectF row = area_of({place});
        const QRectF name(row.left(), row.top(), plot_.left() - row.left() - 10, row.height());
        write(painter, colours_.text, name, to_the_left,
              metrics_.elidedText(GraphLabels::place(graph_, place), Qt::ElideMiddle, name.width()));
        paint_stack(painter, place, {row.left(), row.center().y() - 7, row.width(), 14});
        const std::optional<double> total = GraphLabels::total(graph_, place);
        const QString figure = GraphLabels::figure(total, graph_.unit);
        write(painter, stands_out(place) ? colours_.bad : colours_.muted,
              {position_of(std::max(0.0, total.value_or(0))) + 7, row.top(), 120, row.height()}, to_the_left,
              stands_out(place) ? tr("%1, stands out").arg(figure) : figure);
    }
    if (rows_ < place_count()) {
        write(painter, colours_.muted, {area_.left(), area_.bottom() - 16, area_.width(), 16}, to_the_right,
              tr("%1–%2 of %3").arg(first_row_ + 1).arg(first_row_ + rows_).arg(place_count()));
    }
}

void GraphPicture::paint_heat_map(QPainter& painter) const {
    for (int series = 0; series < series_count(); ++series) {
        const QRectF first = area_of({0, series});
        write(painter, colours_.muted,
              {area_.left(), first.top(), first.left() - area_.left(), first.height()}, to_the_left,
              text(graph_.series[series].name));
        for (int place = 0; place < place_count(); ++place) {
            const QRectF cell = area_of({place, series}).adjusted(1, 1, -1, -1);
            if (const std::optional<double>& value = graph_.series[series].values.at(place)) {
                fill_rounded(painter, cell, heat_of(*value > 0 ? *value / hottest_ : 0), 3);
            } else {
                mark_gap(painter, cell.center(), colours_.muted);
            }
        }
    }
}

void GraphPicture::paint_heat_legend(QPainter& painter) const {
    QRectF room(plot_.left(), area_.bottom() - 16, 14, 16);
    write(painter, colours_.muted, room, to_the_left, "0");
    for (int shade = 0; shade <= 5; ++shade) {
        room.translate(14, 0);
        fill_rounded(painter, room.adjusted(0, 2, -2, -2), heat_of(shade / 5.0));
    }
    const QString most = GraphLabels::figure(hottest_, graph_.unit);
    room.translate(18, 0);
    write(painter, colours_.muted, room, to_the_left, most);
    room.translate(metrics_.horizontalAdvance(most) + 20, 0);
    mark_gap(painter, room.center(), colours_.muted);
    write(painter, colours_.muted, room.translated(16, 0), to_the_left, tr("no data"));
}

void GraphPicture::paint_marks(QPainter& painter) const {
    for (const GraphMark& mark :
         graph_.form == GraphForm::heat_map ? std::vector<GraphMark>() : graph_.marks) {
        const double at = position_of(mark.value);
        painter.setPen(QPen(colours_.warning, 1, Qt::DashLine));
        if (graph_.form == GraphForm::bars) {
            painter.drawLine(QLineF(at, plot_.top(), at, plot_.bottom()));
            write(painter, colours_.warning, {at - 100, area_.top(), 200, 16}, Qt::AlignCenter,
                  text(mark.name));
        } else {
            painter.drawLine(QLineF(plot_.left(), at, plot_.right(), at));
            write(painter, colours_.warning,
                  {plot_.left(), at - 17 < area_.top() ? at + 1 : at - 17, plot_.width(), 16}, to_the_right,
                  text(mark.name));
        }
    }
}

void GraphPicture::paint_legend(QPainter& painter) const {
    for (int series = 0; series < std::ssize(legend_); ++series) {
        const QPointF left = legend_[series] + QPointF(area_.left(), area_.bottom() - legend_height_ + 10);
        const bool is_line = graph_.form == GraphForm::lines;
        if (is_line) {
            painter.setPen(pen_of(series));
            painter.drawLine(left, left + QPointF(18, 0));
        } else {
            fill_rounded(painter, {left.x(), left.y() - 5, 10, 10}, pen_of(series).color());
        }
        write(painter, colours_.muted, {left.x() + (is_line ? 24 : 16), left.y() - 8, 100, 16}, to_the_left,
              text(graph_.series[series].name));
    }
}

} // namespace warproom::desktop

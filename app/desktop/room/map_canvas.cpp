#include "app/desktop/room/map_canvas.hpp"

#include <QPainter>

namespace warproom::desktop {
namespace {

constexpr int heading_height = 34;
constexpr int area_gap = 10;
constexpr int least_width = 26;
constexpr int named_width = 50; ///< from here a desk has its name
constexpr int full_width = 80;  ///< and from here its person and its work
constexpr int most_width = 132;
constexpr int line_height = 17;

QRect tile_in(const QRect& cell) {
    const int gap = cell.width() >= named_width ? 3 : 2;
    return cell.adjusted(gap, gap, -gap, -gap);
}

QFont weighted(QFont::Weight weight) {
    QFont font = small_font();
    font.setWeight(weight);
    return font;
}

void write(QPainter& painter, const QRect& line, const QString& words, const QColor& ink,
           Qt::Alignment side = Qt::AlignLeft, Qt::TextElideMode cut = Qt::ElideRight) {
    painter.setPen(ink);
    painter.drawText(line, static_cast<int>((side | Qt::AlignVCenter).toInt()),
                     painter.fontMetrics().elidedText(words, cut, line.width()));
}

} // namespace

void MapCanvas::fit(const FloorPlan& plan, int width, double zoom) {
    areas_ = plan.areas();
    int columns = 1;
    for (const FloorPlan::Area& area : areas_) {
        columns = std::max(columns, area.columns);
    }
    const int fitting = std::clamp(width / columns, least_width, most_width);
    const int side = std::clamp(qRound(fitting * zoom), least_width, most_width);
    const QSize cell(side, side >= full_width ? 74 : std::min(side, 48));
    if (cell != std::exchange(cell_, cell)) {
        pictures_.clear();
    }
    left_ = std::max(0, (width - columns * side) / 2);
    tops_.clear();
    int bottom = 0;
    for (const FloorPlan::Area& area : areas_) {
        tops_.push_back(bottom + heading_height);
        bottom = tops_.back() + area.rows * cell.height() + area_gap;
    }
    size_ = {std::max(width, columns * side), bottom};
}

QRect MapCanvas::rect_of(const Place& place) const {
    return {QPoint(left_ + place.column * cell_.width(), tops_.at(place.area) + place.row * cell_.height()),
            cell_};
}

QRect MapCanvas::heading_of(int area) const {
    return {3, tops_.at(area) - heading_height, size_.width() - 6, heading_height - 6};
}

std::optional<Place> MapCanvas::place_at(const QPoint& point) const {
    for (int area = 0; area < std::ssize(areas_); ++area) {
        const QPoint within = point - QPoint(left_, tops_[area]);
        const Place place{area, within.y() / cell_.height(), within.x() / cell_.width()};
        if (within.x() >= 0 && within.y() >= 0 && place.row < areas_[area].rows &&
            place.column < areas_[area].columns) {
            return place;
        }
    }
    return std::nullopt;
}

void MapCanvas::paint_area(QPainter& painter, int area, bool grid, const QRect& exposed) {
    const auto& [room, rows, columns, desks] = areas_.at(area);
    const QRect heading = heading_of(area);
    if (heading.intersects(exposed)) {
        const QRect third(heading.topLeft(), QSize(heading.width() * 2 / 5, heading.height()));
        painter.setFont(weighted(QFont::DemiBold));
        write(painter, third, room ? text(*room) : tr("Not on the map"), colours().text);
        painter.setFont(small_font());
        write(painter, heading, room ? tr("Front") : QString(), colours().muted, Qt::AlignHCenter);
        write(painter, heading, desks == 1 ? tr("1 PC") : tr("%1 PCs").arg(desks), colours().muted,
              Qt::AlignRight);
        painter.fillRect(heading.x(), heading.bottom(), heading.width(), 1, colours().border);
    }
    if (!grid) {
        return;
    }
    const QPixmap empty = picture({}, false, false, painter.device()->devicePixelRatioF());
    const int first = std::max(0, (exposed.top() - tops_[area]) / cell_.height());
    for (int row = first; row < rows && rect_of({area, row}).top() <= exposed.bottom(); ++row) {
        for (int column = 0; column < columns; ++column) {
            painter.drawPixmap(rect_of({area, row, column}).topLeft(), empty);
        }
    }
}

QRect MapCanvas::icon_rect() const {
    const QRect tile = tile_in({{}, cell_});
    if (cell_.width() >= full_width) {
        return {tile.x() + 5, tile.y() + 8 + 2 * line_height + 3, 12, 12};
    }
    const int middle = cell_.width() >= named_width ? tile.bottom() - 11 : tile.center().y() + 1;
    return {tile.center().x() - 5, middle - 6, 12, 12};
}

const QPixmap& MapCanvas::picture(const Status& status, bool hand, bool selected, double ratio) {
    QPixmap& picture = pictures_[status.icon + (hand ? 'h' : '-') + (selected ? 's' : '-')];
    if (!picture.isNull() && picture.devicePixelRatio() == ratio) {
        return picture;
    }
    picture = QPixmap(cell_ * ratio);
    picture.setDevicePixelRatio(ratio);
    picture.fill(colours().surface);
    QPainter painter(&picture);
    const QRect cell({}, cell_);
    if (status.icon.isEmpty()) {
        paint_outline(painter, cell, QPen(colours().border, 1, Qt::DashLine));
        return picture;
    }
    const bool calm = status.tone == Tone::good || status.tone == Tone::neutral;
    QColor wash = colour(status.tone);
    QColor edge = wash;
    wash.setAlpha(26);
    edge.setAlpha(110);
    painter.setBrush(status.tone == Tone::neutral ? colours().surface : calm ? colours().sunken : wash);
    paint_outline(painter, cell,
                  selected ? QPen(colours().accent, 2.5) : QPen(calm ? colours().border : edge));
    themed_icon(status.icon, status.tone).paint(&painter, icon_rect());
    if (hand) {
        const int side = cell_.width() >= full_width ? 22 : 15;
        const QRect disc(cell_.width() - side, 0, side, side);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colours().accent_fill);
        painter.drawEllipse(disc);
        themed_icon("hand", Tone::on_fill).paint(&painter, disc.adjusted(3, 3, -3, -3));
    }
    return picture;
}

void MapCanvas::paint_outline(QPainter& painter, const QRect& cell, const QPen& pen) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(pen);
    const double radius = cell.width() >= named_width ? 7 : 4;
    painter.drawRoundedRect(QRectF(tile_in(cell)).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
}

void MapCanvas::paint_desk(QPainter& painter, const QRect& cell, const Desk& desk, Marks marks) {
    painter.setOpacity(marks.dimmed ? 0.25 : 1);
    painter.drawPixmap(cell.topLeft(), picture(desk.status, desk.hand.has_value(), marks.selected,
                                               painter.device()->devicePixelRatioF()));
    const QRect tile = tile_in(cell);
    // PCs' names differ at their ends.
    if (cell.width() >= full_width) {
        QRect line(tile.x() + 7, tile.y() + 7, tile.width() - 9, line_height);
        painter.setFont(small_font());
        write(painter, line.adjusted(0, 0, desk.hand ? -14 : 0, 0), desk.name, colours().muted, Qt::AlignLeft,
              Qt::ElideLeft);
        write(painter, line.adjusted(12, 2 * line_height + 1, 0, 2 * line_height + 1), desk.brief,
              colour(desk.status.tone), Qt::AlignLeft, Qt::ElideLeft);
        const bool empty = desk.login.isEmpty();
        painter.setFont(weighted(empty ? QFont::Normal : QFont::DemiBold));
        line.translate(0, line_height);
        write(painter, line, empty ? Wording::unknown() : desk.login,
              empty ? colours().muted : colours().text);
    } else if (cell.width() >= named_width) {
        painter.setFont(small_font());
        write(painter, {tile.x() + 1, tile.y() + 4, tile.width() - 2, line_height}, desk.name, colours().text,
              Qt::AlignHCenter, Qt::ElideLeft);
    }
    painter.setOpacity(1);
}

} // namespace warproom::desktop

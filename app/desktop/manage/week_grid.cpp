#include "app/desktop/manage/week_grid.hpp"

#include <QLocale>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace warproom::desktop {
namespace {

constexpr int hours_width = 44;
constexpr int days_height = 28;
constexpr int foot_height = 8;
constexpr int step_minutes = 30;

} // namespace

WeekGrid::WeekGrid() {
    setObjectName("week");
    setAccessibleName(tr("The week’s reservations, which the table beside it also lists"));
    setMinimumSize(420, 300);
}

void WeekGrid::set_blocks(std::vector<Block> blocks, const WeeklyTime& now) {
    blocks_ = std::move(blocks);
    now_ = now;
    first_hour_ = 8;
    last_hour_ = 20;
    std::ranges::sort(blocks_, {}, [](const Block& block) {
        return std::tuple(block.time.weekday, block.time.from_minute, block.id);
    });
    // A chain of overlapping blocks shares its day's width: each takes the first lane that is free.
    std::vector<int> lane_ends;
    auto chain = blocks_.begin();
    for (auto block = blocks_.begin(); block != blocks_.end(); ++block) {
        const auto [weekday, from, to] = block->time;
        const auto is_free = [start = from](int end) { return end <= start; };
        if (weekday != chain->time.weekday || std::ranges::all_of(lane_ends, is_free)) {
            lane_ends.clear();
            chain = block;
        }
        block->lane = static_cast<int>(std::ranges::find_if(lane_ends, is_free) - lane_ends.begin());
        lane_ends.resize(std::max<std::size_t>(lane_ends.size(), block->lane + 1));
        lane_ends[block->lane] = to;
        std::for_each(chain, block + 1,
                      [&](Block& each) { each.lanes = static_cast<int>(lane_ends.size()); });
        first_hour_ = std::min(first_hour_, from / 60);
        last_hour_ = std::max(last_hour_, (to + 59) / 60);
    }
    update();
}

void WeekGrid::set_selection(std::vector<qlonglong> ids) {
    selected_ = std::move(ids);
    update();
}

QRect WeekGrid::rect_of(const WeeklyTime& time) const {
    const auto x = [this](int days) { return hours_width + days * (width() - hours_width - 1) / 7; };
    const auto y = [this](int minute) {
        return days_height + (minute - first_hour_ * 60) * (height() - days_height - foot_height) /
                                 ((last_hour_ - first_hour_) * 60);
    };
    return {QPoint(x(time.weekday - 1), y(time.from_minute)),
            QPoint(x(time.weekday) - 1, y(time.to_minute) - 1)};
}

QRect WeekGrid::rect_of(const Block& block) const {
    const QRect day = rect_of(block.time).adjusted(2, 0, 0, 0);
    const int lane_width = day.width() / block.lanes;
    return {day.x() + block.lane * lane_width, day.y() + 1, std::max(lane_width - 2, 2),
            std::max(day.height() - 1, 6)};
}

const WeekGrid::Block* WeekGrid::block_at(const QPoint& point) const {
    const auto found =
        std::ranges::find_if(blocks_, [&](const Block& block) { return rect_of(block).contains(point); });
    return found == blocks_.end() ? nullptr : &*found;
}

WeeklyTime WeekGrid::time_at(const QPoint& point) const {
    const int steps = (last_hour_ - first_hour_) * 60 / step_minutes;
    const int step =
        std::clamp((point.y() - days_height) * steps / (height() - days_height - foot_height), 0, steps - 1);
    const int from = first_hour_ * 60 + step * step_minutes;
    return {std::clamp(1 + (point.x() - hours_width) * 7 / (width() - hours_width), 1, 7), from,
            from + step_minutes};
}

void WeekGrid::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(small_font());
    for (int weekday = 1; weekday <= 7; ++weekday) {
        const QRect day = rect_of(WeeklyTime{weekday, first_hour_ * 60, last_hour_ * 60});
        const bool today = weekday == now_.weekday;
        painter.fillRect(day, today ? colours().sunken : colours().surface);
        painter.setPen(colours().border);
        painter.drawRect(day);
        painter.setPen(today ? colours().accent : colours().muted);
        painter.drawText(QRect(day.x(), 0, day.width(), days_height - 4), Qt::AlignCenter,
                         QLocale().dayName(weekday, QLocale::ShortFormat));
    }
    for (int hour = first_hour_; hour <= last_hour_; ++hour) {
        const int y = rect_of(WeeklyTime{1, hour * 60, hour * 60}).top();
        painter.fillRect(hours_width, y, width() - hours_width, 1, colours().border);
        painter.setPen(colours().muted);
        painter.drawText(QRect(0, y - 8, hours_width - 7, 16), Qt::AlignRight | Qt::AlignVCenter,
                         Wording::time_of_day(hour * 60));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Block& block : blocks_) {
        paint_block(painter, block);
    }
    if (dragged_) {
        paint_block(painter, {.time = *dragged_,
                              .holder = Wording::time_of_day(dragged_->from_minute),
                              .grant = Wording::time_of_day(dragged_->to_minute)});
    }
    if (now_.from_minute >= first_hour_ * 60 && now_.from_minute <= last_hour_ * 60) {
        const QRect line = rect_of(now_);
        painter.fillRect(line.x(), line.y() - 1, line.width(), 2, colours().bad);
    }
}

void WeekGrid::paint_block(QPainter& painter, const Block& block) const {
    const QRect room = rect_of(block);
    const QColor ink = colours().series.at(block.colour % colours().series.size());
    QColor wash = ink;
    wash.setAlpha(46);
    const bool selected = std::ranges::count(selected_, block.id) > 0;
    painter.setPen(selected ? QPen(colours().text, 2) : QPen(ink));
    for (const QColor& fill : {colours().surface, wash}) {
        painter.setBrush(fill);
        painter.drawRoundedRect(QRectF(room).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    }
    const QRect inside = room.adjusted(5, 3, -3, -2);
    QFont font = small_font();
    font.setWeight(QFont::DemiBold);
    painter.setFont(font);
    painter.setPen(colours().text);
    QRect used;
    painter.drawText(inside, Qt::TextWordWrap, block.holder, &used);
    painter.setFont(small_font());
    if (const QRect rest = inside.adjusted(0, used.height(), 0, 0);
        rest.height() >= painter.fontMetrics().height()) {
        painter.drawText(rest, Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(block.grant, Qt::ElideRight, rest.width()));
    }
}

void WeekGrid::mousePressEvent(QMouseEvent* event) {
    if (const Block* block = block_at(event->pos())) {
        emit block_chosen(block->id);
    } else if (event->button() == Qt::LeftButton) {
        pressed_ = time_at(event->pos());
    }
}

void WeekGrid::mouseMoveEvent(QMouseEvent* event) {
    const WeeklyTime here = time_at(event->pos());
    if (pressed_ && (dragged_ || here.from_minute != pressed_->from_minute)) {
        dragged_ = {pressed_->weekday, std::min(pressed_->from_minute, here.from_minute),
                    std::max(pressed_->to_minute, here.to_minute)};
        update();
    }
}

void WeekGrid::mouseReleaseEvent(QMouseEvent* /*event*/) {
    pressed_.reset();
    if (const auto time = std::exchange(dragged_, {})) {
        update();
        emit time_chosen(*time);
    }
}

void WeekGrid::mouseDoubleClickEvent(QMouseEvent* event) {
    if (block_at(event->pos()) == nullptr) {
        const WeeklyTime time = time_at(event->pos());
        emit time_chosen({time.weekday, time.from_minute, std::min(time.from_minute + 120, 24 * 60)});
    }
}

bool WeekGrid::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto& help = static_cast<QHelpEvent&>(*event);
    const Block* block = block_at(help.pos());
    QToolTip::showText(help.globalPos(),
                       block != nullptr ? plain_tooltip(block->holder + '\n' + block->grant + '\n' +
                                                        Wording::weekly(block->time))
                                        : QString(),
                       this);
    return true;
}

} // namespace warproom::desktop

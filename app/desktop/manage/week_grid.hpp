#pragma once

#include "app/desktop/wording.hpp"

#include <QWidget>

namespace warproom::desktop {

/// The week's reservations as blocks, side by side where they overlap.
class WeekGrid : public QWidget {
    Q_OBJECT

public:
    struct Block {
        qlonglong id = 0;
        WeeklyTime time;
        QString holder;
        QString grant;
        std::size_t colour = 0; ///< blocks with the same share one
        int lane = 0;           ///< these two are worked out by `set_blocks`
        int lanes = 1;
    };

    WeekGrid();

    /// `now` is marked by a line at its `from_minute`.
    void set_blocks(std::vector<Block> blocks, const WeeklyTime& now);
    void set_selection(std::vector<qlonglong> ids);
    QRect rect_of(const WeeklyTime& time) const;

signals:
    void block_chosen(qlonglong id);
    /// By a drag or a double click on free time.
    void time_chosen(const warproom::WeeklyTime& time);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    QRect rect_of(const Block& block) const;
    const Block* block_at(const QPoint& point) const;
    /// The half hour there, or the nearest one.
    WeeklyTime time_at(const QPoint& point) const;
    void paint_block(QPainter& painter, const Block& block) const;

    std::vector<Block> blocks_;
    std::vector<qlonglong> selected_;
    WeeklyTime now_;
    int first_hour_ = 8;
    int last_hour_ = 20;
    std::optional<WeeklyTime> pressed_;
    std::optional<WeeklyTime> dragged_;
};

} // namespace warproom::desktop

#include "app/desktop/room/seat_map.hpp"

#include <QApplication>
#include <QPaintEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace warproom::desktop {

SeatMap::SeatMap() {
    setObjectName("seat_map");
    setAccessibleName(tr("Seat map"));
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setAcceptDrops(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    verticalScrollBar()->setSingleStep(24);
    horizontalScrollBar()->setSingleStep(24);
}

void SeatMap::set_desks(std::vector<Desk> desks) {
    desks_ = std::move(desks);
    plan_ = FloorPlan(desks_, arranging_);
    fit();
}

void SeatMap::set_matching(PcSet pcs) {
    matching_ = std::move(pcs);
    viewport()->update();
}

void SeatMap::set_arranging(bool arranging) {
    arranging_ = arranging;
    gesture_.reset();
    set_desks(std::move(desks_));
}

void SeatMap::set_selection(PcSet pcs) {
    selected_ = std::move(pcs);
    viewport()->update();
}

void SeatMap::reveal(MachineId pc) {
    current_ = pc;
    if (const auto place = plan_.place_of(pc)) {
        scroll_to(canvas_.rect_of(*place));
        setAccessibleDescription(desks_[*plan_.desk_at(*place)].description());
    }
    viewport()->update();
}

QPoint SeatMap::scrolled() const {
    return {horizontalScrollBar()->value(), verticalScrollBar()->value()};
}

void SeatMap::fit() {
    // The scroll bar's room is always left free, or its coming and going would resize the desks for ever.
    canvas_.fit(plan_, width() - verticalScrollBar()->sizeHint().width(), zoom_);
    const QSize view = viewport()->size();
    horizontalScrollBar()->setRange(0, std::max(0, canvas_.size().width() - view.width()));
    verticalScrollBar()->setRange(0, std::max(0, canvas_.size().height() - view.height()));
    horizontalScrollBar()->setPageStep(view.width());
    verticalScrollBar()->setPageStep(view.height());
    viewport()->update();
}

void SeatMap::zoom(double factor) {
    zoom_ = std::clamp(zoom_ * factor, 0.2, 5.0);
    fit();
    reveal(current_);
}

void SeatMap::scroll_to(const QRect& wanted) {
    const auto bring = [](QScrollBar& bar, int from, int to) {
        bar.setValue(std::min(from, std::max(bar.value(), to - bar.pageStep())));
    };
    bring(*horizontalScrollBar(), wanted.left(), wanted.right());
    bring(*verticalScrollBar(), wanted.top(), wanted.bottom());
}

const Desk* SeatMap::desk_at(const QPoint& in_viewport) const {
    const auto place = canvas_.place_at(in_viewport + scrolled());
    const auto index = place ? plan_.desk_at(*place) : std::nullopt;
    return index ? &desks_[*index] : nullptr;
}

PcSet SeatMap::pcs_within(const QRect& band) const {
    PcSet pcs;
    for (const auto& [place, index] : plan_.desks()) {
        if (canvas_.rect_of(place).intersects(band)) {
            pcs.insert(desks_[index].id);
        }
    }
    return pcs;
}

void SeatMap::choose(PcSet pcs) {
    std::erase_if(pcs, [this](MachineId pc) { return !matching_.contains(pc); });
    if (pcs != selected_) {
        set_selection(std::move(pcs));
        emit selection_changed();
    }
}

void SeatMap::move_selection(const Place& from, const std::optional<Place>& to) {
    if (const SeatChanges changes = to ? plan_.move(selected_, from, *to) : SeatChanges{}; !changes.empty()) {
        emit moved(changes);
    }
}

void SeatMap::paintEvent(QPaintEvent* event) {
    QPainter painter(viewport());
    painter.fillRect(event->rect(), colours().surface);
    painter.translate(-scrolled());
    const QRect exposed = event->rect().translated(scrolled());
    for (int area = 0; area < std::ssize(plan_.areas()); ++area) {
        canvas_.paint_area(painter, area, arranging_, exposed);
    }
    const bool drops_on_selection = drop_target_ && selected_.contains(*drop_target_);
    for (const auto& [place, index] : plan_.desks()) {
        const QRect cell = canvas_.rect_of(place);
        if (!cell.intersects(exposed)) {
            continue;
        }
        const Desk& desk = desks_[index];
        const bool selected = selected_.contains(desk.id);
        canvas_.paint_desk(painter, cell, desk, {selected, !matching_.contains(desk.id)});
        if (desk.id == drop_target_ || (drops_on_selection && selected)) {
            MapCanvas::paint_outline(painter, cell, QPen(colours().good, 3));
        } else if (desk.id == current_ && by_keyboard_ && hasFocus()) {
            MapCanvas::paint_outline(painter, cell, QPen(colours().text, 1.5, Qt::DotLine));
        }
    }
    if (gesture_ && gesture_->dragged) {
        paint_gesture(painter);
    }
}

void SeatMap::paint_gesture(QPainter& painter) {
    QColor wash = colours().accent;
    wash.setAlpha(40);
    painter.setBrush(wash);
    if (!gesture_->carried) {
        painter.setPen(colours().accent);
        painter.drawRect(QRect::span(gesture_->start, gesture_->end));
        return;
    }
    const auto from = plan_.place_of(*gesture_->carried);
    const auto to = canvas_.place_at(gesture_->end);
    if (!from || !to) {
        return;
    }
    const QPoint shift = canvas_.rect_of(*to).topLeft() - canvas_.rect_of(*from).topLeft();
    for (const auto& [place, index] : plan_.desks()) {
        if (place.area == from->area && selected_.contains(desks_[index].id)) {
            MapCanvas::paint_outline(painter, canvas_.rect_of(place).translated(shift),
                                     QPen(colours().accent, 2));
        }
    }
}

void SeatMap::resizeEvent(QResizeEvent* /*event*/) {
    fit();
}

void SeatMap::changeEvent(QEvent* event) {
    canvas_.forget_pictures();
    QAbstractScrollArea::changeEvent(event);
}

bool SeatMap::viewportEvent(QEvent* event) {
    switch (event->type()) {
    case QEvent::ToolTip: {
        const auto& help = static_cast<QHelpEvent&>(*event);
        const Desk* desk = desk_at(help.pos());
        QToolTip::showText(help.globalPos(), desk != nullptr ? plain_tooltip(desk->description()) : QString(),
                           viewport());
        return true;
    }
    case QEvent::DragEnter:
    case QEvent::DragMove:
    case QEvent::Drop:
        follow_drag(static_cast<QDropEvent&>(*event));
        return true;
    case QEvent::DragLeave:
        drop_target_.reset();
        viewport()->update();
        return true;
    default:
        return QAbstractScrollArea::viewportEvent(event);
    }
}

void SeatMap::follow_drag(QDropEvent& event) {
    const std::optional<Grant> grant = from_mime_data(event.mimeData());
    const Desk* desk = grant ? desk_at(event.position().toPoint()) : nullptr;
    drop_target_ = desk != nullptr ? std::optional(desk->id) : std::nullopt;
    // A drag that is refused as it enters is not heard of again.
    event.setAccepted(event.type() == QEvent::DragEnter ? grant.has_value() : desk != nullptr);
    if (event.type() == QEvent::Drop && desk != nullptr) {
        drop_target_.reset();
        emit dropped(number(desk->id), *grant);
    }
    viewport()->update();
}

void SeatMap::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    by_keyboard_ = false;
    const QPoint at = event->pos() + scrolled();
    const bool toggles = event->modifiers().testFlag(Qt::ControlModifier);
    const bool extends = event->modifiers().testFlag(Qt::ShiftModifier);
    gesture_ = Gesture{at, at, toggles || extends ? selected_ : PcSet{}};
    PcSet pcs = gesture_->kept;
    const auto anchor = plan_.place_of(current_);
    if (const Desk* desk = desk_at(event->pos()); desk != nullptr && extends && anchor) {
        pcs.merge(pcs_within(canvas_.rect_of(*anchor).united({at, at})));
    } else if (desk != nullptr) {
        current_ = desk->id;
        if (arranging_ && !toggles && matching_.contains(current_)) {
            gesture_->carried = current_;
            pcs = selected_.contains(current_) ? selected_ : PcSet{current_};
        } else if (pcs.erase(current_) == 0) {
            pcs.insert(current_);
        }
    }
    for (const auto& [place, index] : plan_.desks()) {
        if (canvas_.heading_of(place.area).contains(at)) {
            pcs.insert(desks_[index].id);
        }
    }
    choose(std::move(pcs));
}

void SeatMap::mouseMoveEvent(QMouseEvent* event) {
    if (!gesture_) {
        return;
    }
    gesture_->end = event->pos() + scrolled();
    gesture_->dragged |=
        (gesture_->end - gesture_->start).manhattanLength() >= QApplication::startDragDistance();
    if (gesture_->dragged && !gesture_->carried) {
        PcSet pcs = pcs_within(QRect::span(gesture_->start, gesture_->end));
        pcs.insert(gesture_->kept.begin(), gesture_->kept.end());
        choose(std::move(pcs));
    }
    scroll_to({gesture_->end, gesture_->end});
    viewport()->update();
}

void SeatMap::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::optional<Gesture> gesture = std::exchange(gesture_, {});
    const auto from = gesture && gesture->carried ? plan_.place_of(*gesture->carried) : std::nullopt;
    if (from && gesture->dragged) {
        move_selection(*from, canvas_.place_at(gesture->end));
    } else if (from) {
        choose({*gesture->carried});
    }
    viewport()->update();
}

void SeatMap::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoom(std::pow(1.2, event->angleDelta().y() / 120.0));
    } else {
        QAbstractScrollArea::wheelEvent(event);
    }
}

void SeatMap::contextMenuEvent(QContextMenuEvent* event) {
    const Desk* desk = event->reason() == QContextMenuEvent::Mouse ? desk_at(event->pos()) : nullptr;
    if (desk != nullptr && !selected_.contains(desk->id)) {
        choose({desk->id});
    }
    emit menu_wanted(event->globalPos());
}

void SeatMap::keyPressEvent(QKeyEvent* event) {
    by_keyboard_ = true;
    const int key = event->key();
    const auto here = plan_.place_of(current_);
    if (key >= Qt::Key_Left && key <= Qt::Key_Down) {
        const auto way = [key](int more, int less) { return key == more ? 1 : key == less ? -1 : 0; };
        press_arrow(way(Qt::Key_Down, Qt::Key_Up), way(Qt::Key_Right, Qt::Key_Left), event->modifiers());
    } else if (event->matches(QKeySequence::SelectAll)) {
        choose(matching_);
    } else if (key == Qt::Key_Escape) {
        gesture_.reset();
        choose({});
    } else if (key == Qt::Key_Space && here) {
        PcSet pcs = selected_;
        if (pcs.erase(current_) == 0) {
            pcs.insert(current_);
        }
        choose(std::move(pcs));
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        emit menu_wanted(viewport()->mapToGlobal(here ? rect_of(*here).center() : QPoint()));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus || key == Qt::Key_0) {
        zoom(key == Qt::Key_0 ? 1 / zoom_ : key == Qt::Key_Minus ? 1 / 1.2 : 1.2);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void SeatMap::press_arrow(int down, int right, Qt::KeyboardModifiers held) {
    if (plan_.desks().empty()) {
        return;
    }
    const bool control = held.testFlag(Qt::ControlModifier);
    if (arranging_ && control && !selected_.empty()) {
        current_ = selected_.contains(current_) ? current_ : *selected_.begin();
        if (const auto from = plan_.place_of(current_)) {
            // The order of PCs without a seat means nothing, so Up leaves them from any row.
            const bool seated = plan_.areas()[from->area].room.has_value();
            move_selection(*from,
                           plan_.step({from->area, seated ? from->row : 0, from->column}, down, right));
        }
        reveal(current_);
        return;
    }
    const auto here = plan_.place_of(current_);
    const Place next =
        here ? plan_.next_desk(*here, down, right).value_or(*here) : plan_.desks().begin()->first;
    reveal(desks_[*plan_.desk_at(next)].id);
    if (!control) {
        PcSet pcs = held.testFlag(Qt::ShiftModifier) ? selected_ : PcSet{};
        pcs.insert(current_);
        choose(std::move(pcs));
    }
}

} // namespace warproom::desktop

#include "app/desktop/demos/psystem/membrane_view.hpp"

#include "app/desktop/widgets/parts.hpp"

#include <QHelpEvent>
#include <QJsonArray>
#include <QPainter>
#include <QToolTip>

namespace warproom::desktop {
namespace {

constexpr qsizetype most_groups = 12;
constexpr qsizetype longest_objects = 1500;
constexpr double gap = 8;
constexpr double stack_offset = 4;

QString objects_text(const QJsonValue& value) {
    const QString all = value.toString();
    const QString kept =
        all.size() > longest_objects ? all.left(all.lastIndexOf(' ', longest_objects)) + " …" : all;
    return kept == "#" ? QString() : QString(kept).replace('*', QChar(u'×'));
}

QColor colour_of(const QString& charge) {
    return charge == "+" ? colours().series[0] : charge == "-" ? colours().series[1] : colours().muted;
}

QColor tinted(const QColor& tint, float share) {
    const QColor& base = colours().surface;
    const auto mix = [share](float from, float to) { return from + (to - from) * share; };
    return QColor::fromRgbF(mix(base.redF(), tint.redF()), mix(base.greenF(), tint.greenF()),
                            mix(base.blueF(), tint.blueF()));
}

/// Wraps between objects, ends in an ellipsis if they do not fit, and returns the height that it took.
double paint_objects(QPainter& painter, const QString& objects, const QRectF& room) {
    const QFontMetricsF metrics(painter.font());
    double used = 0;
    QStringList left = objects.split(' ', Qt::SkipEmptyParts);
    while (!left.isEmpty() && used + metrics.height() <= room.height() + 1) {
        const bool is_last_line = used + 2 * metrics.height() > room.height() + 1;
        QString line = left.takeFirst();
        while (!left.isEmpty() &&
               metrics.horizontalAdvance(is_last_line ? line : line + ' ' + left.front()) <= room.width()) {
            line += ' ' + left.takeFirst();
        }
        painter.drawText(QPointF(room.left(), room.top() + used + metrics.ascent()),
                         metrics.elidedText(line, Qt::ElideRight, room.width()));
        used += metrics.height();
    }
    return used;
}

/// The number of columns that gives the largest cells that are somewhat wider than high.
int best_columns(int cells, const QSizeF& room) {
    int best = 1;
    double largest = 0;
    for (int columns = 1; columns <= cells; ++columns) {
        const int rows = (cells + columns - 1) / columns;
        const double size = std::min(room.width() / columns / 1.6, room.height() / rows);
        if (size > largest) {
            largest = size;
            best = columns;
        }
    }
    return best;
}

} // namespace

MembraneView::MembraneView() {
    setObjectName("membranes");
    setAccessibleName(tr("Membranes"));
    setMinimumHeight(150);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void MembraneView::show_report(const QJsonObject& report) {
    shapes_.clear();
    const bool is_summarised = report["membranes"].toInteger() > most_drawn;
    for (const auto& element : report["shown"].toArray()) {
        const QJsonValue membrane = element;
        if (!shapes_.empty()) {
            shapes_.at(membrane["parent"].toInt()).children.push_back(shapes_.size());
        }
        shapes_.push_back(
            {membrane["label"].toString(), membrane["charge"].toString(), objects_text(membrane["objects"])});
        if (is_summarised) {
            break;
        }
    }
    const QJsonArray groups = is_summarised ? report["groups"].toArray() : QJsonArray();
    groups_left_out_ = std::max<qsizetype>(groups.size() - most_groups, 0);
    for (qsizetype index = 0; index < groups.size() - groups_left_out_; ++index) {
        const QJsonValue group = groups[index];
        shapes_.front().children.push_back(shapes_.size());
        shapes_.push_back({group["label"].toString(), group["charge"].toString(),
                           objects_text(group["example"]), group["membranes"].toInteger()});
    }
    QStringList descriptions;
    std::ranges::transform(shapes_, std::back_inserter(descriptions), describe);
    setAccessibleDescription(descriptions.join('\n'));
    update();
}

QString MembraneView::describe(const Shape& shape) {
    const QString charge = shape.charge == "+"   ? tr("positive")
                           : shape.charge == "-" ? tr("negative")
                                                 : tr("neutral");
    const QString objects = shape.objects.isEmpty() ? tr("nothing") : shape.objects;
    return shape.copies > 0 ? tr("%L1 × membrane %2, %3. The first holds: %4")
                                  .arg(shape.copies)
                                  .arg(shape.label, charge, objects)
                            : tr("Membrane %1, %2, holds: %3").arg(shape.label, charge, objects);
}

bool MembraneView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    // Children come after their parents, so the last one under the pointer is the innermost.
    const auto& help = static_cast<const QHelpEvent&>(*event);
    const auto found = std::find_if(shapes_.rbegin(), shapes_.rend(),
                                    [&](const Shape& shape) { return shape.drawn.contains(help.pos()); });
    QToolTip::showText(help.globalPos(),
                       found == shapes_.rend() ? QString() : plain_tooltip(describe(*found)), this);
    return true;
}

void MembraneView::paintEvent(QPaintEvent* /*event*/) {
    if (!shapes_.empty()) {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        paint_shape(painter, 0, QRectF(rect()).adjusted(1, 1, -1, -1), 0);
    }
}

void MembraneView::paint_shape(QPainter& painter, std::size_t index, const QRectF& room, int depth) {
    Shape& shape = shapes_[index];
    const QColor tone = colour_of(shape.charge);
    const int layers = static_cast<int>(std::clamp<qint64>(shape.copies - 1, 0, 2));
    const QRectF outline = shape.drawn = room.adjusted(0, 0, -layers * stack_offset, -layers * stack_offset);
    const double radius = std::min(18.0, outline.height() / 4);
    painter.setPen(QPen(tone, depth == 0 ? 2 : 1.4));
    painter.setBrush(tinted(tone, depth == 0 ? 0.04F : shape.charge.isEmpty() ? 0.1F : 0.14F));
    for (int layer = layers; layer >= 0; --layer) {
        painter.drawRoundedRect(outline.translated(layer * stack_offset, layer * stack_offset), radius,
                                radius);
    }

    const bool is_roomy = outline.height() > 110 && outline.width() > 200;
    const QFont plain = is_roomy ? font() : small_font();
    QFont bold = plain;
    bold.setWeight(QFont::DemiBold);
    const double margin = is_roomy ? 12 : 7;
    QRectF inside =
        outline.adjusted(margin, margin * 0.6, -margin, -margin * (shape.children.empty() ? 0.4 : 1));
    const QFontMetricsF metrics(bold);
    if (inside.height() < metrics.height() - 4 || inside.width() < 12) {
        return;
    }
    const QString sign = shape.charge == "+" ? "+" : shape.charge == "-" ? QString(u'−') : "0";
    QString title =
        shape.copies > 0 ? tr("%L1 × membrane %2").arg(shape.copies).arg(shape.label) : shape.label;
    if (depth == 0 && groups_left_out_ > 0) {
        title = tr("%1, with %L2 more kinds of membrane than are drawn").arg(title).arg(groups_left_out_);
    }
    painter.setFont(bold);
    painter.drawText(inside, Qt::AlignLeft | Qt::AlignTop | Qt::TextDontClip,
                     metrics.elidedText(title, Qt::ElideRight, inside.width() - 14));
    painter.drawText(inside, Qt::AlignRight | Qt::AlignTop | Qt::TextDontClip, sign);
    inside.setTop(inside.top() + metrics.height() + (is_roomy ? 2 : 0));

    painter.setFont(plain);
    if (shape.copies > 1 && is_roomy) {
        painter.setPen(colours().muted);
        inside.setTop(inside.top() + paint_objects(painter, tr("The first of them holds:"), inside));
    }
    painter.setPen(colours().text);
    QRectF words = inside;
    if (!shape.children.empty()) {
        words.setHeight(std::min(inside.height(), std::max(metrics.height(), inside.height() / 6)));
    }
    // An empty line is kept for a parent's objects, so that its children do not jump about as they come and
    // go.
    const double used = std::max(paint_objects(painter, shape.objects, words), metrics.height());
    paint_children(painter, shape, inside.adjusted(0, used + space::tight, 0, 0), depth + 1);
}

void MembraneView::paint_children(QPainter& painter, const Shape& parent, const QRectF& room, int depth) {
    const auto count = static_cast<int>(parent.children.size());
    const int columns = best_columns(count, room.size());
    const int rows = (count + columns - 1) / columns;
    for (int child = 0; child < count; ++child) {
        const QSizeF pitch((room.width() + gap) / columns, (room.height() + gap) / rows);
        const int row = child / columns;
        const QRectF cell(room.topLeft() + QPointF((child % columns) * pitch.width(), row * pitch.height()),
                          pitch - QSizeF(gap, gap));
        if (cell.width() > 4 && cell.height() > 4) {
            paint_shape(painter, parent.children[child], cell, depth);
        }
    }
}

} // namespace warproom::desktop

#include "app/desktop/widgets/indicators.hpp"

#include "app/desktop/widgets/parts.hpp"

#include <QPainter>

namespace warproom::desktop {
namespace {

constexpr int badge_icon = 12;
constexpr int meter_bar = 5;

QFont badge_font() {
    QFont font = small_font();
    font.setWeight(QFont::Medium);
    return font;
}

class Swatch : public QWidget {
public:
    explicit Swatch(std::function<QPen()> pen) : pen_(std::move(pen)) {
        setFixedSize(pen_().widthF() > 4 ? 10 : 20, 12);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        QPen pen = pen_();
        pen.setCapStyle(Qt::FlatCap);
        painter.setPen(pen);
        painter.drawLine(0, height() / 2, width(), height() / 2);
    }

private:
    std::function<QPen()> pen_;
};

} // namespace

QSize badge_size(const Status& status) {
    const QFontMetrics metrics(badge_font());
    return {metrics.horizontalAdvance(status.text) + badge_icon + 22, metrics.height() + 7};
}

void paint_badge(QPainter& painter, const QRect& room, const Status& status) {
    const QSize size = badge_size(status);
    const QRect pill({room.x(), room.y() + (room.height() - size.height()) / 2}, size);
    QColor wash = colour(status.tone);
    wash.setAlpha(30);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(wash);
    painter.drawRoundedRect(pill, pill.height() / 2.0, pill.height() / 2.0);
    themed_icon(status.icon, status.tone)
        .paint(&painter, {pill.x() + 7, pill.y(), badge_icon, pill.height()});
    painter.setPen(colour(status.tone));
    painter.setFont(badge_font());
    painter.drawText(pill.adjusted(badge_icon + 12, 0, 0, 0), Qt::AlignVCenter, status.text);
    painter.restore();
}

void Badge::set_status(const Status& status) {
    status_ = status;
    setAccessibleName(status.text);
    setFixedSize(badge_size(status));
    update();
}

void Badge::paintEvent(QPaintEvent* /*event*/) {
    if (!status_.text.isEmpty()) {
        QPainter painter(this);
        paint_badge(painter, rect(), status_);
    }
}

Meter::Meter(const QString& caption) : reading_(make_line({}, "reading")) {
    auto* column = make_column(1, this);
    column->setContentsMargins(0, 0, 0, meter_bar + space::tight);
    column->addWidget(make_line(caption, "caption"));
    column->addWidget(reading_);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void Meter::set_reading(const QString& reading, std::optional<double> fraction) {
    reading_->setText(reading);
    fraction_ = fraction;
    update();
}

void Meter::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    QRectF bar(0, height() - meter_bar, width(), meter_bar);
    painter.setBrush(colours().border);
    painter.drawRoundedRect(bar, 2.5, 2.5);
    if (fraction_ > 0) {
        bar.setWidth(std::max<double>(meter_bar, bar.width() * std::min(*fraction_, 1.0)));
        painter.setBrush(colours().series[0]);
        painter.drawRoundedRect(bar, 2.5, 2.5);
    }
}

QWidget* make_legend_entry(const QString& name, std::function<QPen()> pen) {
    auto* entry = new QWidget;
    auto* row = make_row(space::small - 2, entry);
    row->addWidget(new Swatch(std::move(pen)));
    row->addWidget(make_line(name, "caption"));
    return entry;
}

QWidget* make_part_entry(int part, const QString& name) {
    return make_legend_entry(name, [part] { return QPen(colours().parts.at(part), 10); });
}

} // namespace warproom::desktop

#include "app/desktop/widgets/tiles.hpp"

#include <QApplication>
#include <QDrag>
#include <QMimeData>
#include <QMouseEvent>
#include <QPainter>

namespace warproom::desktop {
namespace {

QString gibibytes(std::uint64_t bytes) {
    return QLocale().toString(static_cast<double>(bytes) / (1 << 30), 'f', 1);
}

} // namespace

GrantTile::GrantTile(const Grant& grant, const QString& icon)
    : grant_(grant), icon_(icon), body_(make_column(space::small + 2, this)),
      header_(make_row(space::small + 2)), title_(make_line({}, "strong")),
      subtitle_(make_line({}, "caption")) {
    setProperty("look", "tile");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    auto* names = make_column(1);
    names->addWidget(title_);
    names->addWidget(subtitle_);
    header_->addWidget(make_picture(themed_icon(icon, Tone::accent), 24));
    header_->addLayout(names, 1);
    body_->setContentsMargins(space::medium, space::small + 2, space::medium, space::small + 2);
    body_->addLayout(header_);
}

void GrantTile::allow_dragging() {
    setProperty("draggable", true);
    setCursor(Qt::OpenHandCursor);
    setAccessibleDescription(tr("Drag onto a lab PC to assign it."));
    header_->addWidget(make_picture(themed_icon("grip"), 16));
}

void GrantTile::add_action(QWidget* action) {
    header_->addWidget(action);
}

void GrantTile::set_names(const QString& title, const QString& subtitle) {
    setAccessibleName(title);
    title_->setText(title);
    subtitle_->setText(subtitle);
}

void GrantTile::mousePressEvent(QMouseEvent* event) {
    const bool grabs = event->button() == Qt::LeftButton && property("draggable").toBool();
    pressed_at_ = grabs ? std::optional(event->pos()) : std::nullopt;
}

void GrantTile::mouseMoveEvent(QMouseEvent* event) {
    if (!pressed_at_ || !event->buttons().testFlag(Qt::LeftButton) ||
        (event->pos() - *pressed_at_).manhattanLength() < QApplication::startDragDistance()) {
        return;
    }
    pressed_at_.reset();
    // The window owns the drag, because a change in the lab may replace this tile in the meantime.
    auto* drag = new QDrag(window());
    drag->setMimeData(to_mime_data(grant_).release());
    drag->setPixmap(drag_picture());
    drag->setHotSpot({-14, -14});
    drag->exec(Qt::CopyAction);
}

QPixmap GrantTile::drag_picture() const {
    const Status chip{title_->text(), icon_, Tone::accent};
    const QRect room({}, badge_size(chip));
    QPixmap picture(room.size() * devicePixelRatioF());
    picture.setDevicePixelRatio(devicePixelRatioF());
    picture.fill(colours().surface);
    QPainter painter(&picture);
    paint_badge(painter, room, chip);
    return picture;
}

DeviceTile::DeviceTile(const Device& device)
    : GrantTile({.device = device.id}, device.description.is_gpu() ? "gpu" : "cpu") {
    add_action(state_);
    auto* meters = make_row(space::small + 2);
    meters->addWidget(load_, 6);
    meters->addWidget(memory_, 11);
    meters->addWidget(temperature_, 6);
    meters->addWidget(slots_, 5);
    body().addLayout(meters);
    body().addWidget(people_);
    body().addWidget(problem_);
    problem_->hide();
}

void DeviceTile::show_lab(const api::Lab& lab) {
    const Device* device = find_by_id(lab.devices, grant().device.value());
    if (device == nullptr) {
        return;
    }
    set_names(text(device->label), text(device->description.name));
    state_->set_status(Wording::state(*device));

    const DeviceLoad load = device->online ? device->load : DeviceLoad{};
    const QString unknown = tr("Unknown");
    load_->set_reading(load.busy ? Wording::percent(load.busy) : unknown, load.busy);
    const std::uint64_t total = device->description.memory_bytes;
    if (const auto used = load.memory_used_bytes; used && total > 0) {
        memory_->set_reading(tr("%1 of %2 GiB").arg(gibibytes(*used), gibibytes(total)),
                             static_cast<double>(*used) / static_cast<double>(total));
    } else {
        memory_->set_reading(unknown, {});
    }
    const auto degrees = load.temperature_c;
    temperature_->set_reading(degrees ? tr("%1 °C").arg(qRound(*degrees)) : unknown,
                              degrees.value_or(0) / 100);
    const int at_once = device->runs_at_once;
    slots_->set_reading(at_once > 0 ? tr("%1 of %2").arg(device->running).arg(at_once) : Wording::unknown(),
                        at_once > 0 ? static_cast<double>(device->running) / at_once : 0);
    problem_->setText(text(device->problem.value_or("")));
    problem_->setVisible(device->online && device->problem);

    QStringList people;
    for (const Run& run : lab.running) {
        if (run.device == device->label) {
            people << tr("%1 (%2)").arg(text(run.person), text(run.program));
        }
    }
    // A student is told how many runs there are, but not whose.
    if (const qsizetype others = device->running - people.size(); others > 0) {
        people << (people.isEmpty() ? tr("%1 of other people") : tr("%1 more")).arg(others);
    }
    people_->setText(people.isEmpty() ? tr("Nothing is running") : tr("Running: %1").arg(people.join(", ")));
}

PoolTile::PoolTile(const Pool& pool) : GrantTile({.pool = pool.id}, "pool") {}

void PoolTile::show_lab(const api::Lab& lab) {
    const Pool* pool = find_by_id(lab.pools, grant().pool.value());
    if (pool == nullptr) {
        return;
    }
    set_names(text(pool->name), Wording::devices(lab, *pool));
}

} // namespace warproom::desktop

#pragma once

#include "app/desktop/models/grant.hpp"
#include "app/desktop/widgets/indicators.hpp"
#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

/// A pool or a device, which can be dragged onto a PC once that is allowed.
class GrantTile : public QFrame {
    Q_OBJECT

public:
    const Grant& grant() const { return grant_; }
    void allow_dragging();
    /// At the top right.
    void add_action(QWidget* action);

    /// Takes what it shows from `lab`.
    virtual void show_lab(const api::Lab& lab) = 0;

protected:
    GrantTile(const Grant& grant, const QString& icon);

    void set_names(const QString& title, const QString& subtitle);
    QVBoxLayout& body() { return *body_; }

    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    QPixmap drag_picture() const;

    Grant grant_;
    QString icon_;
    QVBoxLayout* body_;
    QHBoxLayout* header_;
    QLabel* title_;
    QLabel* subtitle_;
    std::optional<QPoint> pressed_at_;
};

class DeviceTile : public GrantTile {
    Q_OBJECT

public:
    explicit DeviceTile(const Device& device);

    void show_lab(const api::Lab& lab) override;

private:
    Badge* state_ = new Badge;
    Meter* load_ = new Meter(tr("Load"));
    Meter* memory_ = new Meter(tr("Memory"));
    Meter* temperature_ = new Meter(tr("Temp."));
    Meter* slots_ = new Meter(tr("Slots"));
    QLabel* people_ = make_line({}, "caption");
    QLabel* problem_ = make_paragraph({}, "error");
};

class PoolTile : public GrantTile {
    Q_OBJECT

public:
    explicit PoolTile(const Pool& pool);

    void show_lab(const api::Lab& lab) override;
};

} // namespace warproom::desktop

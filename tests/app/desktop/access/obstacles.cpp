#include "tests/app/desktop/access/obstacles.hpp"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QTest>

namespace warproom::desktop {
namespace {

template <class... Kinds>
bool is_a(const QWidget* widget) {
    return (... || (qobject_cast<const Kinds*>(widget) != nullptr));
}

const QScrollArea* scrolled_in(const QWidget* widget) {
    while ((widget = widget->parentWidget()) != nullptr && !is_a<QScrollArea>(widget)) {
    }
    return qobject_cast<const QScrollArea*>(widget);
}

/// Not the parts that Qt builds its own controls from.
bool is_control(const QWidget* widget) {
    if (!widget->isEnabled() || widget->focusProxy() != nullptr || is_a<QScrollBar, QHeaderView>(widget) ||
        is_a<QLineEdit, QComboBox, QAbstractSpinBox, QTabBar, QAbstractItemView>(widget->parentWidget())) {
        return false;
    }
    return (widget->focusPolicy() & Qt::TabFocus) != 0 ||
           is_a<QAbstractButton, QLineEdit, QComboBox, QAbstractSpinBox, QAbstractSlider, QTabBar,
                QAbstractItemView>(widget);
}

QString spoken_name(QWidget* widget) {
    // For a list Qt falls back on the chosen entry, which does not say what is being chosen.
    return is_a<QComboBox>(widget) ? widget->accessibleName()
                                   : QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
}

QString describe(const QWidget* widget) {
    const QWidget* named = widget;
    while (named->objectName().isEmpty() && named->parentWidget() != nullptr) {
        named = named->parentWidget();
    }
    return QString("%1 '%2' at %3")
        .arg(widget->metaObject()->className(), widget->property("text").toString(), named->objectName());
}

QSet<const QWidget*> reached_by_tab(QWidget& window) {
    QSet<const QWidget*> reached;
    // A field of several parts, such as a date, keeps the focus for a few presses.
    for (int idle_presses = 0; idle_presses < 10;) {
        QTest::keyClick(window.focusWidget() != nullptr ? window.focusWidget() : &window, Qt::Key_Tab);
        idle_presses = reached.contains(window.focusWidget()) ? idle_presses + 1 : 0;
        reached.insert(window.focusWidget());
    }
    return reached;
}

bool is_cut_off(const QWidget* widget) {
    const bool scrolls = scrolled_in(widget) != nullptr;
    for (const QWidget* around = widget; !around->isWindow();) {
        around = around->parentWidget();
        const QRect place(widget->mapTo(around, QPoint()), widget->size());
        if (place.left() < 0 || place.right() >= around->width() ||
            (!scrolls && !around->rect().contains(place))) {
            return true;
        }
    }
    return false;
}

bool is_squeezed(const QWidget* widget) {
    const auto* label = qobject_cast<const QLabel*>(widget);
    if (label != nullptr && label->wordWrap()) {
        return label->height() + 1 < label->heightForWidth(label->width());
    }
    const QSize least = widget->minimumSizeHint().boundedTo(widget->maximumSize());
    return is_a<QLabel, QAbstractButton>(widget) &&
           (widget->width() < least.width() || widget->height() < least.height());
}

} // namespace

QStringList find_obstacles(QWidget& window) {
    QStringList found;
    window.activateWindow();
    if (!QTest::qWaitForWindowActive(&window)) {
        found << "the window does not take the keyboard";
    }
    if (const QSize size = window.size().expandedTo(window.minimumSizeHint());
        size.boundedTo(small_screen) != size) {
        found << QString("the window is %1x%2").arg(size.width()).arg(size.height());
    }
    const QSet<const QWidget*> reached = reached_by_tab(window);
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->window() != &window) {
            continue;
        }
        const auto note = [&](bool is_so, const char* obstacle) {
            if (is_so) {
                found << describe(widget) + ' ' + obstacle;
            }
        };
        if (is_control(widget)) {
            note(!reached.contains(widget), "is not reached by Tab");
            note(spoken_name(widget).isEmpty(), "has no accessible name");
        }
        if (is_control(widget) || is_a<QLabel>(widget)) {
            note(is_cut_off(widget), "is cut off");
            note(is_squeezed(widget), "is too small for its words");
        }
    }
    return found;
}

} // namespace warproom::desktop

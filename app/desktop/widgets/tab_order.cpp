#include "app/desktop/widgets/tab_order.hpp"

#include <QAbstractButton>
#include <QLayout>

namespace warproom::desktop {
namespace {

void list_laid_out(const QLayout& layout, QWidgetList& widgets) {
    for (int place = 0; QLayoutItem* item = layout.itemAt(place); ++place) {
        if (item->widget() != nullptr) {
            widgets << item->widget();
        } else if (item->layout() != nullptr) {
            list_laid_out(*item->layout(), widgets);
        }
    }
}

/// Hidden ones too, as the focus may be on one.
void list_within(QWidget& parent, QWidgetList& all) {
    QWidgetList children;
    if (parent.layout() != nullptr) {
        list_laid_out(*parent.layout(), children);
    }
    for (QWidget* child : parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (!child->isWindow() && !children.contains(child)) {
            children << child;
        }
    }
    all << &parent;
    for (QWidget* child : children) {
        list_within(*child, all);
    }
}

bool is_stop(const QWidget& widget) {
    // Of a group, such as the side bar's pages, Qt would offer only the button that is down.
    const auto* button = qobject_cast<const QAbstractButton*>(&widget);
    return widget.isVisible() && widget.isEnabled() && widget.focusProxy() == nullptr &&
           ((widget.focusPolicy() & Qt::TabFocus) != 0 || (button != nullptr && button->group() != nullptr));
}

} // namespace

bool move_focus(QWidget& window, bool forwards) {
    QWidgetList all;
    list_within(window, all);
    const qsizetype from = std::max<qsizetype>(all.indexOf(window.focusWidget()), 0);
    for (qsizetype steps = 1; steps <= all.size(); ++steps) {
        QWidget* next = all.at((from + (forwards ? steps : all.size() - steps)) % all.size());
        if (is_stop(*next)) {
            next->setFocus(forwards ? Qt::TabFocusReason : Qt::BacktabFocusReason);
            return true;
        }
    }
    return false;
}

} // namespace warproom::desktop

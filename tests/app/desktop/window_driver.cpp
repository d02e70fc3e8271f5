#include "tests/app/desktop/window_driver.hpp"

#include "app/desktop/widgets/tiles.hpp"
#include "tests/support/test_service.hpp"

#include <QDropEvent>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTableView>
#include <QTest>

namespace warproom::desktop {
namespace {

void require(const std::function<bool()>& condition, const QString& what) {
    if (!WindowDriver::eventually(condition)) {
        throw Failure(Cause::not_found, "The window never showed " + what.toStdString() + ".");
    }
}

} // namespace

WindowDriver::WindowDriver(const Home& home) : window_(home) {
    window_.resize(1366, 768);
    window_.show();
}

bool WindowDriver::eventually(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, static_cast<int>(std::chrono::milliseconds(test_patience).count()));
}

QWidget* WindowDriver::visible(const char* name) {
    for (QWidget* widget : window_.findChildren<QWidget*>(name)) {
        if (widget->isVisible()) {
            return widget;
        }
    }
    return nullptr;
}

QWidget& WindowDriver::await(const char* name) {
    require([&] { return visible(name) != nullptr; }, name);
    return *visible(name);
}

void WindowDriver::click(const char* name) {
    require([&] { return await(name).isEnabled(); }, QString(name) + " enabled");
    QTest::mouseClick(&await(name), Qt::LeftButton);
}

void WindowDriver::type(const char* name, const QString& words) {
    auto& field = find<QLineEdit>(name);
    field.clear();
    QTest::keyClicks(&field, words);
}

QString WindowDriver::words(const char* name) {
    const QWidget& widget = await(name);
    if (const auto* label = qobject_cast<const QLabel*>(&widget)) {
        return label->text();
    }
    const auto* box = qobject_cast<const QPlainTextEdit*>(&widget);
    return box != nullptr ? box->toPlainText() : widget.accessibleName();
}

QModelIndex WindowDriver::await_pc(const QString& pc) {
    const QAbstractItemModel& model = *find<QTableView>("pcs").model();
    const auto matches = [&] {
        return model.match(model.index(0, PcModel::name), Qt::DisplayRole, pc, 1, Qt::MatchExactly);
    };
    require([&] { return !matches().isEmpty(); }, pc);
    return matches().front();
}

QString WindowDriver::pc_cell(const QString& pc, PcModel::Column column) {
    return await_pc(pc).siblingAtColumn(column).data().toString();
}

// Without a display there is no drag and drop between widgets, so the table is sent the events of one.
void WindowDriver::drop_on_pc(const QString& tile, const QString& pc) {
    std::unique_ptr<QMimeData> data;
    require(
        [&] {
            for (const GrantTile* each : window_.findChildren<GrantTile*>()) {
                if (each->isVisible() && each->accessibleName() == tile &&
                    each->property("draggable").toBool()) {
                    data = to_mime_data(each->grant());
                }
            }
            return data != nullptr;
        },
        tile + " ready to be dragged");
    auto& table = find<QTableView>("pcs");
    const QPoint at = table.visualRect(await_pc(pc)).center();
    QDragEnterEvent enter(at, Qt::CopyAction, data.get(), Qt::LeftButton, {});
    QDragMoveEvent move(at, Qt::CopyAction, data.get(), Qt::LeftButton, {});
    QDropEvent drop(at, Qt::CopyAction, data.get(), Qt::LeftButton, {});
    for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &drop}) {
        QCoreApplication::sendEvent(table.viewport(), event);
        if (!event->isAccepted()) {
            throw Failure(Cause::bad_input, "The table of PCs refused the drop.");
        }
    }
}

void WindowDriver::choose_for_pc(const QString& pc, const QString& menu_entry) {
    auto& table = find<QTableView>("pcs");
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(await_pc(pc)).center());
    QTest::keyClick(&table, Qt::Key_Return);
    auto& menu = find<QMenu>("assign_menu");
    for (QAction* action : menu.actions()) {
        if (action->text() == menu_entry && action->isEnabled()) {
            QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(action).center());
            return;
        }
    }
    menu.close();
    throw Failure(Cause::not_found, "The menu does not offer " + menu_entry.toStdString() + ".");
}

} // namespace warproom::desktop

#include "tests/app/desktop/window_driver.hpp"

#include "app/desktop/widgets/tiles.hpp"
#include "tests/support/test_service.hpp"

#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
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

void WindowDriver::choose(const char* name, const QString& entry) {
    auto& list = find<QComboBox>(name);
    require([&] { return list.findText(entry) >= 0; }, entry);
    list.setCurrentIndex(list.findText(entry));
    emit list.activated(list.currentIndex());
}

void WindowDriver::choose_file(const QString& file) {
    QDialog& dialog = find<QFileDialog>("file_dialog");
    find<QLineEdit>("fileNameEdit").setText(file);
    dialog.accept();
}

void WindowDriver::save() {
    const QPointer dialog = await("save").window();
    click("save");
    const auto is_closed = [&] { return dialog.isNull() || dialog->isHidden(); };
    require([&] { return is_closed() || visible("error") != nullptr; }, "an answer");
    if (!is_closed()) {
        throw Failure(Cause::bad_input, "The dialog said: " + words("error").toStdString());
    }
}

QModelIndex WindowDriver::find_row(const char* table, const QString& row) {
    const auto* view = qobject_cast<QTableView*>(visible(table)); // an empty one is not in view
    for (int column = 0; view != nullptr && column < view->model()->columnCount(); ++column) {
        const QModelIndexList matches =
            view->model()->match(view->model()->index(0, column), Qt::DisplayRole, row, 1, Qt::MatchExactly);
        if (!matches.isEmpty()) {
            return matches.front();
        }
    }
    return {};
}

QModelIndex WindowDriver::await_row(const char* table, const QString& row) {
    require([&] { return has_row(table, row); }, row + " in " + table);
    return find_row(table, row);
}

bool WindowDriver::has_row(const char* table, const QString& row) {
    return find_row(table, row).isValid();
}

QString WindowDriver::cell(const char* table, const QString& row, int column) {
    return await_row(table, row).siblingAtColumn(column).data().toString();
}

void WindowDriver::select(const char* table, const QString& row, Qt::KeyboardModifiers held) {
    const QModelIndex index = await_row(table, row);
    auto& view = find<QTableView>(table);
    view.scrollTo(index);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, held, view.visualRect(index).center());
}

QString WindowDriver::pc_cell(const QString& pc, PcModel::Column column) {
    return cell("pcs", pc, column);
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
    const QPoint at = table.visualRect(await_row("pcs", pc)).center();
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
    select("pcs", pc);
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

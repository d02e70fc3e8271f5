#pragma once

#include "app/desktop/main_window.hpp"
#include "app/desktop/models/pc_model.hpp"

#define AWAIT(condition) QVERIFY2(WindowDriver::eventually([&] { return (condition); }), #condition)

namespace warproom::desktop {

/// Uses the real window as a person would: only through widgets that are in view. Each step waits for what it
/// needs, and throws Failure if that never comes.
class WindowDriver {
public:
    explicit WindowDriver(const Home& home);

    MainWindow& window() { return window_; }

    /// Keeps the window running until `condition` holds. False if it never does.
    static bool eventually(const std::function<bool()>& condition);

    /// Null when no widget of this name is in view.
    QWidget* visible(const char* name);
    template <class Widget = QWidget>
    Widget& find(const char* name) {
        return dynamic_cast<Widget&>(await(name));
    }
    void click(const char* name);
    void type(const char* name, const QString& words);
    /// What the label, output, badge or banner of this name says.
    QString words(const char* name);

    /// Picks an entry of a drop-down list.
    void choose(const char* name, const QString& entry);
    /// In the file dialog that is open.
    void choose_file(const QString& file);
    /// Presses a dialog's main button, and waits until that dialog has closed.
    void save();

    /// A table's row is known by the text of any of its cells.
    bool has_row(const char* table, const QString& row);
    QString cell(const char* table, const QString& row, int column);
    void select(const char* table, const QString& row, Qt::KeyboardModifiers held = {});

    /// On the lab page, with its table in view.
    QString pc_cell(const QString& pc, PcModel::Column column);
    void drop_on_pc(const QString& tile, const QString& pc);
    void choose_for_pc(const QString& pc, const QString& menu_entry);

private:
    QWidget& await(const char* name);
    QModelIndex find_row(const char* table, const QString& row);
    QModelIndex await_row(const char* table, const QString& row);

    MainWindow window_;
};

} // namespace warproom::desktop

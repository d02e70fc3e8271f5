#pragma once

#include "app/desktop/main_window.hpp"
#include "app/desktop/models/pc_model.hpp"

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

    /// On the lab page.
    QString pc_cell(const QString& pc, PcModel::Column column);
    void drop_on_pc(const QString& tile, const QString& pc);
    void choose_for_pc(const QString& pc, const QString& menu_entry);

private:
    QWidget& await(const char* name);
    QModelIndex await_pc(const QString& pc);

    MainWindow window_;
};

} // namespace warproom::desktop

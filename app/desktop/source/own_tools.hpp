#pragma once

#include "core/home/home.hpp"

#include <QCoreApplication>

class QWidget;

namespace warproom::desktop {

/// Starts the person's own editor and terminal, which outlive the window. A failure is told in a dialog.
class OwnTools {
    Q_DECLARE_TR_FUNCTIONS(OwnTools)

public:
    struct Place {
        QString folder;
        QString file;
        int line = 1;
    };

    OwnTools(Home home, QWidget* parent) : home_(std::move(home)), parent_(parent) {}

    /// The first time, it asks which editor.
    void open_editor(const Place& place) const;
    void choose_editor(const Place& place, const QString& problem = {}) const;
    /// With `warproom shell` in it.
    void open_terminal(const QString& folder) const;
    void open_folder(const QString& folder) const;

    /// The words of `command`, with %d, %f and %l replaced. With none of them, the file is added.
    static QStringList editor_words(const QString& command, const Place& place);

private:
    /// These give what went wrong, or nothing.
    QString start_editor(const QString& command, const Place& place) const;
    QString start_terminal(const QStringList& words, const QString& folder) const;
    void tell(const QString& title, const QString& problem) const;
    QString settings_file() const;

    Home home_;
    QWidget* parent_;
};

} // namespace warproom::desktop

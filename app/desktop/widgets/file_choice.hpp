#pragma once

#include <QFileDialog>

#include <functional>

namespace warproom::desktop {

enum class FileChoice { existing, folder, to_save };

/// Asks for a file without stopping the window. `suggestion` is a name to save under.
inline void choose_path(QWidget* parent, FileChoice choice, const QString& title,
                        const std::function<void(const QString&)>& then, const QString& suggestion = {}) {
    auto* chooser = new QFileDialog(parent, title);
    chooser->setObjectName("file_dialog");
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    if (choice == FileChoice::to_save) {
        chooser->setAcceptMode(QFileDialog::AcceptSave);
        chooser->selectFile(suggestion);
    } else {
        chooser->setFileMode(choice == FileChoice::folder ? QFileDialog::Directory
                                                          : QFileDialog::ExistingFile);
    }
    QObject::connect(chooser, &QFileDialog::fileSelected, parent, then);
    chooser->open();
}

} // namespace warproom::desktop

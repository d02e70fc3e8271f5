#pragma once

#include "app/desktop/source/findings.hpp"
#include "core/lab/exercise.hpp"

#include <QTimer>

class QComboBox;
class QLabel;

namespace warproom::desktop {

class CodeView;

/// One of a program's files at a time, and what was found on a line of it. Those of a folder can be edited:
/// they are saved as they are typed, and follow what another editor saves.
class SourcePane : public QWidget {
    Q_OBJECT

public:
    SourcePane();
    ~SourcePane() override;

    /// `names` are relative to `folder`. Call it again when any has changed; the one in view stays.
    void show_folder(const QString& folder, const QStringList& names);
    void show_files(const Files& files);
    void choose(const QString& name);
    void go_to(const Finding& finding);

    /// Writes what has been typed, now. False if that failed, and the pane says why.
    bool save();
    /// The whole path.
    QString file() const;
    int line() const;

private:
    void list(const QStringList& names);
    void load();
    void say(const QString& words);

    QComboBox* names_;
    CodeView* code_;
    QLabel* remark_;
    QString folder_;
    Files files_;
    QString shown_;
    QByteArray loaded_; ///< as it was on disk
    QTimer save_timer_;
};

} // namespace warproom::desktop

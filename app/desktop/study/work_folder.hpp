#pragma once

#include "app/desktop/lab_link.hpp"
#include "core/protocol/coursework/routes.hpp"

#include <QDeadlineTimer>

namespace warproom::desktop {

/// A student's folder for one exercise. It is fetched from the hub, and what changes in it is saved there.
class WorkFolder : public QObject {
    Q_OBJECT

public:
    WorkFolder(LabLink& link, api::MyExercise exercise);

    const QString& path() const { return path_; }
    /// Those that the student is to edit come first. The brief and the tests are left out.
    QStringList sources() const;
    QString brief() const;
    /// How it is built and tested. Throws Failure if the folder no longer says.
    Exercise handout() const;

    /// Brings the starter, a new version, and work that was saved from another PC.
    void fetch();
    /// Fetches again if there is a new version.
    void follow(const api::MyExercise& exercise);
    /// Calls `then` once all that has changed has been offered to the hub.
    void flush(std::function<void()> then);

signals:
    void changed();
    /// How the last fetch or save went.
    void told(const QString& words, bool is_trouble);

private:
    using Stamps = std::map<QString, std::pair<qint64, qint64>>; ///< time and size, by relative path

    void look();
    bool rescan();
    void go_on();
    void exchange(const QStringList& words);
    void note_answer(const QJsonObject& answer);

    LabLink& link_;
    api::MyExercise exercise_;
    QString path_;
    QStringList starter_;
    Stamps stamps_;
    QString copies_;
    bool wants_fetch_ = false;
    bool wants_save_ = false;
    bool is_busy_ = false;
    QDeadlineTimer next_try_{0};
    std::function<void()> flushed_;
    QTimer look_timer_;
};

} // namespace warproom::desktop

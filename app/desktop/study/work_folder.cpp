#include "app/desktop/study/work_folder.hpp"

#include "app/desktop/program_runner.hpp"
#include "app/desktop/study/coursework_wording.hpp"
#include "core/formats/exercise_files.hpp"

#include <QDir>
#include <QRegularExpression>

namespace warproom::desktop {
namespace {

/// Homes are often on NFS, where the system tells of no change. So the folder is looked at.
constexpr std::chrono::seconds look_pause{1};
constexpr std::chrono::seconds retry_pause{15};
constexpr std::size_t most_watched = 500;

QString path_for(const LabLink& link, const api::MyExercise& exercise) {
    static const QRegularExpression awkward(R"(^\.|[^\w.@-])",
                                            QRegularExpression::UseUnicodePropertiesOption);
    const std::optional<Path>& root = link.home().root();
    QString path = root ? QDir(*root / "work").absolutePath() : QDir::home().filePath("Warproom");
    for (const std::string& name :
         {link.identity().embedded ? "" : link.identity().person.login, exercise.course, exercise.id}) {
        path += '/' + text(name).replace(awkward, "-");
    }
    return QDir::cleanPath(path);
}

QByteArray content_of(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

WorkFolder::WorkFolder(LabLink& link, api::MyExercise exercise)
    : link_(link), exercise_(std::move(exercise)), path_(path_for(link, exercise_)) {
    connect(&look_timer_, &QTimer::timeout, this, &WorkFolder::look);
    look_timer_.start(look_pause);
}

QStringList WorkFolder::sources() const {
    QStringList names;
    for (const auto& [name, stamp] : stamps_) {
        if (!describes_exercise(name.toStdString())) {
            names << name;
        }
    }
    std::ranges::stable_sort(names, {}, [this](const QString& name) { return !starter_.contains(name); });
    return names;
}

QString WorkFolder::brief() const {
    return QString::fromUtf8(content_of(path_ + '/' + exercise_brief_file));
}

Exercise WorkFolder::handout() const {
    Files files;
    for (const auto& [name, stamp] : stamps_) {
        if (describes_exercise(name.toStdString())) {
            files[name.toStdString()] = content_of(path_ + '/' + name).toStdString();
        }
    }
    return read_handout(files, path_.toStdString() + '/');
}

void WorkFolder::fetch() {
    wants_fetch_ = true;
    next_try_.setRemainingTime(0);
    go_on();
}

void WorkFolder::follow(const api::MyExercise& exercise) {
    if (std::exchange(exercise_, exercise).version != exercise.version) {
        fetch();
    }
}

void WorkFolder::flush(std::function<void()> then) {
    flushed_ = std::move(then);
    wants_save_ = rescan() || wants_save_;
    next_try_.setRemainingTime(0);
    go_on();
}

// A save waits until the folder has been still for a moment.
void WorkFolder::look() {
    if (is_busy_) {
        return;
    }
    if (rescan()) {
        wants_save_ = true;
    } else {
        go_on();
    }
}

bool WorkFolder::rescan() {
    Stamps found;
    const QDir top(path_);
    for (QStringList folders{path_}; !folders.isEmpty() && found.size() < most_watched;) {
        const auto kinds = QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot;
        for (const QFileInfo& entry : QDir(folders.takeFirst()).entryInfoList(kinds, QDir::Unsorted)) {
            if (entry.isDir() && !entry.isSymLink()) {
                folders << entry.filePath();
            } else if (entry.isFile() && !entry.fileName().endsWith('~')) {
                found[top.relativeFilePath(entry.filePath())] = {entry.lastModified().toMSecsSinceEpoch(),
                                                                 entry.size()};
            }
        }
    }
    if (found == stamps_) {
        return false;
    }
    stamps_ = std::move(found);
    emit changed();
    return true;
}

void WorkFolder::go_on() {
    if (is_busy_) {
        return;
    }
    if (wants_fetch_ && next_try_.hasExpired()) {
        exchange({"exercise", "get", text(exercise_.id), path_,
                  QString("--release=%1").arg(number(exercise_.release))});
    } else if (wants_save_ && next_try_.hasExpired() && exercise_.access == Access::open) {
        exchange({"exercise", "save", path_});
    } else if (flushed_) {
        std::exchange(flushed_, {})();
    }
}

void WorkFolder::exchange(const QStringList& words) {
    const bool is_fetch = wants_fetch_;
    bool& wanted = is_fetch ? wants_fetch_ : wants_save_;
    wanted = false;
    is_busy_ = true;
    run_errand(
        link_.home(), words, this,
        [this, is_fetch](const QJsonObject& answer) {
            is_busy_ = false;
            note_answer(answer);
            if (is_fetch) {
                starter_ = answer["starter"].toVariant().toStringList();
                wants_save_ = true; // it may have been edited while the window was closed
                rescan();
                emit changed();
            }
            const QString when = Wording::moment(link_.now());
            emit told(copies_ + (is_fetch ? tr("In %1").arg(path_) : tr("Saved to the hub at %1").arg(when)),
                      !copies_.isEmpty());
            go_on();
        },
        [this, is_fetch, &wanted](const QString& message) {
            is_busy_ = false;
            wanted = true;
            next_try_.setRemainingTime(retry_pause);
            emit told((is_fetch ? tr("Not fetched from the hub. %1") : tr("Saved on this PC only. %1"))
                          .arg(message),
                      true);
            go_on();
        });
}

void WorkFolder::note_answer(const QJsonObject& answer) {
    if (const QStringList copies = answer["copies"].toVariant().toStringList(); !copies.isEmpty()) {
        copies_ = tr("The hub had other versions of your files. They are beside yours, as %1. ")
                      .arg(copies.join(", "));
    }
}

} // namespace warproom::desktop

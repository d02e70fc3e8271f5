#include "app/exercise/work_folder.hpp"

#include "core/home/content_hash.hpp"
#include "core/lab/coursework/terms.hpp"

#include <algorithm>
#include <sstream>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;

constexpr const char* record_file = ".warproom/record";
constexpr const char* lock_file = ".warproom/lock";
constexpr int most_tries = 3;

Files hashes_of(const Files& files) {
    Files hashes;
    for (const auto& [path, content] : files) {
        hashes[path] = content_hash(content);
    }
    return hashes;
}

bool has_hash(const Files& hashes, const std::string& path, const std::string& content) {
    const auto found = hashes.find(path);
    return found != hashes.end() && found->second == content_hash(content);
}

std::optional<std::string> plain_file(const Path& path) {
    return fs::is_regular_file(path) ? read_file(path) : std::nullopt;
}

void note(Changes& changes, std::initializer_list<std::string_view> parts) {
    std::string& sentence = changes.notes.emplace_back();
    for (const std::string_view part : parts) {
        sentence += part;
    }
}

bool is_among(const std::vector<std::string>& paths, const std::string& path) {
    return std::ranges::find(paths, path) != paths.end();
}

} // namespace

bool WorkFolder::has_record(const Path& folder) {
    std::error_code ignored;
    return fs::exists(folder / record_file, ignored);
}

WorkFolder::WorkFolder(Lab& lab, Path folder) : lab_(lab), folder_(std::move(folder)) {
    if (has_record(folder_)) {
        lock_ = LockFile::acquire(folder_ / lock_file);
    }
    std::istringstream lines(read_file(folder_ / record_file).value_or(""));
    std::int64_t release = 0;
    lines >> record_.account >> release >> record_.version >> record_.revision;
    record_.release = ReleaseId{release};
    for (std::string kind, hash, path; lines >> kind >> hash && std::getline(lines.ignore(), path);) {
        (kind == "saved" ? record_.saved : record_.handed)[path] = hash;
        if (kind == "starter") {
            record_.starter.push_back(path);
        }
    }
}

void WorkFolder::write_record() const {
    std::ostringstream text;
    text << record_.account << ' ' << number(record_.release) << ' ' << record_.version << ' '
         << record_.revision << '\n';
    for (const auto& [path, hash] : record_.handed) {
        text << (is_among(record_.starter, path) ? "starter " : "given ") << hash << ' ' << path << '\n';
    }
    for (const auto& [path, hash] : record_.saved) {
        text << "saved " << hash << ' ' << path << '\n';
    }
    if (read_file(folder_ / record_file) != text.str()) {
        write_file(folder_ / record_file, text.str());
    }
}

std::optional<api::MyExercise> WorkFolder::linked() {
    if (record_.account != lab_.account()) {
        return std::nullopt;
    }
    const auto& mine = lab_.my_exercises().exercises;
    const auto found = std::ranges::find(mine, record_.release, &api::MyExercise::release);
    return found != mine.end() ? std::optional(*found) : std::nullopt;
}

api::MyExercise WorkFolder::exercise(const Options& options) {
    if (auto found = linked(); found && !options.has("--course") && !options.has("--release")) {
        return std::move(*found);
    }
    if (is_whole_exercise(folder_)) {
        throw Failure(Cause::bad_input, folder_.string() + " is an instructor's folder. Name a student's, " +
                                            "which 'warproom exercise get' makes.");
    }
    const std::string id = load_handout(folder_).id;
    if (auto found = lab_.find_mine(id, options)) {
        return std::move(*found);
    }
    throw Failure(Cause::not_found, "'" + id +
                                        "' has not been released to you, so the hub does not take it. " +
                                        "'warproom exercise list' shows what has.");
}

void WorkFolder::link(const api::MyExercise& exercise) {
    if (!lock_) {
        fs::create_directories(folder_);
        lock_ = LockFile::acquire(make_private_folder((folder_ / lock_file).parent_path()) / "lock");
    }
    if (record_.account != lab_.account() || record_.release != exercise.release) {
        record_ = {lab_.account(), exercise.release};
    }
}

Files WorkFolder::own_files(const api::Handout* handout) const {
    Files files = load_work(folder_);
    std::erase_if(files, [&](const auto& file) {
        return handout != nullptr
                   ? handout->files.contains(file.first) && !is_among(handout->starter, file.first)
                   : record_.handed.contains(file.first) && !is_among(record_.starter, file.first);
    });
    return files;
}

Files WorkFolder::work(const api::MyExercise& exercise) {
    const bool is_known = record_.account == lab_.account() && record_.release == exercise.release &&
                          record_.version == exercise.version;
    if (is_known) {
        return own_files(nullptr);
    }
    const api::Handout handout = lab_.call(api::GetHandout{exercise.release});
    return own_files(&handout);
}

std::string WorkFolder::put_beside(const std::string& path, const std::string& tag,
                                   const std::string& content, Changes& changes) const {
    for (int count = 1;; ++count) {
        Path copy = path;
        copy.replace_extension(tag + (count > 1 ? "-" + std::to_string(count) : "") +
                               copy.extension().string());
        if (place_files({{copy, content}}, folder_).kept.empty()) {
            return changes.copies.emplace_back(copy);
        }
    }
}

void WorkFolder::take_saved(const api::SavedWork& saved, const api::Handout* handout, Missing missing,
                            Changes& changes) {
    // A hub that was restored from a backup has older work than this folder last had from it.
    if (saved.revision <= record_.revision && hashes_of(saved.files) != record_.saved) {
        record_.saved.clear();
    }
    const auto is_untouched = [&](const std::string& path, const std::string& content) {
        return has_hash(record_.saved, path, content) ||
               (!record_.saved.contains(path) && (has_hash(record_.handed, path, content) ||
                                                  (handout != nullptr && handout->files.contains(path) &&
                                                   handout->files.at(path) == content)));
    };
    for (const auto& [path, theirs] : saved.files) {
        const auto mine = plain_file(folder_ / path);
        if (!mine) {
            if (missing == Missing::come_back || !has_hash(record_.saved, path, theirs)) {
                const Placed placed = place_files({{path, theirs}}, folder_);
                changes.written.insert(changes.written.end(), placed.written.begin(), placed.written.end());
            }
        } else if (*mine == theirs || is_untouched(path, theirs)) {
            continue;
        } else if (is_untouched(path, *mine)) {
            write_file(folder_ / path, theirs, Readers::everyone);
            changes.written.push_back(path);
        } else {
            const std::string copy =
                put_beside(path, "saved-" + std::to_string(saved.revision), theirs, changes);
            note(changes,
                 {path, " was changed both here and elsewhere. It is as you left it here, and the other is ",
                  copy, ". Take what you need from that, and delete it."});
        }
    }
    record_.revision = saved.revision;
    record_.saved = hashes_of(saved.files);
}

void WorkFolder::take_handout(const api::Handout& handout, Changes& changes) {
    const Placed placed = place_files(handout.files, folder_);
    changes.written.insert(changes.written.end(), placed.written.begin(), placed.written.end());
    for (const std::string& path : placed.kept) {
        const std::string& content = handout.files.at(path);
        const bool is_starter = is_among(handout.starter, path);
        const auto mine = plain_file(folder_ / path);
        if (!mine || has_hash(record_.handed, path, content) ||
            (is_starter && !record_.handed.contains(path))) {
            changes.kept.push_back(path);
            continue;
        }
        const bool is_changed = !has_hash(record_.handed, path, *mine);
        if (is_changed && is_starter) {
            const std::string copy =
                put_beside(path, "version-" + std::to_string(handout.version), content, changes);
            changes.kept.push_back(path);
            note(changes, {"The exercise has a new ", path, ". Yours is as you left it, and the new one is ",
                           copy, "."});
            continue;
        }
        if (is_changed) {
            changes.notes.push_back("The exercise has a new " + path + ". Yours is now " +
                                    put_beside(path, "yours", *mine, changes) + ".");
        }
        write_file(folder_ / path, content, Readers::everyone);
        changes.written.push_back(path);
    }
    if (record_.version != 0 && record_.version != handout.version) {
        changes.notes.push_back("The folder now has version " + std::to_string(handout.version) +
                                " of the exercise. Read " + exercise_brief_file + " again.");
    }
    record_.version = handout.version;
    record_.starter = handout.starter;
    record_.handed = hashes_of(handout.files);
}

Files WorkFolder::take_in(const api::MyExercise& exercise, Missing missing, Changes& changes) {
    const api::SavedWork saved = lab_.call(api::GetWork{exercise.release});
    check_work_files(saved.files);
    link(exercise);
    std::optional<api::Handout> handout;
    if (missing == Missing::come_back || record_.version != exercise.version) {
        handout = lab_.call(api::GetHandout{exercise.release});
    }
    take_saved(saved, handout ? &*handout : nullptr, missing, changes);
    if (handout) {
        take_handout(*handout, changes);
    }
    write_record();
    return saved.files;
}

Changes WorkFolder::get(const api::MyExercise& exercise) {
    Changes changes;
    take_in(exercise, Missing::come_back, changes);
    return changes;
}

Changes WorkFolder::save(const api::MyExercise& exercise) {
    Changes changes;
    for (int tries = 1;; ++tries) {
        const Files saved = take_in(exercise, Missing::stay_deleted, changes);
        const Files work = own_files(nullptr);
        const bool is_starter = std::ranges::all_of(
            work, [this](const auto& file) { return has_hash(record_.handed, file.first, file.second); });
        if (work == saved || (is_starter && record_.revision == 0)) {
            return changes;
        }
        try {
            check_work_files(work);
            record_.revision = lab_.call(api::SaveWork{exercise.release, record_.revision, work}).revision;
            record_.saved = hashes_of(work);
            write_record();
            return changes;
        } catch (const Failure& failure) {
            if (failure.cause() != Cause::conflict || tries == most_tries) {
                throw;
            }
        }
    }
}

} // namespace warproom::exercise

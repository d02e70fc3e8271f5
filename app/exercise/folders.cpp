#include "app/exercise/folders.hpp"

#include "core/failure/failure.hpp"
#include "core/home/home.hpp"

#include <cstdio>
#include <fstream>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_mebibytes = 64;

bool is_passed_over(const std::string& name) {
    return name.starts_with('.') || name.ends_with('~') || (name.starts_with('#') && name.ends_with('#'));
}

bool was_built(const Path& path) {
    std::string start(4, ' ');
    if (fs::is_regular_file(path)) {
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    }
    return start == "\177ELF" || start == "!<ar" || start == "\xCA\xFE\xBA\xBE" || // the last is a Java class
           (fs::is_directory(path) && fs::exists(path / "CMakeCache.txt"));
}

std::string place_of(const Path& folder) {
    return (folder / "").string();
}

class FolderReader {
public:
    explicit FolderReader(Path root) : root_(std::move(root)) {
        if (!fs::is_directory(root_)) {
            throw Failure(Cause::not_found, "There is no folder '" + root_.string() + "'.");
        }
    }

    /// A link may not leave the part that holds it: one from starter/ to solution/ would give that away.
    FolderReader& add_part(const std::string& name) {
        add(name, fs::is_directory(root_ / name) ? Path(name) : Path());
        return *this;
    }

    FolderReader& add_code() {
        is_work_ = true;
        for (const fs::directory_entry& entry : fs::directory_iterator(root_)) {
            if (const Path name = entry.path().filename(); !describes_exercise(name.string())) {
                add(name, {});
            }
        }
        return *this;
    }

    Files take() { return std::move(files_); }

private:
    void add(const Path& relative, const Path& fence) {
        const Path path = root_ / relative;
        const fs::file_status status = fs::symlink_status(path);
        if (!fs::exists(status) || is_passed_over(relative.filename()) ||
            (is_work_ && !fs::is_symlink(status) && was_built(path))) {
            return;
        }
        if (fs::is_directory(status)) {
            for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
                add(relative / entry.path().filename(), fence);
            }
            return;
        }
        if (fs::is_symlink(status)) {
            std::error_code broken;
            const Path target = fs::canonical(path, broken);
            if (broken || !target.native().starts_with(place_of(fs::canonical(root_) / fence))) {
                throw Failure(Cause::bad_input, path.string() + " is a link that leaves " +
                                                    place_of(root_ / fence) +
                                                    " or leads nowhere. Put a copy in its place.");
            }
        }
        if (!fs::is_regular_file(path)) {
            throw Failure(Cause::bad_input,
                          path.string() + " is not a plain file or folder. Remove it, or put a copy there.");
        }
        bytes_ += fs::file_size(path);
        if (bytes_ > most_mebibytes << 20U) {
            throw Failure(Cause::bad_input,
                          path.string() + " takes the folder past " + std::to_string(most_mebibytes) +
                              " MiB. " +
                              (is_work_ ? "Move it elsewhere: the hub takes only 2 MiB of work."
                                        : "Have the program make large inputs from a seed."));
        }
        files_[relative] = read_file(path).value_or("");
    }

    Path root_;
    Files files_;
    std::uintmax_t bytes_ = 0;
    bool is_work_ = false;
};

/// False if there is such a file already.
bool create_file(const Path& file, const std::string& content) {
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    if (error) {
        throw system_failure(Cause::internal, "Could not make " + file.parent_path().string(), error.value());
    }
    std::FILE* stream = std::fopen(file.c_str(), "wbxe");
    if (stream == nullptr) {
        if (errno == EEXIST) {
            return false;
        }
        throw system_failure(Cause::internal, "Could not write " + file.string());
    }
    const bool is_whole = std::fwrite(content.data(), 1, content.size(), stream) == content.size();
    if (std::fclose(stream) != 0 || !is_whole) {
        const int cause = errno;
        fs::remove(file, error); // or the next attempt would keep the stump, as a student's work
        throw system_failure(Cause::internal, "Could not write " + file.string(), cause);
    }
    return true;
}

} // namespace

bool is_whole_exercise(const Path& folder) {
    return fs::is_directory(folder / exercise_starter_folder) &&
           fs::is_directory(folder / exercise_solution_folder);
}

Files read_exercise_files(const Path& folder) {
    FolderReader reader(folder);
    for (const char* part : {exercise_settings_file, exercise_brief_file, exercise_tests_folder,
                             exercise_starter_folder, exercise_given_folder, exercise_solution_folder}) {
        reader.add_part(part);
    }
    return reader.take();
}

Exercise load_exercise(const Path& folder, Answers answers) {
    return read_exercise(read_exercise_files(folder), place_of(folder), answers);
}

Exercise load_handout(const Path& folder) {
    return read_handout(
        FolderReader(folder).add_part(exercise_settings_file).add_part(exercise_tests_folder).take(),
        place_of(folder));
}

Files load_work(const Path& folder) {
    return FolderReader(folder).add_code().take();
}

std::optional<std::string> exercise_id_in(const Path& folder) {
    try {
        return read_exercise_id(FolderReader(folder).add_part(exercise_settings_file).take());
    } catch (const Failure&) {
        return std::nullopt;
    }
}

Placed place_files(const Files& files, const Path& folder) {
    Placed placed;
    for (const auto& [path, content] : files) {
        if (!stays_inside(path)) {
            throw Failure(Cause::bad_input, "The path '" + path + "' leaves " + place_of(folder) + ".");
        }
    }
    for (const auto& [path, content] : files) {
        if (create_file(folder / path, content)) {
            placed.written.push_back(path);
        } else if (!fs::is_regular_file(folder / path) || read_file(folder / path) != content) {
            placed.kept.push_back(path);
        }
    }
    return placed;
}

// Not in /tmp: it may hold a solution, and an interrupted command leaves it behind.
ScratchFolder::ScratchFolder(const Files& files)
    : TemporaryFolder(make_private_folder(Home::current().cache_folder() / "exercises")) {
    place_files(files, path());
}

} // namespace warproom::exercise

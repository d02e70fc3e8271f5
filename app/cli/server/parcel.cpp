#include "app/cli/server/parcel.hpp"

#include "app/terminal/output.hpp"
#include "core/failure/failure.hpp"
#include "core/lab/exercise.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/process/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>

namespace warproom::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_unnamed_files = job::most_files - 500;
constexpr std::size_t most_entries_read = 50'000;
constexpr std::size_t most_files_told = 10;

bool is_within(const Path& path, const Path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Path whole_path(const Path& path) {
    const Path whole = fs::absolute(path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

bool is_hidden(const Path& name) {
    return name.native().starts_with('.');
}

/// The server has its own.
bool belongs_to_system(const Path& path) {
    return std::ranges::any_of(std::array{"/bin", "/dev", "/etc", "/lib", "/proc", "/sys", "/usr"},
                               [&](const char* folder) { return is_within(path, folder); });
}

/// One that holds much else than a program, of which only the files directly in it are sent.
bool is_crowded(const Path& folder) {
    const char* home = std::getenv("HOME");
    return folder == "/" || folder == "/tmp" || (home != nullptr && folder == whole_path(home));
}

bool is_made_by_tools(const Path& folder) {
    std::error_code ignored;
    return folder.filename() == "__pycache__" || exists(folder / "CMakeCache.txt", ignored) ||
           exists(folder / "pyvenv.cfg", ignored);
}

/// What follows "--name=", "-I" or "-L", or else all of the word.
std::size_t start_of_path(const std::string& word) {
    if (word.starts_with("-I") || word.starts_with("-L")) {
        return 2;
    }
    const std::size_t equals = word.starts_with('-') ? word.find('=') : std::string::npos;
    return equals == std::string::npos ? 0 : equals + 1;
}

/// False if the name is taken.
bool write_new(const Path& path, const std::string& content, bool is_executable) {
    const Descriptor file(
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_executable ? 0777 : 0666));
    if (!file.is_open() && errno == EEXIST) {
        return false;
    }
    for (std::string_view rest = content; !rest.empty() || !file.is_open();) {
        const ssize_t written = file.is_open() ? ::write(file.get(), rest.data(), rest.size()) : -1;
        if (written < 0) {
            const Failure failure = system_failure(Cause::internal, "Could not write " + path.string());
            if (file.is_open()) {
                ::unlink(path.c_str());
            }
            throw Failure(failure);
        }
        rest.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

/// Under the first free name of "NAME.from-server.EXT", "NAME.from-server-2.EXT" and so on.
Path write_beside(const Path& taken, const job::File& file) {
    for (int count = 1;; ++count) {
        Path other = taken.parent_path() /
                     (taken.stem().string() + ".from-server" +
                      (count == 1 ? "" : "-" + std::to_string(count)) + taken.extension().string());
        if (write_new(other, file.content, file.is_executable)) {
            return other;
        }
    }
}

} // namespace

Parcel::Parcel(const std::vector<Path>& programs, const std::vector<std::string>& words) {
    std::set<Path> folders{here_};
    std::error_code ignored;
    for (const std::string& word : words) {
        const Path named = word.substr(start_of_path(word));
        if (named.empty() || (belongs_to_system(whole_path(named)) && !is_within(whole_path(named), here_))) {
            continue;
        }
        if (is_regular_file(named, ignored)) {
            take(whole_path(named));
        } else if (is_directory(named, ignored) && whole_path(named) != "/") {
            folders.insert(whole_path(named));
        }
    }
    for (const Path& program : programs) {
        take(whole_path(program));
        if (!belongs_to_system(whole_path(program))) {
            folders.insert(whole_path(program).parent_path());
        }
    }
    if (bytes_ > job::most_folder_bytes) {
        throw Failure(Cause::bad_input,
                      "The files named hold " + format_memory(bytes_) + ", and a run may take " +
                          format_memory(job::most_folder_bytes) +
                          " to the server. Use smaller ones, or have the program make its data.");
    }
    take_folders(folders);

    for (const Path& file : chosen_) {
        while (!is_within(file, root_)) {
            root_ = root_.parent_path();
        }
    }
    for (const Path& file : chosen_) {
        struct stat facts{};
        ::stat(file.c_str(), &facts);
        files_.push_back(
            {place_of(file), read_file(file).value_or(""), (facts.st_mode & S_IXUSR) != 0, facts.st_mtime});
    }
}

void Parcel::take(const Path& file) {
    if (std::error_code gone; chosen_.insert(file).second) {
        const std::uintmax_t size = file_size(file, gone);
        bytes_ += gone ? 0 : size;
    }
}

/// The nearest files first, and of those the smallest, since they are likeliest to be the program's.
void Parcel::take_folders(const std::set<Path>& folders) {
    std::vector<std::tuple<int, std::uintmax_t, Path>> found;
    std::deque<std::pair<int, Path>> unread;
    for (const Path& folder : folders) {
        unread.emplace_back(0, folder);
    }
    std::error_code ignored;
    for (std::size_t entries = 0; !unread.empty() && entries < most_entries_read; unread.pop_front()) {
        const auto [depth, folder] = unread.front();
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            ++entries;
            const Path& path = entry.path();
            if (is_hidden(path.filename()) || !stays_inside(path.filename().native())) {
                continue;
            }
            if (entry.is_regular_file(ignored) && ::access(path.c_str(), R_OK) == 0) {
                found.emplace_back(depth, entry.file_size(ignored), path);
            } else if (entry.is_directory(ignored) && !entry.is_symlink(ignored) && !is_crowded(folder) &&
                       !folders.contains(path) && !is_made_by_tools(path)) {
                unread.emplace_back(depth + 1, path);
            }
        }
    }
    std::ranges::sort(found);
    std::vector<Path> left_out;
    for (const auto& [depth, size, file] : found) {
        if (bytes_ + size <= most_unnamed_bytes && chosen_.size() < most_unnamed_files) {
            take(file);
        } else if (!chosen_.contains(file)) {
            left_out.push_back(file.lexically_relative(here_));
        }
    }
    if (!left_out.empty()) {
        say("The folder is too large to send whole, so " + left_out.front().string() +
            (left_out.size() == 1 ? " stays" : " and " + std::to_string(left_out.size() - 1) + " more stay") +
            " here. A file that the program's arguments name is always sent.");
    }
}

std::string Parcel::place_of(const Path& path) const {
    return path == root_ ? "" : path.lexically_relative(root_).string();
}

std::string Parcel::translate(const std::string& word) const {
    const std::size_t start = start_of_path(word);
    if (!Path(word.substr(start)).is_absolute()) {
        return word;
    }
    const Path path = whole_path(word.substr(start));
    const auto next = chosen_.lower_bound(path);
    const bool is_sent = next != chosen_.end() && is_within(*next, path) && is_within(path, root_);
    const bool is_ours = is_within(path, here_) && here_ != "/";
    return (is_sent || is_ours) && path != "/"
               ? word.substr(0, start) + path.lexically_relative(here_).string()
               : word;
}

bool Parcel::unpack(const std::vector<job::File>& returned, const Path& attic) const {
    bool is_whole = true;
    std::size_t plain = 0;
    for (const job::File& file : returned) {
        try {
            const std::string news = put_back(file, attic);
            if (news.starts_with("brought back") ? ++plain <= most_files_told : !news.empty()) {
                say(news);
            }
        } catch (const std::exception& failure) {
            say(failure.what());
            is_whole = false;
        }
    }
    if (plain > most_files_told) {
        say("brought back " + std::to_string(plain - most_files_told) + " more files");
    }
    return is_whole;
}

std::string Parcel::put_back(const job::File& file, const Path& attic) const {
    const Path name = (root_ / file.path).lexically_relative(here_);
    const auto refusal = [&](const std::string& why) {
        return name.string() + " was not brought back, as " + why + ".";
    };
    if (!stays_inside(file.path) || !stays_inside(name.native())) {
        return refusal("it is outside the current folder");
    }
    // Such files are settings and hooks that other programs obey.
    if (std::ranges::any_of(name, is_hidden)) {
        return refusal("it is hidden");
    }
    Path folder = here_;
    for (const Path& part : name.parent_path()) {
        folder /= part;
        if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
            throw system_failure(Cause::internal, "Could not make the folder " + folder.string());
        }
        if (!is_directory(symlink_status(folder))) {
            return refusal(part.string() + " is a link or a file here");
        }
    }

    const Path path = here_ / name;
    if (write_new(path, file.content, file.is_executable)) {
        return "brought back " + name.string();
    }
    const std::optional<std::string> present =
        is_regular_file(symlink_status(path)) ? read_file(path) : std::nullopt;
    if (present == file.content) {
        return {};
    }
    const auto sent = std::ranges::find(files_, file.path, &job::File::path);
    const Path beside = write_beside(path, file);
    if (sent == files_.end() || present != sent->content || ::access(path.c_str(), W_OK) != 0) {
        return "Your " + name.string() + " is left as it is, and the server's is saved as " +
               beside.lexically_relative(here_).string() + ".";
    }
    write_file(attic / name, *present);
    fs::permissions(beside, status(path).permissions());
    fs::rename(beside, path);
    return "updated " + name.string() + "; the old one is in " + (attic / name).string();
}

} // namespace warproom::cli

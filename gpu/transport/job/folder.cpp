#include "gpu/transport/job/folder.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/exercise.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace warproom::job {

void check_path(const std::string& path) {
    const auto is_too_long = [](const std::filesystem::path& part) { return part.native().size() > 255; };
    if (!stays_inside(path) || path.size() > 1000 ||
        std::ranges::any_of(std::filesystem::path(path), is_too_long)) {
        throw Failure(Cause::bad_input, "'" + plain_text(path, 200) +
                                            "' is not a path inside the folder. Rename or remove it.");
    }
}

void send_in_parts(const File& file, const std::function<void(FilePart)>& send) {
    for (std::size_t start = 0; start == 0 || start < file.content.size(); start += largest_part) {
        send({{file.path, file.content.substr(start, largest_part), file.is_executable, file.modified_s},
              start == 0});
    }
}

void Folder::add(FilePart part) {
    const std::string path = part.file.path;
    if (part.is_first) {
        check_path(path);
        check_no_clash(path);
    } else if (!files_.contains(path)) {
        throw Failure(Cause::protocol, "A part of a file came before its start.");
    }
    File& file = files_[path];
    bytes_ += part.file.content.size();
    if (part.is_first) {
        bytes_ -= file.content.size();
        file = std::move(part.file);
    } else {
        file.content += part.file.content;
    }
    if (bytes_ > most_folder_bytes || files_.size() > most_files) {
        throw Failure(Cause::bad_input, "A folder on the server may hold " + std::to_string(most_files) +
                                            " files and " + format_memory(most_folder_bytes) +
                                            ". Leave out what the program does not need.");
    }
}

void Folder::check_no_clash(const std::string& path) const {
    const auto below = files_.lower_bound(path + "/");
    bool clashes = below != files_.end() && below->first.starts_with(path + "/");
    for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
        clashes = clashes || files_.contains(path.substr(0, end));
    }
    if (clashes) {
        throw Failure(Cause::bad_input, "'" + path + "' uses one name for a file and a folder. Rename one.");
    }
}

std::vector<File> Folder::take_files() {
    std::vector<File> taken;
    taken.reserve(files_.size());
    for (auto& [path, file] : std::exchange(files_, {})) {
        taken.push_back(std::move(file));
    }
    bytes_ = 0;
    return taken;
}

} // namespace warproom::job

#pragma once

// Exercises and students' work on disk. Links that leave their folder are refused, as is a folder of over
// 64 MiB. Names that begin with a dot, and editors' backups, are passed over.

#include "core/formats/exercise_files.hpp"
#include "core/home/files.hpp"

namespace warproom::exercise {

/// Whether it is an instructor's folder rather than a student's.
bool is_whole_exercise(const Path& folder);

/// An instructor's folder, as it lies.
Files read_exercise_files(const Path& folder);
Exercise load_exercise(const Path& folder, Answers answers = Answers::required);

/// How a student's folder is built and tested.
Exercise load_handout(const Path& folder);
/// The code in a student's folder, without programs, objects and CMake's build folders.
Files load_work(const Path& folder);
/// The id in the folder's exercise.toml, if it has one that can be read.
std::optional<std::string> exercise_id_in(const Path& folder);

struct Placed {
    std::vector<std::string> written;
    std::vector<std::string> kept; ///< were there already, with other content
};

/// Writes those of `files` that `folder` lacks. It never changes one that is there.
Placed place_files(const Files& files, const Path& folder);

/// Holds `files` for as long as it lives.
class ScratchFolder : public TemporaryFolder {
public:
    explicit ScratchFolder(const Files& files);
};

} // namespace warproom::exercise

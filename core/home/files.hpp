#pragma once

// Everything here throws Failure (internal), naming the file.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace warproom {

using Path = std::filesystem::path;

/// Empty when there is no such file.
std::optional<std::string> read_file(const Path& file);

/// Makes the folder and its parents if they are missing, for this user alone. Returns `folder`.
Path make_private_folder(const Path& folder);

enum class Readers { owner, everyone };

/// Readers see the old content or the new, even after a power cut. Makes the folder if it is missing.
void write_file(const Path& file, std::string_view content, Readers readers = Readers::owner);

/// A new folder for this user alone, removed with all that it holds when this ends.
class TemporaryFolder {
public:
    /// In `parent`, or else in the system's place for such folders.
    explicit TemporaryFolder(const Path& parent = {});
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const Path& path() const { return path_; }

private:
    Path path_;
};

/// A lock that the system releases when its holder ends, however it ends. Child programs do not inherit it.
class LockFile {
public:
    enum class Mode { exclusive, shared };

    /// Waits for as long as it takes.
    static LockFile acquire(const Path& file, Mode mode = Mode::exclusive);
    /// Empty when someone else holds it.
    static std::optional<LockFile> try_acquire(const Path& file, Mode mode = Mode::exclusive);

    LockFile(LockFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    LockFile& operator=(LockFile&& other) noexcept;
    ~LockFile();

private:
    explicit LockFile(const Path& file);
    bool lock(const Path& file, Mode mode, bool wait) const;

    int descriptor_ = -1;
};

} // namespace warproom

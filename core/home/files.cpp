#include "core/home/files.hpp"

#include "core/failure/failure.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace warproom {
namespace {

class OpenFile {
public:
    explicit OpenFile(int descriptor) : descriptor_(descriptor) {}
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() {
        if (descriptor_ >= 0) {
            ::close(descriptor_);
        }
    }

    int descriptor() const { return descriptor_; }

    bool write(std::string_view content) const {
        while (!content.empty()) {
            const ssize_t written = ::write(descriptor_, content.data(), content.size());
            if (written >= 0) {
                content.remove_prefix(static_cast<std::size_t>(written));
            } else if (errno != EINTR) {
                return false;
            }
        }
        return true;
    }

private:
    int descriptor_;
};

void make_folder(const Path& folder, mode_t permissions) {
    std::error_code ignored;
    if (folder.empty() || std::filesystem::is_directory(folder, ignored)) {
        return;
    }
    make_folder(folder.parent_path(), permissions);
    if (::mkdir(folder.c_str(), permissions) != 0) {
        const int error = errno;
        if (!std::filesystem::is_directory(folder, ignored)) {
            throw system_failure(Cause::internal, "Could not make the folder " + folder.string(), error);
        }
    }
}

} // namespace

std::optional<std::string> read_file(const Path& file) {
    const OpenFile input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (input.descriptor() < 0) {
        if (errno == ENOENT) {
            return std::nullopt;
        }
        throw system_failure(Cause::internal, "Could not read " + file.string());
    }
    std::string content;
    char block[32 * 1024];
    while (const ssize_t size = ::read(input.descriptor(), block, sizeof block)) {
        if (size > 0) {
            content.append(block, static_cast<std::size_t>(size));
        } else if (errno != EINTR) {
            throw system_failure(Cause::internal, "Could not read " + file.string());
        }
    }
    return content;
}

Path make_private_folder(const Path& folder) {
    make_folder(folder, 0700);
    return folder;
}

void write_file(const Path& file, std::string_view content, Readers readers) {
    const bool shared = readers == Readers::everyone;
    const Path folder = file.has_parent_path() ? file.parent_path() : ".";
    make_folder(folder, shared ? 0755 : 0700);

    std::string draft = file.string() + ".XXXXXX";
    const OpenFile output(::mkostemp(draft.data(), O_CLOEXEC));
    if (output.descriptor() < 0) {
        throw system_failure(Cause::internal, "Could not write " + file.string());
    }
    if (::fchmod(output.descriptor(), shared ? 0644 : 0600) != 0 || !output.write(content) ||
        ::fsync(output.descriptor()) != 0 || ::rename(draft.c_str(), file.c_str()) != 0) {
        const int error = errno;
        ::unlink(draft.c_str());
        throw system_failure(Cause::internal, "Could not write " + file.string(), error);
    }
    const OpenFile listing(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    ::fsync(listing.descriptor());
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
    std::string name =
        std::filesystem::absolute(parent.empty() ? std::filesystem::temp_directory_path() : parent) /
        "warproom-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw system_failure(Cause::internal, "Could not make the folder " + name);
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

LockFile::LockFile(const Path& file) {
    make_private_folder(file.parent_path());
    descriptor_ = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor_ < 0) {
        throw system_failure(Cause::internal, "Could not open " + file.string());
    }
}

LockFile LockFile::acquire(const Path& file, Mode mode) {
    LockFile held(file);
    held.lock(file, mode, true);
    return held;
}

std::optional<LockFile> LockFile::try_acquire(const Path& file, Mode mode) {
    LockFile held(file);
    if (!held.lock(file, mode, false)) {
        return std::nullopt;
    }
    return held;
}

LockFile& LockFile::operator=(LockFile&& other) noexcept {
    LockFile taken(std::move(other));
    std::swap(descriptor_, taken.descriptor_);
    return *this;
}

LockFile::~LockFile() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

bool LockFile::lock(const Path& file, Mode mode, bool wait) const {
    const int operation = (mode == Mode::shared ? LOCK_SH : LOCK_EX) | (wait ? 0 : LOCK_NB);
    while (::flock(descriptor_, operation) != 0) {
        if (errno == EWOULDBLOCK) {
            return false;
        }
        if (errno != EINTR) {
            throw system_failure(Cause::internal, "Could not lock " + file.string());
        }
    }
    return true;
}

} // namespace warproom

#include "app/cli/compile/program_cache.hpp"

#include "core/home/content_hash.hpp"
#include "core/protocol/wire.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace warproom::cli {
namespace {

namespace fs = std::filesystem;

// Homes in a lab have small quotas.
constexpr std::uintmax_t most_bytes = std::uintmax_t{256} << 20U;
constexpr std::size_t most_programs = 200;

constexpr const char* inputs_file = "inputs";

struct Input {
    std::string path;
    std::string stamp; ///< spares reading the two hundred headers that every program includes
    std::string hash;
};

std::int64_t nanoseconds(const timespec& time) {
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::int64_t now_ns() {
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

/// A file dated in the future only shows that the file server's clock is ahead.
bool changed_since(const Path& file, std::int64_t time_ns) {
    struct stat status{};
    return ::stat(file.c_str(), &status) != 0 ||
           (nanoseconds(status.st_ctim) > time_ns && nanoseconds(status.st_ctim) <= now_ns());
}

bool is_unchanged(const Input& input) {
    if (file_stamp(input.path) == input.stamp) {
        return true;
    }
    const auto content = read_file(input.path);
    return content && content_hash(*content) == input.hash;
}

/// Builds share 256 locks, which therefore never have to be removed.
Path lock_file(const Path& programs, const std::string& key) {
    return programs.parent_path() / "locks" / key.substr(0, 2);
}

} // namespace

std::string file_stamp(const Path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) {
        return "";
    }
    return std::to_string(status.st_ino) + " " + std::to_string(status.st_size) + " " +
           std::to_string(nanoseconds(status.st_ctim));
}

CacheEntry::CacheEntry(const Home& home, const std::string& recipe, const Path& program_name)
    : programs_(fs::absolute(home.cache_folder()) / "programs"), key_(content_hash(recipe)),
      folder_(programs_ / key_), program_(folder_ / "bin" / program_name) {}

std::optional<Path> CacheEntry::find() const {
    try {
        const auto listed = read_file(folder_ / inputs_file);
        if (!listed || ::access(program_.c_str(), X_OK) != 0 ||
            !std::ranges::all_of(wire::decode<std::vector<Input>>(std::as_bytes(std::span(*listed))),
                                 is_unchanged)) {
            return std::nullopt;
        }
    } catch (const Failure&) {
        return std::nullopt; // a damaged entry is built again
    }
    ::utimensat(AT_FDCWD, folder_.c_str(), nullptr, 0); // marks it as lately used
    return program_;
}

bool CacheEntry::try_lock() {
    lock_ = LockFile::try_acquire(lock_file(programs_, key_));
    return lock_.has_value();
}

Path CacheEntry::begin_build() {
    // The compiler of a killed run may still be writing to its own draft.
    std::error_code ignored;
    fs::remove_all(folder_ / "drafts", ignored);
    draft_ = make_private_folder(folder_ / "drafts" / std::to_string(::getpid()));
    build_started_ns_ = now_ns();
    return draft_;
}

Path CacheEntry::publish(const Path& built, const std::vector<Path>& inputs) {
    std::vector<Input> listed;
    bool steady = true;
    for (const Path& file : inputs) {
        listed.push_back({file, file_stamp(file), content_hash(read_file(file).value_or(""))});
        steady = steady && !changed_since(file, build_started_ns_);
    }
    fs::remove(folder_ / inputs_file);
    make_private_folder(program_.parent_path());
    fs::rename(built, program_);
    if (steady && !listed.empty()) {
        const Bytes content = wire::encode(listed);
        write_file(folder_ / inputs_file, {reinterpret_cast<const char*>(content.data()), content.size()});
    }
    abandon_build();
    evict_others();
    return program_;
}

void CacheEntry::abandon_build() {
    std::error_code ignored;
    fs::remove_all(draft_.parent_path(), ignored);
    fs::remove(folder_, ignored); // if that has left it empty
}

void CacheEntry::evict_others() const {
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, Path>> entries;
    for (const auto& entry : fs::directory_iterator(programs_, ignored)) {
        entries.emplace_back(entry.last_write_time(ignored), entry.path());
    }
    std::ranges::sort(entries, std::greater());

    std::uintmax_t bytes = 0;
    std::size_t count = 0;
    for (const auto& [used, folder] : entries) {
        for (const auto& file : fs::directory_iterator(folder / "bin", ignored)) {
            const std::uintmax_t size = file.file_size(ignored);
            bytes += ignored ? 0 : size;
        }
        const bool fits = ++count <= most_programs && bytes <= most_bytes;
        // Someone may be about to start one that was found a moment ago.
        if (fits || fs::file_time_type::clock::now() - used < std::chrono::minutes(1)) {
            continue;
        }
        const Path other_lock = lock_file(programs_, folder.filename());
        if (const auto lock = LockFile::try_acquire(other_lock);
            lock || other_lock == lock_file(programs_, key_)) {
            fs::remove_all(folder, ignored);
        }
    }
}

} // namespace warproom::cli

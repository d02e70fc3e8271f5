#pragma once

#include "core/home/home.hpp"

#include <cstdint>
#include <vector>

namespace warproom::cli {

/// One build's place in the cache of compiled programs, which is bounded in size and safe for many
/// processes at once.
class CacheEntry {
public:
    /// `recipe` is all that decides the program, other than the content of the files that go into it.
    CacheEntry(const Home& home, const std::string& recipe, const Path& program_name);

    /// The program, if every file that went into it is unchanged.
    std::optional<Path> find() const;

    /// False while another process is building. The calls below need the lock.
    bool try_lock();
    /// An empty folder to build in.
    Path begin_build();
    /// Moves `built` into place. It is found again only if no input changed while it was being built.
    Path publish(const Path& built, const std::vector<Path>& inputs);
    void abandon_build();

private:
    void evict_others() const;

    Path programs_;
    std::string key_;
    Path folder_;
    Path program_;
    Path draft_;
    std::int64_t build_started_ns_ = 0;
    std::optional<LockFile> lock_;
};

/// Changes whenever the file does; empty when there is none.
std::string file_stamp(const Path& file);

} // namespace warproom::cli

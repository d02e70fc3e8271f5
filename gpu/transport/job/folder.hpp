#pragma once

#include "core/protocol/job_messages.hpp"

#include <functional>
#include <map>

namespace warproom::job {

/// Throws Failure (bad_input) unless `path` can name something in a job's folder.
void check_path(const std::string& path);

void send_in_parts(const File& file, const std::function<void(FilePart)>& send);

/// Files in memory, put together from parts that are not trusted.
class Folder {
public:
    /// Throws Failure (bad_input) for a path that leads outside or clashes, and beyond a folder's limits.
    void add(FilePart part);

    const std::map<std::string, File>& files() const { return files_; }
    std::vector<File> take_files();

private:
    void check_no_clash(const std::string& path) const;

    std::map<std::string, File> files_;
    std::uint64_t bytes_ = 0;
};

} // namespace warproom::job

#pragma once

#include "core/home/files.hpp"
#include "core/protocol/job.hpp"

#include <map>
#include <set>

namespace warproom::cli {

/// The files that a run takes to the server, and the way back for those that it makes. The job's folder
/// stands for the nearest folder that holds both them and the current one, so relative paths keep working.
class Parcel {
public:
    /// Of what is not named, the rest is left out.
    static constexpr std::uint64_t most_unnamed_bytes = std::uint64_t{128} << 20;

    /// Takes the files and folders that `words` name, and then as much as fits of the current folder and of
    /// those that hold `programs`. Says what it leaves out. Throws Failure if what is named is too much.
    Parcel(const std::vector<Path>& programs, const std::vector<std::string>& words);

    const std::vector<job::File>& files() const { return files_; }
    /// The current folder's place in the job's.
    std::string folder() const { return place_of(here_); }
    /// A word that names a file here, as the server must have it.
    std::string translate(const std::string& word) const;

    /// Writes what has come back, inside the current folder only, and says so. A file that was sent and has
    /// not been changed since is replaced, and its old content kept in `attic`. No other file is touched.
    /// False if something could not be written.
    bool unpack(const std::vector<job::File>& returned, const Path& attic) const;

private:
    void take_folders(const std::set<Path>& folders);
    void take(const Path& file);
    std::string place_of(const Path& path) const;
    /// Returns what to say.
    std::string put_back(const job::File& file, const Path& attic) const;

    Path here_ = std::filesystem::current_path();
    Path root_ = here_;
    std::set<Path> chosen_;
    std::uint64_t bytes_ = 0;
    std::vector<job::File> files_;
};

} // namespace warproom::cli

#pragma once

#include "core/home/settings.hpp"
#include "core/lab/ids.hpp"
#include "core/lab/run_report.hpp"

#include <vector>

namespace warproom::cli {

/// All that the hub is to be told about a run that has ended.
struct EndedRun {
    std::string key;          ///< random; makes a second delivery harmless
    std::optional<RunId> run; ///< empty when it never got a device
    std::string program;
    double started = 0; ///< seconds since 1970 by this machine's clock
    std::string host;   ///< a home on NFS is seen from many PCs
    RunReport report;
    std::optional<std::string> exercise;
};

/// Reports that the hub could not take, kept on disk for the sign-in that made them.
class Outbox {
public:
    Outbox(const Home& home, const SignIn& sign_in);

    void keep(const EndedRun& ended) const;
    /// Oldest first.
    std::vector<EndedRun> list() const;
    void remove(const EndedRun& ended) const;

private:
    Path file_of(const EndedRun& ended) const;

    Path folder_;
};

} // namespace warproom::cli

#pragma once

#include "core/home/home.hpp"
#include "core/process/descriptor.hpp"

#include <chrono>
#include <functional>

namespace warproom {

/// To stderr, from any thread. They never wait for it.
void log_info(const std::string& message);
void log_warning(const std::string& message);

/// A running node or agent: the only one of its kind in its home.
class Service {
public:
    /// Runs `body` and gives the exit status, having logged what it threw. Call it before starting any
    /// thread, as it takes over SIGTERM and SIGINT.
    static int run(const std::string& name, const std::function<void(const Service&)>& body);

    const std::string& name() const { return name_; }
    const Home& home() const { return home_; }
    const Path& folder() const { return folder_; }
    Path lock_file() const { return folder_ / "lock"; }

    /// Readable once the service has been asked to stop.
    int stop_descriptor() const { return stop_.get(); }
    bool wait_for_stop(std::chrono::milliseconds limit) const;

    /// Prints the one line on stdout for which scripts wait.
    void announce_ready(const std::string& detail) const;

private:
    Service(std::string name, Descriptor stop);

    std::string name_;
    Home home_;
    Path folder_;
    std::optional<LockFile> lock_;
    Descriptor stop_;
};

} // namespace warproom

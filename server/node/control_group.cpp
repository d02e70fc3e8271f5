#include "server/node/control_group.hpp"

#include "core/failure/failure.hpp"

#include <unistd.h>

#include <atomic>
#include <fstream>

namespace warproom::node {
namespace {

bool set(const Path& file, const std::string& value) {
    return static_cast<bool>(std::ofstream(file, std::ios::in) << value << std::flush);
}

std::string content(const Path& file) {
    std::string text;
    std::getline(std::ifstream(file), text, '\0');
    return text;
}

} // namespace

std::optional<Path> ControlGroup::prepare_delegated() {
    const std::string membership = content("/proc/self/cgroup");
    if (!membership.starts_with("0::/")) {
        return std::nullopt;
    }
    Path own = "/sys/fs/cgroup" + membership.substr(3, membership.find('\n') - 3);
    if (content(own / "cgroup.procs") != std::to_string(::getpid()) + "\n" ||
        content(own / "cgroup.controllers").find("memory") == std::string::npos) {
        return std::nullopt;
    }
    // A cgroup that has parts with limits can hold no process itself.
    std::error_code error;
    create_directory(own / "node", error);
    if (error || !set(own / "node" / "cgroup.procs", "0") ||
        !set(own / "cgroup.subtree_control", "+memory")) {
        return std::nullopt;
    }
    set(own / "cgroup.subtree_control", "+pids"); // without it, the node still counts threads
    return own;
}

ControlGroup::ControlGroup(const Path& delegated, int most_tasks, std::uint64_t most_bytes) {
    static std::atomic<std::uint64_t> made = 0;
    folder_ = delegated / ("worker-" + std::to_string(::getpid()) + "-" + std::to_string(++made));
    std::error_code error;
    create_directory(folder_, error);
    if (error || !limit_memory(most_bytes)) {
        ::rmdir(folder_.c_str());
        throw Failure(Cause::internal, "The worker's cgroup " + folder_.string() + " could not be set up.");
    }
    set(folder_ / "pids.max", std::to_string(most_tasks));
    set(folder_ / "memory.swap.max", "0"); // absent where there is no swap
}

ControlGroup::~ControlGroup() {
    ::rmdir(folder_.c_str());
}

bool ControlGroup::limit_memory(std::uint64_t bytes) const {
    return set(folder_ / "memory.max", std::to_string(bytes));
}

bool ControlGroup::ran_out_of_memory() const {
    const std::string events = content(folder_ / "memory.events");
    return events.find("oom_kill ") != std::string::npos && events.find("oom_kill 0") == std::string::npos;
}

} // namespace warproom::node

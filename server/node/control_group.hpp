#pragma once

#include "core/home/files.hpp"

#include <cstdint>
#include <memory>

namespace warproom::node {

/// A cgroup (v2) for one worker, removed with this object.
class ControlGroup {
public:
    /// If the node has a cgroup to itself that it may divide, moves it into a part of that, and returns the
    /// folder in which to make the workers'. It must not have started a process yet.
    static std::optional<Path> prepare_delegated();

    /// Throws Failure.
    ControlGroup(const Path& delegated, int most_tasks, std::uint64_t most_bytes);
    ControlGroup(const ControlGroup&) = delete;
    ControlGroup& operator=(const ControlGroup&) = delete;
    ~ControlGroup();

    const Path& folder() const { return folder_; }
    bool limit_memory(std::uint64_t bytes) const;
    bool ran_out_of_memory() const;

private:
    Path folder_;
};

} // namespace warproom::node

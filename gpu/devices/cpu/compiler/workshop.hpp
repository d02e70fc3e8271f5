#pragma once

#include "gpu/devices/cpu/compiler/options.hpp"

#include <semaphore>

namespace warproom::gpu::cpu {

struct Step {
    bool succeeded = true;
    std::string diagnostics;
};

/// One build's scratch files and child processes. Any thread may use it.
class Workshop {
public:
    Workshop();

    Path file(std::size_t number, const std::string& kind) const {
        return folder_.path() / (std::to_string(number) + "." + kind);
    }
    /// Unlike write_file, does not wait for the disk.
    static Path write(const Path& file, const std::string& content);
    /// Waits for a free core first.
    Step run(const Path& program, const Words& arguments);

private:
    /// Puts off the end that Ctrl-C or SIGTERM asks for until it is destroyed, so that no files are left.
    struct DelayedEnd {
        DelayedEnd();
        DelayedEnd(const DelayedEnd&) = delete;
        DelayedEnd& operator=(const DelayedEnd&) = delete;
        ~DelayedEnd();
    };

    DelayedEnd delayed_end_;
    TemporaryFolder folder_;
    std::counting_semaphore<> free_cores_;
};

} // namespace warproom::gpu::cpu

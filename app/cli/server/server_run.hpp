#pragma once

#include "app/cli/launch/launcher.hpp"
#include "core/lab/language.hpp"
#include "core/protocol/job.hpp"

#include <functional>

namespace warproom::cli {

/// A run whose program executes on the node, as a job.
struct ServerRun {
    /// Its name, device, limit and whether it is exclusive; and its command, whose program is a tool of the
    /// server if it has no '/'. With `sources`, the command is what comes before the built program, if
    /// anything.
    Launch launch;
    std::vector<Path> sources;
    std::vector<std::string> flags;
    std::vector<std::string> arguments; ///< those that follow the built program
    std::vector<Path> programs;         ///< further files that are sent with their folders
    /// Any but CUDA gets a device that runs OpenCL, and reaches it through a worker.
    Language language = Language::cuda;
    bool checked = false;
    bool uses_folder = true;            ///< and stdin
    std::vector<job::File> extra_files; ///< by their paths from the current folder, as the next line's
    /// Takes out of the files that come back those that are not to be written.
    std::function<void(std::vector<job::File>&)> sift;
};

/// Takes its turn in the queue, sends the folder, builds, runs, brings back new files, and has the run
/// recorded. On a GPU a CUDA program has NVIDIA's own runtime. Returns the status to exit with.
int run_on_server(HubLink& hub, const ServerRun& what);

/// Whether this Python source imports a module that needs the GPU in its own process.
bool python_needs_gpu(const std::string& source);

} // namespace warproom::cli

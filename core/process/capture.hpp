#pragma once

#include "core/process/process.hpp"

namespace warproom {

struct Captured {
    ExitStatus status;
    std::string output;
    std::string errors;
    bool timed_out = false; ///< and so was killed
};

/// Runs a command to its end, feeding it `input` and collecting what it prints. The command's own redirects
/// are not used. Neither a full pipe nor a grandchild that keeps one open holds this up.
Captured run_and_capture(Command command, const std::string& input = {},
                         std::optional<std::chrono::milliseconds> limit = std::nullopt);

} // namespace warproom

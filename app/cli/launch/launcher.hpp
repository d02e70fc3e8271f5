#pragma once

#include "app/cli/launch/child.hpp"
#include "app/cli/launch/hub_link.hpp"

namespace warproom::cli {

struct Launch {
    Command command;
    Child::Kind kind = Child::Kind::program;
    std::string name; ///< of the run, when the command is itself the program
    DevicePreference device = DevicePreference::automatic;
    std::optional<double> time_limit_s; ///< the wait for a slot does not count
    bool exclusive = false;
    std::optional<Path> trace_file; ///< gets a copy of the timeline of the last program to end
    int gpus = 1;                   ///< how many devices each program gets
};

/// The value of --gpus. Throws WrongUsage.
int parse_gpus(const std::string& text);

/// Runs the command as the launcher of data_path.hpp: every CUDA program in it is given a device, and the
/// hub has been told how each ended by the time that this returns. Returns the status to exit with.
int launch(HubLink& hub, const Interruptions& interruptions, const Launch& what);

} // namespace warproom::cli

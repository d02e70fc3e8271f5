#pragma once

#include "app/cli/launch/child.hpp"
#include "app/cli/launch/hub_link.hpp"

namespace warproom::cli {

struct Launch {
    Command command;
    /// What the run is called when the command is itself the program. Empty for a shell.
    std::optional<std::string> name;
    DevicePreference device = DevicePreference::automatic;
    std::optional<double> time_limit_s;
    bool interactive = false;
};

/// Runs the command as the launcher of data_path.hpp: every CUDA program in it is given a device, and the
/// hub has been told how each ended by the time that this returns. Returns the status to exit with.
int launch(HubLink& hub, const Interruptions& interruptions, const Launch& what);

} // namespace warproom::cli

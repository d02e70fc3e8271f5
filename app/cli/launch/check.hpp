#pragma once

#include "app/cli/server/server_run.hpp"

namespace warproom::cli {

/// Whether this person or PC has the CPU device, whose checks explain the most.
bool has_checking_device(HubLink& hub);

/// As `launch`, for a program that was compiled with checks. Afterwards it explains what they found, on
/// stderr, and returns 1 if that includes a mistake.
int launch_checked(HubLink& hub, const Interruptions& interruptions, Launch what);
/// The same, with the program built and run on the server.
int check_on_server(HubLink& hub, ServerRun what);

/// Runs the program under compute-sanitizer, and returns 1 if that finds a mistake.
int check_on_gpu(HubLink& hub, ServerRun what);

} // namespace warproom::cli

#pragma once

#include "app/cli/launch/launcher.hpp"

namespace warproom::cli {

/// The CPU device, for `run --check`. Throws Failure if this person or PC has none.
api::BuildTarget find_checking_device(HubLink& hub);

/// As `launch`, for a program that was compiled with checks. Afterwards it explains what they found, on
/// stderr, and returns 1 if that includes a mistake.
int launch_checked(HubLink& hub, const Interruptions& interruptions, Launch what);

} // namespace warproom::cli

#pragma once

// What `warproom shell` tells its hook and its stand-ins through the environment.

namespace warproom::cli {

/// The path of `warproom`. Without it the hook does nothing.
inline constexpr const char* shell_variable = "WARPROOM_SHELL";
/// "cpu", or the GPUs' architectures as "75 90"; empty if the hub did not say.
inline constexpr const char* shell_target_variable = "WARPROOM_SHELL_TARGET";
/// Set in a shell that was opened with --exclusive.
inline constexpr const char* shell_exclusive_variable = "WARPROOM_SHELL_EXCLUSIVE";
/// The id of a process whose stand-in has handed over to the real program.
inline constexpr const char* stood_in_variable = "WARPROOM_STOOD_IN";

} // namespace warproom::cli

#pragma once

#include <stdexcept>

namespace warproom::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_wrong_usage = 2;
// `run` and `shell` pass on the program's status, so their own are ones that programs rarely use.
inline constexpr int exit_time_limit = 124;
inline constexpr int exit_not_run = 125;

constexpr int exit_by_signal(int signal) {
    return 128 + signal;
}

/// A mistake in the command line itself.
class WrongUsage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace warproom::cli

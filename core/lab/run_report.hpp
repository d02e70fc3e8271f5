#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warproom {

enum class Outcome {
    ok,
    failed,
    crashed,
    compile_error,
    gpu_fault,
    time_limit,
    memory_limit,
    cancelled,
    lab_failure,
};

/// What one witness knows of a finished run. The launcher and the node each send one, and the hub merges
/// them. An unknown figure is empty, never 0.
struct RunReport {
    Outcome outcome = Outcome::ok;
    std::optional<int> exit_code;
    std::string detail; ///< one sentence on a fault or a failure of the lab
    std::optional<double> wall_s;
    std::optional<double> queue_s;      ///< waiting for a free, warm worker
    std::optional<double> forwarding_s; ///< waiting on Warproom and the network, less the device's work
    std::optional<double> gpu_s;        ///< may overlap the program's own host time
    std::optional<std::uint64_t> calls;
    std::optional<std::uint64_t> round_trips; ///< after connecting
    std::optional<std::uint64_t> bytes_in;    ///< copied to the device
    std::optional<std::uint64_t> bytes_out;   ///< copied from the device
};

} // namespace warproom

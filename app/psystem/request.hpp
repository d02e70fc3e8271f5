#pragma once

#include "core/protocol/names.hpp"
#include "gpu/workloads/psystem/engines/engine.hpp"

namespace warproom::psystem {

enum class Task { help, run, sat, scale, check };

/// The command line of `warproom psystem`.
struct Request {
    Task task = Task::help;
    std::string file;
    DevicePreference device = DevicePreference::automatic;
    bool is_exclusive = false;
    bool uses_plain_engine = false;
    Settings settings;
    std::optional<std::uint64_t> max_steps;
    std::uint64_t shown = 0;
    std::uint64_t variables = 20;
    std::uint64_t systems = 200;
    bool json = false;
    bool traces = false;
    bool is_paced = false;
    bool emits_model = false;
};

extern const char* const help;

/// Throws cli::WrongUsage.
Request parse_request(const std::vector<std::string>& arguments);

} // namespace warproom::psystem

#pragma once

// What `warproom psystem` does once an engine is chosen. The CUDA program shares it.

#include "app/psystem/request.hpp"
#include "gpu/workloads/psystem/engines/cross_check.hpp"

namespace warproom::psystem {

struct Model {
    System system;
    std::optional<int> variables; ///< of the formula, if it was made from one
    std::vector<std::string> warnings;
    double read_s = 0;
};

/// The file of `run` or `sat`. Throws Failure.
Model read_model(const Request& request);

struct Simulator {
    std::string device;
    EngineMaker make;
};

/// Reads the file too, unless `model` is given.
void carry_out(const Request& request, const Simulator& simulator, std::optional<Model> model = std::nullopt);

/// Parses the command line, sees to --help and --emit, and turns what `perform` throws into an exit status.
int run_command(const std::vector<std::string>& arguments,
                const std::function<void(const Request&)>& perform);

} // namespace warproom::psystem

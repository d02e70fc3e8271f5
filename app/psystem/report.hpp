#pragma once

#include "app/psystem/tasks.hpp"
#include "app/terminal/output.hpp"

namespace warproom::psystem {

/// Where a simulation stands, for stdout.
struct Report {
    const Model& model;
    Engine& engine;
    std::string device;
    std::uint64_t shown = 0; ///< membranes
    double set_up_s = 0;
    double simulation_s = 0;

    std::string json(bool with_census) const;
    void print() const;
};

/// "1 step", "65,537 membranes"
std::string counted(std::uint64_t number, const std::string& noun);
std::string milliseconds(double seconds);

} // namespace warproom::psystem

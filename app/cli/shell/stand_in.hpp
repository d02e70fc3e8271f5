#pragma once

#include <string>
#include <vector>

namespace warproom::cli {

/// Does, for the lab, what a program was started to do inside `warproom shell`: nvcc, a linker, Python or one
/// of NVIDIA's tools. Takes the program's file and then its arguments, its own name first. Returns the exit
/// status.
int stand_in(const std::vector<std::string>& arguments);

} // namespace warproom::cli

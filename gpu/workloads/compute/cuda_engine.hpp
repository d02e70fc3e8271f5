#pragma once

#include "gpu/workloads/compute/service.hpp"

namespace warproom::compute {

/// On the current device of the CUDA runtime that the program has: a GPU, or the CPU device.
std::unique_ptr<Engine> make_cuda_engine(const Placed& placed);

/// A user's kernel, compiled and loaded for as long as the process lives.
struct CudaOperation {
    const void* kernel = nullptr;
    std::vector<Parameter> parameters;
};
/// The architecture is 90 for sm_90, and 0 for the CPU device.
CudaOperation load_cuda_operation(const std::string& name, const std::string& source, int architecture,
                                  const std::string& warproom);

} // namespace warproom::compute

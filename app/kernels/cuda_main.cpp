#include "gpu/workloads/compute/cuda_engine.hpp"

int main(int argc, char** argv) {
    return warproom::compute::serve_engine(argc, argv, warproom::compute::make_cuda_engine);
}

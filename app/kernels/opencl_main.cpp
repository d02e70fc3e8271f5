#include "gpu/workloads/compute/opencl/opencl_engine.hpp"

int main(int argc, char** argv) {
    using namespace warproom::compute;
    return serve_engine(argc, argv, [](const Placed& placed) { return make_opencl_engine(placed); });
}

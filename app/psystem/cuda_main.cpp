// The program that `warproom psystem` gives to `warproom run`. It takes the same arguments.

#include "app/psystem/tasks.hpp"
#include "gpu/workloads/psystem/cuda/cuda_engine.hpp"

int main(int argc, char** argv) {
    using namespace warproom::psystem;
    return run_command({argv + 1, argv + argc}, [](const Request& request) {
        carry_out(request, {open_cuda_device(), make_cuda_engine});
    });
}

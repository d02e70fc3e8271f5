// The host's side: builds life.cl, runs it on one board and prints the result. Changes to this file do not
// count, but read it: every OpenCL program takes these five steps.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <warproom/harness.hpp>

#include <fstream>
#include <string>
#include <utility>

namespace {

/// A work-group is `side` by `side` work-items. life.cl has the same number.
constexpr std::size_t side = 8;

void require(cl_int status, const char* what) {
    if (status != CL_SUCCESS) {
        std::fprintf(stderr, "%s failed with OpenCL error %d.\n", what, status);
        std::exit(1);
    }
}

std::size_t in_whole_groups(std::size_t count) {
    return (count + side - 1) / side * side;
}

/// The device's own compiler builds the source, as the program runs.
cl_kernel build_kernel(cl_context context, cl_device_id device) {
    std::string source;
    std::getline(std::ifstream("life.cl"), source, '\0');
    source = "#line 1 \"life.cl\"\n" + source;
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
    require(status, "Taking life.cl");
    status = clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    if (status != CL_SUCCESS) {
        std::size_t size = 0;
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
        std::string log(size, '\0');
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
        std::fputs(log.c_str(), stderr);
    }
    require(status, "Building life.cl");
    cl_kernel kernel = clCreateKernel(program, "next_generation", &status);
    require(status, "Finding the kernel next_generation");
    clReleaseProgram(program);
    return kernel;
}

/// A small board is drawn, with '?' for a cell that is neither 0 nor 1.
void show(std::FILE* to, const char* name, const std::vector<cl_uchar>& cells, std::size_t width) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
        if (index % width == 0) {
            std::fprintf(to, "%s row %2zu:", name, index / width);
        }
        std::fputs(cells[index] == 0 ? " ." : cells[index] == 1 ? " #" : " ?", to);
        std::fputs((index + 1) % width == 0 ? "\n" : "", to);
    }
}

} // namespace

int main(int argc, char** argv) {
    const harness::Arguments given(
        argc, argv, {{"width", 5, 3, 16384}, {"height", 5, 3, 16384}, {"steps", 1}, {"seed", 1}});
    const cl_int width = given["width"];
    const cl_int height = given["height"];
    const std::size_t count = static_cast<std::size_t>(width) * height;
    const bool is_small = count <= 600;
    std::vector<cl_uchar> cells = harness::Numbers(given["seed"]).many<cl_uchar>(count, 0, 2);
    for (cl_uchar& cell : cells) {
        cell = cell == 0 ? 1 : 0;
    }
    if (is_small) {
        show(stderr, "before", cells, width);
    }

    // 1. Take a device, and make a context and a queue for it.
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_int status = CL_SUCCESS;
    require(clGetPlatformIDs(1, &platform, nullptr), "Finding a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr), "Taking a device");
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    require(status, "Making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "Making a queue");

    // 2. Build the kernel.
    cl_kernel kernel = build_kernel(context, device);

    // 3. Make two boards. Each has room to spare, to catch what a work-item outside the board writes.
    const std::size_t range[]{in_whole_groups(width), in_whole_groups(height)};
    const std::size_t group[]{side, side};
    std::vector<cl_uchar> memory(range[0] * range[1] + side, harness::unwritten_byte);
    const auto new_board = [&] {
        cl_mem board = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, memory.size(), memory.data(), &status);
        require(status, "Allocating a board");
        return board;
    };
    cl_mem now = new_board();
    cl_mem next = new_board();
    require(clEnqueueWriteBuffer(queue, now, CL_TRUE, 0, count, cells.data(), 0, nullptr, nullptr),
            "The copy in");

    // 4. Queue a launch for each generation. The queue runs them in order, so nothing waits here.
    for (long long step = 0; step < given["steps"]; ++step) {
        require(clSetKernelArg(kernel, 0, sizeof now, &now), "Passing 'now'");
        require(clSetKernelArg(kernel, 1, sizeof next, &next), "Passing 'next'");
        require(clSetKernelArg(kernel, 2, sizeof width, &width), "Passing 'width'");
        require(clSetKernelArg(kernel, 3, sizeof height, &height), "Passing 'height'");
        require(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, range, group, 0, nullptr, nullptr),
                "A launch");
        std::swap(now, next);
    }

    // 5. Read the result, which waits for all of them.
    require(clEnqueueReadBuffer(queue, now, CL_TRUE, 0, memory.size(), memory.data(), 0, nullptr, nullptr),
            "A kernel, or the copy out,");
    for (std::size_t index = count; index < memory.size(); ++index) {
        if (memory[index] != harness::unwritten_byte) {
            std::fprintf(stderr, "Something wrote to next[%zu], but the board has %zu cells.\n", index,
                         count);
            return 1;
        }
    }
    memory.resize(count);
    is_small ? show(stdout, "after", memory, width) : harness::print("after", memory);

    clReleaseMemObject(now);
    clReleaseMemObject(next);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

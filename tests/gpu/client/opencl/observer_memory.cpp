#include "observer.hpp"

#include <numeric>

namespace {

using std::size_t;

void observe_buffers(const Bench& bench) {
    cl_context context = bench.context;
    cl_int status = 0;
    int word = 0;
    SEE_MADE(clCreateBuffer(context, 0, 0, nullptr, &status));
    SEE_MADE(clCreateBuffer(context, 0, size_t{1} << 50, nullptr, &status));
    SEE_MADE(clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, 4, nullptr, &status));
    SEE_MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word, &status));
    SEE_MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, nullptr, &status));
    SEE_MADE(clCreateBuffer(context, 0, 4, &word, &status));

    cl_mem whole = bench.buffer_of(counting(1024), CL_MEM_READ_ONLY);
    const auto part_of = [&](cl_mem buffer, cl_mem_flags flags, cl_buffer_region region) {
        return clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    };
    cl_mem part = part_of(whole, 0, {1024, 512});
    SEE(bench.digest(part));
    SEE(info<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS));
    SEE(info<size_t>(clGetMemObjectInfo, part, CL_MEM_OFFSET));
    SEE(info<char>(clGetMemObjectInfo, part, CL_MEM_SIZE));
    SEE_MADE(part_of(whole, 0, {4, 512}));
    SEE_MADE(part_of(whole, 0, {1024, 4096}));
    SEE_MADE(part_of(whole, 0, {0, 0}));
    SEE_MADE(part_of(whole, CL_MEM_WRITE_ONLY, {0, 4}));
    SEE_MADE(part_of(part, 0, {0, 4}));
    word = 7;
    SEE(clEnqueueFillBuffer(bench.queue, part, &word, 4, 8, 64, 0, nullptr, nullptr));
    SEE(clEnqueueFillBuffer(bench.queue, part, &word, 3, 0, 63, 0, nullptr, nullptr));
    SEE(clEnqueueFillBuffer(bench.queue, part, &word, 4, 2, 64, 0, nullptr, nullptr));
    SEE(clEnqueueFillBuffer(bench.queue, part, &word, 4, 0, 516, 0, nullptr, nullptr));
    SEE(bench.digest(whole));
    clReleaseMemObject(whole);
    SEE(bench.digest(part));

    static int order = 0;
    cl_mem brief = clCreateBuffer(context, 0, 4, nullptr, nullptr);
    clSetMemObjectDestructorCallback(brief, [](cl_mem, void*) { order = order * 10 + 1; }, nullptr);
    clSetMemObjectDestructorCallback(brief, [](cl_mem, void*) { order = order * 10 + 2; }, nullptr);
    clReleaseMemObject(brief);
    SEE(order);
}

void observe_transfers(const Bench& bench) {
    cl_command_queue queue = bench.queue;
    // Several chunks, and a last one that is not whole.
    std::vector<int> host = counting(1'500'001);
    const size_t size = host.size() * sizeof(int);
    cl_mem one = bench.buffer_of(host);
    cl_mem other = bench.buffer_of(std::vector<int>(host.size()));
    std::vector<int> between(host.size());
    SEE(clEnqueueReadBuffer(queue, one, CL_FALSE, 4, size - 4, between.data(), 0, nullptr, nullptr));
    SEE(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, size, between.data(), 0, nullptr, nullptr));
    SEE(bench.digest(other));
    SEE(clEnqueueCopyBuffer(queue, one, other, 400, 800, 4000, 0, nullptr, nullptr));
    SEE(clEnqueueCopyBuffer(queue, other, other, 0, 4000, 4000, 0, nullptr, nullptr));
    SEE(clEnqueueCopyBuffer(queue, other, other, 0, 400, 4000, 0, nullptr, nullptr));
    SEE(clEnqueueCopyBuffer(queue, one, other, 4, 0, size, 0, nullptr, nullptr));
    SEE(clEnqueueReadBuffer(queue, one, CL_TRUE, 4, size, host.data(), 0, nullptr, nullptr));
    SEE(clEnqueueReadBuffer(queue, one, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr));
    SEE(clEnqueueReadBuffer(queue, nullptr, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr));
    SEE(clEnqueueReadBuffer(queue, one, CL_TRUE, 0, 4, host.data(), 1, nullptr, nullptr));
    cl_mem hidden = bench.buffer_of({1}, CL_MEM_HOST_NO_ACCESS);
    SEE(bench.digest(hidden));
    SEE(clEnqueueWriteBuffer(queue, hidden, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr));
    SEE(Bench().digest(one));
    SEE(clEnqueueMigrateMemObjects(queue, 1, &one, 0, 0, nullptr, nullptr));

    const size_t origin[]{8, 2, 1};
    const size_t corner[]{4, 1, 0};
    const size_t region[]{3000, 400, 2};
    const size_t row = 4000;
    SEE(clEnqueueWriteBufferRect(queue, other, CL_TRUE, origin, corner, region, row, row * 450, 3200,
                                 3200 * 410, host.data(), 0, nullptr, nullptr));
    SEE(clEnqueueReadBufferRect(queue, other, CL_TRUE, corner, origin, region, row, 0, 3400, 0,
                                between.data(), 0, nullptr, nullptr));
    SEE(Bench::digest(between));
    SEE(clEnqueueCopyBufferRect(queue, other, one, origin, corner, region, row, 0, 3600, 0, 0, nullptr,
                                nullptr));
    SEE(bench.digest(one));
    SEE(clEnqueueReadBufferRect(queue, one, CL_TRUE, origin, corner, region, 100, 0, 0, 0, host.data(), 0,
                                nullptr, nullptr));
    SEE(clEnqueueReadBufferRect(queue, one, CL_TRUE, origin, corner, region, 10 * row, 0, 0, 0, host.data(),
                                0, nullptr, nullptr));
}

void observe_mapping(const Bench& bench) {
    cl_int status = 0;
    const auto map = [&](cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
        return static_cast<int*>(clEnqueueMapBuffer(bench.queue, buffer, CL_TRUE, flags, offset, size, 0,
                                                    nullptr, nullptr, &status));
    };
    const auto unmap = [&](cl_mem buffer, void* mapped) {
        return clEnqueueUnmapMemObject(bench.queue, buffer, mapped, 0, nullptr, nullptr);
    };
    std::vector<int> host = counting(1024);
    cl_mem used = clCreateBuffer(bench.context, CL_MEM_USE_HOST_PTR, 4096, host.data(), nullptr);
    for (cl_mem buffer : {used, bench.buffer_of(host, CL_MEM_ALLOC_HOST_PTR | CL_MEM_HOST_WRITE_ONLY)}) {
        int* mapped = map(buffer, CL_MAP_WRITE, 400, 800);
        SEE(mapped == &host[100]);
        SEE(mapped[5]);
        SEE(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT));
        mapped[6] = -1;
        SEE(unmap(buffer, mapped + 1));
        SEE(unmap(buffer, mapped));
        mapped = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, 8);
        mapped[0] = mapped[1] = 9;
        SEE(unmap(buffer, mapped));
        SEE_MADE(map(buffer, CL_MAP_WRITE, 4000, 800));
        SEE_MADE(map(buffer, CL_MAP_READ, 0, 8));
        cl_mem copy = clCreateBuffer(bench.context, 0, 4096, nullptr, nullptr);
        clEnqueueCopyBuffer(bench.queue, buffer, copy, 0, 0, 4096, 0, nullptr, nullptr);
        SEE(bench.digest(copy));
    }
}

} // namespace

std::vector<int> counting(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

void observe_memory(const Bench& bench) {
    observe_buffers(bench);
    observe_transfers(bench);
    observe_mapping(bench);
}

#include "gpu/workloads/compute/cuda_engine.hpp"

#include "gpu/workloads/sort/sort.hpp"

namespace warproom::compute {
namespace {

void check(cudaError_t error, Reason reason = Reason::ended) {
    if (error == cudaSuccess) {
        return;
    }
    cudaGetLastError();
    if (error == cudaErrorMemoryAllocation) {
        throw DeviceFailure(Reason::out_of_memory,
                            "The device has too little memory left for this run. Use a "
                            "smaller input, or close some buffers.");
    }
    throw DeviceFailure(reason, std::string("CUDA reported: ") + cudaGetErrorString(error) + ".");
}

template <class Type>
Type* pointer(Memory memory) {
    return reinterpret_cast<Type*>(memory);
}

class CudaEngine : public Engine {
public:
    explicit CudaEngine(Placed placed) : placed_(std::move(placed)) {
        check(cudaGetDeviceProperties(&properties_, 0), Reason::unavailable);
        check(cudaEventCreate(&start_));
        check(cudaEventCreate(&end_));
    }

    Description describe() override { return {Backend::cuda, placed_.label, properties_.name}; }

    Memory allocate(std::size_t bytes) override {
        void* start = nullptr;
        check(cudaMalloc(&start, bytes));
        check(cudaMemset(start, 0, bytes));
        return Memory{reinterpret_cast<std::uint64_t>(start)};
    }
    void release(Memory memory) override { check(cudaFree(pointer<void>(memory))); }
    void write(Memory memory, std::size_t offset, std::span<const std::byte> from) override {
        check(cudaMemcpy(pointer<char>(memory) + offset, from.data(), from.size(), cudaMemcpyHostToDevice));
    }
    void read(Memory memory, std::size_t offset, std::span<std::byte> into) override {
        check(cudaMemcpy(into.data(), pointer<char>(memory) + offset, into.size(), cudaMemcpyDeviceToHost));
    }

    double sort(Element element, Memory keys, std::uint32_t count) override {
        return seconds_of([&] { sort_with_cuda(pointer<int>(keys), count, element == Element::float32); });
    }
    double multiply(Element element, Memory a, Memory b, Memory c, Shape shape) override {
        const int processors = properties_.multiProcessorCount;
        return seconds_of([&] {
            element == Element::float32 ? multiply_with_cuda(pointer<float>(a), pointer<float>(b),
                                                             pointer<float>(c), shape, processors)
                                        : multiply_with_cuda(pointer<double>(a), pointer<double>(b),
                                                             pointer<double>(c), shape, processors);
        });
    }

    Compiled compile(const std::string& name, const std::string& source) override {
#ifdef WARPROOM_CPU_DEVICE
        const int architecture = 0;
#else
        const int architecture = properties_.major * 10 + properties_.minor;
#endif
        const CudaOperation operation = load_cuda_operation(name, source, architecture, placed_.warproom);
        cudaFuncAttributes attributes;
        if (const cudaError_t error = cudaFuncGetAttributes(&attributes, operation.kernel);
            error != cudaSuccess) {
            cudaGetLastError();
            check(cudaDeviceSynchronize());
            throw DeviceFailure(Reason::does_not_compile,
                                name + " is not a kernel that the device can run (" +
                                    cudaGetErrorString(error) + "). Declare it __global__.");
        }
        return {Kernel{reinterpret_cast<std::uint64_t>(operation.kernel)}, operation.parameters};
    }

    double launch(Kernel kernel, const Range& range, const std::vector<Value>& values) override {
        constexpr std::array<std::uint32_t, 3> usual[]{{256, 1, 1}, {16, 16, 1}, {8, 8, 4}};
        const auto& group = range.group[0] != 0 ? range.group : usual[range.dimensions - 1];
        const auto groups = [&](int axis) { return (range.size[axis] - 1) / group[axis] + 1; };
        std::vector<void*> places;
        for (const Value& value : values) {
            places.push_back(
                const_cast<void*>(std::visit([](const auto& held) -> const void* { return &held; }, value)));
        }
        return seconds_of([&] {
            const cudaError_t error =
                cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(groups(0), groups(1), groups(2)),
                                 dim3(group[0], group[1], group[2]), places.data(), 0, nullptr);
            if (error != cudaSuccess) {
                cudaGetLastError();
                check(cudaDeviceSynchronize());
                throw DeviceFailure(Reason::refused,
                                    std::string("The device cannot launch that (") +
                                        cudaGetErrorString(error) +
                                        "). A group has at most 1024 threads, and a range at "
                                        "most 65535 groups in its second and third dimensions.");
            }
        });
    }

private:
    template <class Work>
    double seconds_of(const Work& work) {
        check(cudaEventRecord(start_));
        work();
        check(cudaGetLastError());
        check(cudaEventRecord(end_));
        check(cudaEventSynchronize(end_));
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start_, end_));
        return milliseconds / 1e3;
    }

    Placed placed_;
    cudaDeviceProp properties_{};
    cudaEvent_t start_ = nullptr;
    cudaEvent_t end_ = nullptr;
};

} // namespace

std::unique_ptr<Engine> make_cuda_engine(const Placed& placed) {
    return std::make_unique<CudaEngine>(placed);
}

} // namespace warproom::compute

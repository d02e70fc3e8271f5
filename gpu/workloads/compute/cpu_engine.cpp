#include "core/process/parallel.hpp"
#include "gpu/workloads/compute/engine.hpp"
#include "gpu/workloads/sort/sort.hpp"

#include <algorithm>
#include <chrono>
#include <map>

namespace warproom::compute {
namespace {

template <class Work>
auto with_memory(const Work& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        throw DeviceFailure(
            Reason::out_of_memory,
            "This machine has too little free memory. Use a smaller input, or close some buffers.");
    }
}

template <class Work>
double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    with_memory(work);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class CpuEngine : public Engine {
public:
    Description describe() override {
        const unsigned cores = usable_cores();
        return {Backend::cpu, "this PC", std::to_string(cores) + (cores == 1 ? " core" : " cores")};
    }

    Memory allocate(std::size_t bytes) override {
        const Memory memory{++last_};
        with_memory([&] { blocks_.try_emplace(memory, bytes); });
        return memory;
    }
    void release(Memory memory) override { blocks_.erase(memory); }
    void write(Memory memory, std::size_t offset, std::span<const std::byte> from) override {
        std::ranges::copy(from, start<std::byte>(memory) + offset);
    }
    void read(Memory memory, std::size_t offset, std::span<std::byte> into) override {
        std::copy_n(start<std::byte>(memory) + offset, into.size(), into.data());
    }

    double sort(Element element, Memory keys, std::uint32_t count) override {
        return seconds_of([&] { sort_on_cpu(start<int>(keys), count, element == Element::float32); });
    }
    double multiply(Element element, Memory a, Memory b, Memory c, Shape shape) override {
        return seconds_of([&] {
            element == Element::float32
                ? multiply_on_cpu(start<float>(a), start<float>(b), start<float>(c), shape)
                : multiply_on_cpu(start<double>(a), start<double>(b), start<double>(c), shape);
        });
    }

    Compiled compile(const std::string& /*name*/, const std::string& /*source*/) override {
        throw no_kernels();
    }
    double launch(Kernel /*kernel*/, const Range& /*range*/, const std::vector<Value>& /*values*/) override {
        throw no_kernels();
    }

private:
    static DeviceFailure no_kernels() {
        return {Reason::unavailable,
                "The CPU back end only sorts and multiplies. For an operation of your own, "
                "open a device with the OpenCL or the CUDA back end."};
    }
    template <class Type>
    Type* start(Memory memory) {
        return reinterpret_cast<Type*>(blocks_.at(memory).data());
    }

    std::map<Memory, std::vector<std::byte>> blocks_;
    std::uint64_t last_ = 0;
};

} // namespace

std::unique_ptr<Engine> make_cpu_engine() {
    return std::make_unique<CpuEngine>();
}

} // namespace warproom::compute

#include "gpu/devices/cuda/cuda_device.hpp"

#include "gpu/devices/cuda/arrays.hpp"
#include "gpu/devices/cuda/cuda_streams.hpp"
#include "gpu/devices/cuda/modules.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace warproom::gpu {
namespace {

constexpr const char* action = "The GPU could not be opened";

/// The driver does not say what a context holds beside its stacks. This is what one does on an H100.
constexpr std::uint64_t context_bytes = std::uint64_t{262} << 20;

ProgressMarks::Kind kind_of(KernelId kernel, const LaunchShape& shape) {
    std::size_t kind = static_cast<std::size_t>(kernel);
    boost::hash_combine(kind, shape.grid);
    boost::hash_combine(kind, shape.block);
    return kind;
}

class CudaDevice final : public CudaStreams {
public:
    /// In the current context.
    CudaDevice(const Driver& driver, CUdevice device)
        : CudaStreams(driver), driver_(driver), device_(device), modules_(driver), arrays_(driver) {
        driver_.require(driver_.cuCtxGetLimit(&initial_stack_size_, CU_LIMIT_STACK_SIZE), action);
        driver_.require(driver_.cuStreamCreate(&zeroing_stream_, CU_STREAM_NON_BLOCKING), action);
        CUdeviceptr heap = 0;
        driver_.require(driver_.cuMemAddressReserve(&heap, heap_size, heap_page, heap_start, 0), action);
        if (heap != heap_start) {
            throw Failure(Cause::no_device, "The GPU's driver would not reserve Warproom's address range.");
        }
        // The first mapping and the first fill are slow; no run should pay for them.
        driver_.require(static_cast<CUresult>(map(heap_start, heap_page)), action);
        driver_.require(static_cast<CUresult>(unmap(heap_start)), action);
        // Half of a context is stacks. Without them, twice as many workers can wait for a first run.
        is_asleep_ = driver_.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 0) == CUDA_SUCCESS;
    }

    DeviceFacts facts() override {
        const DeviceDescription description = driver_.describe(device_);
        DeviceFacts facts{.name = description.name, .memory_bytes = description.memory_bytes};
        driver_.cuDeviceGetUuid(reinterpret_cast<CUuuid*>(facts.uuid.data()), device_);
        driver_.cuDriverGetVersion(&facts.driver_version);
        for (int attribute = 0; attribute < cudaDevAttrMax; ++attribute) {
            facts.attributes.push_back(driver_.attribute(device_, attribute));
        }
        return facts;
    }

    Status memory_info(MemoryInfo& info) override {
        return status_of(driver_.cuMemGetInfo(&info.free, &info.total));
    }

    std::string fault_detail() override { return {}; }

    std::uint64_t own_bytes() override { return is_asleep_ ? context_bytes : awake_bytes(); }
    std::uint64_t awake_bytes() override { return context_bytes + stacks_of(initial_stack_size_); }

    Status wake() override {
        return std::exchange(is_asleep_, false)
                   ? status_of(driver_.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, initial_stack_size_))
                   : cudaSuccess;
    }

    Status map(Address address, std::uint64_t size) override {
        const CUmemLocation location{CU_MEM_LOCATION_TYPE_DEVICE, device_};
        const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
        CUmemGenericAllocationHandle memory = 0;
        if (const CUresult created = driver_.cuMemCreate(&memory, size, &properties, 0)) {
            return status_of(created);
        }
        CUresult result = driver_.cuMemMap(address, size, 0, memory, 0);
        driver_.cuMemRelease(memory); // the mapping keeps it
        if (result != CUDA_SUCCESS) {
            return status_of(result);
        }
        result = open_and_zero(address, size, location);
        if (result != CUDA_SUCCESS) {
            driver_.cuMemUnmap(address, size);
            return status_of(result);
        }
        mappings_[address] = size;
        return cudaSuccess;
    }

    Status unmap(Address address) override {
        if (const Status status = synchronize()) {
            return status;
        }
        const auto mapping = mappings_.extract(address);
        return mapping ? status_of(driver_.cuMemUnmap(address, mapping.mapped())) : cudaErrorInvalidValue;
    }

    std::span<std::byte> allocate_staging(std::size_t size) override {
        void* memory = nullptr;
        driver_.require(driver_.cuMemHostAlloc(&memory, size, 0), "Pinned memory could not be allocated");
        return {static_cast<std::byte*>(memory), size};
    }

    Status upload(Address to, ByteView staged, StreamId stream) override {
        return queue(stream, [&](CUstream on) {
            return driver_.cuMemcpyHtoDAsync(to, staged.data(), staged.size(), on);
        });
    }

    Status download(std::span<std::byte> staged, Address from, StreamId stream) override {
        return queue(stream, [&](CUstream on) {
            return driver_.cuMemcpyDtoHAsync(staged.data(), from, staged.size(), on);
        });
    }

    Status copy(Address to, Address from, std::uint64_t size, StreamId stream) override {
        return queue_marked(size, stream,
                            [&](CUstream on) { return driver_.cuMemcpyDtoDAsync(to, from, size, on); });
    }

    Status fill(Address to, std::uint8_t value, std::uint64_t size, StreamId stream) override {
        return queue_marked(size, stream,
                            [&](CUstream on) { return driver_.cuMemsetD8Async(to, value, size, on); });
    }

    Status copy_box(const BoxPlace& to, const BoxPlace& from, const Box& box, StreamId stream) override {
        return queue_marked(box.row_bytes * box.rows * box.slices, stream,
                            [&](CUstream on) { return arrays_.copy(to, from, box, on); });
    }

    Status fill_box(const BoxPlace& to, std::uint8_t value, const Box& box, StreamId stream) override {
        return for_each_row({.slices = box.slices}, [&](std::uint64_t slice, std::uint64_t) {
            return queue_marked(box.row_bytes * box.rows, stream, [&](CUstream on) {
                return driver_.cuMemsetD2D8Async(to.start_of(slice, 0), to.pitch, value, box.row_bytes,
                                                 box.rows, on);
            });
        });
    }

    Status create_array(ArrayId array, const ArrayShape& shape) override {
        return arrays_.create(array, shape, zeroing_stream_);
    }

    Status destroy_array(ArrayId array) override {
        const Status status = synchronize();
        return status != cudaSuccess ? status : arrays_.destroy(array);
    }

    Status create_texture(std::uint64_t& texture, const TextureSource& source,
                          const Sampling& sampling) override {
        return arrays_.create_texture(texture, source, sampling);
    }

    Status create_surface(std::uint64_t& surface, ArrayId array) override {
        return arrays_.create_surface(surface, array);
    }

    Status destroy_texture(std::uint64_t texture) override { return arrays_.destroy_texture(texture); }
    Status destroy_surface(std::uint64_t surface) override { return arrays_.destroy_surface(surface); }

    Status load_module(ModuleId module, ByteView image) override { return modules_.load(module, image); }

    Status find_kernel(KernelFacts& facts, KernelId kernel, ModuleId module,
                       const std::string& name) override {
        const Status status = modules_.find_kernel(facts, kernel, module, name);
        facts.stack_bytes = stack_bytes(facts.local_bytes);
        return status;
    }

    Status find_variable(Variable& variable, ModuleId module, const std::string& name) override {
        return modules_.find_variable(variable, module, name);
    }

    Status set_kernel_attribute(KernelId kernel, std::uint32_t attribute, std::int32_t value) override {
        return modules_.set_attribute(kernel, attribute, value);
    }

    Status occupancy(std::int32_t& blocks, KernelId kernel, std::uint32_t threads,
                     std::uint32_t dynamic_shared_bytes) override {
        return modules_.occupancy(blocks, kernel, threads, dynamic_shared_bytes);
    }

    Status launch(KernelId kernel, const LaunchShape& shape, StreamId stream, ByteView arguments) override {
        return queue_marked(kind_of(kernel, shape), stream,
                            [&](CUstream on) { return modules_.launch(kernel, shape, on, arguments); });
    }

    Status launch_with(const LaunchOptions& options, KernelId kernel, const LaunchShape& shape,
                       StreamId stream, ByteView arguments) override {
        return queue_marked(kind_of(kernel, shape), stream, [&](CUstream on) {
            return modules_.launch_with(options, kernel, shape, on, arguments);
        });
    }

    bool holds(Address address, std::uint64_t size) const override {
        // The GPU itself faults on a part of the heap that is not mapped.
        const std::uint64_t offset = address - heap_start;
        return (offset < heap_size && size <= heap_size - offset) || modules_.holds(address, size);
    }

    Status queue_library_work(StreamId stream, std::uint64_t kind, const std::vector<Variable>& /*written*/,
                              const std::function<Status(void*)>& run) override {
        return queue_marked(kind, stream, run);
    }

    Status get_limit(std::uint64_t& value, std::uint32_t limit) override {
        return limit < CU_LIMIT_MAX ? status_of(driver_.cuCtxGetLimit(&value, static_cast<CUlimit>(limit)))
                                    : cudaErrorUnsupportedLimit;
    }

    Status set_limit(std::uint32_t limit, std::uint64_t value) override {
        if (limit > CU_LIMIT_MALLOC_HEAP_SIZE) {
            return cudaErrorUnsupportedLimit;
        }
        std::uint64_t before = 0;
        if (const Status status = get_limit(before, limit)) {
            return status;
        }
        initial_limits_.try_emplace(static_cast<CUlimit>(limit), before);
        return status_of(driver_.cuCtxSetLimit(static_cast<CUlimit>(limit), value));
    }

    std::uint64_t stack_bytes(std::uint64_t size) const override {
        return stacks_of(size - std::min(size, initial_stack_size_));
    }

    Status wipe() override {
        if (const Status status = synchronize()) {
            return status;
        }
        FirstFailure check;
        check(clear_streams());
        check(arrays_.clear());
        for (const auto& [address, size] : std::exchange(mappings_, {})) {
            check(driver_.cuMemUnmap(address, size));
        }
        check(modules_.clear());
        // Once a kernel has used the heap or printf, the driver refuses to change their sizes.
        std::erase_if(initial_limits_, [&](const auto& limit) {
            return driver_.cuCtxSetLimit(limit.first, limit.second) == CUDA_SUCCESS;
        });
        return check.status;
    }

    bool is_reusable() override {
        // A kernel that needed a larger stack has left the context larger. One that called malloc may have
        // left the device heap in use, and the driver tells of that only by refusing to set its size.
        std::size_t stack_size = 0;
        std::size_t heap_limit = 0;
        const bool is_clean = initial_limits_.empty() &&
                              driver_.cuCtxGetLimit(&stack_size, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS &&
                              stack_size == initial_stack_size_ &&
                              driver_.cuCtxGetLimit(&heap_limit, CU_LIMIT_MALLOC_HEAP_SIZE) == CUDA_SUCCESS &&
                              driver_.cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, heap_limit) == CUDA_SUCCESS;
        is_asleep_ = is_clean && driver_.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 0) == CUDA_SUCCESS;
        return is_clean;
    }

private:
    CUresult open_and_zero(Address address, std::uint64_t size, CUmemLocation location) const {
        const CUmemAccessDesc access{location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
        if (const CUresult result = driver_.cuMemSetAccess(address, size, &access, 1)) {
            return result;
        }
        if (const CUresult result = driver_.cuMemsetD8Async(address, 0, size, zeroing_stream_)) {
            return result;
        }
        return driver_.cuStreamSynchronize(zeroing_stream_);
    }

    /// There is a stack for every thread that the device can run at once.
    std::uint64_t stacks_of(std::uint64_t size) const {
        return size * driver_.attribute(device_, cudaDevAttrMultiProcessorCount) *
               driver_.attribute(device_, cudaDevAttrMaxThreadsPerMultiProcessor);
    }

    const Driver& driver_;
    CUdevice device_;
    Modules modules_;
    Arrays arrays_;
    std::size_t initial_stack_size_ = 0;
    bool is_asleep_ = false;
    CUstream zeroing_stream_ = nullptr;
    std::map<Address, std::uint64_t> mappings_;
    std::map<CUlimit, std::uint64_t> initial_limits_; ///< of those that the run has changed
};

} // namespace

std::unique_ptr<Device> open_cuda_device(const std::string& key) {
    // The driver then starts only this GPU.
    ::setenv("CUDA_VISIBLE_DEVICES", key.c_str(), 1);
    const Driver& driver = Driver::get();
    CUdevice device = 0;
    driver.require(driver.cuDeviceGet(&device, 0), "The GPU could not be found");
    // Yielding answers as fast as spinning does, and lets a class's workers share the server's cores.
    driver.require(driver.cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_YIELD), action);
    CUcontext context = nullptr;
    driver.require(driver.cuDevicePrimaryCtxRetain(&context, device), action);
    driver.require(driver.cuCtxSetCurrent(context), action);
    return std::make_unique<CudaDevice>(driver, device);
}

} // namespace warproom::gpu

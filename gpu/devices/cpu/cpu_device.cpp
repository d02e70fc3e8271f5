#include "gpu/devices/cpu/cpu_device.hpp"

#include "gpu/devices/cpu/checker/checker.hpp"
#include "gpu/devices/cpu/core_pool.hpp"
#include "gpu/devices/cpu/cpu_facts.hpp"
#include "gpu/devices/cpu/kernel.hpp"
#include "gpu/devices/cpu/limits.hpp"
#include "gpu/devices/cpu/memory.hpp"
#include "gpu/devices/cpu/module.hpp"
#include "gpu/devices/cpu/streams.hpp"

#include <algorithm>
#include <chrono>

namespace warproom::gpu::cpu {
namespace {

/// Up to this size, a copy on an idle device is done sooner than it could be handed to the queue's thread.
constexpr std::uint64_t most_immediate_bytes = 1 << 20;

/// From the box's first byte to its last. Empty if its rows overlap, or it could fit no memory.
std::optional<std::uint64_t> extent_of(const BoxPlace& place, const Box& box) {
    const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
    const double last_row = real(box.slices - 1) * real(place.slice_rows) + real(box.rows - 1);
    const double extent = last_row * real(place.pitch) + real(box.row_bytes);
    const bool overlaps =
        (last_row > 0 && place.pitch < box.row_bytes) || (box.slices > 1 && place.slice_rows < box.rows);
    return overlaps || extent > real(heap_size) ? std::nullopt
                                                : std::optional(static_cast<std::uint64_t>(extent));
}

void move_now(void* to, const void* from, std::uint64_t size, Checker* checker) {
    if (size != 0) {
        std::memmove(to, from, size);
    }
    if (checker != nullptr) {
        checker->note_copy(reinterpret_cast<Address>(to), reinterpret_cast<Address>(from), size);
    }
}

class CpuDevice final : public Device {
public:
    explicit CpuDevice(const DeviceDescription& description)
        : facts_(facts_of(description)), heap_(description.memory_bytes), cores_(description.processors) {}

    ~CpuDevice() override { cores_.stop(); }

    DeviceFacts facts() override { return facts_; }
    std::string fault_detail() override { return cores_.fault_detail(); }
    bool is_reusable() override { return false; }

    Status memory_info(MemoryInfo& info) override {
        info = heap_.info();
        return cores_.fault();
    }

    Status map(Address address, std::uint64_t size) override {
        return has_faulted() ? cores_.fault() : heap_.map(address, size);
    }

    Status unmap(Address address) override {
        return synchronize() != cudaSuccess ? cores_.fault() : heap_.unmap(address);
    }

    std::span<std::byte> allocate_staging(std::size_t size) override {
        return {staging_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size};
    }

    Status upload(Address to, ByteView staged, StreamId stream) override {
        return move_bytes(holds(to, staged.size()), pointer(to), staged.data(), staged.size(), stream);
    }

    Status download(std::span<std::byte> staged, Address from, StreamId stream) override {
        return move_bytes(holds(from, staged.size()), staged.data(), pointer(from), staged.size(), stream);
    }

    Status copy(Address to, Address from, std::uint64_t size, StreamId stream) override {
        return move_bytes(holds(to, size) && holds(from, size), pointer(to), pointer(from), size, stream);
    }

    Status fill(Address to, std::uint8_t value, std::uint64_t size, StreamId stream) override {
        if (!holds(to, size)) {
            return fault_or(cudaErrorInvalidValue);
        }
        return submit(stream, size <= most_immediate_bytes, [=, checker = checker_.get()] {
            std::fill_n(pointer(to), size, std::byte{value});
            if (checker != nullptr) {
                checker->note_copy(to, 0, size);
            }
        });
    }

    Status copy_box(const BoxPlace& to, const BoxPlace& from, const Box& box, StreamId stream) override {
        if (box.row_bytes == 0 || box.rows == 0 || box.slices == 0) {
            return cores_.fault();
        }
        const auto target = in_memory(to, box);
        const auto source = in_memory(from, box);
        if (!target || !source) {
            return fault_or(cudaErrorInvalidValue);
        }
        return submit(stream, false, [=, checker = checker_.get()] {
            for (std::uint64_t slice = 0; slice < box.slices; ++slice) {
                for (std::uint64_t row = 0; row < box.rows; ++row) {
                    move_now(pointer(target->start_of(slice, row)), pointer(source->start_of(slice, row)),
                             box.row_bytes, checker);
                }
            }
        });
    }

    Status create_stream(StreamId stream, unsigned /*flags*/) override {
        return fault_or(streams_.create(stream));
    }
    Status destroy_stream(StreamId stream) override { return fault_or(streams_.destroy(stream)); }
    Status query_stream(StreamId stream) override { return fault_or(streams_.query(stream)); }
    Status synchronize_stream(StreamId stream) override { return fault_or(streams_.synchronize(stream)); }
    Status wait_for_event(StreamId stream, EventId event) override {
        return fault_or(streams_.wait_for_event(stream, event));
    }
    Status create_event(EventId event, unsigned flags) override {
        return fault_or(streams_.create(event, flags));
    }
    Status destroy_event(EventId event) override { return fault_or(streams_.destroy(event)); }
    Status record_event(EventId event, StreamId stream) override {
        return fault_or(streams_.record(event, stream));
    }
    Status query_event(EventId event) override { return fault_or(streams_.query(event)); }
    Status synchronize_event(EventId event) override { return fault_or(streams_.synchronize(event)); }
    Status elapsed_milliseconds(float& elapsed, EventId start, EventId end) override {
        return fault_or(streams_.elapsed_milliseconds(elapsed, start, end));
    }

    Status load_module(ModuleId module, ByteView image) override {
        if (has_faulted() || modules_.contains(module)) {
            return bad_handle();
        }
        Status status = modules_[module].load(image);
        if (const ChecksRecord* checks = modules_[module].checks()) {
            const std::span variables(checks->variables, checks->variable_count);
            status = checker_ ? tell_checker([=](Checker& checker) { checker.add_variables(variables); })
                              : cudaErrorInvalidKernelImage;
        }
        if (status != cudaSuccess) {
            modules_.erase(module);
        }
        return status;
    }

    Status find_kernel(KernelFacts& facts, KernelId kernel, ModuleId module,
                       const std::string& name) override {
        if (!modules_.contains(module)) {
            return bad_handle();
        }
        const KernelRecord* record = modules_[module].find_kernel(name);
        if (record == nullptr) {
            return fault_or(cudaErrorInvalidDeviceFunction);
        }
        if (!kernels_.contains(kernel) || !kernels_.at(kernel).is(*record)) {
            kernels_.insert_or_assign(kernel,
                                      Kernel(*record, modules_[module].checks_of(*record), cores_.size()));
        }
        facts = kernels_.at(kernel).facts();
        return cores_.fault();
    }

    Status find_variable(Variable& variable, ModuleId module, const std::string& name) override {
        if (!modules_.contains(module)) {
            return bad_handle();
        }
        const VariableRecord* record = modules_[module].find_variable(name);
        if (record == nullptr) {
            return fault_or(cudaErrorInvalidSymbol);
        }
        variable = {reinterpret_cast<Address>(record->address), record->size};
        return cores_.fault();
    }

    Status set_kernel_attribute(KernelId kernel, std::uint32_t attribute, std::int32_t value) override {
        return fault_or(kernels_.contains(kernel) ? kernels_.at(kernel).set_attribute(attribute, value)
                                                  : cudaErrorInvalidDeviceFunction);
    }

    Status occupancy(std::int32_t& blocks, KernelId kernel, std::uint32_t threads,
                     std::uint32_t dynamic_shared_bytes) override {
        if (!kernels_.contains(kernel)) {
            return fault_or(cudaErrorInvalidDeviceFunction);
        }
        blocks = static_cast<std::int32_t>(kernels_.at(kernel).occupancy(threads, dynamic_shared_bytes));
        return cores_.fault();
    }

    Status launch(KernelId kernel, const LaunchShape& shape, StreamId stream, ByteView arguments) override {
        return launch_with({}, kernel, shape, stream, arguments);
    }

    Status launch_with(const LaunchOptions& options, KernelId kernel, const LaunchShape& shape,
                       StreamId stream, ByteView arguments) override {
        if (!kernels_.contains(kernel)) {
            return fault_or(cudaErrorInvalidDeviceFunction);
        }
        Launch launch;
        if (const Status status = kernels_.at(kernel).prepare(launch, options, shape, arguments)) {
            return fault_or(status);
        }
        launch.checker = checker_.get();
        launch.textures = textures_.objects();
        return submit(stream, false, [this, launch = std::move(launch)] {
            if (launch.checks != nullptr) {
                launch.checker->begin_launch(*launch.checks);
            }
            cores_.run(launch);
        });
    }

    Status get_limit(std::uint64_t& value, std::uint32_t limit) override {
        return fault_or(limits_.get(value, limit, cores_.heap()));
    }

    Status set_limit(std::uint32_t limit, std::uint64_t value) override {
        return synchronize() != cudaSuccess ? cores_.fault() : limits_.set(limit, value, cores_.heap());
    }

    Status create_array(ArrayId array, const ArrayShape& shape) override {
        return fault_or(textures_.create_array(array, shape, heap_.info().free));
    }

    Status destroy_array(ArrayId array) override {
        return synchronize() != cudaSuccess ? cores_.fault() : textures_.destroy_array(array);
    }

    Status create_texture(std::uint64_t& texture, const TextureSource& source,
                          const Sampling& sampling) override {
        const Box box{source.width * source.format.bytes(), std::max<std::uint64_t>(source.height, 1)};
        const bool is_there = source.array != ArrayId{} || in_memory({source.address, source.pitch}, box);
        return fault_or(is_there ? textures_.create_texture(texture, source, sampling)
                                 : cudaErrorInvalidValue);
    }

    Status create_surface(std::uint64_t& surface, ArrayId array) override {
        return fault_or(textures_.create_surface(surface, array));
    }

    Status destroy_texture(std::uint64_t texture) override {
        return fault_or(textures_.destroy_object(texture));
    }
    Status destroy_surface(std::uint64_t surface) override {
        return fault_or(textures_.destroy_object(surface));
    }

    bool holds(Address address, std::uint64_t size) const override {
        return size == 0 || heap_.holds(address, size) ||
               std::ranges::any_of(modules_,
                                   [&](const auto& each) { return each.second.holds(address, size); });
    }

    Status queue_library_work(StreamId stream, std::uint64_t /*kind*/, const std::vector<Variable>& written,
                              const std::function<Status(void*)>& run) override {
        return submit(stream, false, [this, written, run, checker = checker_.get()] {
            if (const Status status = run(nullptr)) {
                cores_.fail(status,
                            "A library call was given memory that is not the device's, or too little of it.");
            } else if (checker != nullptr) {
                std::ranges::for_each(written,
                                      [&](Variable each) { checker->note_copy(each.address, 0, each.size); });
            }
        });
    }

    Status start_check() override {
        checker_ = checker_ ? std::move(checker_) : std::make_unique<Checker>();
        return cores_.fault();
    }

    Status note_allocation(Address address, std::uint64_t size, const SourceLine& line) override {
        if (!heap_.holds(address, size)) {
            return fault_or(cudaErrorInvalidValue);
        }
        return tell_checker([=](Checker& checker) { checker.allocations().add({address, size}, line); });
    }

    Status note_release(Address address, const SourceLine& line) override {
        return tell_checker([=](Checker& checker) { checker.allocations().release(address, line); });
    }

    Status await_findings(std::vector<Finding>& findings, bool& has_ended) override {
        has_ended = streams_.finish_within(std::chrono::milliseconds(200));
        findings = checker_ ? checker_->findings() : std::vector<Finding>();
        return cudaSuccess;
    }

    Status query() override { return query_stream({}); }
    std::uint64_t work_done() const override { return streams_.work_done(); }
    Status synchronize() override { return synchronize_stream({}); }

    Status wipe() override {
        const Status status = synchronize();
        streams_.clear();
        kernels_.clear();
        modules_.clear();
        heap_.clear();
        textures_ = {};
        limits_ = {};
        cores_.heap().clear();
        if (checker_) {
            checker_->forget_memory();
        }
        return status;
    }

private:
    static std::byte* pointer(Address address) { return reinterpret_cast<std::byte*>(address); }

    bool has_faulted() const { return cores_.fault() != cudaSuccess; }
    Status fault_or(Status status) const { return has_faulted() ? cores_.fault() : status; }
    Status bad_handle() const { return fault_or(cudaErrorInvalidResourceHandle); }

    /// The same place as addresses. Empty unless all of the box lies in the device's memory, or in the array.
    std::optional<BoxPlace> in_memory(const BoxPlace& place, const Box& box) const {
        if (place.array != ArrayId{}) {
            return textures_.locate(place, box);
        }
        const std::optional<std::uint64_t> extent = extent_of(place, box);
        return extent && holds(place.address, *extent) ? std::optional(place) : std::nullopt;
    }

    Status move_bytes(bool in_range, void* to, const void* from, std::uint64_t size, StreamId stream) {
        if (!in_range) {
            return fault_or(cudaErrorInvalidValue);
        }
        return submit(stream, size <= most_immediate_bytes,
                      [=, checker = checker_.get()] { move_now(to, from, size, checker); });
    }

    template <class News>
    Status tell_checker(const News& news) {
        return checker_ ? submit({}, true, [news, &checker = *checker_] { news(checker); })
                        : fault_or(cudaErrorInvalidValue);
    }

    template <class Work>
    Status submit(StreamId stream, bool is_brief, Work work) {
        return has_faulted() ? cores_.fault()
                             : streams_.submit(stream, is_brief, [this, work = std::move(work)] {
                                   if (!has_faulted()) {
                                       work();
                                   }
                               });
    }

    DeviceFacts facts_;
    DeviceHeap heap_;
    std::vector<std::unique_ptr<std::byte[]>> staging_;
    std::map<ModuleId, Module> modules_;
    std::map<KernelId, Kernel> kernels_;
    Textures textures_;
    Limits limits_;
    std::unique_ptr<Checker> checker_; ///< only in a checked run
    CorePool cores_;
    Streams streams_; ///< last, since its work uses all of the above
};

} // namespace
} // namespace warproom::gpu::cpu

std::unique_ptr<warproom::gpu::Device> warproom::gpu::open_cpu_device() {
    return std::make_unique<cpu::CpuDevice>(describe_cpu_device());
}

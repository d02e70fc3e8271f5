#include "server/node/load_meter.hpp"

#include "server/machine/service.hpp"
#include "server/node/worker_process.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <span>

namespace warproom::node {

/// The library comes with the driver, so it is opened at run time. The signatures are those of the NVML API
/// Reference Guide; every function returns 0 for success.
class LoadMeter::Nvml {
public:
    Nvml() : library_(::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)), started_(call("nvmlInit_v2")) {
        if (!started_) {
            log_warning("NVML (libnvidia-ml.so.1) could not be started, so the GPUs' load is unknown.");
        }
    }
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() {
        if (started_) {
            call("nvmlShutdown");
        }
    }

    /// By UUID, because NVML and CUDA number devices differently.
    DeviceLoad read(const std::string& uuid) const {
        DeviceLoad load;
        void* device = nullptr;
        if (!started_ || !call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device)) {
            return load;
        }
        struct {
            unsigned gpu, memory;
        } percent{};
        if (call("nvmlDeviceGetUtilizationRates", device, &percent) && percent.gpu <= 100) {
            load.busy = percent.gpu / 100.0;
        }
        struct {
            unsigned long long total, free, used;
        } bytes{};
        if (call("nvmlDeviceGetMemoryInfo", device, &bytes)) {
            load.memory_used_bytes = bytes.used;
        }
        constexpr int die_sensor = 0;
        if (unsigned celsius = 0; call("nvmlDeviceGetTemperature", device, die_sensor, &celsius)) {
            load.temperature_c = celsius;
        }
        return load;
    }

    std::map<pid_t, std::uint64_t> memory_by_process(const std::string& uuid) const {
        struct Holder {
            unsigned process;
            unsigned long long bytes;
            unsigned gpu_instance, compute_instance;
        };
        constexpr unsigned long long not_available = ~0ULL;
        std::vector<Holder> holders(1024);
        auto count = static_cast<unsigned>(holders.size());
        void* device = nullptr;
        std::map<pid_t, std::uint64_t> held;
        if (started_ && call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) &&
            call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, holders.data())) {
            for (const Holder& holder : std::span(holders).first(count)) {
                if (holder.bytes != not_available) {
                    held[static_cast<pid_t>(holder.process)] = holder.bytes;
                }
            }
        }
        return held;
    }

private:
    template <class... Arguments>
    bool call(const char* name, Arguments... arguments) const {
        void* function = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
        return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
    }

    void* library_;
    bool started_;
};

LoadMeter::LoadMeter(std::vector<DeviceDescription> devices, DeviceBoards& boards)
    : devices_(std::move(devices)), boards_(boards) {
    if (std::ranges::count(devices_, DeviceKind::cuda, &DeviceDescription::kind) != 0) {
        nvml_ = std::make_unique<Nvml>();
    }
}

LoadMeter::~LoadMeter() = default;

std::vector<api::DeviceState> LoadMeter::read() {
    std::vector<api::DeviceState> states;
    states.reserve(devices_.size());
    for (const DeviceDescription& device : devices_) {
        DeviceBoard& board = boards_.at(device.key);
        const DeviceBoard::Notes notes = board.with([](const DeviceBoard::Notes& all) { return all; });
        const bool is_cuda = device.kind == DeviceKind::cuda;
        // OpenCL has no way to read a card's load.
        const DeviceLoad load = is_cuda           ? nvml_->read(device.key)
                                : device.is_gpu() ? DeviceLoad()
                                                  : read_cpu(notes.workers, last_ticks_[device.key]);
        states.push_back({device, load, notes.problem});
        if (is_cuda) {
            auto held = nvml_->memory_by_process(device.key);
            board.with([&](DeviceBoard::Notes& all) { all.gpu_bytes = std::move(held); });
        }
    }
    return states;
}

DeviceLoad LoadMeter::read_cpu(const std::vector<pid_t>& workers, std::optional<CpuTicks>& last_ticks) {
    // The rest of the machine's memory is not the device's to count.
    DeviceLoad load{.memory_used_bytes = 0};
    for (const pid_t worker : workers) {
        *load.memory_used_bytes += resident_bytes(worker).value_or(0);
    }
    std::ifstream line("/proc/stat");
    std::string name;
    line >> name;
    // user, nice, system, idle, iowait, irq, softirq, steal
    std::array<std::uint64_t, 8> ticks{};
    for (std::uint64_t& field : ticks) {
        line >> field;
    }
    if (!line) {
        return load;
    }
    const std::uint64_t all = std::accumulate(ticks.begin(), ticks.end(), std::uint64_t{0});
    const CpuTicks now{all - ticks[3] - ticks[4], all};
    if (const auto last = std::exchange(last_ticks, now);
        last && now.all > last->all && now.busy >= last->busy) {
        load.busy = std::min(
            static_cast<double>(now.busy - last->busy) / static_cast<double>(now.all - last->all), 1.0);
    }
    return load;
}

} // namespace warproom::node

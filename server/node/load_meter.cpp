#include "server/node/load_meter.hpp"

#include "server/machine/service.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <numeric>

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

private:
    template <class... Arguments>
    bool call(const char* name, Arguments... arguments) const {
        void* function = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
        return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
    }

    void* library_;
    bool started_;
};

namespace {

bool is_worker_of(const std::string& device_key, const std::string& process) {
    std::ifstream arguments("/proc/" + process + "/cmdline");
    std::string program;
    std::string key;
    return std::getline(arguments, program, '\0') && std::getline(arguments, key, '\0') && key == device_key;
}

/// The resident memory of the device's workers. The rest of the machine's is not the device's to count.
std::optional<std::uint64_t> read_memory_used(const std::string& device_key) {
    std::optional<std::uint64_t> bytes;
    std::error_code error;
    for (std::filesystem::directory_iterator thread("/proc/self/task", error), end; !error && thread != end;
         thread.increment(error)) {
        std::ifstream children(thread->path() / "children");
        if (children && !bytes) {
            bytes = 0;
        }
        for (std::string child; children >> child;) {
            std::uint64_t pages = 0;
            if (is_worker_of(device_key, child) &&
                std::ifstream("/proc/" + child + "/statm") >> pages >> pages) {
                *bytes += pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
            }
        }
    }
    return bytes;
}

} // namespace

LoadMeter::LoadMeter(std::vector<DeviceDescription> devices) : devices_(std::move(devices)) {
    if (std::ranges::count(devices_, DeviceKind::cuda, &DeviceDescription::kind) != 0) {
        nvml_ = std::make_unique<Nvml>();
    }
}

LoadMeter::~LoadMeter() = default;

std::vector<api::DeviceState> LoadMeter::read() {
    std::vector<api::DeviceState> states;
    states.reserve(devices_.size());
    for (const DeviceDescription& device : devices_) {
        states.push_back(
            {device, device.kind == DeviceKind::cuda ? nvml_->read(device.key) : read_cpu(device.key)});
    }
    return states;
}

DeviceLoad LoadMeter::read_cpu(const std::string& key) {
    DeviceLoad load{.memory_used_bytes = read_memory_used(key)};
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
    if (const auto last = std::exchange(last_ticks_, now);
        last && now.all > last->all && now.busy >= last->busy) {
        load.busy = std::min(
            static_cast<double>(now.busy - last->busy) / static_cast<double>(now.all - last->all), 1.0);
    }
    return load;
}

} // namespace warproom::node

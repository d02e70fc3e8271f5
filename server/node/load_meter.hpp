#pragma once

#include "server/node/device_board.hpp"

#include <memory>

namespace warproom::node {

/// Reads how busy, full and hot the devices are: GPUs through NVML, the CPU device from /proc.
/// For one thread at a time.
class LoadMeter {
public:
    LoadMeter(std::vector<DeviceDescription> devices, DeviceBoards& boards);
    ~LoadMeter();

    std::vector<api::DeviceState> read();

private:
    class Nvml;
    struct CpuTicks {
        std::uint64_t busy = 0;
        std::uint64_t all = 0;
    };

    static DeviceLoad read_cpu(const std::vector<pid_t>& workers, std::optional<CpuTicks>& last_ticks);

    std::vector<DeviceDescription> devices_;
    DeviceBoards& boards_;
    std::unique_ptr<Nvml> nvml_;
    std::map<std::string, std::optional<CpuTicks>> last_ticks_; ///< by device
};

} // namespace warproom::node

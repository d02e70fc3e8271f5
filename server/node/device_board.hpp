#pragma once

#include "core/protocol/routes/machines.hpp"

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace warproom::node {

/// What a device's dispatcher, which must never wait, shares with the thread that sends heartbeats.
class DeviceBoard {
public:
    struct Notes {
        std::optional<std::string> problem;       ///< from the dispatcher
        std::vector<pid_t> workers;               ///< from the dispatcher
        std::map<pid_t, std::uint64_t> gpu_bytes; ///< from NVML; empty where it does not say
        std::vector<api::EndOrder> orders;        ///< from the hub, for any of the node's devices
    };

    template <class Use>
    auto with(const Use& use) {
        const std::scoped_lock lock(mutex_);
        return use(notes_);
    }

private:
    std::mutex mutex_;
    Notes notes_;
};

/// By the device's key.
using DeviceBoards = std::map<std::string, DeviceBoard>;

} // namespace warproom::node

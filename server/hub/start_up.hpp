#pragma once

#include "server/hub/https_server.hpp"

#include <functional>
#include <optional>
#include <string>

namespace warproom {

struct HubOptions {
    std::optional<std::string> listen;
    std::optional<int> port;
    std::optional<std::string> advertise;
    bool embedded = false;
    int ticket_seconds = 60;
    int seat_seconds = 7200;
    ConnectionLimits connections;
};

/// Runs the current home's hub until SIGTERM or SIGINT. `on_ready` gets its URL once it serves.
void run_hub(const HubOptions& options, const std::function<void(const std::string&)>& on_ready);

} // namespace warproom

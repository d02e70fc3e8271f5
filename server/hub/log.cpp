#include "server/hub/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace warproom {
namespace {

spdlog::logger& logger() {
    static spdlog::logger instance("hub", std::make_shared<spdlog::sinks::stderr_sink_st>());
    return instance;
}

} // namespace

void log_info(const std::string& message) {
    logger().log(spdlog::level::info, spdlog::string_view_t(message));
}

void log_warning(const std::string& message) {
    logger().log(spdlog::level::warn, spdlog::string_view_t(message));
}

} // namespace warproom

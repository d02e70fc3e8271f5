#pragma once

// Lines on stderr, with the time. Keeps spdlog in one source file.

#include <string>

namespace warproom {

void log_info(const std::string& message);
void log_warning(const std::string& message);

} // namespace warproom

#pragma once

#include <string>

namespace warproom {

bool is_loopback(const std::string& address);
/// "0.0.0.0" or "::"
bool is_wildcard(const std::string& address);

/// The address by which other machines most likely reach this one; loopback if it has no network.
std::string outward_address();

/// "https://host:port"
std::string url_of(const std::string& host, int port);

} // namespace warproom

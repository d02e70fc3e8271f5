#pragma once

// The university's directory, through OpenLDAP's library, which is opened when it is first needed. A call has
// a connection of its own, in TLS, and blocks for 9 seconds at most once the host's name is resolved.
// It throws Failure (bad_input) for settings that cannot work, and Failure (unreachable) otherwise.

#include "core/protocol/upkeep/routes.hpp"

#include <stop_token>

namespace warproom {

/// Connects, signs in as `search_as`, and looks for the base.
void try_directory(const DirectorySettings& settings, const std::stop_token& stop);

/// The entry's DN; empty if no entry fits.
std::optional<std::string> find_in_directory(const DirectorySettings& settings, const std::string& login,
                                             const std::stop_token& stop);

bool directory_takes(const DirectorySettings& settings, const std::string& login, const std::string& password,
                     const std::stop_token& stop);

} // namespace warproom

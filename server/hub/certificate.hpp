#pragma once

#include "core/home/files.hpp"

#include <vector>

namespace warproom {

/// The hub's own. Warproom's programs pin its key, and look at nothing else.
struct Certificate {
    Path folder;
    std::string key_pem;
    std::string certificate_pem;
    std::string fingerprint; ///< as in HubAddress
};

/// Reads key.pem and certificate.pem in `folder`, making whichever is missing. Clients pin the key, so a
/// damaged one is refused and never replaced.
Certificate load_certificate(const Path& folder);

/// Replaces certificate.pem with one for the same key and these host names or addresses.
void renew_certificate(const Path& folder, const std::vector<std::string>& names, std::optional<int> days);

} // namespace warproom

#pragma once

#include "core/home/files.hpp"

namespace warproom {

struct Certificate {
    std::string key_pem;
    std::string certificate_pem;
    std::string fingerprint; ///< as in HubAddress
};

/// Reads key.pem and certificate.pem in `folder`, making whichever is missing. Clients pin the key, so a
/// damaged one is refused and never replaced.
Certificate load_certificate(const Path& folder);

} // namespace warproom

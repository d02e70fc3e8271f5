#pragma once

#include <string>

namespace warproom {

struct HubAddress {
    std::string host;
    int port = 0;
    std::string fingerprint; ///< SHA-256 of the certificate's public key, in hexadecimal
};

/// What a join code or a sign-in code holds.
struct Invitation {
    HubAddress hub;
    std::string secret;
};

/// One word that needs no quoting in a shell: "warproom:HOST:PORT:FINGERPRINT:SECRET".
std::string format_invitation(const Invitation& invitation);

/// Forgives white space in and around it. Throws Failure (bad_input).
Invitation parse_invitation(const std::string& code);

} // namespace warproom

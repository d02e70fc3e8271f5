#pragma once

#include "core/failure/failure.hpp"

#include <cstdint>

namespace warproom {

/// Raised by a change to the API that an older program would misread, or to the ticket that a node opens. A
/// new route or optional field is no such change.
inline constexpr std::uint32_t hub_protocol_version = 1;
/// Carries it, in every answer and in the requests of Warproom's own programs.
inline constexpr const char* hub_protocol_header = "Warproom-Protocol";

/// In ALPN's form. A client that offers it is shown the pinned key, whatever certificate others get.
inline constexpr std::string_view pinning_offer = "\x0fwarproom-pinned";

struct Speaker {
    std::string name;
    std::uint32_t version = 0;
};

/// Throws Failure (protocol), naming both versions. `one` starts the sentence.
inline void require_same_version(const std::string& protocol, const Speaker& one, const Speaker& other) {
    if (one.version != other.version) {
        throw Failure(Cause::protocol, one.name + " speaks version " + std::to_string(one.version) +
                                           " of Warproom's " + protocol + ", and " + other.name +
                                           " version " + std::to_string(other.version) +
                                           ". Ask the admin to install the same Warproom on both.");
    }
}

} // namespace warproom

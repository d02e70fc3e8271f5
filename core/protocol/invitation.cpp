#include "core/protocol/invitation.hpp"

#include "core/failure/failure.hpp"

#include <charconv>

namespace warproom {
namespace {

// "warproom:HOST:PORT:FINGERPRINT:SECRET", read from the right because an IPv6 host holds colons too.
constexpr std::string_view prefix = "warproom:";

Failure malformed() {
    return {Cause::bad_input, "This is not a whole Warproom code. Copy all of it: one word that starts with "
                              "'warproom:' and ends with two long numbers."};
}

std::string take_last_part(std::string& text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) {
        throw malformed();
    }
    std::string part = text.substr(colon + 1);
    text.resize(colon);
    return part;
}

} // namespace

std::string format_invitation(const Invitation& invitation) {
    const HubAddress& hub = invitation.hub;
    return std::string(prefix) + hub.host + ":" + std::to_string(hub.port) + ":" + hub.fingerprint + ":" +
           invitation.secret;
}

Invitation parse_invitation(const std::string& code) {
    // A terminal or a mail program may have broken the line.
    std::string rest = code;
    std::erase_if(rest, [](unsigned char letter) { return std::isspace(letter) != 0; });
    if (!rest.starts_with(prefix)) {
        throw malformed();
    }
    rest.erase(0, prefix.size());

    Invitation invitation;
    HubAddress& hub = invitation.hub;
    invitation.secret = take_last_part(rest);
    hub.fingerprint = take_last_part(rest);
    const std::string port = take_last_part(rest);
    hub.host = rest;

    const char* port_end = port.data() + port.size();
    const bool port_is_good =
        std::from_chars(port.data(), port_end, hub.port).ptr == port_end && hub.port > 0 && hub.port < 65536;
    const bool fingerprint_is_good =
        hub.fingerprint.size() == 64 &&
        hub.fingerprint.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (hub.host.empty() || !port_is_good || !fingerprint_is_good || invitation.secret.empty()) {
        throw malformed();
    }
    return invitation;
}

} // namespace warproom

#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace warproom {

/// Why something failed. The hub sends these names as `error.cause`.
enum class Cause {
    bad_input,         ///< a malformed or impossible request, file or argument
    not_signed_in,     ///< no token, or one that the hub does not know
    forbidden,         ///< the role does not allow it
    not_found,         ///< no such person, machine, pool, device or run
    conflict,          ///< it exists already
    unassigned,        ///< neither the person nor the machine has been given a device
    no_device,         ///< assigned, but nothing suitable is online
    bad_ticket,        ///< forged, expired or used before
    wrong_certificate, ///< the hub is not the one that was pinned
    unreachable,       ///< no connection, or it broke or fell silent
    protocol,          ///< the peer sent something that this version does not understand
    internal,          ///< the disk, the operating system or a bug
};

/// The project's one exception. Its message says what happened and what to do, in whole sentences.
class Failure : public std::runtime_error {
public:
    Failure(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}

    Cause cause() const noexcept { return cause_; }

private:
    Cause cause_;
};

/// "`action`: the system's words for `error`."
inline Failure system_failure(Cause cause, const std::string& action, int error = errno) {
    return {cause, action + ": " + std::generic_category().message(error) + "."};
}

} // namespace warproom

#pragma once

#include "core/failure/failure.hpp"

#include <netinet/in.h>

namespace warproom {

/// Makes the TCP socket listen on a free port of loopback, and returns the port.
inline int listen_on_loopback(int socket) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket, any, size) != 0 || ::listen(socket, 1) != 0 ||
        ::getsockname(socket, any, &size) != 0) {
        throw system_failure(Cause::internal, "Could not listen");
    }
    return ntohs(address.sin_port);
}

} // namespace warproom

#pragma once

#include "gpu/transport/socket.hpp"

#include <sys/socket.h>
#include <unistd.h>

namespace warproom {

/// The process at the other end of a Unix socket. Empty when it is another user's: abstract sockets have
/// no permissions of their own.
inline std::optional<pid_t> own_peer(const Socket& socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        peer.uid != ::geteuid()) {
        return std::nullopt;
    }
    return peer.pid;
}

} // namespace warproom

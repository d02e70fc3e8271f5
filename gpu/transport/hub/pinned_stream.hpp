#pragma once

// Private to the hub's client.

#include "core/protocol/invitation.hpp"
#include "gpu/transport/socket.hpp"

#include <openssl/types.h>

#include <memory>

namespace warproom {

enum class Trust {
    pinned_key,
    authorities, ///< the system's, for the host's name; only to learn the key
};

/// TLS 1.3 to the one server that holds a known key. OpenSSL works on memory and Socket moves the bytes,
/// which keeps SIGPIPE away and puts a limit on every wait.
class PinnedStream {
public:
    /// Throws Failure (wrong_certificate) before a byte of ours has been sent under TLS.
    PinnedStream(const HubAddress& hub, Socket::Timeout limit, Trust trust = Trust::pinned_key);

    void write(std::string_view data, Socket::Timeout limit);
    /// Appends at least one byte.
    void read_into(std::string& buffer, Socket::Timeout limit);

    /// Between exchanges the peer is silent unless it has hung up.
    bool has_hung_up() const;
    /// From any thread: makes the present or next read fail.
    void interrupt() const;

private:
    void check_certificate(const HubAddress& hub) const;
    void check_authority(const HubAddress& hub) const;
    void send_pending(Socket::Timeout limit);
    /// Gives OpenSSL the bytes for want of which a call returned `result`.
    void receive_more(int result, Socket::Timeout limit);

    Socket socket_;
    std::unique_ptr<SSL, void (*)(SSL*)> tls_;
};

} // namespace warproom

#pragma once

#include "app/bench/relay.hpp"
#include "gpu/transport/socket.hpp"

namespace warproom::bench {

/// Plain TCP between two threads, with blocking calls and no encryption.
struct LoopbackLink {
    double round_trip_s = 0;
    double bytes_per_second = 0; ///< one stream, from and into buffers that stay in the cache
};

LoopbackLink measure_loopback();
/// First shortens the relay's delay until its round trip is the one that was set, if it can be.
LoopbackLink measure_through(Relay& relay);

struct Listener {
    Socket socket;
    int port = 0;
};
/// Port 0 takes any free one.
Listener listen_on(const char* address, int port);

} // namespace warproom::bench

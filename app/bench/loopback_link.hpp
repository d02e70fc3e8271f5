#pragma once

namespace warproom::bench {

/// Plain TCP on loopback between two threads, with blocking calls and no encryption.
struct LoopbackLink {
    double round_trip_s = 0;
    double bytes_per_second = 0; ///< one stream, from and into buffers that stay in the cache
};

LoopbackLink measure_loopback();

} // namespace warproom::bench

#pragma once

#include <memory>

namespace warproom::bench {

struct LinkSettings {
    double bits_per_s = 1e9;
    double round_trip_s = 0.0003;
};

/// One full-duplex Ethernet link, which all the connections through it share. It is made of threads that pass
/// TCP streams on at the link's pace, so it needs no root. It loses nothing, and has no slow start.
class Relay {
public:
    /// On loopback too, so a service on 127.0.0.1 keeps its port number.
    static constexpr const char* address = "127.0.0.2";

    explicit Relay(const LinkSettings& settings);
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    /// Breaks the connections that are open.
    ~Relay();

    const LinkSettings& settings() const { return settings_; }
    /// From now on, that port of `address` leads over the link to the same port of 127.0.0.1.
    void forward(int port);
    /// Takes this much off the round trip, as passing bytes on takes time of its own.
    void shorten(double seconds);

private:
    struct Parts;

    LinkSettings settings_;
    std::unique_ptr<Parts> parts_;
};

} // namespace warproom::bench

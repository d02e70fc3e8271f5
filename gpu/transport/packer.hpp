#pragma once

#include "core/protocol/wire.hpp"

#include <chrono>

namespace warproom {

/// Compresses a piece when that takes less time than the link would need for the bytes that it saves.
class Packer {
public:
    using Seconds = std::chrono::duration<double>;

    static constexpr std::size_t smallest_piece = 32 * 1024;
    static constexpr std::size_t largest_piece = 256 * 1024;

    /// What to send in place of `piece`, valid until the next call; empty if it is to go whole.
    ByteView pack(ByteView piece);
    /// The link took this long to accept this much.
    void note_sent(std::size_t bytes, Seconds took);

    /// Whether compressing pays, if `size` bytes become `packed` in that time.
    bool pays(std::size_t size, std::size_t packed, Seconds took) const;

    /// Throws Failure (protocol) unless `packed` fills `piece` exactly.
    static void unpack(ByteView packed, std::span<std::byte> piece);

private:
    ByteView compress(ByteView data);

    /// Until the link has shown itself slower, it is taken to be as quick as one core encrypts.
    double seconds_per_byte_ = 1 / 2.5e9;
    Bytes packed_;
};

} // namespace warproom

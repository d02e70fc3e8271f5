#include "gpu/transport/packer.hpp"

#include <lz4.h>

#include <algorithm>

namespace warproom {
namespace {

constexpr std::size_t sample_size = 8 * 1024;
/// The link's speed is that of about this many of the latest bytes.
constexpr double remembered_bytes = 2 << 20;
/// A longer stall is a receiver that is busy with something else, and says nothing of the link.
constexpr double most_seconds_per_byte = 1 / 10e6;

} // namespace

ByteView Packer::pack(ByteView piece) {
    if (piece.size() < smallest_piece) {
        return {};
    }
    packed_.resize(largest_piece);
    const auto start = std::chrono::steady_clock::now();
    const ByteView sample = compress(piece.subspan(piece.size() / 2, sample_size));
    const bool is_worth_it =
        !sample.empty() && pays(sample_size, sample.size(), std::chrono::steady_clock::now() - start);
    return is_worth_it ? compress(piece) : ByteView();
}

/// Empty unless it saves an eighth.
ByteView Packer::compress(ByteView data) {
    const int size = LZ4_compress_default(
        reinterpret_cast<const char*>(data.data()), reinterpret_cast<char*>(packed_.data()),
        static_cast<int>(data.size()), static_cast<int>(data.size() - data.size() / 8));
    return ByteView(packed_).first(static_cast<std::size_t>(size));
}

bool Packer::pays(std::size_t size, std::size_t packed, Seconds took) const {
    return took.count() < static_cast<double>(size - packed) * seconds_per_byte_;
}

void Packer::note_sent(std::size_t bytes, Seconds took) {
    // The time of a small write is the system call's.
    if (bytes >= smallest_piece) {
        const auto count = static_cast<double>(bytes);
        const double latest = std::min(took.count() / count, most_seconds_per_byte);
        seconds_per_byte_ += (latest - seconds_per_byte_) * std::min(1.0, count / remembered_bytes);
    }
}

void Packer::unpack(ByteView packed, std::span<std::byte> piece) {
    const int size = static_cast<int>(piece.size());
    if (LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data()),
                            reinterpret_cast<char*>(piece.data()), static_cast<int>(packed.size()),
                            size) != size) {
        throw wire::Reader::malformed();
    }
}

} // namespace warproom

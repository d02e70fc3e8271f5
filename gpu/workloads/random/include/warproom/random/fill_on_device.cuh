#pragma once

// Bulk fill on a GPU, and streams in bulk.

#include "fillers.hpp"
#include "generators.hpp"

#include <algorithm>

namespace warproom::random {
namespace detail {

inline constexpr unsigned block_size = 256;

/// Sixteen bytes, the most that a thread can store at once.
template <class Value>
struct alignas(16) Packet {
    static constexpr unsigned size = 16 / sizeof(Value);
    Value values[size];
};

template <class Value, class G, class Filler>
__device__ Packet<Value> draw_packet(G& generator, const Filler& filler) {
    Packet<Value> packet;
#pragma unroll
    for (unsigned at = 0; at < Packet<Value>::size; at += Filler::values_per_draw) {
        filler.draw(generator, packet.values + at);
    }
    return packet;
}

/// Stores packet number `index`, or as much of it as the array has room for.
template <class Value>
__device__ void store_packet(Value* out, std::size_t count, std::size_t index, const Packet<Value>& packet) {
    const std::size_t first = index * Packet<Value>::size;
    if (first + Packet<Value>::size <= count && reinterpret_cast<std::uintptr_t>(out) % 16 == 0) {
        uint4 bytes;
        memcpy(&bytes, &packet, sizeof bytes);
        __stcs(reinterpret_cast<uint4*>(out) + index, bytes); // one store, which the cache need not keep
        return;
    }
#pragma unroll
    for (unsigned at = 0; at < Packet<Value>::size; ++at) {
        if (first + at < count) {
            out[first + at] = packet.values[at];
        }
    }
}

inline constexpr unsigned packets_per_thread = 4;

/// A counter reaches any output at once, so neighbouring threads simply make neighbouring packets.
template <bool AtBlockStart, class Value, class G, class Filler>
__global__ void __launch_bounds__(block_size)
    fill_by_counter(Value* out, std::size_t count, G start, Filler filler) {
#pragma unroll
    for (unsigned turn = 0; turn < packets_per_thread; ++turn) {
        const std::size_t index =
            (std::size_t{blockIdx.x} * packets_per_thread + turn) * block_size + threadIdx.x;
        G generator = start;
        if constexpr (AtBlockStart) {
            generator.skip_blocks(index); // then the compiler sees that a packet is exactly one block
        } else {
            generator.discard(4 * index);
        }
        store_packet(out, count, index, draw_packet<Value>(generator, filler));
    }
}

/// Shares a sequence among threads in stretches of one length: thread t has stretches t, t + threads, ...
template <class G>
class Stretches {
public:
    Stretches(std::uint64_t length, unsigned threads) : length_(length), gap_(length * (threads - 1)) {}

    __device__ void go_to_first(G& generator, unsigned thread) const { generator.discard(length_ * thread); }
    /// From the end of one stretch to the start of the thread's next.
    __device__ void go_to_next(G& generator) const { generator.discard(gap_); }

private:
    std::uint64_t length_;
    std::uint64_t gap_;
};

/// Any multiple of one jump of MRG32k3a below 2^20, from a table with a row for each hexadecimal digit.
class JumpTable {
public:
    static constexpr unsigned digits = 5;
    static constexpr unsigned limit = 1U << 4 * digits;

    explicit JumpTable(wr_mrg_jump unit) {
        for (auto& row : jumps_) {
            row[0] = wr_mrg_repeat(unit, 0);
            for (unsigned digit = 1; digit < 16; ++digit) {
                row[digit] = wr_mrg_combine(row[digit - 1], unit);
            }
            unit = wr_mrg_combine(row[15], unit);
        }
    }

    __device__ void advance(Mrg32k3a& generator, unsigned units) const {
#pragma unroll
        for (unsigned row = 0; row < digits; ++row) {
            generator.advance(jumps_[row][units >> 4 * row & 15]);
        }
    }

private:
    wr_mrg_jump jumps_[digits][16];
};

/// With its jumps worked out on the host, MRG32k3a crosses a gap for the price of a few outputs.
template <>
class Stretches<Mrg32k3a> {
public:
    Stretches(std::uint64_t length, unsigned threads)
        : table_(wr_mrg_repeat(wr_mrg_one_step(), length)),
          gap_(wr_mrg_repeat(wr_mrg_one_step(), length * (threads - 1))) {}

    __device__ void go_to_first(Mrg32k3a& generator, unsigned thread) const {
        table_.advance(generator, thread);
    }
    __device__ void go_to_next(Mrg32k3a& generator) const { generator.advance(gap_); }

private:
    JumpTable table_;
    wr_mrg_jump gap_;
};

/// Eight packets are 128 bytes, a whole line of the cache.
inline constexpr unsigned line_size = 8;

/// A recurrence must be followed step by step, so each thread makes a stretch of lines. Were it to store them
/// itself, a warp would scatter 32 pieces over memory; instead they pass through shared memory, and eight
/// threads store each line together.
template <class Value, class G, class Filler>
__global__ void __launch_bounds__(block_size)
    fill_by_recurrence(Value* out, std::size_t count, G generator, Filler filler, Stretches<G> stretches,
                       unsigned lines_per_stretch) {
    __shared__ Packet<Value> lines[block_size][line_size + 1]; // the spare packet avoids bank conflicts
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp_start = threadIdx.x - lane;
    const std::size_t stretch_size = std::size_t{lines_per_stretch} * line_size;

    std::size_t warp_first = (std::size_t{blockIdx.x} * block_size + warp_start) * stretch_size;
    if (warp_first * Packet<Value>::size >= count) {
        return;
    }
    stretches.go_to_first(generator, blockIdx.x * block_size + threadIdx.x);
    while (true) {
        for (unsigned line = 0; line < lines_per_stretch; ++line) {
#pragma unroll
            for (unsigned at = 0; at < line_size; ++at) {
                lines[threadIdx.x][at] = draw_packet<Value>(generator, filler);
            }
            __syncwarp();
#pragma unroll
            for (unsigned turn = 0; turn < line_size; ++turn) {
                const unsigned maker = turn * (32 / line_size) + lane / line_size;
                const unsigned at = lane % line_size;
                store_packet(out, count, warp_first + maker * stretch_size + line * line_size + at,
                             lines[warp_start + maker][at]);
            }
            __syncwarp();
        }
        warp_first += std::size_t{gridDim.x} * block_size * stretch_size;
        if (warp_first * Packet<Value>::size >= count) {
            return;
        }
        stretches.go_to_next(generator);
    }
}

template <class G>
__global__ void start_streams(G* out, std::size_t count, std::uint64_t seed) {
    const std::size_t stream = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (stream < count) {
        out[stream] = G(seed, stream);
    }
}

template <class Table>
__global__ void start_spaced(Mrg32k3a* out, std::size_t count, Mrg32k3a generator, Table table,
                             wr_mrg_jump across_grid) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    table.advance(generator, thread);
    for (std::size_t at = thread; at < count; at += gridDim.x * blockDim.x) {
        out[at] = generator;
        generator.advance(across_grid);
    }
}

inline std::size_t divide_up(std::size_t count, std::size_t each) {
    return count / each + (count % each != 0 ? 1 : 0);
}

/// Enough blocks for `threads`, but only so many as keep the device busy: each thread pays for a first jump.
inline unsigned blocks_for(std::size_t threads) {
    int device = 0;
    int multiprocessors = 1;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    return static_cast<unsigned>(std::min<std::size_t>(
        {divide_up(threads, block_size), std::size_t{6} * multiprocessors, JumpTable::limit / block_size}));
}

template <class Table = JumpTable> // a template, so that only programs which use it compile its kernel
cudaError_t make_spaced(Mrg32k3a* out, std::size_t count, const Mrg32k3a& first, const wr_mrg_jump& spacing,
                        cudaStream_t queue) {
    if (count == 0) {
        return cudaSuccess;
    }
    const unsigned blocks = blocks_for(count);
    start_spaced<<<blocks, block_size, 0, queue>>>(out, count, first, Table(spacing),
                                                   wr_mrg_repeat(spacing, blocks * block_size));
    return cudaGetLastError();
}

} // namespace detail

/// Fills device memory with what `count` draws in a row would give, and moves the generator past them.
/// Like any launch, it returns before the work is done.
template <class Value, class G, class Filler = DefaultFiller<Value>>
cudaError_t fill_on_device(Value* out, std::size_t count, G& generator, Filler filler = {},
                           cudaStream_t queue = nullptr) {
    static_assert(follows_the_rules<G>());
    using namespace detail;
    if (count == 0) {
        return cudaSuccess;
    }
    const std::size_t packets = divide_up(count, Packet<Value>::size);
    if constexpr (is_counter_based<G>) {
        const auto blocks = static_cast<unsigned>(divide_up(packets, block_size * packets_per_thread));
        if (generator.state().used == 0) {
            fill_by_counter<true><<<blocks, block_size, 0, queue>>>(out, count, generator, filler);
        } else {
            fill_by_counter<false><<<blocks, block_size, 0, queue>>>(out, count, generator, filler);
        }
    } else {
        // Short stretches keep the stores close together. Where jumps are dear, a thread gets one long one.
        const std::size_t all_lines = divide_up(packets, line_size);
        const std::size_t least_lines = std::is_same_v<G, Mrg32k3a> ? 4 : 16;
        const unsigned blocks = blocks_for(divide_up(all_lines, least_lines));
        const auto lines = static_cast<unsigned>(
            std::is_same_v<G, Mrg32k3a> ? least_lines
                                        : std::max(least_lines, divide_up(all_lines, blocks * block_size)));
        const Stretches<G> stretches(
            outputs_taken<Value, G, Filler>(std::size_t{lines} * line_size * Packet<Value>::size),
            blocks * block_size);
        fill_by_recurrence<<<blocks, block_size, 0, queue>>>(out, count, generator, filler, stretches, lines);
    }
    const cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) {
        generator.discard(outputs_taken<Value, G, Filler>(count));
    }
    return error;
}

/// Sets `out[i]`, in device memory, to `G(seed, i)`: for kernels that load their streams and store them
/// again.
template <class G>
cudaError_t make_streams(G* out, std::size_t count, std::uint64_t seed, cudaStream_t queue = nullptr) {
    static_assert(follows_the_rules<G>());
    if (count == 0) {
        return cudaSuccess;
    }
    static_cast<void>(G(seed, count - 1)); // refuses here, where it can throw
    if constexpr (std::is_same_v<G, Mrg32k3a>) {
        return detail::make_spaced(out, count, G(seed), wr_mrg_one_stream(), queue);
    } else {
        const auto blocks = static_cast<unsigned>(detail::divide_up(count, detail::block_size));
        detail::start_streams<<<blocks, detail::block_size, 0, queue>>>(out, count, seed);
        return cudaGetLastError();
    }
}

/// Sets `out[i]` to `Mrg32k3a(seed, stream, i)`.
template <class G>
cudaError_t make_substreams(G* out, std::size_t count, std::uint64_t seed, std::uint64_t stream = 0,
                            cudaStream_t queue = nullptr) {
    static_assert(std::is_same_v<G, Mrg32k3a>, "Only Mrg32k3a has substreams. Use make_streams().");
    return detail::make_spaced(out, count, G(seed, stream), wr_mrg_one_substream(), queue);
}

} // namespace warproom::random

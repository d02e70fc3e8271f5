#pragma once

// What a program's libcudart notes for its run's timeline. It lies in memory that the launcher shares, so
// noting costs no message, and the notes outlive a crash.

#include <array>
#include <cstdint>

namespace warproom {

/// A stretch for which the device had work, as the worker measured it. Calls count from 1.
struct BusySpell {
    std::uint32_t first_call = 0;
    std::uint32_t last_call = 0;
    std::int64_t length_ns = 0;
};

struct TraceEntry {
    enum class Kind : std::uint32_t { kernel, host_copy, device_copy, fill, wait, setup };
    /// Stands for the stream on which managed and mapped memory is brought up to date.
    static constexpr std::uint32_t mirror_stream = 0xFFFF'FFFF;

    Kind kind{};
    std::uint32_t name = 0; ///< where it begins in Trace::names
    std::uint32_t stream = 0;
    std::uint32_t call = 0;    ///< the one that gave the device the work
    std::int64_t start_ns = 0; ///< on the PC, from the program's start
    std::int64_t end_ns = 0;   ///< 0 until the function has returned
    std::uint64_t bytes = 0;
    std::array<std::uint32_t, 3> grid{};
    std::array<std::uint32_t, 3> block{};
};

struct Trace {
    static constexpr std::uint32_t most_entries = 2000;
    static constexpr std::uint32_t most_spells = 4000;

    std::uint32_t entry_count = 0;
    std::uint32_t spell_count = 0;
    std::uint64_t left_out = 0; ///< entries that came after the last
    std::array<TraceEntry, most_entries> entries;
    std::array<BusySpell, most_spells> spells;
    std::array<char, 128 * 1024> names; ///< each ends in a zero; a kernel's is as the linker has it
};

} // namespace warproom

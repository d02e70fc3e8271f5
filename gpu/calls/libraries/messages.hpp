#pragma once

// What a library's call and its answer look like inside the library steps of calls.def.

#include "core/protocol/wire.hpp"
#include "gpu/devices/device_types.hpp"

#include <algorithm>

namespace warproom::gpu::libraries {

/// Any one argument: a number, an enumerator or a pointer.
using Word = std::uint64_t;

template <class T>
Word to_word(const T& value) {
    // As bytes, since a program may pass an enumeration any number.
    std::conditional_t<sizeof(T) == sizeof(Word), std::int64_t, std::int32_t> bits = 0;
    std::memcpy(&bits, static_cast<const void*>(&value), sizeof bits);
    return static_cast<Word>(std::int64_t{bits});
}

template <class T>
T from_word(Word word) {
    T value{};
    std::memcpy(static_cast<void*>(&value), &word, sizeof(T)); // NOLINT(bugprone-sizeof-expression)
    return value;
}

/// The state of a handle travels with each of its calls, so that a graph can repeat the call as it was.
struct Modes {
    bool on_host = false; ///< cuBLAS's host pointer mode, or a host generator
    std::int32_t math = 0;
    std::int32_t atomics = 0;
    std::optional<Variable> workspace;
};

/// Names an answer. The program does not wait for a call whose ticket is 0.
enum class Ticket : std::uint64_t {};

struct Request {
    std::vector<Word> words;
    Bytes inputs; ///< what the call reads from the program's own memory, operand after operand
    Modes modes;
    Ticket ticket{};
};

/// Asked in place of a function's name: for the answer to a batched call, or for more of a long one.
inline constexpr const char* collect_answer = "collect";
struct Collect {
    Ticket ticket{};
    std::uint64_t offset = 0;
};

struct Answer {
    std::int32_t status = 0;
    std::string complaint; ///< when it was Warproom that refused
    std::uint64_t output_bytes = 0;
    ByteView piece; ///< of what the call writes to the program's own memory, operand after operand
};

inline constexpr std::size_t largest_piece = std::size_t{1} << 20;

} // namespace warproom::gpu::libraries

#pragma once

// The vocabulary of calls.def, and a type in `calls` for each entry that travels.

#include "core/protocol/findings.hpp"
#include "gpu/calls/frames.hpp"

namespace warproom::gpu {

/// What a call does to the device's timeline, and whether the program waits for an answer.
enum class Effect {
    prepares, ///< batched; gives the device no work
    queues,   ///< batched; gives the device work
    moves,    ///< batched; carries bulk data, and its handler keeps the timeline itself
    asks,     ///< answered at once
    polls,    ///< answered at once, with whether some work has ended
    waits,    ///< answered when some work has ended
};

constexpr bool is_answered(Effect effect) {
    return effect >= Effect::asks;
}

// Parameters. `Api` is the type that the program passes, and `Wire` the type that the handler takes.

template <class T>
struct In {
    using Api = const T&;
    using Wire = T;
};

/// The handler takes a reference and fills it in.
template <class T>
struct Out {
    using Api = T*;
    using Wire = T;
};
template <class Parameter>
inline constexpr bool is_out = wire::is_a<Parameter, Out>;

/// Refused with cudaErrorInvalidValue if it has a bit outside `Allowed`.
template <unsigned Allowed>
struct Flags {
    using Api = unsigned;
    using Wire = unsigned;
};

/// A handle is checked on the client.
struct Event {
    using Api = cudaEvent_t;
    using Wire = EventId;
};
/// A handle that this call makes.
template <class Handle>
struct New {
    using Api = typename Handle::Api*;
    using Wire = typename Handle::Wire;
};
/// A handle that this call ends.
template <class Handle>
struct Old : Handle {};

template <std::uint32_t Number, Effect CallEffect, class... Parameters>
struct Call {};

namespace calls {
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define STEP(number, name, effect, handler, ...)                                                             \
    inline constexpr Call<number, Effect::effect __VA_OPT__(, ) __VA_ARGS__> name;
#define CALL STEP
#define HANDWRITTEN(name, note)
#include "gpu/calls/calls.def"
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
} // namespace calls

} // namespace warproom::gpu

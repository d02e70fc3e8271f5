#pragma once

// What makes a type a generator. C++20 states it as the concept `Generator`; C++17 gets the same checks and
// the same messages.

#include "portable/dialect.h"

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <type_traits>
#include <utility>

/// Throws std::invalid_argument. A kernel cannot, and fails an assertion with the same words.
#if defined(__CUDA_ARCH__)
#define WARPROOM_REFUSE(message) (assert(false && (message)), __trap())
#elif defined(__cpp_exceptions)
#define WARPROOM_REFUSE(message) throw std::invalid_argument(message)
#else
#define WARPROOM_REFUSE(message) (std::fprintf(stderr, "%s\n", message), std::abort())
#endif

namespace warproom::random {

/// Makes `G` a generator of the standard library too. It may hide `lowest` and `highest` with its own.
template <class G>
class GeneratorBase {
public:
    using result_type = std::uint32_t; // NOLINT(readability-identifier-naming)

    static constexpr std::uint32_t lowest = 0;
    static constexpr std::uint32_t highest = 0xFFFFFFFF;

    WARPROOM_HOST_DEVICE static constexpr std::uint32_t min() { return G::lowest; }
    WARPROOM_HOST_DEVICE static constexpr std::uint32_t max() { return G::highest; }
    WARPROOM_HOST_DEVICE std::uint32_t operator()() { return static_cast<G&>(*this).next(); }

    /// Whether both stand at the same place of the same stream.
    WARPROOM_HOST_DEVICE friend bool operator==(const G& left, const G& right) {
        bool same = true;
        for (std::size_t at = 0; at < sizeof(G); ++at) {
            same =
                same && reinterpret_cast<const char*>(&left)[at] == reinterpret_cast<const char*>(&right)[at];
        }
        return same;
    }
    WARPROOM_HOST_DEVICE friend bool operator!=(const G& left, const G& right) { return !(left == right); }

private:
    friend G;
    GeneratorBase() = default;
};

namespace rules {

inline constexpr std::uint64_t word_range = std::uint64_t{1} << 32;

/// How many different outputs there are.
template <class G>
inline constexpr std::uint64_t range = std::uint64_t{G::highest} - G::lowest + 1;

template <class G>
inline constexpr bool has_base = std::is_base_of_v<GeneratorBase<G>, G>;

template <class G, class = void>
inline constexpr bool has_name = false;
template <class G>
inline constexpr bool has_name<G, std::void_t<decltype(G::name)>> =
    std::is_convertible_v<decltype(G::name), const char*>;

template <class G>
inline constexpr bool has_streams = std::is_constructible_v<G, std::uint64_t, std::uint64_t>;

template <class G, class = void>
inline constexpr bool has_next = false;
template <class G>
inline constexpr bool has_next<G, std::void_t<decltype(std::declval<G&>().next())>> =
    std::is_same_v<decltype(std::declval<G&>().next()), std::uint32_t>;

template <class G, class = void>
inline constexpr bool has_discard = false;
template <class G>
inline constexpr bool has_discard<G, std::void_t<decltype(std::declval<G&>().discard(std::uint64_t{}))>> =
    true;

template <class G>
inline constexpr bool is_plain_data = std::has_unique_object_representations_v<G> && sizeof(G) % 4 == 0;

template <class G, class = void>
inline constexpr bool has_even_range = false;
template <class G>
inline constexpr bool has_even_range<G, std::void_t<decltype(G::highest - G::lowest)>> =
    range<G> >= 1U << 24 && word_range % range<G> <= 1U << 12;

} // namespace rules

#ifdef __cpp_concepts
template <class G>
concept Generator = rules::has_base<G> && rules::has_name<G> && rules::has_streams<G> && rules::has_next<G> &&
                    rules::has_discard<G> && rules::is_plain_data<G> && rules::has_even_range<G>;
#endif

/// For `static_assert(follows_the_rules<Mine>())`, which names each rule that is broken. Everything in the
/// library that takes a generator begins with that line.
template <class G>
WARPROOM_HOST_DEVICE constexpr bool follows_the_rules() {
    static_assert(rules::has_base<G>, "A generator G must derive from warproom::random::GeneratorBase<G>.");
    static_assert(rules::has_name<G>, "A generator needs a name: static constexpr const char* name.");
    static_assert(rules::has_streams<G>, "A generator needs a constructor from (std::uint64_t seed, "
                                         "std::uint64_t stream), whose streams do not overlap.");
    static_assert(rules::has_next<G>, "A generator needs std::uint32_t next(), and must not be const.");
    static_assert(rules::has_discard<G>, "A generator needs discard(std::uint64_t count), which skips that "
                                         "many outputs in logarithmic time or better.");
    static_assert(rules::is_plain_data<G>,
                  "A generator must hold only integers, in whole 32-bit words with no "
                  "padding, so that its bytes can be copied to a device and saved.");
    static_assert(rules::has_even_range<G>,
                  "From lowest to highest, a generator must cover a power of two of "
                  "2^24 or more, less at most one part in a million.");
    return true;
}

} // namespace warproom::random

#pragma once

// Gives an enum the functions of names.hpp. Declare its to_string in a header. Then, in one source file,
// describe it with BOOST_DESCRIBE_ENUM in its own namespace, and put WARPROOM_NAME(Enum) in `warproom`.

#include "core/protocol/names.hpp"

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

namespace warproom {

template <class Enum>
auto enum_words() {
    using Values = boost::describe::describe_enumerators<Enum>;
    std::array<std::string_view, boost::mp11::mp_size<Values>::value> all;
    boost::mp11::mp_for_each<Values>([&](auto described) {
        const std::string_view name = described.name;
        all.at(static_cast<std::size_t>(described.value)) = name == "automatic" ? "auto" : name;
    });
    return all;
}

template <class Enum>
std::optional<Enum> from_string(std::string_view word) {
    const auto all = enum_words<Enum>();
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index] == word) {
            return static_cast<Enum>(index);
        }
    }
    return std::nullopt;
}

template <class Enum>
std::string list_choices() {
    const auto all = enum_words<Enum>();
    std::string list(all.front());
    for (std::size_t index = 1; index < all.size(); ++index) {
        list.append(index + 1 == all.size() ? " or " : ", ").append(all[index]);
    }
    return list;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WARPROOM_NAME(Enum)                                                                                  \
    std::string to_string(Enum value) {                                                                      \
        const auto all = enum_words<Enum>();                                                                 \
        const auto index = static_cast<std::size_t>(value);                                                  \
        return std::string(index < all.size() ? all[index] : "unknown");                                     \
    }                                                                                                        \
    template std::optional<Enum> from_string<Enum>(std::string_view);                                        \
    template std::string list_choices<Enum>();
// NOLINTEND(bugprone-macro-parentheses)

} // namespace warproom

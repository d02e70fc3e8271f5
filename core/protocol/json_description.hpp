#pragma once

// How a list such as json_fields.hpp describes its types.

#include "core/protocol/json.hpp"

#include <boost/describe/class.hpp>

namespace warproom {

/// The fields that a caller may leave out, beside those that are std::optional.
template <class T>
inline constexpr std::string_view defaulted_fields;

} // namespace warproom

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of fields.
#define WARPROOM_DESCRIBE(Type, fields, ...) BOOST_DESCRIBE_STRUCT(Type, (), fields)
#define WARPROOM_DEFAULTS(Type, fields, defaulted)                                                           \
    template <>                                                                                              \
    inline constexpr std::string_view defaulted_fields<api::Type> = defaulted;
// NOLINTEND(bugprone-macro-parentheses)

#pragma once

// The words for enum values in JSON, in the database and on the command line: each value's own name,
// except "auto" for DevicePreference::automatic.

#include "core/failure/failure.hpp"
#include "core/protocol/hub_routes.hpp"

namespace warproom {

std::string to_string(Cause value);
std::string to_string(DeviceKind value);
std::string to_string(DevicePreference value);
std::string to_string(MachineKind value);
std::string to_string(Outcome value);
std::string to_string(Purpose value);
std::string to_string(Role value);
std::string to_string(api::Change value);

/// For the enums above. Empty if there is no such word.
template <class Enum>
std::optional<Enum> from_string(std::string_view word);

/// "admin, instructor or student"
template <class Enum>
std::string list_choices();

} // namespace warproom

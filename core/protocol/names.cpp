#include "core/protocol/names.hpp"

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

namespace warproom {

BOOST_DESCRIBE_ENUM(Cause, bad_input, not_signed_in, forbidden, not_found, conflict, unassigned, no_device,
                    bad_ticket, wrong_certificate, unreachable, protocol, internal)
BOOST_DESCRIBE_ENUM(DeviceKind, cuda, cpu)
BOOST_DESCRIBE_ENUM(DevicePreference, automatic, gpu, cpu)
BOOST_DESCRIBE_ENUM(MachineKind, server, pc)
BOOST_DESCRIBE_ENUM(Outcome, ok, failed, crashed, compile_error, gpu_fault, time_limit, memory_limit,
                    cancelled, lab_failure)
BOOST_DESCRIBE_ENUM(Role, admin, instructor, student)
namespace api {
BOOST_DESCRIBE_ENUM(Change, lab, runs, utilisation)
}

namespace {

template <class Enum>
auto words() {
    using Values = boost::describe::describe_enumerators<Enum>;
    std::array<std::string_view, boost::mp11::mp_size<Values>::value> all;
    boost::mp11::mp_for_each<Values>([&](auto described) {
        const std::string_view name = described.name;
        all.at(static_cast<std::size_t>(described.value)) = name == "automatic" ? "auto" : name;
    });
    return all;
}

} // namespace

template <class Enum>
std::optional<Enum> from_string(std::string_view word) {
    const auto all = words<Enum>();
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index] == word) {
            return static_cast<Enum>(index);
        }
    }
    return std::nullopt;
}

template <class Enum>
std::string list_choices() {
    const auto all = words<Enum>();
    std::string list(all.front());
    for (std::size_t index = 1; index < all.size(); ++index) {
        list.append(index + 1 == all.size() ? " or " : ", ").append(all[index]);
    }
    return list;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WARPROOM_NAME(Enum)                                                                                  \
    std::string to_string(Enum value) {                                                                      \
        const auto all = words<Enum>();                                                                      \
        const auto index = static_cast<std::size_t>(value);                                                  \
        return std::string(index < all.size() ? all[index] : "unknown");                                     \
    }                                                                                                        \
    template std::optional<Enum> from_string<Enum>(std::string_view);                                        \
    template std::string list_choices<Enum>();
// NOLINTEND(bugprone-macro-parentheses)

WARPROOM_NAME(Cause)
WARPROOM_NAME(DeviceKind)
WARPROOM_NAME(DevicePreference)
WARPROOM_NAME(MachineKind)
WARPROOM_NAME(Outcome)
WARPROOM_NAME(Role)
WARPROOM_NAME(api::Change)

} // namespace warproom

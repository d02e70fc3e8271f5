#include "core/protocol/enum_words.hpp"

namespace warproom {

BOOST_DESCRIBE_ENUM(Cause, bad_input, not_signed_in, forbidden, not_found, conflict, unassigned, no_device,
                    bad_ticket, wrong_certificate, unreachable, protocol, internal)
BOOST_DESCRIBE_ENUM(DeviceKind, cuda, cpu, opencl)
BOOST_DESCRIBE_ENUM(DevicePreference, automatic, gpu, cpu)
BOOST_DESCRIBE_ENUM(MachineKind, server, pc)
BOOST_DESCRIBE_ENUM(Outcome, ok, failed, crashed, compile_error, gpu_fault, time_limit, memory_limit,
                    cancelled, lab_failure)
BOOST_DESCRIBE_ENUM(Purpose, own, on_server, marking, measuring)
BOOST_DESCRIBE_ENUM(Role, admin, instructor, student)
namespace api {
BOOST_DESCRIBE_ENUM(Change, lab, runs, utilisation, exercises)
}

WARPROOM_NAME(Cause)
WARPROOM_NAME(DeviceKind)
WARPROOM_NAME(DevicePreference)
WARPROOM_NAME(MachineKind)
WARPROOM_NAME(Outcome)
WARPROOM_NAME(Purpose)
WARPROOM_NAME(Role)
WARPROOM_NAME(api::Change)

} // namespace warproom

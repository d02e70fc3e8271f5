#pragma once

// What the hub, node and agent keep in their folders that `warproom setup` and `doctor` need too.

#include "core/home/home.hpp"
#include "core/protocol/invitation.hpp"
#include "core/protocol/routes/machines.hpp"

namespace warproom {

/// Where the "hub", "node" or "agent" keeps everything when systemd runs it. Its unit says the same.
Path system_folder(std::string_view service);
/// That service's `Home::service_folder`, which need not exist.
Path system_service_folder(std::string_view service);
/// The home of the hub that systemd runs. Empty if it has none yet, or if WARPROOM_HOME names another.
std::optional<Home> system_hub_home();

/// A machine's place in a lab.
struct KeptEnrolment {
    HubAddress hub;
    api::Enrolment enrolment;
};

Path enrolment_file(const Path& service_folder);
/// Empty when the machine has not joined. A damaged file is a Failure (bad_input).
std::optional<KeptEnrolment> read_enrolment(const Path& file);
void write_enrolment(const Path& file, const KeptEnrolment& kept);

/// A join code that `warproom setup` leaves for the service, which removes it once it has joined.
Path left_code_file(const Path& service_folder);

} // namespace warproom

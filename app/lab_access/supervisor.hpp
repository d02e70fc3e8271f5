#pragma once

// The supervisor is the one process for each home that keeps the embedded lab's services running. Whoever
// uses the lab holds a connection to it, so it knows when the lab is idle.

#include "core/home/home.hpp"
#include "core/protocol/data_path.hpp"

namespace warproom {

/// `warproom embedded-lab`, started with the lab's home and with its listening socket as descriptor 3.
inline constexpr const char* supervisor_command = "embedded-lab";
inline constexpr int supervisor_descriptor = 3;

struct LabReady {};
/// The supervisor's one message on each connection.
using SupervisorGreeting = std::variant<Refusal, LabReady>;
/// The one message that it takes. The connection closes once the services are gone.
struct StopLab {};

inline std::string supervisor_socket(const Home& lab) {
    return lab.socket_name("supervisor");
}

inline Path embedded_lab_log(const Home& lab) {
    return lab.state_folder() / "lab.log";
}

/// The body of `warproom embedded-lab`. Returns its exit status.
int supervise_embedded_lab();

} // namespace warproom

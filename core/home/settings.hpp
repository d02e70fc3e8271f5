#pragma once

// Settings are TOML files that people may edit. A broken one is a Failure (bad_input) that names the file
// and the line, and it is never overwritten or removed.

#include "core/home/home.hpp"
#include "core/protocol/invitation.hpp"

namespace warproom {

/// What a person needs to use a hub.
struct SignIn {
    HubAddress hub;
    std::string token;
    std::optional<std::string> login; ///< whose token it is, where that was written down
};

Path sign_in_file(const Home& home);
/// Empty when this home has not signed in. The embedded lab's is that of `home.embedded_lab()`.
std::optional<SignIn> read_sign_in(const Home& home);
void write_sign_in(const Home& home, const SignIn& sign_in);
void remove_sign_in(const Home& home);

Path machine_hub_file(const Home& home);
/// The hub with which this machine's agent enrolled, readable by every user. Empty when it has not.
std::optional<HubAddress> read_machine_hub(const Home& home);
void write_machine_hub(const Home& home, const HubAddress& hub);

} // namespace warproom

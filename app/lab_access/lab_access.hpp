#pragma once

// How the command line and the desktop get to a lab. These calls block, and throw Failure.

#include "core/home/settings.hpp"
#include "gpu/transport/hub/hub_client.hpp"
#include "gpu/transport/socket.hpp"

namespace warproom {

/// A signed-in way to this user's lab. While one lives, the embedded lab does not stop for being idle.
/// Its const members may be called from any thread.
class LabAccess {
public:
    /// The hub that `home` is signed in to; else, on an enrolled PC, Failure (not_signed_in) saying how to
    /// sign in; else the embedded lab. `on_start` is called first if that has to be started.
    static LabAccess open(const Home& home, const std::function<void()>& on_start = {});
    /// As `open`, but empty rather than start the embedded lab.
    static std::optional<LabAccess> find(const Home& home);

    const SignIn& sign_in() const { return sign_in_; }
    bool is_embedded() const { return supervisor_.is_open(); }
    /// True once the embedded lab behind this has ended. `open` starts it again, maybe on another port.
    bool has_stopped() const;

    /// Connects on its first call.
    HubClient client() const { return {sign_in_.hub, sign_in_.token}; }

    /// A fresh word from this PC's agent that a request comes from this machine. Empty when no agent of
    /// this hub answers; the person's own assignment then counts.
    std::optional<std::string> voucher() const;

private:
    LabAccess(SignIn sign_in, std::string agent_socket, Socket supervisor);
    static std::optional<LabAccess> find_configured(const Home& home);
    static LabAccess embedded(const Home& home, Socket supervisor);

    SignIn sign_in_;
    std::string agent_socket_;
    Socket supervisor_;
};

/// As LabAccess::voucher, for one who is not signed in yet.
std::optional<std::string> fetch_voucher(const std::string& agent_socket, const HubAddress& hub);

/// Returns once its services are gone. False when it was not running.
bool stop_embedded_lab(const Home& home);

} // namespace warproom

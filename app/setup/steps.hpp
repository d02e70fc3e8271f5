#pragma once

// The steps of setting a lab up. One that is done already changes nothing, and one that fails puts back what
// was.

#include "app/setup/keeper.hpp"

namespace warproom::setup {

struct HubReady {
    bool changed = false;
    /// The rest is empty when the hub starts only at the first boot.
    std::optional<std::string> address;
    std::optional<std::string> admin;
    std::optional<std::string> server_line;
    std::optional<std::string> pc_line;
};

/// With no `flags`, those of last time hold. `admin` is the login that whoever asked is then signed in as.
HubReady set_hub_up(Keeper& keeper, const std::optional<Flags>& flags,
                    const std::optional<std::string>& admin);

struct MachineReady {
    bool changed = false;
    std::optional<std::string> name; ///< empty while it waits for the hub, or for the first boot
    std::string obstacle;            ///< why it has not joined yet
};

MachineReady set_machine_up(Keeper& keeper, const Invitation& invitation, const std::optional<Flags>& flags);

} // namespace warproom::setup

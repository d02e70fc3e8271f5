#pragma once

#include "core/protocol/invitation.hpp"
#include "core/protocol/ticket.hpp"

#include <functional>
#include <optional>

namespace warproom {

/// An agent's word to the hub that whoever shows it is at that lab PC.
struct Voucher {
    MachineId machine{};
    Timestamp expires = 0; ///< by the hub's clock, which the agent learns from its heartbeats
};
inline constexpr int voucher_seconds = 300;

/// The one message with which an agent answers each connection to its Unix socket.
struct AgentGreeting {
    HubAddress hub;
    std::string voucher; ///< sealed
};

std::string seal_voucher(const Voucher& voucher, const SecretKey& machine_key);

/// Gives a lab PC's key, or nothing if there is no such PC.
using MachineKeys = std::function<std::optional<SecretKey>(MachineId)>;

/// Throws Failure (bad_ticket), saying whether it is forged or expired.
Voucher open_voucher(const std::string& sealed, const MachineKeys& key_of, Timestamp now);

} // namespace warproom

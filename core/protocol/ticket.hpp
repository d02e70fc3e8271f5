#pragma once

#include "core/lab/device_kind.hpp"
#include "core/lab/ids.hpp"
#include "core/lab/limits.hpp"

#include <array>
#include <cstddef>
#include <string>

namespace warproom {

using SecretKey = std::array<std::byte, 32>;

/// The hub's word to one node that a run may start there.
struct Ticket {
    RunId run{};
    PersonId person{};
    std::string device_key;
    Timestamp expires = 0;
    RunLimits limits;
    /// The hub keeps the queue, but the node holds a run back too, until fewer than this many are served.
    int runs_at_once = PoolRules().runs_at_once;
    bool exclusive = false; ///< it waits until it is alone on the device, and others wait for it
    bool opencl = false;    ///< its program speaks OpenCL, not CUDA
};

/// What a program needs to reach its worker.
struct Admission {
    RunId run{};
    std::string host;
    int port = 0;
    std::string device;                      ///< label, for messages
    std::string ticket;                      ///< sealed; travels in clear
    SecretKey run_key{};                     ///< the TLS pre-shared key; never travels on the data path
    double queue_s = 0;                      ///< spent in the hub's queue
    DeviceKind built_for = DeviceKind::cuda; ///< the build of the program that the ticket is for
};

/// Text that only a holder of `node_key` can have made (HMAC-SHA-256).
std::string seal_ticket(const Ticket& ticket, const SecretKey& node_key);

/// Throws Failure (bad_ticket), saying whether it is forged or expired.
Ticket open_ticket(const std::string& sealed, const SecretKey& node_key, Timestamp now);

/// Hub and node each derive it, so the node needs no message from the hub to admit a run.
SecretKey derive_run_key(const std::string& sealed, const SecretKey& node_key);

} // namespace warproom

#pragma once

#include "core/lab/device_kind.hpp"
#include "core/process/process.hpp"

namespace warproom::node {

/// `worker` inside bubblewrap, as the only process there: with no network, and of the server's files only its
/// programs and libraries, to read. Nothing under `secrets` shows, wherever that is.
/// Throws Failure (not_found) if bubblewrap is missing.
Command in_sandbox(Command worker, DeviceKind kind, const std::filesystem::path& secrets);

/// Why a worker did not start, if what it printed is bubblewrap's complaint.
std::optional<std::string> explain_sandbox_failure(const std::string& printed);

} // namespace warproom::node

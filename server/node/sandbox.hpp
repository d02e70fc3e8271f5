#pragma once

#include "core/process/process.hpp"
#include "core/protocol/job_messages.hpp"
#include "server/node/offered_devices.hpp"

namespace warproom::node {

/// `worker` inside bubblewrap, as the only process there: with no network, and of the server's files only its
/// programs and libraries, to read. Nothing under `secrets` shows, wherever that is. An OpenCL worker also
/// has its platform's files, and room for what that compiles.
/// Throws Failure (not_found) if bubblewrap is missing.
Command in_sandbox(Command worker, const OwnDevice& device, bool is_opencl,
                   const std::filesystem::path& secrets);

/// The sandbox of a job's steps, which may start processes. It adds compilers, the toolkit and `tools`, to
/// read, and folders of bounded size to write to. Of Warproom it shows no exercise. Throws as `in_sandbox`
/// does.
job::Sandbox job_sandbox(const DeviceDescription& device, const std::filesystem::path& secrets,
                         const std::vector<std::filesystem::path>& tools);

/// That of the nvcc in PATH, or else the one that Warproom was built with, or the usual one. Empty if there
/// is none, or if it is spread over the system's own folders.
const std::optional<std::filesystem::path>& toolkit_folder();

/// Why a worker did not start, if what it printed is bubblewrap's complaint.
std::optional<std::string> explain_sandbox_failure(const std::string& printed);

} // namespace warproom::node

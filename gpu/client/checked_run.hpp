#pragma once

#include "core/protocol/findings.hpp"
#include "core/protocol/wire.hpp"
#include "gpu/devices/device_types.hpp"

namespace warproom::gpu {

class Session;

/// The library's part in `warproom run --check`. It is used only within a call, under the session's lock.
class CheckedRun {
public:
    /// Null unless the run is a checked one.
    static CheckedRun* current();
    /// Of the CUDA call that this thread is making.
    static SourceLine call_line();

    /// Waits for the kernel, saving what the device finds meanwhile: the program may not live to its exit.
    void follow_kernel(Session& session);
    /// Programs often ignore the error of a launch, a copy or a cudaFree that was given nonsense.
    void note_failed_call(Status status) noexcept;

private:
    explicit CheckedRun(std::string folder) : folder_(std::move(folder)) {}

    void save();

    std::string folder_;
    CheckReport of_device_;
    std::vector<Finding> of_calls_;
    Bytes saved_;
};

} // namespace warproom::gpu

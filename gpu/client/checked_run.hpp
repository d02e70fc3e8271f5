#pragma once

#include "core/protocol/findings.hpp"
#include "core/protocol/wire.hpp"
#include "gpu/devices/device_types.hpp"

#include <mutex>

namespace warproom::gpu {

class Session;

/// The library's part in `warproom run --check`.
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
    /// The program has asked for the last error, and there was one.
    void note_error_read() noexcept;

private:
    explicit CheckedRun(std::string folder) : folder_(std::move(folder)) {}

    template <class Change>
    void change_and_save(Change change) noexcept;
    void save();

    std::string folder_;
    std::mutex mutex_;
    CheckReport of_device_;
    std::vector<Finding> of_calls_;
    std::string last_refusal_; ///< its key
    Bytes saved_;
};

} // namespace warproom::gpu

#pragma once

#include "gpu/devices/device.hpp"

#include <chrono>
#include <functional>
#include <memory>

namespace warproom::gpu {

/// Serves a run's calls to cuBLAS, cuRAND and cuFFT. It opens each library when that is first needed, and
/// keeps it open for as long as the worker lasts.
class Libraries {
public:
    using Take = std::function<Status(std::uint64_t size, const char* purpose)>;
    using GiveBack = std::function<void(std::uint64_t size)>;

    /// A worker that is taken sooner than this never pays for `prepare`.
    static constexpr std::chrono::seconds idle_before_preparing{1};

    Libraries(Device& device, bool is_cpu_device);
    ~Libraries();

    /// Starts cuBLAS on a thread of its own, which stops when a run begins.
    void prepare();
    /// The device's memory that the libraries hold between runs, or will once they are prepared.
    std::uint64_t own_bytes() const;

    /// What the libraries allocate for the run is taken from its share.
    void begin_run(Take take, GiveBack give_back);
    /// Ends all that the run has made. The device must be idle.
    void wipe();

    // The handlers that calls.def names.
    Status work(const std::string& function, StreamId stream, ByteView arguments);
    Status set(const std::string& function, ByteView arguments);
    Status answer(Bytes& answer, const std::string& function, ByteView arguments);

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace warproom::gpu

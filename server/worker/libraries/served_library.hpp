#pragma once

#include "server/worker/libraries/invocation.hpp"
#include "server/worker/libraries/libraries.hpp"
#include "server/worker/libraries/shared_library.hpp"

#include <stop_token>

namespace warproom::gpu::libraries {

/// Thrown when it is the device that refuses a call's work.
struct DeviceError {
    Status status = cudaErrorUnknown;
};

/// Where a library works: the device, and the share of the run in hand.
struct Site {
    Device& device;
    bool is_cpu_device = false;
    Libraries::Take take;
    Libraries::GiveBack give_back;

    /// Throws Refused if the share has too little left.
    void charge(const Library& library, std::uint64_t bytes) const {
        if (take(bytes, library.name) != cudaSuccess) {
            throw Refused{library.no_memory};
        }
    }

    void queue(const Invocation& call, StreamId stream, const std::function<Status(void*)>& run) const {
        std::uint64_t kind = to_word(&call.routine) ^ call.handle;
        for (std::size_t index = 0; index < call.words.size(); ++index) {
            kind = kind * 1'000'003 +
                   ((call.routine.signature.pointers >> index & 1) != 0 ? 0 : call.words[index]);
        }
        if (const Status status = device.queue_library_work(stream, kind, call.written, run)) {
            throw DeviceError{status};
        }
    }

    /// A GPU calls `run(CUstream)` before this returns. Gives the library's status.
    template <class Run>
    int queue_on_gpu(const Invocation& call, StreamId stream, const Run& run) const {
        int status = 0;
        queue(call, stream, [&](void* native) {
            status = run(static_cast<cudaStream_t>(native));
            return cudaSuccess;
        });
        return status;
    }
};

/// The worker's side of one library. Its constructor opens the library, or throws Refused.
class ServedLibrary {
public:
    virtual ~ServedLibrary() = default;

    /// Carries out or queues the call, and gives the library's status. May throw Refused or DeviceError.
    virtual int serve(const std::shared_ptr<Invocation>& call, StreamId stream) = 0;
    virtual void wipe() = 0;
    /// On another thread, and before any call: does what would make the first calls slow.
    virtual void warm_up(const std::stop_token&) {}
};

std::unique_ptr<ServedLibrary> serve_cublas(const Site& site);
std::unique_ptr<ServedLibrary> serve_cublas_with_openblas(const Site& site);
std::unique_ptr<ServedLibrary> serve_curand(const Site& site);
std::unique_ptr<ServedLibrary> serve_cufft(const Site& site);

} // namespace warproom::gpu::libraries

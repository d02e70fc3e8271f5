// cuFFT's plans. The client allocates their work areas, which therefore count in the run's share.

#include "server/worker/libraries/served_library.hpp"

#include <cufft.h>

#include <map>

namespace warproom::gpu::libraries {
namespace {

/// For a plan's code and tables, which the library does not tell; the node checks the total.
constexpr std::uint64_t plan_bytes = std::uint64_t{1} << 20;

class Cufft final : public ServedLibrary {
public:
    explicit Cufft(const Site& site) : site_(site), library_(cufft) {}

    int serve(const std::shared_ptr<Invocation>& call, StreamId stream) override {
        if (call->routine.manner == Manner::creates) {
            return create(call->handle);
        }
        void* function = library_.find(call->routine.name);
        if (call->routine.manner == Manner::tells) {
            return call->call(function);
        }
        const auto found = plans_.find(call->handle);
        if (found == plans_.end()) {
            return cufft.bad_handle;
        }
        const cufftHandle plan = found->second;
        call->words[0] = to_word(plan);
        if (call->routine.manner == Manner::destroys) {
            plans_.erase(found);
            site_.give_back(plan_bytes);
        }
        if (call->routine.manner != Manner::queues) {
            return call->call(function);
        }
        return site_.queue_on_gpu(*call, stream, [&](cudaStream_t native) {
            const auto set_stream = WARPROOM_FUNCTION(library_, cufftSetStream);
            set_stream(plan, native);
            const int status = call->call(function);
            // The stream may be gone before the plan is.
            set_stream(plan, nullptr);
            return status;
        });
    }

    void wipe() override {
        for (const auto& [handle, plan] : std::exchange(plans_, {})) {
            WARPROOM_FUNCTION(library_, cufftDestroy)(plan);
        }
    }

private:
    int create(Word handle) {
        if (plans_.contains(handle)) {
            return cufft.bad_handle;
        }
        site_.charge(cufft, plan_bytes);
        cufftHandle plan = 0;
        if (const int status = WARPROOM_FUNCTION(library_, cufftCreate)(&plan)) {
            site_.give_back(plan_bytes);
            return status;
        }
        plans_[handle] = plan;
        return WARPROOM_FUNCTION(library_, cufftSetAutoAllocation)(plan, 0);
    }

    const Site& site_;
    SharedLibrary library_;
    std::map<Word, cufftHandle> plans_;
};

} // namespace

std::unique_ptr<ServedLibrary> serve_cufft(const Site& site) {
    return std::make_unique<Cufft>(site);
}

} // namespace warproom::gpu::libraries

// cuRAND's generators. On the CPU device every one is a host generator, which gives the same numbers.

#include "server/worker/libraries/served_library.hpp"

#include <curand.h>

#include <map>
#include <set>

namespace warproom::gpu::libraries {
namespace {

/// About what their states take, on an H100 or on the host.
std::uint64_t bytes_of_generator(Word type) {
    const std::uint64_t mebibytes = type == CURAND_RNG_PSEUDO_MT19937  ? 58
                                    : type >= CURAND_RNG_QUASI_DEFAULT ? 10
                                                                       : 2;
    return mebibytes << 20;
}
constexpr std::uint64_t distribution_bytes = std::uint64_t{1} << 20;

class Curand final : public ServedLibrary {
public:
    explicit Curand(const Site& site) : site_(site), library_(curand) {}

    int serve(const std::shared_ptr<Invocation>& call, StreamId stream) override {
        if (call->routine.manner == Manner::creates) {
            return create(*call);
        }
        void* function = library_.find(call->routine.name);
        if (call->routine.manner == Manner::tells) {
            return tell(*call, function);
        }
        const auto found = generators_.find(call->handle);
        // The kind of generator decides whether the library takes its output for a host pointer.
        if (found == generators_.end() || found->second.is_on_host != call->modes.on_host) {
            return curand.bad_handle;
        }
        const Generator generator = found->second;
        call->words[0] = to_word(generator.native);
        if (call->routine.manner == Manner::destroys) {
            generators_.erase(found);
            site_.give_back(generator.bytes);
        }
        const bool has_output = !call->usage.operands().empty();
        if (has_output && call->words[output] == 0 && call->usage.operands().front().bytes != 0) {
            return curand.bad_value;
        }
        if (call->routine.manner != Manner::queues || generator.is_on_host) {
            return call->call(function);
        }
        if (site_.is_cpu_device) {
            return has_output ? generate_on_cpu_device(*call, function, stream) : call->call(function);
        }
        return site_.queue_on_gpu(*call, stream, [&](cudaStream_t native) {
            const auto set_stream = WARPROOM_FUNCTION(library_, curandSetStream);
            set_stream(generator.native, native);
            const int status = call->call(function);
            // The stream may be gone before the generator is.
            set_stream(generator.native, nullptr);
            return status;
        });
    }

    void wipe() override {
        for (const auto& [handle, generator] : std::exchange(generators_, {})) {
            WARPROOM_FUNCTION(library_, curandDestroyGenerator)(generator.native);
        }
        for (const Word distribution : std::exchange(distributions_, {})) {
            WARPROOM_FUNCTION(library_, curandDestroyDistribution)
            (from_word<curandDiscreteDistribution_t>(distribution));
        }
    }

private:
    static constexpr std::size_t output = 1; ///< that parameter, of each function that generates

    struct Generator {
        curandGenerator_t native = nullptr;
        bool is_on_host = false;
        std::uint64_t bytes = 0;
    };

    int create(Invocation& call) {
        Generator generator{nullptr, call.is("curandCreateGeneratorHost"), bytes_of_generator(call.words[1])};
        void* function = library_.find(site_.is_cpu_device ? "curandCreateGeneratorHost" : call.routine.name);
        if (generators_.contains(call.handle)) {
            return curand.bad_handle;
        }
        site_.charge(curand, generator.bytes);
        call.words[0] = to_word(&generator.native);
        const int status = call.call(function);
        if (status == 0) {
            generators_[call.handle] = generator;
        } else {
            site_.give_back(generator.bytes);
        }
        return status;
    }

    int tell(Invocation& call, void* function) {
        if (call.is("curandDestroyDistribution")) {
            // The program's kernels hold the library's own pointer, so only one that it gave may go back.
            call.words[0] = call.usage.words()[0];
            if (distributions_.erase(call.words[0]) == 0) {
                return curand.bad_handle;
            }
            site_.give_back(distribution_bytes);
            return call.call(function);
        }
        const Word result = call.words[call.usage.operands().front().index];
        if (result == 0) {
            return curand.bad_value;
        }
        if (!call.is("curandCreatePoissonDistribution")) {
            return call.call(function);
        }
        site_.charge(curand, distribution_bytes);
        const int status = call.call(function);
        if (status == 0) {
            distributions_.insert(*from_word<const Word*>(result));
        } else {
            site_.give_back(distribution_bytes);
        }
        return status;
    }

    /// The numbers are made now, so that the status is known, and put in place when the stream gets there.
    int generate_on_cpu_device(Invocation& call, void* function, StreamId stream) {
        constexpr std::uint64_t most_waiting_bytes = std::uint64_t{256} << 20;
        if (call.strays != 0) {
            site_.queue(call, stream, [](void*) { return cudaErrorIllegalAddress; });
            return 0;
        }
        const std::uint64_t size = call.usage.operands().front().bytes;
        waiting_bytes_ = latest_numbers_.expired() ? 0 : waiting_bytes_;
        if (waiting_bytes_ > most_waiting_bytes) {
            site_.device.synchronize();
            waiting_bytes_ = 0;
        }
        const auto numbers = std::make_shared<Bytes>(std::max<std::uint64_t>(size, 1));
        const Word place = std::exchange(call.words[output], to_word(numbers->data()));
        const int status = call.call(function);
        call.words[output] = place;
        if (status == 0) {
            site_.queue(call, stream, [=](void*) {
                std::copy_n(numbers->data(), size, from_word<std::byte*>(place));
                return cudaSuccess;
            });
            latest_numbers_ = numbers;
            waiting_bytes_ += size;
        }
        return status;
    }

    const Site& site_;
    SharedLibrary library_;
    std::map<Word, Generator> generators_;
    std::set<Word> distributions_;
    std::weak_ptr<Bytes> latest_numbers_;
    std::uint64_t waiting_bytes_ = 0;
};

} // namespace

std::unique_ptr<ServedLibrary> serve_curand(const Site& site) {
    return std::make_unique<Curand>(site);
}

} // namespace warproom::gpu::libraries

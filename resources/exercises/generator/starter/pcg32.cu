#include <warproom/random.hpp>

class Pcg32 : public warproom::random::GeneratorBase<Pcg32> {
public:
    static constexpr const char* name = "pcg32";
    static constexpr std::uint64_t multiplier = 6364136223846793005;
    static constexpr std::uint64_t increment = 1442695040888963407;
    static constexpr std::uint64_t stream_length = 679891637639;

    __host__ __device__ Pcg32(std::uint64_t seed, std::uint64_t stream)
        : state_((seed + increment) * multiplier + increment) {
        // TODO, step 3: move to the start of the stream.
    }

    __host__ __device__ std::uint32_t next() {
        return 0; // TODO, step 1
    }

    __host__ __device__ void discard(std::uint64_t count) {
        // TODO, step 2
    }

private:
    std::uint64_t state_;
};

static_assert(warproom::random::follows_the_rules<Pcg32>());

#include <warproom/random.hpp>

class Pcg32 : public warproom::random::GeneratorBase<Pcg32> {
public:
    static constexpr const char* name = "pcg32";
    static constexpr std::uint64_t multiplier = 6364136223846793005;
    static constexpr std::uint64_t increment = 1442695040888963407;
    static constexpr std::uint64_t stream_length = 679891637639;

    __host__ __device__ Pcg32(std::uint64_t seed, std::uint64_t stream)
        : state_((seed + increment) * multiplier + increment) {
        discard(stream * stream_length);
    }

    __host__ __device__ std::uint32_t next() {
        const std::uint64_t old = state_;
        state_ = old * multiplier + increment;
        const auto word = static_cast<std::uint32_t>((old ^ old >> 18) >> 27);
        const auto turn = static_cast<std::uint32_t>(old >> 59);
        return word >> turn | word << (32 - turn) % 32;
    }

    __host__ __device__ void discard(std::uint64_t count) {
        // state * times + plus is 1 step at first, then 2, then 4.
        std::uint64_t times = multiplier;
        std::uint64_t plus = increment;
        for (; count != 0; count /= 2) {
            if (count % 2 == 1) {
                state_ = state_ * times + plus;
            }
            plus = plus * times + plus;
            times = times * times;
        }
    }

private:
    std::uint64_t state_;
};

static_assert(warproom::random::follows_the_rules<Pcg32>());

#pragma once

// Generators chosen by name, and their streams read as one sequence.

#include <warproom/random.hpp>

#include <functional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace warproom::random {

using AnyGenerator = std::variant<Philox, Threefry, Mrg32k3a, TinyMt32, Randu>;

inline constexpr const char* generator_names[]{Philox::name, Threefry::name, Mrg32k3a::name, TinyMt32::name,
                                               Randu::name};

/// Throws Failure (bad_input) for an unknown name, and for whatever the generator refuses.
AnyGenerator make_generator(std::string_view name, std::uint64_t seed, std::uint64_t stream = 0,
                            std::uint64_t substream = 0);

/// Stores a generator's next outputs. This decides which device does the work.
using OutputMaker = std::function<void(AnyGenerator&, std::span<std::uint32_t>)>;
void make_outputs_on_host(AnyGenerator& generator, std::span<std::uint32_t> outputs);

struct SequenceChoice {
    std::string generator = Philox::name;
    std::uint64_t seed = 1;
    std::uint64_t stream = 0;
    std::uint64_t substream = 0;
    std::uint64_t offset = 0;  ///< within each stream
    std::uint64_t streams = 1; ///< from `stream` on
    bool shared_seed = false;  ///< the mistake: all of them are `stream`
};

/// One output of each stream in turn.
class Sequence {
public:
    static constexpr std::uint64_t most_streams = 4096;

    /// Throws as make_generator does.
    explicit Sequence(const SequenceChoice& choice, OutputMaker maker = make_outputs_on_host);

    bool has_full_words() const { return range_ == rules::word_range; }

    // The next `count`, as `next()`, `scaled_word()` and `bits()` give them.
    std::vector<std::uint32_t> outputs(std::size_t count);
    std::vector<std::uint32_t> scaled_words(std::size_t count);
    std::vector<std::uint32_t> bits(std::size_t count);

private:
    OutputMaker maker_;
    std::vector<AnyGenerator> streams_;
    std::vector<std::uint32_t> left_over_; ///< of the last turn
    std::uint32_t lowest_ = 0;
    std::uint64_t range_ = 0;
};

} // namespace warproom::random

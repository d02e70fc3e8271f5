#include "gpu/workloads/random/sequence.hpp"

#include "core/failure/failure.hpp"

#include <warproom/random_fill.hpp>

namespace warproom::random {
namespace {

template <std::size_t Index = 0>
AnyGenerator make_named(std::string_view name, std::uint64_t seed, std::uint64_t stream) {
    if constexpr (Index == std::variant_size_v<AnyGenerator>) {
        throw std::invalid_argument("There is no generator '" + std::string(name) + "'.");
    } else {
        using G = std::variant_alternative_t<Index, AnyGenerator>;
        return name == G::name ? G(seed, stream) : make_named<Index + 1>(name, seed, stream);
    }
}

} // namespace

AnyGenerator make_generator(std::string_view name, std::uint64_t seed, std::uint64_t stream,
                            std::uint64_t substream) {
    if (substream != 0 && name != Mrg32k3a::name) {
        throw Failure(Cause::bad_input, "Only mrg32k3a has substreams. Choose a stream instead.");
    }
    try {
        return substream != 0 ? Mrg32k3a(seed, stream, substream) : make_named(name, seed, stream);
    } catch (const std::invalid_argument& refusal) {
        throw Failure(Cause::bad_input, refusal.what());
    }
}

void make_outputs_on_host(AnyGenerator& generator, std::span<std::uint32_t> outputs) {
    std::visit([&](auto& chosen) { fill_on_host(outputs.data(), outputs.size(), chosen); }, generator);
}

Sequence::Sequence(const SequenceChoice& choice, OutputMaker maker) : maker_(std::move(maker)) {
    if (choice.stream + (choice.streams - 1) < choice.stream) {
        throw Failure(Cause::bad_input, "Those streams go past the last one. Start from a lower stream.");
    }
    for (std::uint64_t index = 0; index < choice.streams; ++index) {
        streams_.push_back(make_generator(choice.generator, choice.seed,
                                          choice.stream + (choice.shared_seed ? 0 : index),
                                          choice.substream));
        std::visit(
            [&]<class G>(G& generator) {
                generator.discard(choice.offset);
                lowest_ = G::lowest;
                range_ = rules::range<G>;
            },
            streams_.back());
    }
}

std::vector<std::uint32_t> Sequence::outputs(std::size_t count) {
    const std::size_t width = streams_.size();
    std::vector<std::uint32_t> words = std::move(left_over_);
    const std::size_t start = words.size();
    const std::size_t turns = (count - std::min(count, start) + width - 1) / width;
    words.resize(start + turns * width);
    if (width == 1) {
        maker_(streams_.front(), words);
    } else if (turns > 0) {
        std::vector<std::uint32_t> column(turns);
        for (std::size_t stream = 0; stream < width; ++stream) {
            maker_(streams_[stream], column);
            for (std::size_t turn = 0; turn < turns; ++turn) {
                words[start + turn * width + stream] = column[turn];
            }
        }
    }
    left_over_.assign(words.begin() + static_cast<std::ptrdiff_t>(count), words.end());
    words.resize(count);
    return words;
}

std::vector<std::uint32_t> Sequence::scaled_words(std::size_t count) {
    const auto factor = static_cast<std::uint32_t>(rules::word_range / range_);
    std::vector<std::uint32_t> words = outputs(count);
    for (std::uint32_t& word : words) {
        word = (word - lowest_) * factor;
    }
    return words;
}

std::vector<std::uint32_t> Sequence::bits(std::size_t count) {
    if (has_full_words()) {
        return outputs(count);
    }
    std::vector<std::uint32_t> words(count);
    for (std::size_t halves = 0; halves < 2 * count;) {
        for (const std::uint32_t output : outputs(2 * count - halves)) {
            if (std::uint32_t half = 0;
                wr_try_16_bits(output - lowest_, static_cast<std::uint32_t>(range_), &half)) {
                words[halves / 2] = words[halves / 2] << 16 | half;
                ++halves;
            }
        }
    }
    return words;
}

} // namespace warproom::random

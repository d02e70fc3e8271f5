#include "app/random/request.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

namespace warproom::random {
namespace {

constexpr int wrong_usage = 2;

constexpr const char* help = R"(Generate random numbers, or test their quality
Usage: warproom random generate --generator NAME --seed S [OPTIONS]
       warproom random test [--generator NAME] [--seed S] [OPTIONS]

  --generator NAME       philox4x32-10, threefry4x32-20, mrg32k3a, tinymt32, or randu, the bad example
  --seed S               a whole number, in decimal or after 0x
  --stream N             which of the seed's streams (default 0)
  --substream N          which part of that stream, for mrg32k3a (default 0)
  --offset N             outputs to skip (default 0)
  --streams N            interleave this many streams, from --stream on (default 1, at most 4096)
  --shared-seed          make the usual mistake: all of them are the same stream (16 by default)
  --device auto|gpu|cpu  make the numbers on the lab, as a run, and not in this process
  --json                 print one JSON object

generate:
  --count N              how many (default 10; raw and bits go on until the reader closes)
  --format FORMAT        decimal, one output a line; raw, 4 bytes each; or bits, 32 unbiased bits each

test runs a quick battery, and exits with 1 if a test fails:
  --repeats N            run it N times, 20 or more, and test whether its p-values are uniform)";

/// The options that have not been read yet. A mistake throws std::invalid_argument.
class Options {
public:
    explicit Options(std::span<char*> words) {
        for (std::size_t at = 0; at < words.size(); ++at) {
            const std::string word = words[at];
            const std::size_t equals = word.find('=');
            const bool has_next = word != "--json" && word != "--shared-seed" && word.starts_with("--") &&
                                  equals == std::string::npos && at + 1 < words.size();
            const std::string name = word.substr(0, equals);
            if (!values_
                     .emplace(name,
                              has_next ? words[++at] : word.substr(std::min(name.size() + 1, word.size())))
                     .second) {
                throw std::invalid_argument(name + " is given twice.");
            }
        }
    }

    bool has(const std::string& name) const { return values_.contains(name); }

    std::optional<std::string> take(const std::string& name) {
        auto entry = values_.extract(name);
        return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
    }

    std::optional<std::uint64_t> take_number(const std::string& name, std::uint64_t least = 0,
                                             std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) {
        const auto text = take(name);
        if (!text) {
            return std::nullopt;
        }
        const bool is_hex = text->starts_with("0x") || text->starts_with("0X");
        const char* last = text->data() + text->size();
        std::uint64_t number = 0;
        const auto [end, error] =
            std::from_chars(text->data() + (is_hex ? 2 : 0), last, number, is_hex ? 16 : 10);
        if (error != std::errc() || end != last || number < least || number > most) {
            throw std::invalid_argument(name + " takes a whole number from " + std::to_string(least) +
                                        " to " + std::to_string(most) + ", not '" + *text + "'.");
        }
        return number;
    }

    std::optional<std::string> take_choice(const std::string& name, const std::vector<std::string>& choices) {
        auto text = take(name);
        if (text && std::ranges::count(choices, *text) == 0) {
            std::string listed;
            for (const std::string& choice : choices) {
                listed += (listed.empty() ? "" : &choice == &choices.back() ? " or " : ", ") + choice;
            }
            throw std::invalid_argument(name + " takes " + listed + ", not '" + *text + "'.");
        }
        return text;
    }

    void refuse_the_rest(const std::string& command) const {
        if (!values_.empty()) {
            throw std::invalid_argument("'warproom random " + command + "' does not know '" +
                                        values_.begin()->first + "'.");
        }
    }

private:
    std::map<std::string, std::string> values_;
};

SequenceChoice take_sequence(Options& options) {
    SequenceChoice choice;
    choice.generator =
        options.take_choice("--generator", {std::begin(generator_names), std::end(generator_names)})
            .value_or(choice.generator);
    choice.seed = options.take_number("--seed").value_or(choice.seed);
    choice.stream = options.take_number("--stream").value_or(0);
    choice.substream = options.take_number("--substream").value_or(0);
    choice.offset = options.take_number("--offset").value_or(0);
    choice.shared_seed = options.take("--shared-seed").has_value();
    choice.streams =
        options.take_number("--streams", 1, Sequence::most_streams).value_or(choice.shared_seed ? 16 : 1);
    return choice;
}

Request parse(std::span<char*> words, const std::vector<std::string>& demos) {
    Request request{.words = words, .command = words.empty() ? "" : words.front()};
    const bool generates = request.command == "generate";
    const bool tests = request.command == "test";
    if (!generates && !tests && std::ranges::count(demos, request.command) == 0) {
        throw std::invalid_argument("Say what to do: generate or test.");
    }
    Options options(words.subspan(1));
    const bool is_complete = !generates || (options.has("--generator") && options.has("--seed"));
    request.sequence = take_sequence(options);
    request.device = options.take_choice("--device", {"auto", "gpu", "cpu"});
    request.json = options.take("--json").has_value();
    if (tests) {
        request.repeats = static_cast<unsigned>(options.take_number("--repeats", 20, 100'000).value_or(1));
    } else {
        request.count = options.take_number("--count");
        const auto format = options.take_choice("--format", {"decimal", "raw", "bits"});
        request.format = format == "raw" ? Format::raw : format == "bits" ? Format::bits : Format::decimal;
    }
    options.refuse_the_rest(request.command);
    if (!is_complete) {
        throw std::invalid_argument(
            "Give both --generator and --seed, as in: --generator philox4x32-10 --seed 1.");
    }
    if (request.json && request.format != Format::decimal) {
        throw std::invalid_argument("--json goes only with the decimal format.");
    }
    return request;
}

} // namespace

int serve_request(int argc, char** argv, const std::vector<std::string>& demos,
                  int (*carry_out)(const Request&)) {
    const std::span words(argv + 1, argv + argc);
    if (std::ranges::any_of(words, [](std::string_view word) { return word == "--help" || word == "-h"; })) {
        std::puts(help);
        return EXIT_SUCCESS;
    }
    try {
        return carry_out(parse(words, demos));
    } catch (const std::invalid_argument& mistake) {
        std::fprintf(stderr, "warproom: %s See 'warproom random --help'.\n", mistake.what());
        return wrong_usage;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "warproom: %s\n", failure.what());
        return EXIT_FAILURE;
    }
}

} // namespace warproom::random

#include "app/random/commands.hpp"

#include "core/failure/failure.hpp"
#include "gpu/workloads/random/battery.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cinttypes>
#include <csignal>

namespace warproom::random {
namespace {

static_assert(std::endian::native == std::endian::little, "The raw format is little-endian.");

/// False once the reader has closed, which is how an endless sequence is meant to end.
bool write_out(std::string_view bytes) {
    const bool written =
        std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0;
    if (!written && errno != EPIPE) {
        throw system_failure(Cause::internal, "Could not write the results");
    }
    return written;
}

void print_as_json(const Request& request, const std::vector<TestResult>& results, bool passed) {
    const SequenceChoice& choice = request.sequence;
    std::printf(R"({"generator": "%s", "seed": "%)" PRIu64 R"(", "streams": %)" PRIu64
                R"(, "shared_seed": %s, "repeats": %u, "passed": %s, "tests": [)",
                choice.generator.c_str(), choice.seed, choice.streams, choice.shared_seed ? "true" : "false",
                request.repeats, passed ? "true" : "false");
    for (const TestResult& result : results) {
        std::printf(R"(%s{"name": "%s", "statistic": %.9g, "p_value": %.9g, "passed": %s})",
                    &result == results.data() ? "" : ", ", result.name, result.statistic, result.p_value,
                    result.failed() ? "false" : "true");
    }
    std::puts("]}");
}

void print_as_table(const Request& request, const std::vector<TestResult>& results, std::ptrdiff_t failures) {
    const SequenceChoice& choice = request.sequence;
    std::printf("%-18s  %11s  %9s\n", "TEST", request.repeats > 1 ? "KS DISTANCE" : "STATISTIC", "P-VALUE");
    for (const TestResult& result : results) {
        std::printf("%-18s  %11.6g  %9.3g  %s\n", result.name, result.statistic, result.p_value,
                    result.failed() ? "FAILED" : "passed");
    }
    std::string subject = choice.generator + (choice.generator == Randu::name ? " (the bad example)" : "");
    if (choice.streams > 1) {
        subject += " in " + std::to_string(choice.streams) +
                   (choice.shared_seed ? " copies of one stream" : " streams");
    }
    if (failures == 0) {
        std::printf("%s passed all %zu tests.\n", subject.c_str(), results.size());
    } else {
        std::printf("%s failed %td of %zu tests.\n", subject.c_str(), failures, results.size());
    }
}

} // namespace

int generate(const Request& request, const OutputMaker& maker) {
    constexpr std::uint64_t batch = 1 << 20;
    std::signal(SIGPIPE, SIG_IGN);
    Sequence sequence(request.sequence, maker);
    const bool is_text = request.format == Format::decimal;
    if (request.format == Format::raw && !sequence.has_full_words()) {
        std::fprintf(stderr,
                     "warproom: The outputs of %s are not full 32-bit words. For a test of every bit, use "
                     "--format bits.\n",
                     request.sequence.generator.c_str());
    }
    if (!is_text && ::isatty(STDOUT_FILENO) != 0) {
        throw std::invalid_argument(
            "That format is binary. Send it to a file or a program, or leave --format out.");
    }

    const bool is_endless = !request.count && !is_text;
    bool is_read = write_out(request.json ? R"({"outputs": [)" : "");
    const char* separator = "";
    for (std::uint64_t left = request.count.value_or(10); is_read && (is_endless || left > 0);) {
        const std::uint64_t count = is_endless ? batch : std::min(left, batch);
        left -= count;
        const auto words = request.format == Format::bits ? sequence.bits(count) : sequence.outputs(count);
        if (!is_text) {
            is_read = write_out({reinterpret_cast<const char*>(words.data()), 4 * words.size()});
            continue;
        }
        std::string text;
        for (const std::uint32_t word : words) {
            text += request.json ? std::exchange(separator, ", ") + std::to_string(word)
                                 : std::to_string(word) + '\n';
        }
        is_read = write_out(text);
    }
    write_out(request.json && is_read ? "]}\n" : "");
    return EXIT_SUCCESS;
}

int test(const Request& request, const OutputMaker& maker) {
    Battery battery(request.sequence, maker);
    const auto results = request.repeats > 1 ? battery.run_repeatedly(request.repeats) : battery.run();
    const auto failures = std::ranges::count_if(results, &TestResult::failed);
    if (request.json) {
        print_as_json(request, results, failures == 0);
    } else {
        print_as_table(request, results, failures);
    }
    write_out("");
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace warproom::random

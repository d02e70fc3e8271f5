#pragma once

#include "tests/support/test_lab.hpp"

#include <QTest>

namespace warproom {

inline std::string output_of(const Captured& run) {
    if (!run.status.succeeded()) {
        throw Failure(Cause::internal, "It " + run.status.describe() + ": " + run.output + run.errors);
    }
    return run.output;
}

/// What `warproom ARGUMENTS` prints. Throws Failure unless it succeeds.
inline std::string ask(const Home& home, std::vector<std::string> arguments, const std::string& input = {}) {
    return output_of(TestLab::warproom(home, std::move(arguments), input));
}

/// What it complains of. Throws Failure unless it exits with 1.
inline std::string complaint(const Home& home, std::vector<std::string> arguments,
                             const std::string& input = {}) {
    const Captured run = TestLab::warproom(home, std::move(arguments), input);
    if (run.status.code != 1) {
        throw Failure(Cause::internal, "It " + run.status.describe() + ": " + run.output + run.errors);
    }
    return run.errors;
}

} // namespace warproom

#define VERIFY_SAYS(words, ...)                                                                              \
    do {                                                                                                     \
        const auto words_said = std::string(__VA_ARGS__);                                                    \
        QVERIFY2(warproom::mentions(words_said, words), words_said.c_str());                                 \
    } while (false)

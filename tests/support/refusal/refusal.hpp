#pragma once

#include "core/failure/failure.hpp"

#include <optional>

namespace warproom {

template <class Action>
std::optional<Failure> failure_of(const Action& action) {
    try {
        action();
    } catch (const Failure& failure) {
        return failure;
    }
    return std::nullopt;
}

} // namespace warproom

/// In a Qt Test: the statement throws a Failure with that cause, and those words in its message.
#define VERIFY_REFUSED(expected_cause, words, ...)                                                           \
    do {                                                                                                     \
        const auto refused = warproom::failure_of([&] { __VA_ARGS__; });                                     \
        QVERIFY2(refused, "It was not refused: " #__VA_ARGS__);                                              \
        QVERIFY2(refused->cause() == warproom::Cause::expected_cause, refused->what());                      \
        QVERIFY2(std::string(refused->what()).find(words) != std::string::npos, refused->what());            \
    } while (false)

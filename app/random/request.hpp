#pragma once

// The command line of `warproom random`, which the program that it runs on a device shares.

#include "gpu/workloads/random/sequence.hpp"

#include <optional>

namespace warproom::random {

enum class Format { decimal, raw, bits };

struct Request {
    std::span<char*> words; ///< as they were given
    std::string command;
    SequenceChoice sequence;
    std::optional<std::uint64_t> count;
    Format format = Format::decimal;
    unsigned repeats = 1;
    std::optional<std::string> device;
    bool json = false;
};

/// Reads the arguments, calls `carry_out`, and turns whatever goes wrong into a message and an exit status.
/// `demos` are the commands that are known beside generate and test.
int serve_request(int argc, char** argv, const std::vector<std::string>& demos,
                  int (*carry_out)(const Request&));

} // namespace warproom::random

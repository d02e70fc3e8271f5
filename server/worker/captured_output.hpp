#pragma once

#include "core/protocol/wire.hpp"

#include <cstdio>

namespace warproom::gpu {

/// Devices print on the process's own streams. While this lives, what is written to one is kept for `take`.
class CapturedOutput {
public:
    explicit CapturedOutput(std::FILE* stream);
    CapturedOutput(const CapturedOutput&) = delete;
    CapturedOutput& operator=(const CapturedOutput&) = delete;
    ~CapturedOutput();

    /// How much has been written and not yet taken.
    std::size_t waiting();
    Bytes take(std::size_t count);
    /// All that a run may print has been taken; the rest is lost.
    bool is_full() const;

private:
    std::FILE* stream_;
    int original_;
    int file_;
    off_t taken_ = 0;
};

} // namespace warproom::gpu

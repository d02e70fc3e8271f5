#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace warproom::gpu::cpu {

struct Printed {
    std::string text;
    int arguments = 0; ///< what CUDA's printf returns
};

/// `arguments` holds the promoted values one after another, each at its own alignment.
Printed format_kernel_print(const char* format, const void* arguments);

/// Holds what a kernel prints, so that it appears block by block whichever cores ran them.
class KernelOutput {
public:
    void add(std::uint64_t block, const std::string& text);
    /// Writes everything to stdout.
    void flush();

private:
    void write_whole_lines();

    std::mutex mutex_;
    std::map<std::uint64_t, std::string> blocks_;
    std::size_t bytes_added_ = 0;
};

} // namespace warproom::gpu::cpu

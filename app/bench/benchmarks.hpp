#pragma once

#include "core/home/files.hpp"

#include <vector>

namespace warproom::bench {

struct Options {
    int agents = 1000;
    int seconds = 30;
    int repeats = 5;
    int people = 30;
    bool json = false;
};

/// A .cu file with its nvcc flags, or a built program.
struct ProgramChoice {
    Path file;
    std::vector<std::string> flags;
};

/// False if a program's forwarded results differed from its local ones.
bool bench_programs(const std::vector<ProgramChoice>& choices, const Options& options);

/// False if anyone got a wrong result or outcome.
bool bench_classroom(const Options& options);

/// Throws std::invalid_argument for a flag other than --pcuda=SECONDS.
void bench_psystem(std::vector<ProgramChoice> models, const Options& options);

void bench_forwarding(const Options& options);

/// Directly on this machine's GPU and processor, beside cuRAND and Random123.
void bench_random(const Options& options);

/// False if a request failed, an agent went offline or a run was not recorded.
bool bench_hub(const Options& options);

} // namespace warproom::bench

#pragma once

#include "app/bench/relay.hpp"
#include "core/home/files.hpp"

#include <set>
#include <vector>

namespace warproom::bench {

/// Of `bench classroom`. All but the last are lessons.
enum class Part { loopback, link, server, overload, rush };

struct Options {
    int agents = 1000;
    int seconds = 30;
    int repeats = 5;
    int people = 30;
    int runs = 1'000'000;
    bool json = false;
    std::optional<LinkSettings> link;
    std::optional<Path> local_runs;

    std::set<Part> parts{Part::loopback, Part::link, Part::server, Part::overload, Part::rush};
    std::vector<int> students{20, 60};
    int exercises = 1000; ///< at most
    double think_s = 2;
    std::uint64_t seed = 1;
    std::optional<double> lesson_s; ///< after which nobody begins to compile
    std::optional<std::uint64_t> budget_bytes;
    std::optional<Path> save_folder;
};

/// A .cu file with its nvcc flags, or a built program.
struct ProgramChoice {
    Path file;
    std::vector<std::string> flags;
};

/// The solutions that the docs give figures for, in a copy of olcf/cuda-training-series.
/// Throws std::invalid_argument if one is missing.
std::vector<ProgramChoice> course_programs(const Path& repository);

/// False if a program's forwarded results differed from its local ones.
bool bench_programs(const std::vector<ProgramChoice>& choices, const Options& options);

/// False if anyone got a wrong result or outcome.
bool bench_classroom(const Options& options);

/// Throws std::invalid_argument for a flag other than --pcuda=SECONDS.
void bench_psystem(std::vector<ProgramChoice> models, const Options& options);

void bench_forwarding(const Options& options);

/// Needs a GPU. Without programs for the neighbours, it times only the copies.
void bench_timings(const std::vector<ProgramChoice>& programs, const Options& options);

void bench_start(const Options& options);

/// Directly on this machine's GPU and processor, beside cuRAND and Random123.
void bench_random(const Options& options);

/// Directly on this machine's GPU, beside CUB and cuBLAS; and through the lab, from Java beside C++.
void bench_kernels(const Options& options);

/// False if a request failed, an agent went offline or a run was not recorded.
bool bench_hub(const Options& options);

/// How long each graph takes to come from a hub with a generated term of runs.
void bench_statistics(const Options& options);

} // namespace warproom::bench

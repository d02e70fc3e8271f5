#pragma once

#include "app/bench/classroom.hpp"
#include "app/bench/loopback_link.hpp"
#include "core/statistics/planning/replay.hpp"

namespace warproom::bench {

/// Where the class runs its programs.
enum class Arrangement { loopback, link, server };

struct Played {
    double compile_s = 0;
    double run_s = 0; ///< the whole process
    bool is_right = false;
};

struct Lesson {
    Arrangement arrangement = Arrangement::loopback;
    bool is_overloaded = false;
    std::vector<std::string> exercises;         ///< of each step
    planning::Script script;                    ///< with the programs as they were timed alone
    std::vector<std::vector<Played>> played;    ///< like the script, less the steps that came too late
    std::optional<planning::Forecast> forecast; ///< made from the script alone; only for forwarding to a GPU
    Figure mean_wait_s;                         ///< as the hub recorded it
    double lesson_s = 0;

    /// "20-loopback"
    std::string name() const;
};

/// What the tables need beside the lessons.
struct Setting {
    std::string device;
    bool has_gpu = false;
    std::optional<LoopbackLink> link; ///< as measured
};

/// As a script that `warproom plan` reads, with the measured times in two more columns.
void save_lesson(const Lesson& lesson, const Path& folder);
void add_lessons(cli::JsonObject& answer, const std::vector<Lesson>& lessons, const Setting& setting,
                 const Options& options);
void print_lessons(const std::vector<Lesson>& lessons, const Setting& setting, const Options& options);

} // namespace warproom::bench

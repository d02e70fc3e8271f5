#pragma once

// What a class does in one lesson: stated as a model, or taken from recorded runs.

#include "core/lab/records.hpp"

#include <span>

namespace warproom::planning {

/// What one run takes with nobody else about.
struct Demand {
    double compile_s = 0;   ///< on the student's own PC
    double local_s = 0;     ///< the whole process, with a GPU in that PC
    double forwarded_s = 0; ///< the whole process, forwarded to a warm worker
    double gpu_s = 0;       ///< of `forwarded_s`, on the GPU
    double link_s = 0;      ///< of `forwarded_s`, with its bytes on the server's link
};

/// A student edits for `pause_s` after their last run has ended, then compiles, then runs.
struct Step {
    double pause_s = 0;
    Demand demand;
};

/// The steps of each student.
using Script = std::vector<std::vector<Step>>;

inline constexpr int most_students = 1000;
/// A made script with more is cut short, since a longer lesson of the same kind shows nothing new.
inline constexpr std::size_t most_steps = 12'000;

/// Each student runs `programs` in turn, until they have made `runs_each` runs. Pauses are spread evenly from
/// 0 to twice `think_s`. A seed gives a student the same pauses in a class of any size, on any machine.
Script make_script(std::span<const Demand> programs, int students, std::size_t runs_each, double think_s,
                   std::uint64_t seed);

/// What is not known of a run that was made one way only. The defaults were measured on an H100.
struct Overheads {
    double local_start_up_s = 0.21;     ///< the driver and a context, in a PC with a GPU
    double forwarded_start_up_s = 0.02; ///< the ticket, the connections and a warm worker
    double link_bits_per_s = 1e9;
};

/// A class in which every run is alike.
struct ClassModel {
    int students = 30;
    double lesson_s = 7200;
    double think_s = 60;
    double compile_s = 2;
    double host_s = 0.2; ///< the program's own work on the PC
    double gpu_s = 0.1;
    double copied_bytes = 8 << 20;
    std::uint64_t seed = 1;
};

/// Throws Failure (bad_input).
Script make_script(const ClassModel& model, const Overheads& overheads);

struct RecordedLesson {
    Timestamp from = 0;
    Script script;
};

/// The `lesson_s` in which people's own runs took the most time. Empty if no run was timed on a GPU.
std::optional<RecordedLesson> find_busiest_lesson(std::span<const Run> runs, double lesson_s,
                                                  const Overheads& overheads);

/// A smaller class is a seeded sample. A larger one has copies of each student, who make the same runs with
/// the pauses in another order. Throws Failure (bad_input).
Script resize_class(const Script& script, int students, std::uint64_t seed);

} // namespace warproom::planning

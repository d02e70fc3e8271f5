#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warproom {

/// Contents by relative path, with '/' between folders.
using Files = std::map<std::string, std::string>;

/// A number is right if it is within absolute + relative * |expected| of the expected one.
struct Tolerance {
    double absolute = 0;
    double relative = 0;

    bool operator==(const Tolerance&) const = default;
};

/// One run of the program. Only `arguments` and `input` ever reach it; the judge keeps the rest.
struct ExerciseTest {
    std::string name;
    bool hidden = false;
    std::vector<std::string> arguments;
    std::string input;
    std::string expected;
    Tolerance tolerance;
    double points = 1;
    double time_limit_s = 20;
    std::optional<double> time_goal; ///< the most device time that passes, as a multiple of the reference's

    bool operator==(const ExerciseTest&) const = default;
};

/// All of an exercise, so that it can be stored or sent as one thing.
struct Exercise {
    std::string id;
    std::string title;
    std::string brief;                ///< Markdown
    std::vector<std::string> sources; ///< what `warproom run` is given
    std::vector<std::string> flags;
    Files starter;  ///< the student's to change
    Files given;    ///< handed out too, but a student's changes to them do not count
    Files solution; ///< the reference: replaces files of the starter
    std::vector<ExerciseTest> tests;

    bool operator==(const Exercise&) const = default;
};

/// What a student may have: it without the solution and the hidden tests.
Exercise handout_of(const Exercise& exercise);

/// The folder in which `work` is built: it, with the exercise's own given files in place of any copies.
Files program_files(const Exercise& exercise, Files work);

/// The starter with the solution laid over it.
Files reference_work(const Exercise& exercise);

/// Whether `path` is relative and has no "..", "." or empty part, so that it stays inside any folder.
bool stays_inside(std::string_view path);

} // namespace warproom

#pragma once

// An exercise as the files of its folder; docs/exercises.md describes them. Nothing here touches a disk.
// A mistake is a Failure (bad_input) that names the file after `place`, and in exercise.toml the line and
// key.

#include "core/lab/exercise.hpp"

namespace warproom {

inline constexpr const char* exercise_settings_file = "exercise.toml";
inline constexpr const char* exercise_brief_file = "brief.md";
inline constexpr const char* exercise_tests_folder = "tests";
inline constexpr const char* exercise_starter_folder = "starter";
inline constexpr const char* exercise_given_folder = "given";
inline constexpr const char* exercise_solution_folder = "solution";

enum class Answers { required, optional };

/// An instructor's folder. `place` is the folder's name with its '/', or nothing.
Exercise read_exercise(const Files& files, const std::string& place, Answers answers = Answers::required);

/// A student's folder, of which exercise.toml and the tests are enough. The result has no brief or code.
Exercise read_handout(const Files& files, const std::string& place);

/// Of either kind of folder; exercise.toml is enough.
std::string read_exercise_id(const Files& files);

/// A student's folder, made of `handout_of(exercise)`.
Files handout_files(const Exercise& exercise);

/// "tests/NAME.out"
std::string answer_file(const ExerciseTest& test);

/// Whether `path`, in a student's folder, is the exercise's description rather than code.
bool describes_exercise(std::string_view path);

} // namespace warproom

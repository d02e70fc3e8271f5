#pragma once

// exercise.toml alone. exercise_files.hpp reads a whole exercise.

#include "core/failure/failure.hpp"
#include "core/lab/exercise.hpp"

#include <span>

namespace warproom {

/// What the file says, and where, for the checks that need the rest of the folder.
struct ExerciseSettings {
    struct TestLines {
        std::size_t name = 0;
        std::size_t input = 0;    ///< 0 if the key is not there
        std::size_t expected = 0; ///< likewise
    };

    Exercise exercise;
    std::size_t sources_line = 0;
    std::vector<TestLines> test_lines;
};

/// `text` is UTF-8, and `file` is for messages.
ExerciseSettings read_exercise_settings(const std::string& text, const std::string& file);

/// All but the tests' inputs and answers.
std::string write_exercise_settings(const Exercise& exercise);

Failure mistake_at(const std::string& file, std::size_t line, const std::string& sentences);

/// The one of `known`, which is not empty, that the fewest edits make of `word`.
std::string nearest_word(std::string_view word, std::span<const std::string> known);

} // namespace warproom

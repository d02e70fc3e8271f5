#pragma once

// Each prints its results, and returns whether it succeeded or throws Failure.

#include "app/exercise/options.hpp"

namespace warproom::exercise {

// handing_in.cpp
bool list_exercises(const Options& options);
bool get_exercise(const Options& options);
bool save_work(const Options& options);
bool submit_work(const Options& options);
bool show_results(const Options& options);

// checking.cpp
bool check_work(const Options& options);
bool verify_exercise(const Options& options);
/// Throws Failure (bad_input) unless the reference passes every test, and the starter does not.
void require_verified(const Exercise& exercise, const Options& options);

// authoring.cpp
bool new_exercise(const Options& options);
/// Makes what the reference prints the tests' expected output.
bool record_answers(const Options& options);

// releasing.cpp
bool release_exercise(const Options& options);
bool list_releases(const Options& options);
bool withdraw_release(const Options& options);
bool extend_deadline(const Options& options);

// marks.cpp
bool show_marks(const Options& options);
bool open_submission(const Options& options);
bool mark_again(const Options& options);
bool override_mark(const Options& options);
bool export_marks(const Options& options);
bool list_columns(const Options& options);

} // namespace warproom::exercise

#pragma once

// Each prints its results, and throws Failure.

#include "app/exercise/catalogue.hpp"
#include "app/exercise/trial.hpp"

namespace warproom::exercise {

struct Options {
    bool json = false;
    RunOptions run;
    std::optional<Path> against; ///< an instructor's folder, whose tests and given files are then used
};

void list_exercises(const Catalogue& catalogue, const Options& options);
/// `id` may also be the path of an instructor's folder.
void get_exercise(const Catalogue& catalogue, const std::string& id, const std::optional<Path>& folder,
                  const Options& options);
/// Whether every test passed.
bool check_work(const Path& folder, const Options& options);

void new_exercise(const Path& folder, const Options& options);
/// Makes what the reference prints the tests' expected output.
void record_answers(const Path& folder, const Options& options);
/// Whether the reference passes every test, and the starter does not.
bool verify_exercise(const Path& folder, const Options& options);

} // namespace warproom::exercise

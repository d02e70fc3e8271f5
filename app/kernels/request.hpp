#pragma once

#include "app/cli/words.hpp"
#include "app/kernels/trial.hpp"
#include "gpu/workloads/compute/lab_engine.hpp"

namespace warproom::compute {

struct Asked {
    enum class Format { table, json, json_lines };

    Task task;
    Choice choice;
    bool compares = false;
    int repeats = 3;
    Format format = Format::table;
};

extern const char* const help;

std::string to_string(Backend backend);

/// All that follows `warproom kernels`. Throws WrongUsage.
Asked read_request(cli::Words words);

} // namespace warproom::compute

#pragma once

// How many GPUs a class needs, and what that saves.

#include "core/statistics/planning/replay.hpp"

namespace warproom::planning {

struct Question {
    ClassModel model;
    Overheads overheads;
    Server server;
    std::optional<int> students; ///< empty for as many as the model or the record has
    std::optional<int> gpus;     ///< to replay as well
    int days = 30;               ///< of recorded use
    std::optional<double> pc_gpu_price;
    std::optional<double> server_gpu_price;
};

/// One figure of a question, as a flag of `warproom plan` and a field of its page.
struct Setting {
    enum class Use { always, model, record };

    const char* name;  ///< "think", for --think
    const char* kind;  ///< "TIME"
    const char* usual; ///< the question's default as one would type it, if it has one
    const char* help;
    Use use;
    /// Throws Failure (bad_input), naming the figure as `what`.
    void (*set)(Question& question, const std::string& what, const std::string& text);
};
std::span<const Setting> settings();

/// Against a GPU each.
inline constexpr double most_slowdown = 0.05;

struct Costs {
    double gpu_each = 0;
    double shared = 0;

    double saving() const { return gpu_each - shared; }
};

struct Plan {
    int students = 0;
    std::vector<Forecast> forecasts; ///< by their number of GPUs
    std::optional<Forecast> fewest;  ///< of those that stay under `most_slowdown`
    double least_slowdown = 0;       ///< with no waiting at all: what forwarding itself costs or saves
    std::optional<Costs> costs;      ///< with `fewest`
};

/// Of the question's class model.
Plan make_plan(const Question& question, const std::stop_token& stop = {});
/// Of this class instead, at the size that the question gives. Both throw Failure (bad_input).
Plan make_plan(const Script& script, const Question& question, const std::stop_token& stop = {});

} // namespace warproom::planning

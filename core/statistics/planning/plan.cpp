#include "core/statistics/planning/plan.hpp"

#include "core/statistics/planning/quantities.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace warproom::planning {
namespace {

using Use = Setting::Use;
using Text = const std::string&;

constexpr Setting all_settings[]{
    {"students", "N", "", "The size of the class (default: 30, or as recorded)", Use::always,
     [](Question& to, Text what, Text text) { to.students = parse_count(what, text, 1, most_students); }},
    {"lesson", "TIME", "2h", "How long a lesson lasts", Use::always,
     [](Question& to, Text what, Text text) { to.model.lesson_s = parse_time(what, text); }},
    {"days", "N", "30", "How far back to look for the busiest lesson", Use::record,
     [](Question& to, Text what, Text text) { to.days = parse_count(what, text, 1, 3660); }},
    {"think", "TIME", "1min", "The mean pause before a student compiles", Use::model,
     [](Question& to, Text what, Text text) { to.model.think_s = parse_time(what, text); }},
    {"compile", "TIME", "2s", "Compiling, on the student's PC", Use::model,
     [](Question& to, Text what, Text text) { to.model.compile_s = parse_time(what, text); }},
    {"host-time", "TIME", "200ms", "A run's own work on the PC", Use::model,
     [](Question& to, Text what, Text text) { to.model.host_s = parse_time(what, text); }},
    {"gpu-time", "TIME", "100ms", "A run's work on the GPU", Use::model,
     [](Question& to, Text what, Text text) { to.model.gpu_s = parse_time(what, text); }},
    {"copied", "SIZE", "8MiB", "What a run copies, in and out together", Use::model,
     [](Question& to, Text what, Text text) { to.model.copied_bytes = parse_bytes(what, text); }},
    {"gpus", "N", "", "Also show this many GPUs", Use::always,
     [](Question& to, Text what, Text text) { to.gpus = parse_count(what, text, 1, most_students); }},
    {"link", "RATE", "1Gb/s", "Of each GPU's server", Use::always,
     [](Question& to, Text what, Text text) { to.overheads.link_bits_per_s = parse_rate(what, text); }},
    {"gpu-memory", "SIZE", "80GiB", "Of each GPU, which limits its idle workers", Use::always,
     [](Question& to, Text what, Text text) {
         to.server.memory_bytes = static_cast<std::uint64_t>(parse_bytes(what, text));
     }},
    {"runs-at-once", "N", "8", "The slots of each GPU", Use::always,
     [](Question& to, Text what, Text text) { to.server.runs_at_once = parse_count(what, text, 1, 256); }},
    {"warm-budget", "SIZE", "", "Each GPU's memory for idle workers (default: a quarter)", Use::always,
     [](Question& to, Text what, Text text) {
         to.server.budget_bytes = static_cast<std::uint64_t>(parse_bytes(what, text));
     }},
    {"worker-memory", "SIZE", "262MiB", "What an idle worker holds", Use::always,
     [](Question& to, Text what, Text text) {
         to.server.worker_bytes = static_cast<std::uint64_t>(parse_bytes(what, text));
     }},
    {"worker-start", "TIME", "185ms", "What a new worker takes, one at a time", Use::always,
     [](Question& to, Text what, Text text) { to.server.worker_start_s = parse_time(what, text); }},
    {"local-start-up", "TIME", "210ms", "What a program takes to start a GPU in its own PC", Use::always,
     [](Question& to, Text what, Text text) { to.overheads.local_start_up_s = parse_time(what, text); }},
    {"seed", "N", "1", "Of the pauses", Use::always,
     [](Question& to, Text what, Text text) {
         to.model.seed = static_cast<std::uint64_t>(parse_count(what, text, 0, 1'000'000'000));
     }},
    {"pc-gpu-price", "PRICE", "", "Of a GPU for one PC", Use::always,
     [](Question& to, Text what, Text text) { to.pc_gpu_price = parse_price(what, text); }},
    {"server-gpu-price", "PRICE", "", "Of one shared GPU, with its part of a server", Use::always,
     [](Question& to, Text what, Text text) { to.server_gpu_price = parse_price(what, text); }},
};

double slowdown_without_waiting(const Script& script) {
    Demand all;
    for (const std::vector<Step>& steps : script) {
        for (const Step& step : steps) {
            all.local_s += step.demand.local_s;
            all.forwarded_s += step.demand.forwarded_s;
        }
    }
    return all.forwarded_s / all.local_s - 1;
}

Plan compare_labs(const Script& script, const Question& question, const std::stop_token& stop) {
    Plan plan{.students = static_cast<int>(script.size()),
              .least_slowdown = slowdown_without_waiting(script)};
    std::map<int, Forecast> forecasts;
    const auto suffices = [&](int gpus) {
        if (!forecasts.contains(gpus)) {
            forecasts[gpus] = replay(script, question.server, gpus, stop);
        }
        return forecasts[gpus].slowdown < most_slowdown;
    };
    // More GPUs do not make a class slower, so doubling and then halving finds the fewest.
    int too_few = 0;
    int enough = 1;
    while (!suffices(enough) && enough < plan.students && plan.least_slowdown < most_slowdown) {
        too_few = std::exchange(enough, std::min(2 * enough, plan.students));
    }
    while (suffices(enough) && enough - too_few > 1) {
        const int middle = (too_few + enough) / 2;
        (suffices(middle) ? enough : too_few) = middle;
    }
    // Its neighbours show what one more or less would mean.
    constexpr int neighbours = 3;
    for (int gpus = std::max(enough - neighbours, 1); gpus <= std::min(enough + neighbours, plan.students);
         ++gpus) {
        suffices(gpus);
    }
    suffices(question.gpus.value_or(1));
    for (const auto& [gpus, forecast] : forecasts) {
        plan.forecasts.push_back(forecast);
        if (!plan.fewest && forecast.slowdown < most_slowdown) {
            plan.fewest = forecast;
        }
    }
    if (plan.fewest && question.pc_gpu_price && question.server_gpu_price) {
        plan.costs = {plan.students * *question.pc_gpu_price, plan.fewest->gpus * *question.server_gpu_price};
    }
    return plan;
}

} // namespace

std::span<const Setting> settings() {
    return all_settings;
}

Plan make_plan(const Question& question, const std::stop_token& stop) {
    ClassModel model = question.model;
    model.students = question.students.value_or(model.students);
    return compare_labs(make_script(model, question.overheads), question, stop);
}

Plan make_plan(const Script& script, const Question& question, const std::stop_token& stop) {
    const int students = question.students.value_or(static_cast<int>(script.size()));
    return compare_labs(resize_class(script, students, question.model.seed), question, stop);
}

} // namespace warproom::planning

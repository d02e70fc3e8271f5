#include "app/bench/lessons.hpp"

#include <algorithm>
#include <cmath>

namespace warproom::bench {
namespace {

constexpr double most_planner_error = 0.2;

/// Of the steps that were played. A class with a GPU each would have taken the times that were measured
/// alone.
struct Totals {
    std::size_t runs = 0;
    std::size_t wrong = 0;
    double run_s = 0;
    double compile_s = 0;
    Figure local_run_s;
    Figure local_compile_s;
    Figure p95_run_s;

    Figure mean(Figure total) const { return runs > 0 ? ratio(total, static_cast<double>(runs)) : Figure(); }
    Figure run_ratio() const { return ratio(run_s, local_run_s); }
    Figure local_whole_s() const { return local_run_s ? Figure(*local_run_s + *local_compile_s) : Figure(); }
    Figure whole_ratio() const { return ratio(run_s + compile_s, local_whole_s()); }
};

Totals add_up(const Lesson& lesson) {
    Totals totals;
    planning::Demand alone;
    std::vector<double> runs_s;
    for (std::size_t student = 0; student < lesson.played.size(); ++student) {
        for (std::size_t step = 0; step < lesson.played[student].size(); ++step) {
            const Played& played = lesson.played[student][step];
            totals.wrong += played.is_right ? 0 : 1;
            totals.run_s += runs_s.emplace_back(played.run_s);
            totals.compile_s += played.compile_s;
            alone.local_s += lesson.script[student][step].demand.local_s;
            alone.compile_s += lesson.script[student][step].demand.compile_s;
        }
    }
    totals.runs = runs_s.size();
    if (alone.local_s > 0) {
        totals.local_run_s = alone.local_s;
        totals.local_compile_s = alone.compile_s;
    }
    if (!runs_s.empty()) {
        std::ranges::sort(runs_s);
        totals.p95_run_s = runs_s[(95 * runs_s.size() + 99) / 100 - 1];
    }
    return totals;
}

const char* word_for(const Lesson& lesson) {
    constexpr const char* words[]{"loopback", "link", "server"};
    return lesson.is_overloaded ? "overload" : words[static_cast<int>(lesson.arrangement)];
}

Figure run_target(const Lesson& lesson) {
    const std::map<std::string, double> targets{{"20-loopback", 0.7}, {"60-loopback", 1.0}};
    return targets.contains(lesson.name()) ? Figure(targets.at(lesson.name())) : Figure();
}

Figure whole_target(const Lesson& lesson, const Options& options) {
    const bool is_gigabit = options.link.value_or(LinkSettings()).bits_per_s == 1e9;
    return lesson.name() == "20-link" && is_gigabit ? Figure(1.05) : Figure();
}

Figure planned(const Lesson& lesson, double planning::Forecast::* figure) {
    return lesson.forecast ? Figure(*lesson.forecast.*figure) : Figure();
}

Figure planner_error(const Lesson& lesson, const Totals& totals) {
    const Figure share = ratio(planned(lesson, &planning::Forecast::mean_run_s), totals.mean(totals.run_s));
    return share ? Figure(*share - 1) : Figure();
}

std::string against(Figure figure, Figure most) {
    return figure && most ? "at most " + format(most, 2) + ": " + verdict(*figure <= *most) : "-";
}

} // namespace

std::string Lesson::name() const {
    return std::to_string(script.size()) + "-" + word_for(*this);
}

void save_lesson(const Lesson& lesson, const Path& folder) {
    std::string text = "student,exercise,pause_s,compile_s,local_s,forwarded_s,gpu_s,link_s,"
                       "measured_compile_s,measured_run_s\n";
    for (std::size_t student = 0; student < lesson.script.size(); ++student) {
        for (std::size_t step = 0; step < lesson.script[student].size(); ++step) {
            const auto& [pause_s, demand] = lesson.script[student][step];
            text += "student" + std::to_string(student + 1) + "," + lesson.exercises[step];
            // A time that was not measured is left empty.
            const auto add = [&](double seconds, bool is_known = true) {
                text += "," + (is_known ? cli::format_number(seconds) : "");
            };
            add(pause_s);
            add(demand.compile_s);
            add(demand.local_s, demand.local_s > 0);
            for (const double seconds : {demand.forwarded_s, demand.gpu_s, demand.link_s}) {
                add(seconds, demand.forwarded_s > 0);
            }
            const bool was_played = step < lesson.played[student].size();
            const Played played = was_played ? lesson.played[student][step] : Played();
            add(played.compile_s, was_played);
            add(played.run_s, was_played);
            text += "\n";
        }
    }
    write_file(folder / (lesson.name() + ".csv"), text, Readers::everyone);
}

void add_lessons(cli::JsonObject& answer, const std::vector<Lesson>& lessons, const Setting& setting,
                 const Options& options) {
    std::vector<cli::JsonObject> objects;
    for (const Lesson& lesson : lessons) {
        const Totals totals = add_up(lesson);
        objects.push_back(cli::JsonObject()
                              .add("students", lesson.script.size())
                              .add("part", std::string(word_for(lesson)))
                              .add("runs", totals.runs)
                              .add("wrong", totals.wrong)
                              .add("lesson_s", lesson.lesson_s)
                              .add("run_s", totals.run_s)
                              .add("compile_s", totals.compile_s)
                              .add("local_run_s", totals.local_run_s)
                              .add("local_compile_s", totals.local_compile_s)
                              .add("run_ratio", totals.run_ratio())
                              .add("compile_and_run_ratio", totals.whole_ratio())
                              .add("mean_run_s", totals.mean(totals.run_s))
                              .add("p95_run_s", totals.p95_run_s)
                              .add("mean_wait_s", lesson.mean_wait_s)
                              .add("planned_mean_run_s", planned(lesson, &planning::Forecast::mean_run_s))
                              .add("planned_mean_wait_s", planned(lesson, &planning::Forecast::mean_wait_s))
                              .add("planner_error", planner_error(lesson, totals)));
    }
    answer.add("hardware", hardware_json(setting.device))
        .add("think_s", options.think_s)
        .add("seed", options.seed)
        .add("link", link_json(options.link.value_or(LinkSettings()), setting.link))
        .add("lessons", objects);
}

void print_lessons(const std::vector<Lesson>& lessons, const Setting& setting, const Options& options) {
    std::vector<cli::Row> runs;
    std::vector<cli::Row> wholes;
    std::vector<cli::Row> plans;
    for (const Lesson& lesson : lessons) {
        const Totals totals = add_up(lesson);
        const auto each_ms = [&](Figure total) { return format(totals.mean(total), 1, 1e3); };
        runs.push_back({lesson.name(), std::to_string(totals.runs), std::to_string(totals.wrong),
                        each_ms(totals.local_run_s), each_ms(totals.run_s), format(totals.p95_run_s, 1, 1e3),
                        format(totals.run_ratio(), 3), against(totals.run_ratio(), run_target(lesson))});
        wholes.push_back({lesson.name(), each_ms(totals.local_whole_s()),
                          each_ms(totals.run_s + totals.compile_s), format(totals.whole_ratio(), 3),
                          against(totals.whole_ratio(), whole_target(lesson, options))});
        if (const Figure error = planner_error(lesson, totals)) {
            plans.push_back({lesson.name(), each_ms(totals.run_s),
                             format(lesson.forecast->mean_run_s, 1, 1e3), format(error, 1, 100) + "%",
                             "within 20%: " + verdict(std::abs(*error) <= most_planner_error),
                             format(lesson.mean_wait_s, 1, 1e3),
                             format(lesson.forecast->mean_wait_s, 1, 1e3)});
        }
    }
    cli::print(hardware_text(setting.device));
    cli::print("Pauses of 0 to " + cli::format_number(2 * options.think_s) + " s, seed " +
               std::to_string(options.seed) + "." +
               (setting.link ? " " + link_text(options.link.value_or(LinkSettings()), *setting.link) : ""));
    cli::print(setting.has_gpu ? "" : "With no GPU here, there is no local figure, server lesson or plan.\n");
    if (lessons.empty()) {
        return;
    }
    cli::print_table({"run time", "runs", "wrong", "a GPU each, ms", "mean ms", "95% ms", "ratio", "target"},
                     runs, "");
    cli::print("");
    cli::print_table({"compile and run", "a GPU each, ms", "mean ms", "ratio", "target"}, wholes, "");
    cli::print("");
    if (!plans.empty()) {
        cli::print_table(
            {"planner", "mean run, ms", "planned", "error", "target", "mean wait, ms", "planned"}, plans, "");
        cli::print("");
    }
}

} // namespace warproom::bench

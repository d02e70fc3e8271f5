#include "app/cli/words.hpp"
#include "app/lab_access/lab_access.hpp"
#include "app/plan/script_file.hpp"
#include "app/terminal/output.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/lab/timetable.hpp"
#include "core/statistics/planning/plan.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace warproom::planning {
namespace {

constexpr const char* help =
    R"(Work out how many GPUs a class needs, by replaying it through the lab's own queue
Usage: warproom plan [OPTIONS]                  a class model, which the options state
       warproom plan --recorded [OPTIONS]       this lab's busiest recent lesson
       warproom plan --script FILE [OPTIONS]    a table with a row for each run

Options:
  --json                    Print one JSON object)";

struct Request {
    Question question;
    Setting::Use source = Setting::Use::model; ///< `always` for a script, which takes only such settings
    std::optional<Path> script;
    bool json = false;
};

void print_help() {
    cli::print(help);
    for (const auto& [use, heading] : {std::pair(Setting::Use::always, ""),
                                       {Setting::Use::model, "\nOf a class model:\n"},
                                       {Setting::Use::record, "\nWith --recorded:\n"}}) {
        std::fputs(heading, stdout);
        for (const Setting& setting : settings()) {
            if (setting.use == use) {
                std::string line = std::string("  --") + setting.name + " " + setting.kind;
                line.resize(28, ' ');
                line += setting.help;
                cli::print(*setting.usual != '\0' ? line + " (default: " + setting.usual + ")" : line);
            }
        }
    }
}

const Setting& take_setting(cli::Words& words, Question& question) {
    for (const Setting& setting : settings()) {
        const std::string flag = std::string("--") + setting.name;
        if (const auto text = words.take_option(flag)) {
            try {
                setting.set(question, flag, *text);
            } catch (const Failure& mistake) {
                throw cli::WrongUsage(mistake.what());
            }
            return setting;
        }
    }
    throw cli::WrongUsage("'warproom plan' does not know '" + words.peek() + "'.");
}

Request parse(cli::Words words) {
    Request request;
    std::vector<const Setting*> given;
    while (!words.empty()) {
        if (words.take_flag("--json")) {
            request.json = true;
        } else if (words.take_flag("--recorded")) {
            request.source = Setting::Use::record;
        } else if (auto file = words.take_option("--script")) {
            request.script = std::move(*file);
        } else {
            given.push_back(&take_setting(words, request.question));
        }
    }
    if (request.script && std::exchange(request.source, Setting::Use::always) == Setting::Use::record) {
        throw cli::WrongUsage("Give either --recorded or --script.");
    }
    for (const Setting* setting : given) {
        if (setting->use != Setting::Use::always && setting->use != request.source) {
            throw cli::WrongUsage(
                std::string("--") + setting->name +
                (setting->use == Setting::Use::record
                     ? " needs --recorded."
                     : " is part of a class model, so it cannot go with --recorded or --script."));
        }
    }
    if (request.question.pc_gpu_price.has_value() != request.question.server_gpu_price.has_value()) {
        throw cli::WrongUsage("A saving needs both --pc-gpu-price and --server-gpu-price.");
    }
    return request;
}

RecordedLesson fetch_busiest_lesson(const Question& question) {
    const LabAccess lab = LabAccess::open(Home::current());
    HubClient hub = lab.client();
    api::ListRuns request{.since = hub.call(api::WhoAmI{}).now - question.days * 86400.0};
    std::vector<Run> runs;
    do {
        api::Runs page = hub.call(request);
        std::ranges::move(page.runs, std::back_inserter(runs));
        request.before = page.next;
    } while (request.before);
    if (auto lesson = find_busiest_lesson(runs, question.model.lesson_s, question.overheads)) {
        return std::move(*lesson);
    }
    throw Failure(Cause::not_found, "No run that you can see was timed on a GPU in the last " +
                                        std::to_string(question.days) +
                                        " days. Look further back with --days, or leave out --recorded.");
}

Script load_script(const Path& file) {
    const std::optional<std::string> bytes = read_file(file);
    if (!bytes) {
        throw Failure(Cause::not_found, "There is no file " + file.string() + ".");
    }
    try {
        return read_script(*bytes);
    } catch (const Failure& mistake) {
        throw Failure(mistake.cause(), file.string() + ": " + mistake.what());
    }
}

std::string fixed(double value, int decimals, bool with_sign = false) {
    char text[400];
    std::snprintf(text, sizeof text, with_sign ? "%+.*f" : "%.*f", decimals, value);
    return text;
}

std::string change(double share) {
    return fixed(100 * share, 1, true) + "%";
}

std::string time_text(double seconds) {
    return seconds < 1 ? fixed(1e3 * seconds, 0) + " ms" : fixed(seconds, seconds < 100 ? 1 : 0) + " s";
}

std::string counted(std::size_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string describe(const ClassModel& model, const Overheads& overheads) {
    return "A model: after pauses of " + format_duration(model.think_s) + " on average and " +
           format_duration(model.compile_s) + " of compiling, a run takes " + time_text(model.host_s) +
           " on the PC\nand " + time_text(model.gpu_s) + " on the GPU, and copies " +
           format_memory(static_cast<std::uint64_t>(model.copied_bytes)) + " at " +
           cli::format_number(overheads.link_bits_per_s / 1e9) + " Gb/s.";
}

void print_text(const Plan& plan, const std::string& source) {
    cli::print(source);
    cli::print("Estimated for " + counted(static_cast<std::size_t>(plan.students), "student") + ", from " +
               counted(plan.forecasts.front().runs, "replayed run") + ":\n");
    std::vector<cli::Row> rows;
    rows.reserve(plan.forecasts.size());
    for (const Forecast& lab : plan.forecasts) {
        rows.push_back({std::to_string(lab.gpus), time_text(lab.mean_run_s), time_text(lab.mean_wait_s),
                        time_text(lab.p95_wait_s), time_text(lab.longest_wait_s),
                        fixed(100 * lab.gpu_busy, 0) + "%", change(lab.slowdown),
                        change(lab.slowdown_with_compiling)});
    }
    cli::print_table(
        {"GPUs", "mean run", "mean wait", "95% wait", "longest wait", "busy", "slowdown", "with compiling"},
        rows, "");
    if (plan.fewest) {
        cli::print("\nFewest GPUs that keep the slowdown against a GPU each under 5%: " +
                   std::to_string(plan.fewest->gpus));
    } else {
        cli::print(
            "\nNo number of GPUs keeps the slowdown against a GPU each under 5%. With no waiting it is " +
            change(plan.least_slowdown) + ".\n" +
            (plan.least_slowdown >= most_slowdown ? "A faster link or smaller copies would help."
                                                  : "More memory for idle workers would help."));
    }
    if (const auto& costs = plan.costs) {
        cli::print("A GPU each costs " + fixed(costs->gpu_each, 2) + ", and sharing " +
                   fixed(costs->shared, 2) +
                   (costs->saving() >= 0 ? ", which saves " : ", which is dearer by ") +
                   fixed(std::abs(costs->saving()), 2) + ".");
    }
}

void print_json(const Plan& plan, const std::string& source, std::optional<Timestamp> from) {
    std::vector<cli::JsonObject> labs;
    labs.reserve(plan.forecasts.size());
    for (const Forecast& lab : plan.forecasts) {
        labs.push_back(cli::JsonObject()
                           .add("gpus", lab.gpus)
                           .add("mean_run_s", lab.mean_run_s)
                           .add("mean_wait_s", lab.mean_wait_s)
                           .add("p95_wait_s", lab.p95_wait_s)
                           .add("longest_wait_s", lab.longest_wait_s)
                           .add("gpu_busy", lab.gpu_busy)
                           .add("slowdown", lab.slowdown)
                           .add("slowdown_with_compiling", lab.slowdown_with_compiling));
    }
    // Whole numbers, as a fraction would be cut to six digits.
    const auto whole = [](bool is_known, double value) {
        return is_known ? std::optional(std::llround(value)) : std::nullopt;
    };
    const Costs costs = plan.costs.value_or(Costs());
    cli::print(cli::JsonObject()
                   .add("source", source)
                   .add("recorded_from", whole(from.has_value(), from.value_or(0)))
                   .add("students", plan.students)
                   .add("runs", plan.forecasts.front().runs)
                   .add("forecasts", labs)
                   .add("fewest_gpus", plan.fewest ? std::optional(plan.fewest->gpus) : std::nullopt)
                   .add("least_slowdown", plan.least_slowdown)
                   .add("gpu_each_cost", whole(plan.costs.has_value(), costs.gpu_each))
                   .add("shared_cost", whole(plan.costs.has_value(), costs.shared))
                   .add("saving", whole(plan.costs.has_value(), costs.saving()))
                   .text());
}

void carry_out(const Request& request) {
    const Question& question = request.question;
    if (request.script) {
        const Plan plan = make_plan(load_script(*request.script), question);
        request.json ? print_json(plan, "script", {})
                     : print_text(plan, "The script " + request.script->string() + ".");
    } else if (request.source == Setting::Use::record) {
        const RecordedLesson lesson = fetch_busiest_lesson(question);
        const Plan plan = make_plan(lesson.script, question);
        request.json ? print_json(plan, "recorded", lesson.from)
                     : print_text(plan, "The busiest " + format_duration(question.model.lesson_s) +
                                            ", from " + format_moment(lesson.from, machine_time_zone()) +
                                            ", had " + counted(lesson.script.size(), "student") + ".");
    } else {
        const Plan plan = make_plan(question);
        request.json ? print_json(plan, "model", {})
                     : print_text(plan, describe(question.model, question.overheads));
    }
}

} // namespace
} // namespace warproom::planning

int main(int argc, char** argv) {
    using namespace warproom;
    const std::vector<std::string> words(argv + 1, argv + argc);
    try {
        if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
            planning::print_help();
        } else {
            planning::carry_out(planning::parse(cli::Words(words)));
        }
        if (std::fflush(stdout) != 0) {
            throw system_failure(Cause::internal, "Could not write the results");
        }
        return cli::exit_success;
    } catch (const cli::WrongUsage& mistake) {
        cli::say(std::string(mistake.what()) + " See 'warproom plan --help'.");
        return cli::exit_wrong_usage;
    } catch (const std::exception& failure) {
        cli::say(failure.what());
        return cli::exit_failure;
    }
}

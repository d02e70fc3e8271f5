// How long each graph takes to come from a hub that holds a term of generated runs, and a tenth of one.

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/private_lab.hpp"
#include "app/terminal/output.hpp"
#include "core/statistics/catalogue.hpp"
#include "core/statistics/graph_table.hpp"
#include "core/statistics/wall_clock.hpp"
#include "core/store/statistics/statistics_store.hpp"

#include <algorithm>
#include <ctime>
#include <future>
#include <random>

namespace warproom::bench {
namespace {

constexpr int term_days = 120;
constexpr int student_count = 300;
constexpr int pc_count = 60;
constexpr int gpu_count = 4;

double seconds_on(clockid_t clock) {
    timespec now{};
    ::clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// Fills a store, through the calls that a hub makes, with a seeded term that ends now.
class GeneratedTerm {
public:
    GeneratedTerm(const Path& file, int runs, int days) : store_(file), start_(end_ - days * day_s) {
        store_.atomically([&] {
            add_lab();
            add_samples();
            add_runs(runs);
        });
        StatisticsStore(store_).roll_up(end_);
    }

private:
    void add_lab() {
        store_.save_setting("time_zone", "Europe/Madrid");
        store_.add_person("admin1", "admin1", Role::admin);
        const PersonId teacher = store_.add_person("teacher1", "teacher1", Role::instructor).id;
        const CourseId courses[]{store_.save_course("CUDA", {teacher}).id, store_.save_course("HPC", {}).id};
        for (int index = 0; index < student_count; ++index) {
            const std::string login = "student" + std::to_string(index + 1);
            students_.push_back(store_.add_person(login, login, Role::student).id);
            store_.place_student(courses[index % 5 / 4], students_.back(),
                                 std::string(1, "ABCDEF"[index % 6]), 0);
        }
        const MachineId server = store_.add_machine("server1", MachineKind::server, {}).machine.id;
        for (int index = 0; index < gpu_count; ++index) {
            gpus_.push_back(
                store_.save_device(server, {std::to_string(index), DeviceKind::cuda, "generated"}).id);
        }
        store_.save_pool("lab", {gpus_.begin(), gpus_.end() - 1});
        store_.save_pool("projects", {gpus_.back()});
        for (int index = 1; index <= pc_count; ++index) {
            pcs_.push_back(store_.add_machine("pc-" + std::to_string(index), MachineKind::pc, {}).machine.id);
        }
    }

    /// Where only a minute's mean is kept, one sample stands for the minute.
    void add_samples() {
        for (const DeviceId gpu : gpus_) {
            Timestamp time = start_;
            while (time < end_) {
                store_.add_sample(gpu, time,
                                  {spread(0.2, 0.5), static_cast<std::uint64_t>(spread(4e9, 0.3)), 50});
                time += time < end_ - 2 * day_s ? 60 : api::heartbeat_seconds;
            }
        }
    }

    /// For twelve hours of each day. The last PC is badly cabled.
    void add_runs(int count) {
        for (int index = 0; index < count; ++index) {
            const double lab_s =
                (end_ - start_) / 2 * (index + std::generate_canonical<double, 32>(random_)) / count;
            const Timestamp started = start_ + lab_s + std::ceil(lab_s / (day_s / 2)) * day_s / 2;
            const std::size_t student = random_() % student_count;
            const MachineId pc = pcs_[student % pc_count];
            NewRun run{.person = students_[student],
                       .machine = pc,
                       .program = "main.cu",
                       .started = started,
                       .exercise = "exercise" + std::to_string(random_() % 12 + 1)};
            RunReport report{.outcome = Outcome::compile_error};
            if (random_() % 5 != 0) {
                run.device = gpus_[random_() % gpu_count];
                report = {.outcome = random_() % 4 != 0 ? Outcome::ok : Outcome::failed,
                          .queue_s = spread(0.01, 2),
                          .forwarding_s = spread(pc == pcs_.back() ? 0.3 : 0.03, 0.5),
                          .gpu_s = spread(0.2, 1.5)};
                report.wall_s = *report.queue_s + *report.forwarding_s + *report.gpu_s + spread(0.3, 1.5);
            }
            store_.add_finished_run(run, report);
        }
    }

    double spread(double median, double sigma) { return median * std::exp(sigma * normal_(random_)); }

    Store store_;
    Timestamp end_ = seconds_on(CLOCK_REALTIME);
    Timestamp start_;
    std::mt19937 random_{2015};
    std::normal_distribution<double> normal_;
    std::vector<PersonId> students_;
    std::vector<MachineId> pcs_;
    std::vector<DeviceId> gpus_;
};

struct Question {
    std::string name;
    std::function<void(HubClient&)> ask;
};

template <class Request>
Question question(std::string name, const Request& request) {
    return {std::move(name), [request](HubClient& hub) { hub.call(request); }};
}

std::vector<Question> questions() {
    using enum Statistic;
    std::vector<Question> all;
    for (const Statistic statistic : every_statistic()) {
        all.push_back(question(to_string(statistic), api::GetStatistics{{statistic}}));
    }
    const auto tab = [&all](const char* name, std::vector<Statistic> graphs,
                            const api::UseFilter& filter = {}) {
        const bool has_summary = graphs.front() == load;
        all.push_back(question(name, api::GetStatistics{.graphs = std::move(graphs),
                                                        .filter = filter,
                                                        .summary = has_summary,
                                                        .exercises = true}));
    };
    const std::vector overview{load, memory, runs_at_once, queue_wait};
    tab("Overview tab", overview);
    tab("Overview tab, one course and pool", overview, {.course = CourseId{1}, .pool = PoolId{1}});
    tab("Overview tab, last 24 hours", overview, {.from = seconds_on(CLOCK_REALTIME) - day_s});
    tab("Habits tab", {week, outcomes, run_length, Statistic::pause});
    tab("GPU time tab", {gpu_by_person, gpu_by_section, gpu_by_exercise, gpu_by_pool});
    tab("Overhead tab", {forwarding_by_exercise, forwarding_by_pc});
    all.push_back(question("the runs behind a bar", api::FindRuns{{}, gpu_by_section, "CUDA, A"}));
    return all;
}

struct Measured {
    double first_s = 0; ///< from the hub's being ready until its first answer
    std::vector<double> wall_s;
    std::vector<double> cpu_s;  ///< the hub's
    double other_request_s = 0; ///< the slowest, while it was answering
};

Measured measure(int runs, int days, const Options& options) {
    cli::say("generating " + std::to_string(runs) + " runs and " + std::to_string(days) + " days of samples");
    PrivateLab lab(
        [&](const Home& home) { GeneratedTerm(home.service_folder("hub") / "hub.sqlite", runs, days); });
    clockid_t hubs_clock{};
    ::clock_getcpuclockid(lab.hub_id(), &hubs_clock);
    HubClient& hub = lab.admin();
    hub.set_patience(std::chrono::seconds(60));
    Measured measured{.first_s = -seconds_on(CLOCK_MONOTONIC)};
    const std::int64_t counted = hub.call(api::GetStatistics{.summary = true}).summary.value().runs;
    measured.first_s += seconds_on(CLOCK_MONOTONIC);
    if (counted != runs) {
        throw Failure(Cause::internal,
                      "The hub counted " + std::to_string(counted) + " runs. Please report this.");
    }
    for (const Question& one : questions()) {
        std::vector<double> wall_s;
        std::vector<double> cpu_s;
        for (int repeat = 0; repeat < options.repeats; ++repeat) {
            cpu_s.push_back(-seconds_on(hubs_clock));
            wall_s.push_back(-seconds_on(CLOCK_MONOTONIC));
            one.ask(hub);
            wall_s.back() += seconds_on(CLOCK_MONOTONIC);
            cpu_s.back() += seconds_on(hubs_clock);
        }
        measured.wall_s.push_back(median(wall_s).value());
        measured.cpu_s.push_back(median(cpu_s).value());
    }
    HubClient other(lab.address(), read_sign_in(Home(lab.folder() / "hub")).value().token);
    other.call(api::WhoAmI{});
    auto report = std::async(std::launch::async, [&hub] { hub.call(api::GetStatistics{every_statistic()}); });
    while (report.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) {
        const double began = seconds_on(CLOCK_MONOTONIC);
        other.call(api::WhoAmI{});
        measured.other_request_s = std::max(measured.other_request_s, seconds_on(CLOCK_MONOTONIC) - began);
    }
    report.get();
    return measured;
}

} // namespace

void bench_statistics(const Options& options) {
    const Measured tenth = measure(options.runs / 10, term_days / 10, options);
    const Measured whole = measure(options.runs, term_days, options);
    const auto time = [](double seconds) { return format_figure(seconds, GraphUnit::seconds); };
    std::vector<cli::Row> rows;
    std::vector<cli::JsonObject> objects;
    for (const Question& one : questions()) {
        const std::size_t index = rows.size();
        rows.push_back({one.name, time(tenth.wall_s[index]), time(whole.wall_s[index]),
                        format_figure(whole.wall_s[index] / tenth.wall_s[index], GraphUnit::number),
                        time(tenth.cpu_s[index]), time(whole.cpu_s[index])});
        objects.push_back(cli::JsonObject()
                              .add("name", one.name)
                              .add("tenth_s", tenth.wall_s[index])
                              .add("whole_s", whole.wall_s[index])
                              .add("tenth_cpu_s", tenth.cpu_s[index])
                              .add("whole_cpu_s", whole.cpu_s[index]));
    }
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("runs", options.runs)
                       .add("questions", objects)
                       .add("first_answer_s", whole.first_s)
                       .add("other_request_s", whole.other_request_s)
                       .text());
        return;
    }
    cli::print_table({"", std::to_string(options.runs / 10) + " runs", std::to_string(options.runs) + " runs",
                      "times", "hub's CPU, tenth", "whole"},
                     rows, "");
    cli::print("\nThe first answer after the hub's start took " + time(whole.first_s) +
               ". While it worked out every graph, another request took at most " +
               time(whole.other_request_s) + ".");
}

} // namespace warproom::bench

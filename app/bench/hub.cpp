#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/hub_crowd.hpp"
#include "app/terminal/output.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;

constexpr int runs_a_second = 100;
constexpr int launcher_threads = 32;
constexpr auto run_length = 20ms;
constexpr double ticket_target_ms = 50;
constexpr double memory_target_mb = 300;

/// The hub and its load share two cores, however many the machine has. Returns how many they got.
int keep_to_two_cores() {
    cpu_set_t cores;
    ::sched_getaffinity(0, sizeof cores, &cores);
    for (int core = CPU_SETSIZE - 1; CPU_COUNT(&cores) > 2; --core) {
        CPU_CLR(core, &cores);
    }
    ::sched_setaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores);
}

void allow_files(int count) {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (::setrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur < static_cast<rlim_t>(count)) {
        throw Failure(Cause::internal, "This benchmark needs " + std::to_string(count) +
                                           " open files. Raise `ulimit -n`, or give fewer --agents.");
    }
}

double processor_seconds(pid_t process) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &used) != 0) {
        throw Failure(Cause::internal, "The benchmark's hub has ended.");
    }
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

/// At its peak, where the kernel keeps that.
double resident_megabytes(pid_t process) {
    const std::string status = read_file("/proc/" + std::to_string(process) + "/status").value_or("");
    const std::size_t field = std::min(status.find("VmHWM:"), status.find("VmRSS:"));
    return std::stod(status.substr(field + 6)) * 1024 / 1e6;
}

/// A run that failed counts as endless.
struct Times {
    std::vector<double> ticket_s;
    std::vector<double> request_s;
};

// Each run is timed from when it was due, so a hub that holds launchers up cannot thin out its own load.
Times start_runs(HubCrowd& crowd, int count) {
    const std::vector<double> endless(static_cast<std::size_t>(count), HUGE_VAL);
    Times times{endless, endless};
    const auto start = Clock::now();
    std::atomic<int> next = 0;
    const auto launch = [&] {
        for (int index = 0; (index = next++) < count;) {
            const auto due = start + std::chrono::microseconds(1s) * index / runs_a_second;
            std::this_thread::sleep_until(due);
            crowd.failures().count([&] {
                std::optional<HubClient> launcher;
                const auto [run, request_s] = crowd.start_run(index, launcher);
                times.ticket_s[static_cast<std::size_t>(index)] = seconds_since(due);
                times.request_s[static_cast<std::size_t>(index)] = request_s;
                std::this_thread::sleep_for(run_length);
                crowd.end_run(run, *launcher);
            });
        }
    };
    std::vector<std::jthread> launchers(launcher_threads);
    std::ranges::generate(launchers, [&] { return std::jthread(launch); });
    launchers.clear();
    return times;
}

double percentile_ms(std::vector<double> seconds, double fraction) {
    std::ranges::sort(seconds);
    return 1000 *
           seconds.at(static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(seconds.size()))) -
                      1);
}

int count_recorded(HubClient& admin) {
    std::size_t count = 0;
    api::ListRuns request;
    do {
        const api::Runs page = admin.call(request);
        count += page.runs.size();
        request.before = page.next;
    } while (request.before);
    return static_cast<int>(count);
}

int count_online_agents(HubClient& admin) {
    return static_cast<int>(
        std::ranges::count_if(admin.call(api::GetLab{}).machines, [](const Machine& machine) {
            return machine.kind == MachineKind::pc && machine.online;
        }));
}

struct Reading {
    const char* key;
    const char* name;
    double value;
    std::optional<double> under;
};

void print_figures(const std::vector<Reading>& figures, bool json) {
    cli::JsonObject object;
    std::vector<cli::Row> rows;
    bool is_met = true;
    for (const Reading& figure : figures) {
        const bool meets = !figure.under || figure.value < *figure.under;
        is_met &= meets;
        object.add(figure.key, figure.value);
        rows.push_back({figure.name, cli::format_number(std::round(figure.value * 10) / 10),
                        figure.under
                            ? "under " + cli::format_number(*figure.under) + (meets ? ": met" : ": missed")
                            : ""});
    }
    json ? cli::print(object.add("targets_met", is_met).text())
         : cli::print_table({"MEASURE", "VALUE", "TARGET"}, rows, "");
}

} // namespace

bool bench_hub(const Options& options) {
    const int cores = keep_to_two_cores();
    allow_files(options.agents + 300);
    cli::say("enrolling " + std::to_string(options.agents) + " agents with a hub of this benchmark's own");
    PrivateLab lab;
    HubCrowd crowd(lab, options.agents);
    while (count_online_agents(lab.admin()) < options.agents && crowd.failures().summary().first == 0) {
        std::this_thread::sleep_for(1s);
    }

    cli::say("starting " + std::to_string(runs_a_second) + " runs a second for " +
             std::to_string(options.seconds) + " s");
    const int runs = runs_a_second * options.seconds;
    const auto start = Clock::now();
    const double used_before = processor_seconds(lab.hub_id());
    const std::int64_t heartbeats_before = crowd.heartbeats();
    const std::int64_t fetches_before = crowd.fetches();
    const Times times = start_runs(crowd, runs);
    const double taken_s = seconds_since(start);
    const auto rate = [taken_s](auto count) { return static_cast<double>(count) / taken_s; };
    std::vector<Reading> figures{
        {"cores", "cores, for the hub and its load", 1.0 * cores},
        {"runs_per_s", "runs a second", rate(runs)},
        {"heartbeats_per_s", "heartbeats a second", rate(crowd.heartbeats() - heartbeats_before)},
        {"fetches_per_s", "desktops' fetches a second", rate(crowd.fetches() - fetches_before)},
        {"hub_cpu_percent", "hub's use of one core (%)",
         100 * rate(processor_seconds(lab.hub_id()) - used_before)},
        {"ticket_p50_ms", "ticket time, median (ms)", percentile_ms(times.ticket_s, 0.5)},
        {"ticket_p99_ms", "ticket time, 99th percentile (ms)", percentile_ms(times.ticket_s, 0.99),
         ticket_target_ms},
        {"ticket_max_ms", "ticket time, longest (ms)", percentile_ms(times.ticket_s, 1)},
        {"request_p99_ms", "its last request alone, 99th percentile (ms)",
         percentile_ms(times.request_s, 0.99)},
        {"hub_memory_mb", "hub's memory (MB)", resident_megabytes(lab.hub_id()), memory_target_mb}};
    const int online = count_online_agents(lab.admin());
    const int recorded = count_recorded(lab.admin());
    const auto [failures, first_failure] = crowd.failures().summary();
    figures.insert(figures.end(), {{"agents_online", "agents online at the end", 1.0 * online},
                                   {"runs_recorded", "runs recorded", 1.0 * recorded},
                                   {"failures", "failed requests", 1.0 * failures, 1}});
    print_figures(figures, options.json);
    if (failures != 0) {
        cli::say("The first failure: " + first_failure);
    }
    return failures == 0 && recorded == runs && online == options.agents;
}

} // namespace warproom::bench

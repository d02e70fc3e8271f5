#include "core/statistics/planning/script.hpp"

#include "core/failure/require.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>

namespace warproom::planning {
namespace {

/// The standard fixes the engine's outputs, but not those of its distributions or of std::shuffle.
class Chance {
public:
    explicit Chance(std::uint64_t seed) : engine_(seed) {}

    /// At least 0 and under 1.
    double share() { return std::ldexp(static_cast<double>(engine_() >> 11U), -53); }

    template <class Items, class Part>
    void shuffle(Items& items, const Part& part) {
        for (std::size_t left = items.size(); left > 1; --left) {
            std::swap(std::invoke(part, items[left - 1]), std::invoke(part, items[engine_() % left]));
        }
    }

private:
    std::mt19937_64 engine_;
};

void check_size(int students) {
    require(students >= 1 && students <= most_students, "A class must have from 1 to 1000 students.");
}

/// A full Ethernet frame takes 1538 bytes' time to carry 1448 of TCP's.
double link_seconds(double bytes, const Overheads& overheads) {
    return 8 * bytes * (1538.0 / 1448) / overheads.link_bits_per_s;
}

/// Less its wait, which the replay works out afresh.
double seconds_of(const Run& run) {
    return std::max(*run.report->wall_s - run.report->queue_s.value_or(0), 0.0);
}

bool was_timed_on_gpu(const Run& run) {
    return (run.purpose == Purpose::own || run.purpose == Purpose::on_server) && run.device &&
           !run.device->ends_with("/cpu") && run.report && run.report->wall_s;
}

Demand demand_of(const Run& run, const Overheads& overheads) {
    const RunReport& report = *run.report;
    const double whole_s = seconds_of(run);
    if (run.purpose == Purpose::on_server) { // it started the driver itself, and nothing was forwarded
        return {
            .local_s = whole_s, .forwarded_s = whole_s, .gpu_s = std::min(report.gpu_s.value_or(0), whole_s)};
    }
    const double forwarding_s = std::min(report.forwarding_s.value_or(0), whole_s);
    const auto bytes = static_cast<double>(report.bytes_in.value_or(0) + report.bytes_out.value_or(0));
    return {.local_s = whole_s - forwarding_s + overheads.local_start_up_s,
            .forwarded_s = whole_s,
            .gpu_s = std::min(report.gpu_s.value_or(0), whole_s - forwarding_s),
            .link_s = std::min(link_seconds(bytes, overheads), forwarding_s)};
}

/// `runs` are in order of starting.
std::span<const Run* const> busiest_span(std::span<const Run* const> runs, double lesson_s) {
    std::span<const Run* const> busiest;
    double most_s = -1;
    double sum_s = 0;
    for (std::size_t first = 0, end = 0; first < runs.size(); sum_s -= seconds_of(*runs[first++])) {
        while (end < runs.size() && runs[end]->started < runs[first]->started + lesson_s) {
            sum_s += seconds_of(*runs[end++]);
        }
        if (sum_s > most_s) {
            most_s = sum_s;
            busiest = runs.subspan(first, end - first);
        }
    }
    return busiest;
}

/// Cuts every student off at the same moment, so that those who are left are as busy as before.
void shorten(Script& script) {
    std::vector<std::vector<double>> starts;
    std::vector<double> all;
    for (const std::vector<Step>& steps : script) {
        starts.emplace_back();
        double now = 0;
        for (const Step& step : steps) {
            all.push_back(starts.back().emplace_back(now + step.pause_s + step.demand.compile_s));
            now = all.back() + step.demand.forwarded_s;
        }
    }
    if (all.size() <= most_steps) {
        return;
    }
    std::ranges::nth_element(all, all.begin() + most_steps - 1);
    for (std::size_t student = 0; student < script.size(); ++student) {
        const auto end = std::ranges::upper_bound(starts[student], all[most_steps - 1]);
        script[student].resize(static_cast<std::size_t>(end - starts[student].begin()));
    }
}

} // namespace

Script make_script(std::span<const Demand> programs, int students, std::size_t runs_each, double think_s,
                   std::uint64_t seed) {
    check_size(students);
    Chance chance(seed);
    Script script(static_cast<std::size_t>(students));
    for (std::vector<Step>& steps : script) {
        for (std::size_t run = 0; run < runs_each; ++run) {
            steps.push_back({2 * think_s * chance.share(), programs[run % programs.size()]});
        }
    }
    return script;
}

Script make_script(const ClassModel& model, const Overheads& overheads) {
    check_size(model.students);
    require(model.lesson_s >= 1, "A lesson must last at least a second.");
    const double own_s = model.host_s + model.gpu_s;
    const double link_s = link_seconds(model.copied_bytes, overheads);
    const Demand demand{.compile_s = model.compile_s,
                        .local_s = overheads.local_start_up_s + own_s,
                        .forwarded_s = overheads.forwarded_start_up_s + own_s + link_s,
                        .gpu_s = model.gpu_s,
                        .link_s = link_s};
    require(demand.local_s > 0, "A run must take some time. Give it time on the GPU or on the PC.");
    const double fitting = model.lesson_s / (model.think_s + model.compile_s + demand.local_s);
    const std::size_t most_each = most_steps / static_cast<std::size_t>(model.students);
    const auto runs_each = static_cast<std::size_t>(std::clamp(fitting, 1.0, static_cast<double>(most_each)));
    return make_script({&demand, 1}, model.students, runs_each, model.think_s, model.seed);
}

std::optional<RecordedLesson> find_busiest_lesson(std::span<const Run> runs, double lesson_s,
                                                  const Overheads& overheads) {
    require(lesson_s >= 1, "A lesson must last at least a second.");
    std::vector<const Run*> timed;
    for (const Run& run : runs) {
        if (was_timed_on_gpu(run)) {
            timed.push_back(&run);
        }
    }
    if (timed.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(timed, {}, [](const Run* run) { return std::pair(run->started, run->id); });
    const auto busiest = busiest_span(timed, lesson_s);

    RecordedLesson lesson{.from = busiest.front()->started};
    std::map<std::string, std::size_t> students;
    std::vector<Timestamp> last_ends;
    for (const Run* run : busiest) {
        const auto [entry, is_new] = students.try_emplace(run->person, lesson.script.size());
        if (is_new) {
            lesson.script.emplace_back();
            last_ends.push_back(lesson.from);
        }
        Timestamp& last_end = last_ends[entry->second];
        lesson.script[entry->second].push_back(
            {std::max(run->started - last_end, 0.0), demand_of(*run, overheads)});
        last_end = std::max(last_end, run->started + *run->report->wall_s);
    }
    return lesson;
}

Script resize_class(const Script& script, int students, std::uint64_t seed) {
    check_size(students);
    require(!script.empty(), "The class has nobody in it.");
    Chance chance(seed);
    const auto size = static_cast<std::size_t>(students);
    Script resized = script;
    if (size != script.size()) {
        chance.shuffle(resized, std::identity());
    }
    resized.resize(size);
    for (std::size_t copy = script.size(); copy < size; ++copy) {
        std::vector<Step>& steps = resized[copy] = resized[copy % script.size()];
        chance.shuffle(steps, &Step::pause_s);
        // Or the copies of someone with few runs would start them at the very same moment.
        constexpr double latest_start_s = 60;
        if (!steps.empty()) {
            steps.front().pause_s += latest_start_s * chance.share();
        }
    }
    shorten(resized);
    return resized;
}

} // namespace warproom::planning

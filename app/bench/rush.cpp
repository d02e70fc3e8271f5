// A whole class starts at the same moment.

#include "app/bench/classroom.hpp"
#include "core/home/installation.hpp"

#include <algorithm>
#include <thread>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;

struct Crowd {
    std::vector<std::string> printed;
    std::vector<double> ended_s;
};

Path build(Classroom& room, const Path& source) {
    Path program = room.lab().folder() / source.stem();
    room.compile({source, "-O2"}, program);
    return program;
}

std::optional<std::uint64_t> memory_used(Classroom& room) {
    return room.lab().admin().call(api::GetLab{}).devices.at(0).load.memory_used_bytes;
}

void await_calm(Classroom& room) {
    for (std::optional<std::uint64_t> before, now = memory_used(room); before != now;
         now = memory_used(room)) {
        before = now;
        std::this_thread::sleep_for(1s * api::heartbeat_seconds + 200ms);
    }
}

/// With a new node, so that nobody has a kept worker, once it has warmed all the workers that it will.
void begin_lesson(Classroom& room, std::vector<std::string> flags) {
    room.lab().start_node(std::move(flags));
    await_calm(room);
}

/// Each person starts their command at the same moment.
Crowd start_together(const Classroom& room, const std::function<Command(std::size_t)>& command_of) {
    const std::size_t people = room.logins().size();
    Crowd crowd{std::vector<std::string>(people), std::vector<double>(people)};
    const auto start = Clock::now();
    in_parallel(people, people, [&](std::size_t person) {
        const Captured run = run_and_capture(command_of(person));
        crowd.ended_s[person] = seconds_since(start);
        crowd.printed[person] = run.output + run.errors;
    });
    return crowd;
}

double last_of_passed(const Crowd& crowd) {
    for (const std::string& printed : crowd.printed) {
        if (printed.find("PASSED") == std::string::npos) {
            throw Failure(Cause::internal, "A vector add went wrong: " + printed);
        }
    }
    return std::ranges::max(crowd.ended_s);
}

struct Rush {
    Figure local_s;
    Figure default_budget_s;
    Figure small_budget_s;
    double sustained_per_s = 0;
};

Rush measure_rush(Classroom& room, int repeats) {
    const Path program = build(room, shared_data_folder() / "examples" / "vector-add.cu");
    const auto rush = [&] {
        return last_of_passed(
            start_together(room, [&](std::size_t person) { return room.forwarded(person, program); }));
    };
    std::vector<double> local;
    std::vector<double> with_default;
    std::vector<double> with_small;
    for (int repeat = 1; repeat <= repeats; ++repeat) {
        begin_lesson(room, {});
        with_default.push_back(rush());
        begin_lesson(room, {"--warm-budget", "2GiB"});
        // The node's few idle workers keep the driver awake, which makes local processes as fast as they can
        // be.
        if (room.has_gpu()) {
            local.push_back(
                last_of_passed(start_together(room, [&](std::size_t) { return room.direct(program); })));
        }
        with_small.push_back(rush());
        cli::say("round " + std::to_string(repeat) + " of " + std::to_string(repeats) + ": " +
                 format(with_default.back(), 2) + " s, and " + format(with_small.back(), 2) +
                 " s with 2 GiB");
    }
    room.lab().start_node({"--warm", "0", "--keep-seconds", "0"});
    return {median(local), median(with_default), median(with_small),
            static_cast<double>(room.logins().size()) / rush()};
}

struct Trouble {
    std::size_t most_at_once = 0;
    std::size_t right = 0;
    double last_right_s = 0;
    double spinner_s = 0;
    std::vector<std::string> outcomes;
    bool is_all_freed = false;
};

Trouble measure_trouble(Classroom& room) {
    cli::say("one spins, one faults and one takes too much memory");
    const Path program = build(room, shared_data_folder() / "bench" / "classroom.cu");
    const std::vector<std::string> mischief{"spin", "fault", "hog"};
    room.set_rules({.runs_at_once = static_cast<int>(room.logins().size())});
    begin_lesson(room, {"--warm", std::to_string(room.logins().size()), "--keep-seconds", "0"});
    const std::optional<std::uint64_t> memory_before = memory_used(room);

    Trouble trouble;
    std::jthread counter([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
            trouble.most_at_once =
                std::max(trouble.most_at_once, room.lab().admin().call(api::GetLab{}).running.size());
        }
    });
    const Crowd crowd = start_together(room, [&](std::size_t person) {
        return room.forwarded(person, program,
                              {person < mischief.size() ? mischief[person] : "work", std::to_string(person)});
    });
    counter = {};
    trouble.spinner_s = crowd.ended_s.front();
    for (std::size_t person = mischief.size(); person < crowd.printed.size(); ++person) {
        trouble.right += crowd.printed[person].starts_with("right\n") ? 1 : 0;
        trouble.last_right_s = std::max(trouble.last_right_s, crowd.ended_s[person]);
    }
    await_calm(room);
    // Less than any worker holds.
    trouble.is_all_freed = memory_used(room) <= memory_before.value_or(0) + (std::uint64_t{64} << 20);
    const std::vector<Run> runs =
        room.lab().admin().call(api::ListRuns{.last = static_cast<int>(crowd.printed.size())}).runs;
    for (std::size_t person = 0; person < mischief.size(); ++person) {
        const auto run = std::ranges::find(runs, room.logins()[person], &Run::person);
        trouble.outcomes.push_back(run == runs.end() ? "unrecorded" : to_string(run->report->outcome));
    }
    return trouble;
}

} // namespace

bool bench_rush(const Options& options, cli::JsonObject& answer) {
    Classroom room(options.people);
    const Rush rush = measure_rush(room, options.repeats);
    const Trouble trouble = measure_trouble(room);
    const std::size_t others = room.logins().size() - trouble.outcomes.size();
    const bool is_right =
        trouble.right == others && trouble.is_all_freed &&
        trouble.outcomes == std::vector<std::string>{"time_limit", "gpu_fault", "memory_limit"};
    const Figure share = ratio(rush.default_budget_s, rush.local_s);
    if (options.json) {
        if (options.parts.size() == 1) { // or the lessons have given it
            answer.add("hardware", hardware_json(room.device().description.name));
        }
        answer.add("people", options.people)
            .add("local_s", rush.local_s)
            .add("default_budget_s", rush.default_budget_s)
            .add("small_budget_s", rush.small_budget_s)
            .add("ratio", share)
            .add("sustained_runs_per_s", rush.sustained_per_s)
            .add("most_at_once", trouble.most_at_once)
            .add("right", trouble.right)
            .add("last_right_s", trouble.last_right_s)
            .add("spinner_s", trouble.spinner_s)
            .add("outcomes", trouble.outcomes)
            .add("all_freed", trouble.is_all_freed);
        return is_right;
    }
    const auto beside_local = [&](Figure figure) {
        return format(figure, 2) + " s, " + format(ratio(figure, rush.local_s), 2) + " of local";
    };
    cli::print(hardware_text(room.device().description.name));
    cli::print_table(
        {std::to_string(options.people) + " people at once", "measured", "target", ""},
        {{"last vector add, local processes", format(rush.local_s, 2) + " s", "-", "-"},
         {"with the default budget", beside_local(rush.default_budget_s), "at most 0.25",
          verdict(share ? std::optional(*share <= 0.25) : std::nullopt)},
         {"with a 2 GiB budget", beside_local(rush.small_budget_s), "-", "-"},
         {"runs a second with no kept worker", format(rush.sustained_per_s, 1), "-", "-"},
         {"most runs at once", std::to_string(trouble.most_at_once), "-", "-"},
         {"right beside a spin, a fault and a hog",
          std::to_string(trouble.right) + ", the last after " + format(trouble.last_right_s, 1) + " s",
          std::to_string(others), verdict(trouble.right == others)},
         {"the spin was ended after", format(trouble.spinner_s, 1) + " s", "-", "-"},
         {"outcomes", cli::join(trouble.outcomes), "those, and all freed", verdict(is_right)}},
        "");
    return is_right;
}

} // namespace warproom::bench

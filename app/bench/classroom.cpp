// A whole class on one GPU of a shared node, each person with a `warproom run` of their own.

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/private_lab.hpp"
#include "core/home/installation.hpp"

#include <algorithm>
#include <thread>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Crowd {
    std::vector<std::string> printed;
    std::vector<double> ended_s;
};

class Classroom {
public:
    explicit Classroom(int people) {
        lab_.start_node({"--warm", "0"});
        device_ = lab_.admin().call(api::GetLab{}).devices.at(0);
        const PoolId pool = set_rules({});
        for (int number = 1; number <= people; ++number) {
            logins_.push_back("student" + std::to_string(number));
            lab_.admin().call(api::Assign{.person = lab_.add_student(logins_.back()).id, .pool = pool});
        }
    }

    const Device& device() const { return device_; }
    PrivateLab& lab() { return lab_; }
    const std::vector<std::string>& logins() const { return logins_; }

    PoolId set_rules(const PoolRules& rules) {
        return lab_.admin().call(api::SavePool{"lab", {device_.id}, rules}).id;
    }

    Path build(const Path& source) {
        Path program = lab_.folder() / source.stem();
        const int architecture = device_.description.architecture;
        Command nvcc =
            lab_.command_of(logins_.front(), {"shell", "-c", R"(nvcc -O2 $TARGET "$SOURCE" -o "$PROGRAM")"});
        nvcc.environment.insert(
            {{"SOURCE", source.string()},
             {"PROGRAM", program.string()},
             {"TARGET", architecture != 0 ? "-arch=sm_" + std::to_string(architecture) : ""}});
        if (const Captured built = run_and_capture(nvcc); !built.status.succeeded()) {
            throw Failure(Cause::internal,
                          source.string() + " does not compile:\n" + built.output + built.errors);
        }
        return program;
    }

    /// With a new node, so that nobody has a kept worker, once it has warmed all the workers that it will.
    void begin_lesson(std::vector<std::string> flags) {
        lab_.start_node(std::move(flags));
        await_calm();
    }

    void await_calm() {
        for (std::optional<std::uint64_t> before, now = memory_used(); before != now; now = memory_used()) {
            before = now;
            std::this_thread::sleep_for(1s * api::heartbeat_seconds + 200ms);
        }
    }

    std::optional<std::uint64_t> memory_used() {
        return lab_.admin().call(api::GetLab{}).devices.at(0).load.memory_used_bytes;
    }

    Command forwarded(std::size_t person, const Path& program,
                      const std::vector<std::string>& arguments = {}) const {
        Command command = lab_.command_of(logins_.at(person), {"run", program, "--"});
        command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
        command.environment["CUDA_VISIBLE_DEVICES"] = "";
        return command;
    }

    /// Each person starts their command at the same moment.
    Crowd start_together(const std::function<Command(std::size_t)>& command_of) const {
        Crowd crowd{std::vector<std::string>(logins_.size()), std::vector<double>(logins_.size())};
        const auto start = Clock::now();
        std::vector<std::jthread> people;
        people.reserve(logins_.size());
        for (std::size_t person = 0; person < logins_.size(); ++person) {
            people.emplace_back([&, person] {
                const Captured run = run_and_capture(command_of(person));
                crowd.ended_s[person] = seconds_since(start);
                crowd.printed[person] = run.output + run.errors;
            });
        }
        people.clear();
        return crowd;
    }

private:
    PrivateLab lab_;
    Device device_;
    std::vector<std::string> logins_;
};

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
    const Path program = room.build(shared_data_folder() / "examples" / "vector-add.cu");
    const auto rush = [&] {
        return last_of_passed(
            room.start_together([&](std::size_t person) { return room.forwarded(person, program); }));
    };
    Command directly{.program = program, .environment = {{"LD_LIBRARY_PATH", local_libraries()}}};
    std::vector<double> local;
    std::vector<double> with_default;
    std::vector<double> with_small;
    for (int repeat = 1; repeat <= repeats; ++repeat) {
        room.begin_lesson({});
        with_default.push_back(rush());
        room.begin_lesson({"--warm-budget", "2GiB"});
        // The node's few idle workers keep the driver awake, which makes local processes as fast as they can
        // be.
        if (room.device().description.kind == DeviceKind::cuda) {
            local.push_back(last_of_passed(room.start_together([&](std::size_t) { return directly; })));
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
    const Path program = room.build(shared_data_folder() / "bench" / "classroom.cu");
    const std::vector<std::string> mischief{"spin", "fault", "hog"};
    room.set_rules({.runs_at_once = static_cast<int>(room.logins().size())});
    room.begin_lesson({"--warm", std::to_string(room.logins().size()), "--keep-seconds", "0"});
    const std::optional<std::uint64_t> memory_before = room.memory_used();

    Trouble trouble;
    std::jthread counter([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
            trouble.most_at_once =
                std::max(trouble.most_at_once, room.lab().admin().call(api::GetLab{}).running.size());
        }
    });
    const Crowd crowd = room.start_together([&](std::size_t person) {
        return room.forwarded(person, program,
                              {person < mischief.size() ? mischief[person] : "work", std::to_string(person)});
    });
    counter = {};
    trouble.spinner_s = crowd.ended_s.front();
    for (std::size_t person = mischief.size(); person < crowd.printed.size(); ++person) {
        trouble.right += crowd.printed[person].starts_with("right\n") ? 1 : 0;
        trouble.last_right_s = std::max(trouble.last_right_s, crowd.ended_s[person]);
    }
    room.await_calm();
    // Less than any worker holds.
    trouble.is_all_freed = room.memory_used() <= memory_before.value_or(0) + (std::uint64_t{64} << 20);
    const std::vector<Run> runs =
        room.lab().admin().call(api::ListRuns{.last = static_cast<int>(crowd.printed.size())}).runs;
    for (std::size_t person = 0; person < mischief.size(); ++person) {
        const auto run = std::ranges::find(runs, room.logins()[person], &Run::person);
        trouble.outcomes.push_back(run == runs.end() ? "unrecorded" : to_string(run->report->outcome));
    }
    return trouble;
}

} // namespace

bool bench_classroom(const Options& options) {
    Classroom room(options.people);
    const Rush rush = measure_rush(room, options.repeats);
    const Trouble trouble = measure_trouble(room);
    const std::size_t others = room.logins().size() - trouble.outcomes.size();
    const bool is_right =
        trouble.right == others && trouble.is_all_freed &&
        trouble.outcomes == std::vector<std::string>{"time_limit", "gpu_fault", "memory_limit"};
    const Figure share = ratio(rush.default_budget_s, rush.local_s);
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("hardware", hardware_json(room.device().description.name))
                       .add("people", options.people)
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
                       .add("all_freed", trouble.is_all_freed)
                       .text());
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

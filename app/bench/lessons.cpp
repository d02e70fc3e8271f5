// Modelled students edit, compile and run the bundled exercises; docs/performance.md has the model.

#include "app/bench/lessons.hpp"

#include "core/formats/exercise_files.hpp"
#include "core/home/installation.hpp"
#include "core/lab/judge.hpp"
#include "core/lab/language.hpp"
#include "core/lab/pool_rules.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <sstream>
#include <thread>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;

/// A machine has come to rest after this.
constexpr double longest_rest_s = 0.2;

/// An exercise's reference solution, at one size.
struct Program {
    std::string id;
    std::vector<std::string> compiler_arguments;
    Path file;
    std::vector<std::string> arguments;
    Tolerance tolerance;
    std::optional<std::string> expected; ///< the test's answer, or else what it first printed
    double compile_s = 0;
    double local_s = 0;
};

Exercise read_bundled(const std::string& id) {
    const Path folder = shared_data_folder() / "exercises" / id;
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = read_file(entry).value();
        }
    }
    return read_exercise(files, folder.string() + "/");
}

void pause_for(double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

bool is_right(const Program& program, const Captured& run) {
    return run.status.succeeded() && !first_difference(*program.expected, run.output, program.tolerance);
}

class Experiment {
public:
    explicit Experiment(const Options& options)
        : options_(options), room_(std::ranges::max(options.students) + options.repeats),
          setting_{room_.device().description.name, room_.has_gpu()} {}

    const Setting& setting() const { return setting_; }
    const std::vector<Lesson>& lessons() const { return lessons_; }

    void carry_out() {
        read_course();
        const auto wants = [&](Part part) { return options_.parts.contains(part); };
        if (wants(Part::loopback) || wants(Part::link) || wants(Part::server)) {
            time_directly(course_);
        }
        if (wants(Part::loopback)) {
            teach(Arrangement::loopback);
        }
        if (wants(Part::link)) {
            setting_.link = measure_through(relay_.emplace(options_.link.value_or(LinkSettings())));
            teach(Arrangement::link);
        }
        if (wants(Part::overload) && !timed_tests_.empty()) {
            time_directly(timed_tests_);
            give_lesson({.is_overloaded = true}, timed_tests_, std::ranges::max(options_.students));
        }
        if (wants(Part::server) && room_.has_gpu()) {
            teach(Arrangement::server);
        }
    }

private:
    void read_course() {
        std::istringstream ids(read_file(shared_data_folder() / "exercises" / "course.txt").value_or(""));
        std::vector<Exercise> exercises;
        for (std::string id; std::ssize(course_) < options_.exercises && ids >> id;) {
            const Exercise exercise = read_bundled(id);
            if (language_of(exercise.sources, exercise.flags) != Language::cuda) {
                continue; // it is compared with NVIDIA's own runtime
            }
            exercises.push_back(exercise);
            const Path folder = room_.lab().folder() / "course" / id;
            for (const auto& [name, content] : program_files(exercise, reference_work(exercise))) {
                write_file(folder / name, content);
            }
            Program program{.id = id, .file = folder / id, .tolerance = exercise.tests.at(0).tolerance};
            for (const std::string& source : exercise.sources) {
                program.compiler_arguments.push_back(folder / source);
            }
            std::ranges::copy(exercise.flags, std::back_inserter(program.compiler_arguments));
            course_.push_back(std::move(program));
        }
        if (course_.empty()) {
            throw Failure(Cause::not_found, "The bundled exercises are missing. Build or install them.");
        }
        compile_course();
        for (std::size_t index = 0; index < exercises.size(); ++index) {
            for (const ExerciseTest& test : exercises[index].tests) {
                if (test.time_goal) {
                    Program& program = timed_tests_.emplace_back(course_[index]);
                    program.arguments = test.arguments;
                    program.tolerance = test.tolerance;
                    program.expected = test.expected;
                }
            }
        }
    }

    void compile_course() {
        cli::say("timing the compiler on " + std::to_string(course_.size()) + " exercises");
        if (room_.has_gpu()) { // so that no timing includes reading the toolkit from the disk
            room_.compile(course_.front().compiler_arguments, course_.front().file);
        }
        on_spare_cores(course_.size(), [&](std::size_t index) {
            Program& program = course_[index];
            const auto start = Clock::now();
            room_.compile(program.compiler_arguments, program.file);
            program.compile_s = seconds_since(start);
        });
    }

    static double time_alone(Program& program, const Command& command, double rest_s = longest_rest_s) {
        pause_for(rest_s);
        const auto start = Clock::now();
        const Captured run = run_and_capture(command);
        const double seconds = seconds_since(start);
        program.expected = program.expected.value_or(run.output);
        if (!is_right(program, run)) {
            throw Failure(Cause::internal, "Alone, " + program.id + " gave a wrong result. It " +
                                               run.status.describe() + ": " + run.errors);
        }
        return seconds;
    }

    void time_directly(std::vector<Program>& programs) {
        if (!room_.has_gpu()) {
            return;
        }
        cli::say("timing each program alone on the GPU itself");
        start_node({"--warm", "1"}, Arrangement::loopback, 1);
        for (Program& program : programs) {
            std::vector<double> seconds(static_cast<std::size_t>(options_.repeats));
            std::ranges::generate(
                seconds, [&] { return time_alone(program, room_.direct(program.file, program.arguments)); });
            program.local_s = *median(seconds);
        }
    }

    /// Each repeat is that of another person from outside the class. So, as in a lesson, no worker has seen
    /// the program before, and the class finds none kept for it.
    planning::Demand time_forwarded(Program& program, Arrangement arrangement, double rest_s) {
        std::vector<double> whole_s;
        std::vector<double> gpu_s;
        double bytes = 0;
        const std::size_t people = room_.logins().size();
        for (auto person = people - static_cast<std::size_t>(options_.repeats); person < people; ++person) {
            const double seconds =
                time_alone(program, room_.forwarded(person, program.file, program.arguments), rest_s);
            const RunReport report = last_runs(1).at(0).report.value();
            whole_s.push_back(seconds - report.queue_s.value_or(0));
            gpu_s.push_back(report.gpu_s.value_or(0));
            bytes = static_cast<double>(report.bytes_in.value_or(0) + report.bytes_out.value_or(0));
        }
        return {program.compile_s, program.local_s, *median(whole_s), *median(gpu_s),
                arrangement == Arrangement::link ? bytes / setting_.link->bytes_per_second : 0};
    }

    std::vector<Run> last_runs(std::size_t count) {
        return room_.lab().admin().call(api::ListRuns{.last = static_cast<int>(count)}).runs;
    }

    /// A new node, so that nobody has a kept worker, once it has warmed that many or all that it will.
    void start_node(std::vector<std::string> flags, Arrangement arrangement, int workers) {
        room_.lab().start_node(std::move(flags), arrangement == Arrangement::link ? &*relay_ : nullptr);
        auto changed = Clock::now();
        for (int count = 0; count < workers && Clock::now() < changed + 3s;
             std::this_thread::sleep_for(100ms)) {
            if (const int now = room_.lab().count_workers(); std::exchange(count, now) != now) {
                changed = Clock::now();
            }
        }
        std::this_thread::sleep_for(1s); // for the last to be ready
    }

    void teach(Arrangement arrangement) {
        for (const int students : options_.students) {
            give_lesson({.arrangement = arrangement}, course_, students);
        }
    }

    void give_lesson(Lesson lesson, std::vector<Program>& programs, int students) {
        const bool is_forwarded = lesson.arrangement != Arrangement::server;
        const bool forwards_to_gpu = is_forwarded && room_.has_gpu();
        std::vector<std::string> flags;
        if (!is_forwarded) {
            flags = {"--warm", "1"};
        } else if (options_.budget_bytes) {
            flags = {"--warm-budget", format_memory(*options_.budget_bytes)};
        }
        start_node(flags, lesson.arrangement, forwards_to_gpu ? students + options_.repeats + 2 : 1);

        // On this node and just before the lesson, as a machine's speed drifts by more than the class costs.
        std::vector<planning::Demand> demands;
        const double think_s = lesson.is_overloaded ? 0 : options_.think_s;
        for (Program& program : programs) {
            // The longer a machine has been idle the slower its next run, so it rests as it will in this
            // class.
            const double rest_s = std::min((think_s + program.compile_s) / students, longest_rest_s);
            demands.push_back(is_forwarded ? time_forwarded(program, lesson.arrangement, rest_s)
                                           : planning::Demand{program.compile_s, program.local_s});
            lesson.exercises.push_back(program.id);
        }
        lesson.script = planning::make_script(demands, students, demands.size(), think_s, options_.seed);
        if (forwards_to_gpu) {
            const planning::Server server{.memory_bytes = room_.device().description.memory_bytes,
                                          .budget_bytes = options_.budget_bytes};
            lesson.forecast = planning::replay(lesson.script, server, 1);
        }

        cli::say("lesson " + lesson.name());
        const std::size_t runs = play(lesson, programs);
        if (is_forwarded && runs > 0) {
            const std::vector<Run> recorded = last_runs(std::min<std::size_t>(runs, api::most_runs_listed));
            lesson.mean_wait_s = 0;
            for (const Run& run : recorded) {
                *lesson.mean_wait_s += run.report->queue_s.value_or(0) / static_cast<double>(recorded.size());
            }
        }
        if (options_.save_folder) {
            save_lesson(lesson, *options_.save_folder);
        }
        lessons_.push_back(std::move(lesson));
    }

    /// Returns the number of runs.
    std::size_t play(Lesson& lesson, const std::vector<Program>& programs) const {
        lesson.played.resize(lesson.script.size());
        std::atomic<std::size_t> runs = 0;
        const auto begun = Clock::now();
        in_parallel(lesson.script.size(), lesson.script.size(), [&](std::size_t student) {
            for (std::size_t index = 0; index < programs.size(); ++index) {
                const planning::Step& step = lesson.script[student][index];
                if (options_.lesson_s && seconds_since(begun) + step.pause_s > *options_.lesson_s) {
                    break;
                }
                pause_for(step.pause_s);
                lesson.played[student].push_back(take_step(lesson.arrangement, student, programs[index]));
                ++runs;
            }
        });
        lesson.lesson_s = seconds_since(begun);
        return runs;
    }

    Played take_step(Arrangement arrangement, std::size_t student, const Program& program) const {
        Played played{.compile_s = program.compile_s};
        Command command;
        if (arrangement == Arrangement::server) {
            const Path own = program.file.string() + "-" + std::to_string(student);
            const auto start = Clock::now();
            room_.compile(program.compiler_arguments, own);
            played.compile_s = seconds_since(start);
            command = room_.direct(own, program.arguments);
        } else {
            // On a PC of their own it would take that long, and none of this machine's cores.
            pause_for(program.compile_s);
            command = room_.forwarded(student, program.file, program.arguments);
        }
        const auto start = Clock::now();
        const Captured run = run_and_capture(command);
        played.run_s = seconds_since(start);
        played.is_right = is_right(program, run);
        if (!played.is_right) {
            cli::say(program.id + " gave a wrong result. It " + run.status.describe() + ": " + run.errors);
        }
        return played;
    }

    const Options& options_;
    std::optional<Relay> relay_;
    Classroom room_;
    Setting setting_;
    std::vector<Program> course_;      ///< at their default sizes
    std::vector<Program> timed_tests_; ///< the largest that the course has
    std::vector<Lesson> lessons_;
};

} // namespace

bool bench_lessons(const Options& options, cli::JsonObject& answer) {
    Experiment experiment(options);
    experiment.carry_out();
    const std::vector<Lesson>& lessons = experiment.lessons();
    add_lessons(answer, lessons, experiment.setting(), options);
    if (options.save_folder) {
        write_file(*options.save_folder / "lessons.json", answer.text() + "\n", Readers::everyone);
    }
    if (!options.json) {
        print_lessons(lessons, experiment.setting(), options);
    }
    return std::ranges::all_of(lessons, [](const Lesson& lesson) {
        return std::ranges::all_of(lesson.played | std::views::join, &Played::is_right);
    });
}

} // namespace warproom::bench

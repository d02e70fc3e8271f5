#include "app/exercise/trial.hpp"

#include "app/lab_access/lab_access.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/lab/language.hpp"
#include "core/process/process.hpp"

#include <poll.h>

#include <cctype>
#include <csignal>
#include <ranges>

namespace warproom::exercise {
namespace {

constexpr std::size_t most_errors = std::size_t{64} << 10U;
constexpr std::string_view remark_start = "warproom: ";
/// In a Java program, what the lab has to say comes as an exception.
constexpr std::string_view exception_start = "warproom.WarproomException: ";

/// False at the pipe's end, where it closes it.
bool read_more(Descriptor& pipe, std::string& into) {
    char block[64 * 1024];
    const ssize_t size = ::read(pipe.get(), block, sizeof block);
    if (size <= 0) {
        pipe = {};
        return false;
    }
    into.append(block, static_cast<std::size_t>(size));
    return true;
}

/// Unlike run_and_capture, it bounds what it keeps, and passes on each line of stderr as it comes.
ExitStatus follow(Process& process, std::string& output,
                  const std::function<void(std::string_view)>& on_output,
                  const std::function<void(std::string)>& on_error) {
    std::string errors;
    for (bool ended = false;;) {
        pollfd watched[]{{process.output().get(), POLLIN, 0},
                         {process.errors().get(), POLLIN, 0},
                         {ended ? -1 : process.exit_descriptor(), POLLIN, 0}};
        // Whatever the program left running may hold the pipes open for ever.
        if (::poll(watched, std::size(watched), ended ? 0 : -1) == 0) {
            break;
        }
        ended = ended || watched[2].revents != 0;
        if (const std::size_t before = output.size();
            watched[0].revents != 0 && read_more(process.output(), output) && before < most_shown_output) {
            on_output(std::string_view(output).substr(before, most_shown_output - before));
        }
        if (output.size() > most_test_output && process.output().get() >= 0) {
            process.signal(SIGTERM);
            process.output() = {};
        }
        if (watched[1].revents != 0 && read_more(process.errors(), errors)) {
            std::size_t start = 0;
            for (std::size_t end = 0; (end = errors.find('\n', start)) != std::string::npos;
                 start = end + 1) {
                on_error(errors.substr(start, end - start));
            }
            errors = errors.substr(start, most_errors);
        }
    }
    if (!errors.empty()) {
        on_error(errors);
    }
    return process.wait();
}

/// The device time in the hub's record of this person's newest run of `program`.
std::optional<double> recorded_device_time(const std::string& program) {
    HubClient hub = LabAccess::open(Home::current()).client();
    const std::string login = hub.call(api::WhoAmI{}).person.login;
    const std::vector<Run> runs = hub.call(api::ListRuns{.last = 200}).runs;
    for (const Run& run : std::ranges::reverse_view(runs)) {
        if (run.person == login && is_run_of(program, run.program) && run.report) {
            return run.report->gpu_s;
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<std::string> run_command(const Exercise& exercise, const ExerciseTest& test,
                                     const RunOptions& options) {
    std::vector<std::string> words{"run"};
    if (options.explain) {
        words.emplace_back("--check");
    }
    if (options.device != DevicePreference::automatic) {
        words.insert(words.end(), {"--device", to_string(options.device)});
    }
    words.insert(words.end(), exercise.sources.begin(), exercise.sources.end());
    words.insert(words.end(), exercise.flags.begin(), exercise.flags.end());
    if (!test.arguments.empty()) {
        words.emplace_back("--");
        words.insert(words.end(), test.arguments.begin(), test.arguments.end());
    }
    return words;
}

Trial::Trial(const Exercise& exercise, const Path& folder, RunOptions options)
    : exercise_(exercise), folder_(folder), options_(options) {
    if (const Language language = language_of(exercise.sources, exercise.flags);
        options.explain && language != Language::cuda) {
        throw Failure(Cause::bad_input, "--explain watches CUDA programs, and this exercise is in " +
                                            language_name(language) + ". Leave it out.");
    }
}

TestRun Trial::run(const ExerciseTest& test) {
    if (obstacle_) {
        return *obstacle_;
    }
    const ScratchFolder input(Files{{"input", test.input}});
    Command command{.program = installed_program("warproom"),
                    .arguments = run_command(exercise_, test, options_),
                    .folder = folder_,
                    .input = Redirect::file(input.path() / "input"),
                    .output = Redirect::pipe(),
                    .errors = Redirect::pipe(),
                    .parent_death_signal = SIGTERM};
    const double limit_s = test.time_limit_s * (options_.explain ? explaining_slowdown : 1);
    command.arguments.insert(command.arguments.begin() + 1, {"--time-limit", cli::format_number(limit_s)});
    command.environment["WARPROOM_EXERCISE"] = exercise_.id;
    // A relative one would name another place from the program's folder.
    if (const Home home = Home::current(); home.root()) {
        command.environment[home_variable] = std::filesystem::absolute(*home.root());
    }

    TestRun run;
    last_remark_.clear();
    Process process(command);
    const auto on_output = [this](std::string_view text) { on_news_(News::output, text); };
    const ExitStatus status = follow(process, run.output, on_output, [&](const std::string& line) {
        const bool is_progress =
            line.starts_with(remark_start) && take_remark(line.substr(remark_start.size()));
        if (const std::size_t at = line.find(exception_start); at != std::string::npos) {
            last_remark_ = line.substr(at + exception_start.size());
        }
        if (!is_progress && run.errors.size() < most_errors) {
            run.errors += line + "\n";
            on_news_(News::errors, line + "\n");
        }
    });
    note_ending(run, status.shell_status());
    if (test.time_goal && run.outcome == Outcome::ok) {
        run.gpu_s = recorded_device_time(Path(exercise_.sources.front()).filename());
    }
    return run;
}

void Trial::tell_progress(const std::string& remark) {
    cli::say(remark);
    on_news_(News::progress, remark);
}

bool Trial::take_remark(const std::string& remark) {
    if (constexpr std::string_view start = "running on "; remark.starts_with(start)) {
        is_waiting_ = false;
        last_remark_.clear();
        if (!device_) {
            tell_progress(remark);
            device_ = remark.substr(start.size(), remark.rfind(" (") - start.size());
        }
        return true;
    }
    last_remark_ = remark;
    if (remark.ends_with(" did not compile.")) {
        return true;
    }
    // Progress, such as a place in the queue, is told in small letters, and trouble in sentences.
    const bool is_progress = !remark.empty() &&
                             std::islower(static_cast<unsigned char>(remark.front())) != 0 &&
                             !remark.ends_with('.');
    is_waiting_ = is_waiting_ || remark.starts_with("waiting ");
    const bool is_repeat = device_ && remark.starts_with("checking on ");
    if ((is_progress || is_waiting_) && !is_repeat) {
        tell_progress(remark);
    }
    if (is_progress) {
        last_remark_.clear();
    }
    return is_progress || is_waiting_;
}

void Trial::note_ending(TestRun& run, int status) {
    constexpr int time_limit = 124;
    constexpr int not_run = 125;
    if (status == not_run && last_remark_.ends_with(" did not compile.")) {
        compiler_errors_ = std::move(run.errors);
        run = obstacle_.emplace(TestRun{Outcome::compile_error, "The program did not compile."});
    } else if (status == not_run && !last_remark_.empty()) {
        run = obstacle_.emplace(TestRun{Outcome::lab_failure, last_remark_});
    } else if (status == time_limit && !last_remark_.empty()) {
        run.outcome = Outcome::time_limit;
        run.detail = "The program was still running at its time limit.";
    } else if (status != 0) {
        run.outcome = Outcome::failed;
        const bool was_found_out =
            last_remark_.starts_with("the check found ") && !last_remark_.starts_with("the check found no ");
        run.detail = was_found_out ? "T" + last_remark_.substr(1)
                                   : "The program ended with status " + std::to_string(status) + ".";
    }
}

} // namespace warproom::exercise

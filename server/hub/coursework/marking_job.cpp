#include "server/hub/coursework/marking_job.hpp"

#include "core/failure/failure.hpp"
#include "gpu/transport/job/job_client.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr std::size_t most_errors = 4 << 10;
constexpr std::size_t most_compiler_errors = 16 << 10;
/// No file of a submission begins with a dot, so none can stand in for one of the reference's.
constexpr const char* reference_folder = ".reference";
/// A timed program counts by its faster run, so that one hiccup of the server decides nothing.
constexpr int timed_runs = 2;

void require_lab(const RunReport& report) {
    if (report.outcome == Outcome::lab_failure || report.outcome == Outcome::cancelled) {
        throw Failure(Cause::internal, report.detail.empty() ? "The run was ended." : report.detail);
    }
}

/// One program in a job's folder.
class Program {
public:
    Program(job::JobClient& job, const Exercise& exercise, const Files& work, std::string folder)
        : job_(job), folder_(std::move(folder)) {
        std::vector<job::File> files;
        for (auto& [path, content] : program_files(exercise, work)) {
            files.push_back({folder_.empty() ? path : folder_ + "/" + path, std::move(content)});
        }
        job_.send(files);
        const job::StepResult built =
            job_.build({.sources = exercise.sources, .flags = exercise.flags, .folder = folder_});
        require_lab(built.report);
        if (built.report.outcome != Outcome::ok) {
            compiler_errors_ =
                (built.errors.empty() ? built.report.detail : built.errors).substr(0, most_compiler_errors);
        }
    }

    /// Empty if it was built.
    const std::optional<std::string>& compiler_errors() const { return compiler_errors_; }

    TestRun run(const ExerciseTest& test) {
        job::Step step{.command = {job::built_program}, .time_limit_s = test.time_limit_s, .folder = folder_};
        step.command.insert(step.command.end(), test.arguments.begin(), test.arguments.end());
        job::StepResult result = job_.run(step, test.input);
        const RunReport& report = result.report;
        require_lab(report);
        if (job_.has_ended()) {
            throw Failure(Cause::internal, "The server ended the job. " + report.detail);
        }
        const bool only_has_status = report.outcome != Outcome::ok && report.detail.empty();
        return {report.outcome,
                only_has_status
                    ? "The program ended with status " + std::to_string(report.exit_code.value_or(1)) + "."
                    : report.detail,
                std::move(result.output), result.errors.substr(0, most_errors), report.gpu_s};
    }

    /// Its faster run, or else the first that was wrong.
    TestRun time(const ExerciseTest& test) {
        TestRun best;
        for (int count = 0; count < timed_runs; ++count) {
            TestRun next = run(test);
            if (!next.gpu_s || !is_right(test, next)) {
                return next;
            }
            if (count == 0 || next.gpu_s < best.gpu_s) {
                best = std::move(next);
            }
        }
        return best;
    }

    static bool is_right(ExerciseTest test, const TestRun& run) {
        test.time_goal.reset();
        return judge(test, run).verdict == Verdict::passed;
    }

private:
    job::JobClient& job_;
    std::string folder_;
    std::optional<std::string> compiler_errors_;
};

MarkedTest marked(const ExerciseTest& test, const TestResult& result, const TestRun& run = {}) {
    return {test.name,         test.hidden, result.verdict, test.points, result.detail,
            result.difference, run.errors,  test.arguments, run.gpu_s};
}

void run_tests(MarkingJob& marking_job, job::JobClient& job, const Files& work) {
    const Exercise& exercise = *marking_job.exercise;
    Marking& marking = marking_job.marking;
    try {
        Program program(job, exercise, work, "");
        marking.compiler_errors = program.compiler_errors().value_or("");
        for (const ExerciseTest& test : exercise.tests) {
            if (program.compiler_errors()) {
                break;
            }
            if (test.time_goal) {
                marking.tests.push_back(marked(test, {Verdict::skipped, "A time goal needs a GPU."}));
                marking_job.awaits_timing = job.device().is_gpu();
            } else {
                const TestRun run = program.run(test);
                marking.tests.push_back(marked(test, judge(test, run), run));
            }
        }
    } catch (const Failure& failure) {
        if (failure.cause() != Cause::bad_input || !marking.tests.empty()) {
            throw;
        }
        marking.compiler_errors = failure.what(); // its files clash with the given ones
    }
    if (marking.tests.empty()) {
        for (const ExerciseTest& test : exercise.tests) {
            marking.tests.push_back(marked(test, {Verdict::compile_error, "The program did not compile."}));
        }
    }
}

void time_reference(MarkingJob& marking_job, job::JobClient& job) {
    const Exercise& exercise = *marking_job.exercise;
    Program reference(job, exercise, reference_work(exercise), reference_folder);
    for (const ExerciseTest& test : exercise.tests) {
        if (!test.time_goal) {
            continue;
        }
        const TestRun run =
            reference.compiler_errors() ? TestRun{Outcome::compile_error} : reference.time(test);
        if (!run.gpu_s || !Program::is_right(test, run)) {
            throw Failure(Cause::internal, "The reference does not pass '" + test.name +
                                               "' on this GPU, so nothing can be timed against it. The "
                                               "instructor can try it with `warproom exercise verify`.");
        }
        marking_job.reference[test.name] = *run.gpu_s;
    }
}

void run_timed_tests(MarkingJob& marking_job, job::JobClient& job, const Files& work) {
    const Exercise& exercise = *marking_job.exercise;
    Program program(job, exercise, work, "");
    if (program.compiler_errors()) {
        throw Failure(Cause::internal, "The program compiled once, and then did not.");
    }
    std::map<std::size_t, TestRun> runs;
    for (std::size_t index = 0; index < exercise.tests.size(); ++index) {
        if (exercise.tests[index].time_goal) {
            runs[index] = program.time(exercise.tests[index]);
        }
    }
    // Only now, when the student's code has run for the last time, may the reference enter the job.
    if (marking_job.reference.empty()) {
        time_reference(marking_job, job);
    }
    for (const auto& [index, run] : runs) {
        const ExerciseTest& test = exercise.tests[index];
        const TestResult result =
            !run.gpu_s && Program::is_right(test, run)
                ? TestResult{Verdict::too_slow, "The results are right, but the program never used the GPU."}
                : judge(test, run, marking_job.reference.at(test.name));
        marking_job.marking.tests[index] = marked(test, result, run);
    }
    marking_job.awaits_timing = false;
}

} // namespace

void MarkingJob::take_turn(const Files& work, const Admission& admission, const std::stop_token& stop) {
    job::JobClient job(admission, stop);
    marking.device = admission.device;
    if (awaits_timing) {
        run_timed_tests(*this, job, work);
    } else {
        run_tests(*this, job, work);
    }
}

double MarkingJob::most_seconds() const {
    constexpr double start_s = 30;
    double seconds = 2 * job::Build().time_limit_s;
    for (const ExerciseTest& test : exercise->tests) {
        seconds += (start_s + test.time_limit_s) * (test.time_goal ? 2 * timed_runs : 1);
    }
    return seconds;
}

} // namespace warproom

#include "app/overhead/errand.hpp"

#include "app/exercise/folders.hpp"
#include "core/home/installation.hpp"
#include "core/process/capture.hpp"
#include "core/protocol/overhead/routes.hpp"
#include "core/protocol/secret.hpp"
#include "gpu/transport/hub/hub_client.hpp"
#include "gpu/transport/job/job_client.hpp"

namespace warproom::overhead {
namespace {

using Words = std::vector<std::string>;

constexpr int step_limit_s = 120;

/// One built program serves both ways, so that only the way differs.
class PairTimer {
public:
    PairTimer(const SignIn& errand, HubClient& hub, std::string name) : hub_(hub), name_(std::move(name)) {
        write_sign_in(Home(home_.path()), errand);
        if (name_ == api::psystem_demo) {
            take(library_folder() / "programs" / "psystem", name_);
            take(shared_data_folder() / "psystem" / "pigeons.cnf", "pigeons.cnf");
            arguments_ = {"sat", "pigeons.cnf"};
        } else if (name_ == api::random_demo) {
            take(library_folder() / "programs" / "random-numbers", name_);
            arguments_ = {"pi", "--generator", "philox4x32-10", "--seed", "1"};
        } else {
            build_reference();
        }
    }

    TimedPair time_pair() { return {.direct_s = time_directly(), .forwarded_s = time_forwarded()}; }

private:
    void take(const Path& file, const std::string& name) {
        const auto content = read_file(file);
        if (!content) {
            throw Failure(Cause::not_found,
                          file.string() + " is missing from the PC. Install that part of Warproom.");
        }
        files_.push_back({.path = name, .content = *content, .is_executable = name == name_});
        if (file != folder_.path() / name) {
            std::filesystem::copy_file(file, folder_.path() / name);
        }
    }

    void build_reference() {
        require_bundled();
        const Exercise exercise = exercise::load_exercise(shared_data_folder() / "exercises" / name_);
        exercise::place_files(program_files(exercise, reference_work(exercise)), folder_.path());
        std::string command = "nvcc -O3 -I \"$WARPROOM_HEADERS\" -o " + name_;
        for (const Words& words : {exercise.sources, exercise.flags}) {
            for (const std::string& word : words) {
                command += " " + word;
            }
        }
        warproom({"shell", "--device", "gpu", "-c", command}, "could not be built on the PC");
        take(folder_.path() / name_, name_);
    }

    void require_bundled() const {
        if (!stays_inside(name_) || name_.find('/') != std::string::npos) {
            throw Failure(Cause::bad_input, "'" + name_ + "' is not a bundled exercise.");
        }
    }

    void warproom(Words words, const std::string& complaint) const {
        const Captured ran =
            run_and_capture({.program = installed_program("warproom"),
                             .arguments = std::move(words),
                             .environment = {{home_variable, home_.path()},
                                             {"WARPROOM_HEADERS", shared_data_folder() / "include"}},
                             .folder = folder_.path()});
        if (!ran.status.succeeded()) {
            throw Failure(Cause::internal, name_ + " " + complaint + ". " + ran.errors);
        }
    }

    Admission await_turn() {
        const api::QueueRun request{.key = random_secret(),
                                    .program = name_,
                                    .device = DevicePreference::gpu,
                                    .exclusive = true,
                                    .on_server = true};
        for (;;) {
            const api::Turn turn = hub_.call(request);
            if (turn.ended) {
                throw Failure(Cause::conflict, *turn.ended);
            }
            if (turn.admission) {
                return *turn.admission;
            }
        }
    }

    double time_directly() {
        job::JobClient job(await_turn());
        job.send(files_);
        Words command{"./" + name_};
        command.insert(command.end(), arguments_.begin(), arguments_.end());
        const job::StepResult ran =
            job.run({.command = command, .way = job::Way::direct, .time_limit_s = step_limit_s});
        if (ran.report.outcome != Outcome::ok || !ran.report.wall_s) {
            throw Failure(Cause::internal,
                          name_ + " failed on the server. " + ran.report.detail + " " + ran.errors);
        }
        return *ran.report.wall_s;
    }

    /// All of `warproom run`, with its calls to the hub, as a student would wait for it.
    double time_forwarded() const {
        Words words{
            "run",        "--device", "gpu", "--exclusive", "--time-limit", std::to_string(step_limit_s),
            "./" + name_, "--"};
        words.insert(words.end(), arguments_.begin(), arguments_.end());
        const auto began = std::chrono::steady_clock::now();
        warproom(std::move(words), "failed when forwarded");
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    }

    HubClient& hub_;
    std::string name_;
    TemporaryFolder home_;
    TemporaryFolder folder_;
    std::vector<job::File> files_;
    Words arguments_;
};

} // namespace

void carry_out_errand(const SignIn& errand) {
    HubClient hub(errand.hub, errand.token);
    const Measurement measurement = hub.call(api::GetErrand{});
    try {
        PairTimer timer(errand, hub, measurement.program);
        timer.time_pair(); // a student, too, runs a program more than once
        for (int repeat = 0; repeat < measurement.repeats; ++repeat) {
            hub.call(api::ReportPair{timer.time_pair()});
        }
    } catch (const std::exception& failure) {
        hub.call(api::GiveUpErrand{std::string(failure.what()).substr(0, 2000)});
        throw;
    }
}

} // namespace warproom::overhead

// A real hub borrows from real slurmctld, slurmd and munged. Slurm hands out two stand-in GPUs, and the node
// that a job starts offers the CPU device in the GPU's place.

#include "core/home/installation.hpp"
#include "core/lab/timetable.hpp"
#include "core/protocol/json.hpp"
#include "core/protocol/slurm/routes.hpp"
#include "test_cluster.hpp"
#include "tests/support/refusal/refusal.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

#include <csignal>
#include <fstream>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;
using enum SlurmState;

#define AWAIT(condition)                                                                                     \
    QVERIFY2(eventually(                                                                                     \
                 [&] {                                                                                       \
                     std::this_thread::sleep_for(200ms);                                                     \
                     return (condition);                                                                     \
                 },                                                                                          \
                 2 * test_patience),                                                                         \
             account().c_str())

namespace {

/// A student's run, which holds its device until it is told to finish.
struct HeldRun {
    HeldRun(TestLab& lab, const Path& program, const std::string& name) : file(lab.folder() / name) {
        Command command = command_in(lab.home("student1"), "warproom", {"run", program});
        command.input = Redirect::pipe();
        command.output = Redirect::file(file);
        command.errors_join_output = true;
        command.grouping = Grouping::own_group;
        launcher.emplace(command);
    }

    bool has_printed(const std::string& words) const { return mentions(read_file(file).value_or(""), words); }
    bool has_device() const { return has_printed(" is running\n"); }
    bool finishes_well() {
        launcher->input() = {};
        const auto status = launcher->wait_for(2 * test_patience);
        return status && status->succeeded() && has_printed("cudaSuccess, result 2");
    }

    Path file;
    std::optional<Process> launcher;
};

/// Of every process whose command line holds these words.
std::vector<Path> proc_folders_with(const std::string& words) {
    std::vector<Path> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        std::string line;
        std::getline(std::ifstream(entry.path() / "cmdline"), line);
        if (mentions(line, words)) {
            found.push_back(entry.path());
        }
    }
    return found;
}

} // namespace

class SlurmClusterTest : public QObject {
    Q_OBJECT

    void write_site(const std::string& more = "device = 'cpu'\ntimeout_seconds = 60\npoll_seconds = 1\n") {
        write_file(lab_->admin_home().settings_folder() / "slurm.toml",
                   "slurm_conf = '" + cluster_->configuration().string() + "'\nnode = '" +
                       installed_program("warproom-node").string() + "'\nlogs = '" + lab_->folder().string() +
                       "'\nnode_flags = ['--port', '0'" + (TestLab::uses_sandbox() ? "" : ", '--unshared'") +
                       "]\n" + more);
    }

    /// The pool "campus", which student1 may use.
    void borrow(std::vector<std::string> options) {
        options.insert(options.begin(), {"slurm", "set", "campus", "--json"});
        const Captured set = TestLab::warproom(lab_->admin_home(), options);
        if (!set.status.succeeded()) {
            throw Failure(Cause::internal, set.errors);
        }
        pool_ = from_json<SlurmPool>(set.output).id;
        lab_->admin().call(api::Assign{.person = student_, .pool = pool_});
    }

    std::vector<SlurmJob> jobs() { return lab_->admin().call(api::GetSlurm{}).jobs; }
    bool is(std::size_t index, SlurmState state, const std::string& words = "") {
        const std::vector<SlurmJob> all = jobs();
        return index < all.size() && all[index].state == state && mentions(all[index].reason, words);
    }
    std::int64_t slurm_id(std::size_t index) { return jobs().at(index).slurm_id.value(); }
    std::string device_of(std::size_t index) { return "slurm-" + std::to_string(slurm_id(index)) + "/cpu"; }
    std::string shown() { return TestLab::warproom(lab_->admin_home(), {"slurm", "jobs"}).output; }
    bool has_recorded(std::size_t run, Outcome outcome, std::size_t job) {
        const std::vector<Run> runs = lab_->runs();
        return run < runs.size() && runs[run].report->outcome == outcome &&
               runs[run].device == device_of(job);
    }
    std::string account() { return lab_->logs() + cluster_->logs(); }

    std::optional<TestCluster> cluster_;
    std::optional<TestLab> lab_;
    TemporaryFolder folder_;
    Path program_ = folder_.path() / "program";
    PersonId student_{};
    PoolId pool_{};

private slots:
    void initTestCase() {
        if (const std::string obstacle = TestCluster::obstacle(); !obstacle.empty()) {
            QSKIP(obstacle.c_str());
        }
        const Captured compiled = run_and_capture({.program = installed_program("warproom-cpu-compiler"),
                                                   .arguments = {FAULT_PROGRAM, "-o", program_}});
        QVERIFY2(compiled.status.succeeded(), compiled.errors.c_str());
        cluster_.emplace();
    }
    void init() {
        lab_.emplace();
        student_ = lab_->add_person("student1", lab_->home("student1")).id;
        write_site();
    }
    void cleanup() {
        lab_->hub().kill();
        cluster_->cancel_all();
        lab_.reset();
    }
    void cleanupTestCase() { cluster_.reset(); }

    void a_queued_run_causes_a_job_that_ends_when_idle() {
        borrow({"--idle", "5s"});
        std::this_thread::sleep_for(3s);
        QVERIFY(jobs().empty());

        HeldRun run(*lab_, program_, "first");
        AWAIT(run.has_device());
        QVERIFY(is(0, serving));
        QCOMPARE(jobs().at(0).host, "gpu1");
        const std::string id = std::to_string(slurm_id(0));

        const std::string script = cluster_->ask("scontrol", {"write", "batch_script", id, "-"});
        const std::size_t code_at = script.find("warproom:");
        const std::string secret =
            parse_invitation(script.substr(code_at, script.find('\'', code_at) - code_at)).secret;
        QVERIFY(proc_folders_with(secret).empty());
        QVERIFY(!mentions(cluster_->ask("scontrol", {"show", "job", id}) + lab_->logs(), secret));
        const auto again = failure_of(
            [&] { HubClient(lab_->address(), "").call(api::Enrol{secret, "second", MachineKind::server}); });
        QCOMPARE(again.value().cause(), Cause::not_signed_in);

        // The driver shows a node only the GPUs that this variable names.
        std::string environment;
        std::getline(
            std::ifstream(proc_folders_with(std::string("--name\0slurm-", 13) + id).at(0) / "environ"),
            environment);
        QVERIFY(mentions(environment, std::string("CUDA_VISIBLE_DEVICES=0\0", 23)));

        std::this_thread::sleep_for(7s);
        QVERIFY(run.finishes_well());
        QVERIFY(has_recorded(0, Outcome::ok, 0));
        AWAIT(is(0, released, "idle") && cluster_->jobs().empty());
        QVERIFY(lab_->admin().call(api::GetLab{}).machines.empty());
        QCOMPARE(jobs().size(), 1U);
    }

    void scancel_in_mid_run_is_a_lab_failure_and_the_next_run_works() {
        borrow({});
        HeldRun run(*lab_, program_, "first");
        AWAIT(run.has_device());
        cluster_->ask("scancel", {std::to_string(slurm_id(0))});
        AWAIT(!lab_->runs().empty());
        QVERIFY(!run.finishes_well());
        QVERIFY2(has_recorded(0, Outcome::lab_failure, 0), account().c_str());

        QVERIFY2(HeldRun(*lab_, FAULT_PROGRAM, "second").finishes_well(), account().c_str());
        QVERIFY(is(0, cancelled, "CANCELLED"));
        QVERIFY(has_recorded(1, Outcome::ok, 1));
    }

    void a_released_job_finishes_its_run() {
        borrow({});
        Command watch = command_in(lab_->admin_home(), "warproom", {"slurm", "jobs", "--watch"});
        watch.output = Redirect::file(lab_->folder() / "watched");
        const Process watcher(watch);
        HeldRun run(*lab_, program_, "first");
        AWAIT(run.has_device());
        QCOMPARE(
            TestLab::warproom(lab_->admin_home(), {"slurm", "release", std::to_string(slurm_id(0))}).errors,
            "");
        QVERIFY(is(0, draining, "released it"));
        QVERIFY(run.finishes_well());
        AWAIT(mentions(read_file(lab_->folder() / "watched").value(), "  released  ") &&
              cluster_->jobs().empty());
    }

    void a_class_holds_a_job_with_no_run() {
        borrow({"--idle", "5s", "--lead", "2h"});
        const auto seen = lab_->admin().call(api::GetLab{});
        const MinuteOfWeek soon = minute_of_week(seen.now + 1800, seen.time_zone);
        const Assignment entry =
            lab_->admin().call(api::Assign{.person = student_,
                                           .pool = pool_,
                                           .weekly = WeeklyTime{soon.weekday, soon.minute, soon.minute + 1}});
        AWAIT(is(0, serving));
        std::this_thread::sleep_for(8s);
        QVERIFY(is(0, serving));
        lab_->admin().call(api::Unassign{entry.id});
        AWAIT(is(0, released) && cluster_->jobs().empty());
        QCOMPARE(jobs().size(), 1U);
    }

    void a_node_drains_before_its_time_limit() {
        borrow({"--time-limit", "1min"});
        HeldRun first(*lab_, program_, "first");
        AWAIT(first.has_device());
        AWAIT(is(0, draining, "time limit"));
        QVERIFY(lab_->device(device_of(0)).draining);

        HeldRun second(*lab_, program_, "second");
        AWAIT(second.has_printed("waiting"));
        QVERIFY(first.finishes_well());
        QVERIFY(second.finishes_well());
        QVERIFY(has_recorded(0, Outcome::ok, 0) && has_recorded(1, Outcome::ok, 1));
        AWAIT(is(0, released, "time limit") && cluster_->state_of(slurm_id(0)) == "CANCELLED");
    }

    void a_refused_job_shows_slurms_reason() {
        borrow({"--gpus", "3"});
        HeldRun run(*lab_, program_, "first");
        AWAIT(is(0, refused));
        const std::string reason = "Requested node configuration is not available";
        QVERIFY2(mentions(shown(), reason), shown().c_str());
        QVERIFY(!run.finishes_well());
        QVERIFY(run.has_printed(reason));
        QCOMPARE(jobs().size(), 1U);

        borrow({"--gpus", "2"});
        QVERIFY(HeldRun(*lab_, program_, "second").finishes_well());
    }

    void a_pending_and_a_preempted_job_show_slurms_reason() {
        const std::string other = cluster_->occupy("gpu");
        borrow({});
        HeldRun run(*lab_, program_, "first");
        AWAIT(is(0, pending, "(Resources)") && run.has_printed("(Resources)"));
        QVERIFY(mentions(shown(), "PENDING (Resources)"));
        cluster_->ask("scancel", {other});
        AWAIT(run.has_device());

        const std::string urgent = cluster_->occupy("urgent");
        AWAIT(is(0, preempted, "PREEMPTED") && has_recorded(0, Outcome::lab_failure, 0));
        AWAIT(cluster_->jobs() == std::vector{urgent});
    }

    void a_node_that_fails_says_why() {
        write_site("device = 'cpu'\npoll_seconds = 1\nsetup = 'unset CUDA_VISIBLE_DEVICES'\n");
        borrow({});
        const HeldRun run(*lab_, program_, "first");
        AWAIT(is(0, failed, "which GPUs"));

        write_site("device = 'cpu'\npoll_seconds = 1\nsetup = 'touch \"$state/state\"'\n");
        borrow({});
        AWAIT(is(1, failed, "/state"));
    }

    void a_restarted_hub_keeps_its_job_and_ends_it() {
        borrow({"--idle", "5s"});
        HeldRun run(*lab_, program_, "first");
        AWAIT(run.has_device());
        lab_->hub().kill();
        std::this_thread::sleep_for(9s); // long enough to count its node offline
        lab_->hub().start();
        QVERIFY(HeldRun(*lab_, program_, "second").finishes_well());
        QVERIFY(run.finishes_well());
        AWAIT(is(0, released, "idle") && cluster_->jobs().empty());
        QCOMPARE(jobs().size(), 1U);
    }

    void a_submission_with_no_answer_is_neither_lost_nor_doubled_data() {
        QTest::addColumn<bool>("kills_hub");
        QTest::newRow("sbatch timed out") << false;
        QTest::newRow("the hub was killed") << true;
    }
    void a_submission_with_no_answer_is_neither_lost_nor_doubled() {
        QFETCH(const bool, kills_hub);
        write_site("device = 'cpu'\npoll_seconds = 2\ntimeout_seconds = 6\n");
        borrow({"--idle", "5s"});
        std::this_thread::sleep_for(4s);
        // Its socket still takes the request, which it serves when it wakes.
        cluster_->controller().signal(SIGSTOP);
        HeldRun run(*lab_, program_, "first");
        AWAIT(is(0, submitting));
        if (kills_hub) {
            std::this_thread::sleep_for(3s);
            lab_->hub().kill();
        } else {
            AWAIT(is(0, submitting, "did not answer"));
        }
        cluster_->controller().signal(SIGCONT);
        if (kills_hub) {
            lab_->hub().start();
        }
        AWAIT(run.has_device());
        QCOMPARE(cluster_->jobs(), std::vector{std::to_string(slurm_id(0))});
        QVERIFY(run.finishes_well());
        AWAIT(is(0, released, "idle") && cluster_->jobs().empty());
        QCOMPARE(jobs().size(), 1U);
    }

    void a_job_that_the_hub_has_let_go_is_cancelled_after_a_restart() {
        const std::string other = cluster_->occupy("gpu");
        borrow({});
        const HeldRun run(*lab_, program_, "first");
        AWAIT(is(0, pending));
        cluster_->controller().signal(SIGSTOP);
        QVERIFY(TestLab::warproom(lab_->admin_home(), {"slurm", "remove", "campus"}).status.succeeded());
        lab_->hub().kill();
        cluster_->controller().signal(SIGCONT);
        QCOMPARE(cluster_->jobs().size(), 2U);
        lab_->hub().start();
        AWAIT(cluster_->jobs() == std::vector{other});
    }

    void a_node_whose_hub_has_gone_gives_its_gpus_back() {
        write_site("device = 'cpu'\npoll_seconds = 1\ngive_up_seconds = 8\n");
        borrow({});
        QVERIFY(HeldRun(*lab_, program_, "first").finishes_well());
        lab_->hub().kill();
        AWAIT(cluster_->jobs().empty());
        lab_->hub().start();
        AWAIT(is(0, ended, "COMPLETED") && lab_->admin().call(api::GetLab{}).machines.empty());
    }
};

QTEST_APPLESS_MAIN(SlurmClusterTest)
#include "slurm_cluster_test.moc"

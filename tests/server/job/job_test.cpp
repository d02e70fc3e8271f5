#include "core/home/installation.hpp"
#include "gpu/transport/job/job_client.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

using namespace warproom;
using namespace warproom::job;
using namespace std::chrono_literals;

#define EXPECT_OUTCOME(result, expected, words)                                                              \
    do {                                                                                                     \
        const StepResult& checked = (result);                                                                \
        QVERIFY2(checked.report.outcome == (expected) && mentions(checked.report.detail, (words)),           \
                 transcript(checked).c_str());                                                               \
    } while (false)

/// The job service of a real node, as the hub's marking uses it.
class JobTest : public QObject {
    Q_OBJECT

    static bool is_on_gpu() { return qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU"); }
    static Step script(const std::string& text) {
        return {.command = {"sh", "-c", text}, .time_limit_s = 120};
    }
    static Step probe(const std::string& mode) {
        return {.command = {built_program, mode}, .time_limit_s = 120};
    }

    std::string transcript(const StepResult& result) const {
        return "outcome " + std::to_string(static_cast<int>(result.report.outcome)) + ": " +
               result.report.detail + "\nstdout: " + result.output.substr(0, 2000) +
               "\nstderr: " + result.errors + "\n" + lab_->logs();
    }

    Admission admit(const std::string& program) {
        std::optional<Admission> admission;
        // The last job's slot is free once its node has reported it.
        for (const std::string key = program + std::string(32, '0'); !admission;) {
            admission = lab_->admin().call(api::QueueRun{.key = key, .program = program}).admission;
        }
        return *admission;
    }

    RunReport record_of(const std::string& program) {
        RunReport report{.outcome = Outcome::lab_failure, .detail = "never recorded"};
        eventually([&] {
            const std::vector<Run> runs = lab_->runs();
            const auto run = std::ranges::find(runs, program, &Run::program);
            report = run != runs.end() ? run->report.value() : report;
            return run != runs.end();
        });
        return report;
    }

    static Cause refusal_of(const std::function<void()>& action) {
        try {
            action();
        } catch (const Failure& failure) {
            return failure.cause();
        }
        return Cause::internal;
    }

    std::optional<TestLab> lab_;
    TestService* node_ = nullptr;
    std::optional<JobClient> job_; ///< with the probe built

private slots:
    void initTestCase() {
        if (is_on_gpu() && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("There is no GPU.");
        }
        lab_.emplace();
        // As when Warproom is installed in /usr, its own folder is among those that a job can read.
        const Path prefix = library_folder().parent_path().parent_path();
        node_ = &lab_->add_node("server", {"--device", is_on_gpu() ? "gpu" : "cpu", "--tools", prefix});
        lab_->assign(lab_->admin_person(), is_on_gpu() ? "server/gpu0" : "server/cpu");
        job_.emplace(admit("probe"));
        job_->send({{"probe.cu", read_file(PROBE_SOURCE).value()}, {"data/given.txt", "given\n"}});
        EXPECT_OUTCOME(job_->build({.sources = {"probe.cu"}, .flags = {"-O1"}}), Outcome::ok, "");
    }

    void runs_a_program_through_a_worker() {
        const std::string input(300'000, 'x');
        const StepResult result = job_->run(probe("echo"), input);
        EXPECT_OUTCOME(result, Outcome::ok, "");
        QVERIFY(result.output == "cudaSuccess 42\n" + input + "cudaSuccess\n");
        QCOMPARE(result.report.exit_code, 0);
        QCOMPARE(result.report.bytes_out, 8U);
        QVERIFY(result.report.gpu_s > 0 && result.report.wall_s > 0);
    }

    void runs_the_same_program_directly() {
        if (!is_on_gpu()) {
            QSKIP("It needs a GPU.");
        }
        Step step = probe("");
        step.way = Way::direct;
        const StepResult result = job_->run(step);
        QCOMPARE(result.output, "cudaSuccess 42\n");
        QVERIFY(result.report.wall_s > 0 && !result.report.gpu_s);
    }

    void gives_each_program_of_a_step_a_worker_in_turn() {
        const StepResult result = job_->run(script("for n in $(seq 20); do .built/program & done; wait"));
        QCOMPARE(QString::fromStdString(result.output), QString("cudaSuccess 42\n").repeated(20));
        QCOMPARE(result.report.bytes_out, 80U);
    }

    void tells_how_a_program_ended() {
        EXPECT_OUTCOME(job_->run(probe("crash")), Outcome::crashed, "signal 11");
        EXPECT_OUTCOME(job_->run(probe("fault")), Outcome::gpu_fault, "");
        Step hang = probe("hang");
        hang.time_limit_s = 0.5;
        EXPECT_OUTCOME(job_->run(hang), Outcome::time_limit, "time limit");
        Step flood = script("yes");
        flood.most_output = 1 << 20;
        const StepResult flooded = job_->run(flood);
        EXPECT_OUTCOME(flooded, Outcome::failed, "printed more than 1 MiB");
        QCOMPARE(flooded.output.size(), flood.most_output);

        // The statuses and words with which Warproom reports its own failures mean nothing from a program.
        const StepResult feigned = job_->run(script("echo 'warproom: Lost the connection.' >&2; exit 125"));
        EXPECT_OUTCOME(feigned, Outcome::failed, "");
        QVERIFY(feigned.report.exit_code == 125 && !feigned.report.gpu_s);
        QCOMPARE(feigned.errors, "warproom: Lost the connection.\n");
        EXPECT_OUTCOME(job_->run({.command = {"./absent"}}), Outcome::failed, "absent");
        EXPECT_OUTCOME(job_->run({.command = {"no-such-tool"}}), Outcome::lab_failure,
                       "has no 'no-such-tool'");
    }

    void leaves_nothing_for_the_next_step() {
        Step change =
            script("echo changed >data/given.txt; echo new >new.txt; touch probe.cu; ln -s probe.cu link; "
                   "rm .built/program; sleep 600 &");
        change.returns_files = true;
        const StepResult changed = job_->run(change);
        EXPECT_OUTCOME(changed, Outcome::ok, "");
        QVERIFY((changed.files == std::vector<File>{{"data/given.txt", "changed\n"}, {"new.txt", "new\n"}}));
        QVERIFY(changed.left_out == std::vector<std::string>{"link (not a plain file)"});
        QCOMPARE(job_->run(script("cat data/given.txt; ls . .built")).output,
                 "given\n.:\ndata\nprobe.cu\n\n.built:\nprogram\n");
    }

    void holds_a_step_in() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("The sandbox cannot start here.");
        }
        const auto succeeds = [&](const std::string& text) {
            return job_->run(script(text)).report.outcome == Outcome::ok;
        };
        QVERIFY(succeeds("touch /tmp/left /dev/shm/left") && !succeeds("ls /tmp/left || ls /dev/shm/left"));
        QVERIFY(!succeeds("ls '" + lab_->folder().string() + "'"));
        QVERIFY(succeeds("ls '" + shared_data_folder().string() + "/include'"));
        QVERIFY(!succeeds("ls '" + shared_data_folder().string() + "/exercises'"));
        QVERIFY(!succeeds("touch /usr/left || touch /left || touch /dev/left"));
        QVERIFY(!succeeds("env | grep WARPROOM_HOME"));
        QVERIFY(!succeeds("ls /dev/nvidia*"));
        QVERIFY(!succeeds("readlink /proc/1/fd/3"));
        QVERIFY(!succeeds("fallocate -l 2G large"));
        QVERIFY(succeeds("kill -KILL 1; kill -STOP 1; true"));
        QCOMPARE(
            job_->run(script("tail -n +3 /proc/net/dev | cut -d: -f1 | grep -c -e eth -e en -e wl")).output,
            "0\n");
        EXPECT_OUTCOME(
            job_->run(script(
                "for n in $(seq $((260 + 4 * $(getconf _NPROCESSORS_ONLN)))); do sleep 600 & done; wait")),
            Outcome::memory_limit, "processes and threads");
    }

    void records_the_whole_job() {
        EXPECT_OUTCOME(job_->run({.command = {built_program, "exit", "3"}}), Outcome::failed, "");
        job_.reset();
        const RunReport report = record_of("probe");
        QVERIFY(report.outcome == Outcome::failed && report.exit_code == 3);
        QVERIFY(report.gpu_s > 0 && report.bytes_out >= 4U && report.queue_s);
    }

    void blames_a_source_that_does_not_compile() {
        JobClient job(admit("broken"));
        job.send({{"broken.c", "int main(void) { return undeclared; }\n"}});
        const StepResult result = job.build({.sources = {"broken.c"}});
        EXPECT_OUTCOME(result, Outcome::compile_error, "did not compile");
        QVERIFY(mentions(result.errors, "broken.c:1") && !result.report.exit_code);
    }

    void refuses_what_it_cannot_do() {
        JobClient job(admit("refused"));
        for (const char* path : {"../up", "/root", "a//b", ""}) {
            QCOMPARE(refusal_of([&] { job.send({{path, "x"}}); }), Cause::bad_input);
        }
        QCOMPARE(refusal_of(
                     [&] { job.run(is_on_gpu() ? Step{} : Step{.command = {"true"}, .way = Way::direct}); }),
                 Cause::bad_input);
        QVERIFY(job.has_ended());

        JobClient clashing(admit("clashing"));
        clashing.send({{"a", ""}, {"a/b", ""}});
        QCOMPARE(refusal_of([&] { clashing.run(script("true")); }), Cause::bad_input);
    }

    void stops_when_asked_to() {
        std::stop_source stop;
        {
            JobClient job(admit("stopped"), stop.get_token());
            const Console console{.show = [&](Stream, std::string_view) { stop.request_stop(); }};
            QCOMPARE(refusal_of([&] { job.run(script("echo started; sleep 600"), console); }),
                     Cause::unreachable);
        }
        QCOMPARE(record_of("stopped").outcome, Outcome::cancelled);
    }

    void obeys_the_hub() {
        const Admission admission = admit("ended");
        JobClient job(admission);
        const Console console{
            .show = [&](Stream, std::string_view) { lab_->admin().call(api::EndRun{admission.run}); }};
        EXPECT_OUTCOME(job.run(script("echo started; sleep 600"), console), Outcome::cancelled, "");
        QVERIFY(job.has_ended());
    }

    void blames_the_lab_when_its_node_dies() {
        JobClient job(admit("orphaned"));
        std::vector<pid_t> children;
        const Console console{.show = [&](Stream, std::string_view) {
            children = node_->children();
            node_->kill();
        }};
        QCOMPARE(refusal_of([&] { job.run(script("echo started; sleep 600"), console); }),
                 Cause::unreachable);
        QVERIFY(eventually([&] { return std::ranges::none_of(children, is_alive); }));
    }

    void cleanupTestCase() {
        job_.reset();
        lab_.reset();
    }
};

QTEST_APPLESS_MAIN(JobTest)
#include "job_test.moc"

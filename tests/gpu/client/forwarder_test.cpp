// What our libcudart promises beyond behaving like NVIDIA's.

#include "core/home/installation.hpp"
#include "tests/support/test_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <csignal>
#include <set>
#include <sstream>

using namespace warproom;

namespace {

/// With their versions.
std::set<std::string> exported_symbols(const Path& library) {
    std::istringstream lines(
        run_and_capture(
            {.program = "nm", .arguments = {"--dynamic", "--defined-only", "--just-symbols", library}})
            .output);
    return {std::istream_iterator<std::string>(lines), {}};
}

} // namespace

class ForwarderTest : public QObject {
    Q_OBJECT

    Captured play(const std::string& scenario) {
        return TestLab::warproom(lab_->admin_home(), {"run", program_, "--", scenario});
    }

    Captured play_alone(const std::string& scenario) const {
        return run_and_capture({.program = program_,
                                .arguments = {scenario},
                                .environment = {{"LD_LIBRARY_PATH", library_folder().string()}}});
    }

    /// Returns once the program has said that it is ready, and its worker is the node's only one.
    Process start(const std::string& scenario) {
        std::filesystem::remove(lab_->folder() / "output");
        eventually([this] { return node_->children().empty(); });
        Command command = command_in(lab_->admin_home(), "warproom", {"run", program_, "--", scenario});
        command.input = Redirect::pipe();
        command.output = Redirect::file(lab_->folder() / "output");
        command.errors = Redirect::null();
        Process launcher(command);
        eventually([this] { return mentions(output(), "ready\n"); });
        return launcher;
    }

    std::string output() const { return read_file(lab_->folder() / "output").value_or(""); }
    RunReport last_report() { return lab_->runs().back().report.value(); }

    QJsonObject last_timeline() {
        const Path file = lab_->admin_home().state_folder() / "timelines" /
                          (std::to_string(number(lab_->runs().back().id)) + ".json");
        return QJsonDocument::fromJson(QByteArray::fromStdString(read_file(file).value_or(""))).object();
    }

    static QList<QJsonObject> bars_of(const QJsonObject& timeline, const QStringList& categories) {
        QList<QJsonObject> bars;
        for (const QJsonValue event : timeline["traceEvents"].toArray()) {
            if (categories.contains(event["cat"].toString())) {
                bars.append(event.toObject());
            }
        }
        return bars;
    }

private slots:
    void initTestCase() {
        qputenv("WARPROOM_LANES", "2");
        lab_.emplace();
        node_ = &lab_->add_node("server", {"--warm", "0"});
        lab_->assign(lab_->admin_person(), "server/cpu");
        program_ = lab_->folder() / "limits";
        const Captured built = run_and_capture({.program = installed_program("warproom-cpu-compiler"),
                                                .arguments = {PROGRAMS "/limits.cu", "-o", program_}});
        QVERIFY2(built.status.succeeded(), built.errors.c_str());
    }

    void exports_what_nvidias_runtime_does_and_no_more() {
        const std::set<std::string> expected = exported_symbols(NVIDIA_RUNTIME);
        QVERIFY(expected.size() > 300);
        std::set<std::string> ours = exported_symbols(library_folder() / "libcudart.so");
        // These are for Warproom's own cuBLAS, cuRAND and cuFFT.
        std::erase_if(ours, [](const std::string& symbol) { return symbol.starts_with("__cudaWarproom"); });
        QVERIFY(ours == expected);
    }

    void names_an_unsupported_call_once_and_goes_on() {
        const Captured run = play("unsupported");
        const std::string refusal = "cudaIpcGetMemHandle(&handle, block) -> cudaErrorNotSupported\n";
        QCOMPARE(run.output, refusal + refusal + "1\n");
        QCOMPARE(QString::fromStdString(run.errors).count("cudaIpcGetMemHandle is not supported"), 1);
    }

    void asks_only_for_the_kernel_and_the_result() {
        QCOMPARE(play("one-launch").output, "1\n");
        QCOMPARE(last_report().round_trips, 2U);
        QCOMPARE(last_report().calls, 5U);
        QCOMPARE(last_report().bytes_in, 4U);
        QCOMPARE(last_report().bytes_out, 4U);
        QCOMPARE(play("many-launches").output, "5000\n");
        QCOMPARE(last_report().round_trips, 2U);
    }

    void sends_a_batch_when_the_program_goes_quiet() { QCOMPARE(play("quiet").output, "1\n"); }

    void keeps_a_forked_child_off_its_parents_connection() {
        QCOMPARE(play("forked").output, "cudaDeviceSynchronize() -> cudaErrorInitializationError\n2\n");
        QCOMPARE(last_report().outcome, Outcome::ok);
    }

    void moves_only_the_managed_pages_that_changed() {
        QCOMPARE(play("few-changes").output, "3\n");
        QCOMPARE(last_report().bytes_in, 2 * 4096U);
        QCOMPARE(last_report().bytes_out, 3 * 4096U);
    }

    void counts_managed_pages_before_the_node_has_reported() {
        Process launcher = start("few-changes-then-waits");
        node_->process().signal(SIGSTOP);
        launcher.input() = {};
        launcher.wait();
        const RunReport report = last_report();
        node_->process().signal(SIGCONT);
        QCOMPARE(report.bytes_in.value_or(0), 2 * 4096U);
        QCOMPARE(report.bytes_out.value_or(0), 3 * 4096U);
    }

    void keeps_a_timeline_even_of_a_crash() {
        QVERIFY(!play("crash").status.succeeded());
        const QList<QJsonObject> bars = bars_of(last_timeline(), {"copy", "kernel"});
        QStringList names;
        double end = 0;
        for (const QJsonObject& bar : bars) {
            names.append(bar["name"].toString());
            QVERIFY(bar["ts"].toDouble() > end - 0.01 && bar["dur"].toDouble() > 0);
            end = bar["ts"].toDouble() + bar["dur"].toDouble();
        }
        QCOMPARE(names, QStringList({"Copy to device", "increment<int>", "Copy from device"}));
        QCOMPARE(bars[0]["args"]["bytes"], 4);
        QCOMPARE(bars[1]["args"]["block"], "1 x 1 x 1");
    }

    void bounds_a_timeline_and_says_what_it_estimates() {
        play("many-launches");
        const QJsonObject timeline = last_timeline();
        const QList<QJsonObject> kernels = bars_of(timeline, {"kernel"});
        QVERIFY(kernels.size() > 1900 && kernels.size() <= 2000);
        QVERIFY(timeline["otherData"]["left_out"].toInt() >= 5000 - kernels.size());
        QVERIFY(std::ranges::any_of(
            kernels, [](const QJsonObject& bar) { return bar["args"]["time"] == "estimated"; }));
    }

    void does_nothing_before_the_first_call() {
        const Captured run = play_alone("no-call");
        QCOMPARE(run.output + run.errors, "cudaSuccess\n");
    }

    void says_how_to_start_a_program_that_has_no_launcher() {
        const Captured run = play_alone("forked");
        QVERIFY2(mentions(run.output, "cudaErrorNoDevice"), run.output.c_str());
        QVERIFY2(mentions(run.errors, "'warproom run'"), run.errors.c_str());
    }

    void times_the_programs_own_wait_but_not_warprooms() {
        Process launcher = start("span");
        const pid_t worker = node_->children().at(0);
        QTest::qSleep(300);
        ::kill(worker, SIGSTOP);
        launcher.input() = {};
        QTest::qSleep(2000);
        ::kill(worker, SIGCONT);
        QVERIFY(launcher.wait().succeeded());
        double host_ms = 0;
        double timed_ms = 0;
        double real_ms = 0;
        std::istringstream(output().substr(std::string_view("ready\n").size())) >> host_ms >> timed_ms >>
            real_ms;
        QVERIFY2(timed_ms > 0.9 * host_ms && timed_ms - host_ms < (real_ms - host_ms) / 2, output().c_str());
        QVERIFY(*last_report().forwarding_s * 1000 > (real_ms - host_ms) / 2);
    }

    void notices_a_lost_worker_in_a_large_copy_data() {
        QTest::addColumn<int>("signal");
        QTest::newRow("killed") << SIGKILL;
        QTest::newRow("silent") << SIGSTOP;
    }

    void notices_a_lost_worker_in_a_large_copy() {
        QFETCH(const int, signal);
        Process launcher = start("endless-copies");
        ::kill(node_->children().at(0), signal);
        QCOMPARE(launcher.wait_for(test_patience).value().shell_status(), 125);
        QVERIFY2(mentions(output(), "cudaErrorDevicesUnavailable"), output().c_str());
    }

    void counts_every_kind_of_memory_against_the_share() {
        const RunLimits limits{.memory_bytes = std::uint64_t{128} << 20};
        const Pool pool = lab_->admin().call(
            api::SavePool{"small", {lab_->device("server/cpu").id}, PoolRules{.limits = limits}});
        lab_->admin().call(api::Assign{.person = lab_->admin_person().id, .pool = pool.id});
        const Captured run = play("share");
        QVERIFY2(run.output == "0 2 2 2 2 2 0 0 0\n", (run.output + run.errors).c_str());
        QVERIFY2(mentions(run.errors, "a run may hold 128 MiB"), run.errors.c_str());
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    std::optional<TestLab> lab_;
    TestService* node_ = nullptr;
    Path program_;
};

QTEST_GUILESS_MAIN(ForwarderTest)
#include "forwarder_test.moc"

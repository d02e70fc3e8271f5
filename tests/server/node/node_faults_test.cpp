// Each part of a run is killed in turn, under a real program on the CPU device.

#include "core/home/installation.hpp"
#include "tests/support/test_lab.hpp"

#include <QTemporaryDir>
#include <QTest>

#include <csignal>

using namespace warproom;

namespace {

/// A lab with one run under way, and so with one worker.
class Scene {
public:
    Scene(Path program, const std::string& mode)
        : node(lab.add_node("gpu1", {"--warm", "0"})), program_(std::move(program)) {
        lab.assign(lab.admin_person(), "gpu1/cpu");
        Command command = command_in(lab.admin_home(), "warproom", {"run", program_, "--", mode});
        command.input = Redirect::pipe();
        command.output = Redirect::file(lab.folder() / "output");
        command.errors = Redirect::file(lab.folder() / "errors");
        command.grouping = Grouping::own_group;
        launcher.emplace(command);
        if (!eventually([this] { return mentions(output(), " is running\n"); })) {
            throw Failure(Cause::internal, "The program did not start:\n" + errors() + lab.logs());
        }
        program_id = std::stoi(output());
        worker = node.children().at(0);
    }

    std::string output() const { return read_file(lab.folder() / "output").value_or(""); }
    std::string errors() const { return read_file(lab.folder() / "errors").value_or(""); }
    int exit_status() { return launcher->wait_for(test_patience).value().shell_status(); }

    bool is_recorded_once_as(Outcome outcome) {
        return eventually([&] {
            const std::vector<Run> runs = lab.runs();
            return runs.size() == 1 && runs.front().report->outcome == outcome;
        });
    }
    bool serves_the_next_run() const {
        return mentions(TestLab::warproom(lab.home("hub"), {"run", program_}).output,
                        "cudaSuccess, result 2");
    }

    TestLab lab;
    TestService& node;
    std::optional<Process> launcher;
    pid_t program_id = 0;
    pid_t worker = 0;

private:
    Path program_;
};

} // namespace

class NodeFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        program_ = Path(folder_.path().toStdString()) / "fault_program";
        const Captured compiled = run_and_capture({.program = installed_program("warproom-cpu-compiler"),
                                                   .arguments = {FAULT_PROGRAM, "-o", program_}});
        QVERIFY2(compiled.status.succeeded(), compiled.errors.c_str());
    }

    void a_killed_program_frees_its_worker_in_an_endless_kernel() {
        Scene scene(program_, "endless");
        QCOMPARE(::kill(scene.program_id, SIGKILL), 0);
        QCOMPARE(scene.exit_status(), 128 + SIGKILL);
        QVERIFY(eventually([&] { return !is_alive(scene.worker); }));
        QVERIFY(scene.is_recorded_once_as(Outcome::crashed));
        QVERIFY(scene.serves_the_next_run());
    }

    void the_node_reports_a_run_whose_launcher_died_too() {
        Scene scene(program_, "endless");
        scene.launcher->signal(SIGKILL);
        QVERIFY(eventually([&] { return !is_alive(scene.worker) && !is_alive(scene.program_id); }));
        QVERIFY(scene.is_recorded_once_as(Outcome::crashed));
    }

    void a_lost_server_is_a_cuda_error_and_a_lab_failure_data() {
        QTest::addColumn<bool>("hits_node");
        QTest::addColumn<int>("signal");
        QTest::newRow("worker killed") << false << SIGKILL;
        QTest::newRow("worker suspended") << false << SIGSTOP;
        QTest::newRow("node killed") << true << SIGKILL;
        QTest::newRow("node stopped") << true << SIGTERM;
    }
    void a_lost_server_is_a_cuda_error_and_a_lab_failure() {
        QFETCH(const bool, hits_node);
        QFETCH(const int, signal);
        Scene scene(program_, "endless");
        QCOMPARE(::kill(hits_node ? scene.node.process().id() : scene.worker, signal), 0);
        QVERIFY(scene.exit_status() != 0);
        QVERIFY2(mentions(scene.output(), "cudaError"), scene.output().c_str());
        QVERIFY2(mentions(scene.errors(), "gpu1/cpu") && mentions(scene.errors(), "again"),
                 scene.errors().c_str());
        QVERIFY(scene.is_recorded_once_as(Outcome::lab_failure));
        QVERIFY(eventually([&] { return !is_alive(scene.worker); }));
        if (hits_node) {
            scene.node.start();
        }
        QVERIFY(scene.serves_the_next_run());
    }

    void a_run_outlives_the_hub_data() {
        QTest::addColumn<bool>("ends_meanwhile");
        QTest::newRow("and ends after it is back") << false;
        QTest::newRow("and ends while it is away") << true;
    }
    void a_run_outlives_the_hub() {
        QFETCH(const bool, ends_meanwhile);
        Scene scene(program_, "wait");
        scene.lab.hub().kill();
        if (!ends_meanwhile) {
            scene.lab.hub().start();
        }
        scene.launcher->input() = {};
        QCOMPARE(scene.exit_status(), 0);
        QVERIFY(mentions(scene.output(), "cudaSuccess, result 2"));
        if (ends_meanwhile) {
            scene.lab.hub().start();
        }
        QVERIFY(scene.is_recorded_once_as(Outcome::ok));
        // Once the node has stopped, every witness has spoken.
        QVERIFY(scene.node.stop().succeeded());
        QVERIFY(scene.is_recorded_once_as(Outcome::ok));
        QCOMPARE(scene.lab.runs().front().report->exit_code, 0);
    }

private:
    QTemporaryDir folder_;
    Path program_;
};

QTEST_APPLESS_MAIN(NodeFaultsTest)
#include "node_faults_test.moc"

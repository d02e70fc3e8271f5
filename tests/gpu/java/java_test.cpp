// Gives the JUnit tests beside it a real lab, and a copy of the jar far from Warproom's own files.

#include "core/home/installation.hpp"
#include "tests/support/mixed_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

using namespace warproom;

class JavaTest : public QObject {
    Q_OBJECT

    /// With `warproom` in PATH, as when it is installed.
    Captured java(std::vector<std::string> arguments, EnvironmentChanges environment = {}) {
        arguments.insert(arguments.begin(),
                         {"-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-cp", "warproom.jar:" TEST_CLASSES});
        Command command = command_in(lab_->admin_home(), "warproom", std::move(arguments));
        environment.try_emplace("PATH",
                                command.program.parent_path().string() + ":" + qgetenv("PATH").toStdString());
        command.environment.merge(environment);
        command.program = JAVA;
        command.folder = elsewhere_;
        return run_and_capture(command);
    }

    /// Empty if all passed.
    QString junit(const std::string& test, const std::string& property = "-Dnothing") {
        const Captured run = java({"-Ddevice=" + label_, property, "org.junit.runner.JUnitCore", test});
        const bool is_clean =
            run.status.succeeded() && mentions(run.output, "OK (") && !mentions(run.output, "WARNING");
        return is_clean ? ""
                        : (qInfo("%s", run.output.substr(0, 3000).c_str()),
                           QString(run.errors.c_str()) + " failed");
    }

    static std::string example(const std::string& name) {
        return shared_data_folder() / "java/examples" / name;
    }

    const bool on_gpu_ = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
    const std::string label_ = on_gpu_ ? "server/gpu0" : "server/cpu";
    const PoolRules rules_{.runs_per_person = 4, .limits = {.memory_bytes = 512 << 20, .kernel_s = 120}};
    std::optional<TestLab> lab_;
    Path elsewhere_;

private slots:
    void initTestCase() {
        if (on_gpu_ && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        on_gpu_ ? lab_->add_node("server", {"--device", "gpu", "--opencl", "on"})
                : add_node_with_pocl(*lab_, "server");
        if (!lab_->device(label_).description.opencl) {
            QSKIP("The device has no OpenCL platform.");
        }
        elsewhere_ = make_private_folder(lab_->folder() / "a student's project");
        std::filesystem::copy(shared_data_folder() / "java/warproom.jar", elsewhere_);
    }
    void cleanupTestCase() { lab_.reset(); }
    void init() { give_pool(*lab_, {label_}, rules_); }

    void all_three_back_ends_give_javas_own_results() { QCOMPARE(junit("OperationsTest"), ""); }
    void a_users_kernels_run() { QCOMPARE(junit("OwnKernelsTest"), ""); }
    void mistakes_are_exceptions() { QCOMPARE(junit("MistakesTest"), ""); }

    void faults_limits_and_a_lost_server_are_exceptions() {
        TestService& brief = add_node_with_pocl(*lab_, "brief");
        give_pool(*lab_, {label_, "brief/cpu"}, rules_);
        QCOMPARE(junit("FailuresTest", "-Dbrief=" + std::to_string(brief.process().id())), "");
        QVERIFY(eventually([&] { return lab_->admin().call(api::GetLab{}).running.empty(); }));
    }

    void the_examples_run_and_are_recorded_by_name() {
        const Captured sorted = java({example("SortAndMultiply.java")});
        QVERIFY2(sorted.status.succeeded(), sorted.errors.c_str());
        QCOMPARE(sorted.output.c_str(), "sorted as Arrays.sort does: true\n"
                                        "turned by 90 degrees: [[-4.0, -5.0, -6.0], [1.0, 2.0, 3.0]]\n");
        QCOMPARE(lab_->runs().back().program.c_str(), "SortAndMultiply.java");
        QCOMPARE(lab_->runs().back().report->outcome, Outcome::ok);
        for (const char* language : {"opencl", "cuda"}) {
            QCOMPARE(java({example("NearestPoints.java"), language}).output.c_str(),
                     "nearest 0.006, median 0.800\n");
        }
    }

    void without_warproom_it_says_how_to_find_it() {
        const Captured run = java({example("SortAndMultiply.java")}, {{"PATH", "/nowhere"}});
        QCOMPARE(run.status.code, 1);
        QVERIFY2(mentions(run.errors, "WarproomException") && mentions(run.errors, "WARPROOM_COMMAND"),
                 run.errors.c_str());
    }

    void the_benchmark_sets_java_beside_cpp() {
        if (!qEnvironmentVariableIsSet("WARPROOM_TEST_FULL")) {
            QSKIP("It is long.");
        }
        const Captured run =
            TestLab::warproom(lab_->admin_home(), {"bench", "kernels", "--repeats", "1", "--json"});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        const QJsonArray measures = QJsonDocument::fromJson(run.output.c_str())["measures"].toArray();
        QCOMPARE(measures.size(), 6);
        QCOMPARE(measures[3]["baseline"].toString(), "cpp");
        QVERIFY(measures[3]["ratio"].toDouble() > 0 && measures[4]["ratio"].toDouble() > 0 &&
                measures[5]["ratio"].toDouble() > 0);
    }
};

QTEST_GUILESS_MAIN(JavaTest)
#include "java_test.moc"

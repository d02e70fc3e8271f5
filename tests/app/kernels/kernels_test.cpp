// `warproom kernels`, and how its runs are placed. On a GPU, only what needs one.

#include "core/home/installation.hpp"
#include "core/protocol/placement/routes.hpp"
#include "gpu/workloads/compute/device.hpp"
#include "gpu/workloads/compute/lab_engine.hpp"
#include "tests/support/mixed_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <csignal>
#include <thread>

using namespace warproom;

class KernelsTest : public QObject {
    Q_OBJECT

    static std::vector<std::string> words_of(const QString& line) {
        std::vector<std::string> words;
        for (const QString& word : line.split(' ')) {
            words.push_back(word.toStdString());
        }
        return words;
    }
    Captured warproom(const QString& line) { return TestLab::warproom(lab_->admin_home(), words_of(line)); }

    /// "north/cpu opencl true", for each result.
    static QString summary(const Captured& run) {
        QStringList rows;
        for (const auto& each : QJsonDocument::fromJson(run.output.c_str())["results"].toArray()) {
            const QJsonObject result = each.toObject();
            rows << result["device"].toString() + " " + result["backend"].toString() + " " +
                        result["right"].toVariant().toString();
        }
        return rows.isEmpty() ? run.errors.c_str() : rows.join(", ");
    }

    static compute::Device hold(const std::string& label) {
        return compute::Device(compute::open_engine({.device = label,
                                                     .program = "holder",
                                                     .warproom = installed_program("warproom"),
                                                     .exclusive = true}));
    }
    PlacedRun last_placed() { return lab_->admin().call(api::ListPlacements{1}).placements.at(0); }
    bool is_idle() {
        const api::Lab lab = lab_->admin().call(api::GetLab{});
        return lab.running.empty() && lab.queue.empty();
    }

    const bool on_gpu_ = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
    std::optional<TestLab> lab_;

private slots:
    void initTestCase() {
        if (on_gpu_ && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        qputenv(home_variable, lab_->admin_home().root()->c_str());
        if (on_gpu_) {
            lab_->add_node("north", {"--device", "all", "--opencl", "on"});
            give_pool(*lab_, {"north/gpu0", "north/cpu"});
            return;
        }
        add_node_with_pocl(*lab_, "north");
        if (!lab_->device("north/cpu").description.opencl) {
            QSKIP("PoCL is not installed.");
        }
        lab_->add_node("south");
        lab_->add_node("others");
        give_pool(*lab_, {"north/cpu", "south/cpu"});
    }
    void cleanupTestCase() { lab_.reset(); }
    void init() {
        if (on_gpu_ != QString(QTest::currentTestFunction()).contains("gpu")) {
            QSKIP(on_gpu_ ? "It is for CPU devices." : "It needs a GPU.");
        }
    }

    void a_heavy_kernel_goes_to_the_gpu_and_a_tiny_one_to_the_cpu_while_that_is_held() {
        QCOMPARE(summary(warproom("kernels multiply --size 4096 --json")), "north/gpu0 cuda true");
        qInfo("%s", warproom("place why").output.c_str());
        QVERIFY(summary(warproom("kernels sort --count 100 --json")).endsWith("true"));
        const compute::Device holder = hold("north/gpu0");
        QVERIFY(summary(warproom("kernels sort --count 100 --json")).startsWith("north/cpu"));
        qInfo("%s", warproom("place why").output.c_str());
        QVERIFY2(mentions(last_placed().explanation, "north/gpu0"), last_placed().explanation.c_str());
    }

    void compares_ones_own_devices_in_each_form() {
        const Captured run = warproom("kernels multiply --size 70x33x20 --type double --compare --json");
        QCOMPARE(summary(run),
                 "this PC cpu true, north/cpu cuda true, north/cpu opencl true, south/cpu cuda true");
        QCOMPARE(run.status.code, 0);
        const std::vector<Run> runs = lab_->runs();
        QCOMPARE(runs.size(), 3U);
        for (const Run& recorded : runs) {
            QCOMPARE(recorded.program.c_str(), "matrix-multiply");
            QCOMPARE(recorded.report->outcome, Outcome::ok);
            QVERIFY(recorded.report->bytes_in >= 4 * (70 * 33 + 33 * 20) * sizeof(double));
        }
    }

    void takes_the_form_that_suits_the_device() {
        QCOMPARE(summary(warproom("kernels sort --count 99 --device north/cpu --json")),
                 "north/cpu opencl true");
        QCOMPARE(last_placed().reason, Reason::named);
        QCOMPARE(summary(warproom("kernels sort --count 99 --device south/cpu --json")),
                 "south/cpu cuda true");
        QCOMPARE(summary(warproom("kernels sort --count 99 --backend opencl --json")),
                 "north/cpu opencl true");
    }

    void inside_a_shell_it_is_a_run_of_that_shell() {
        const Captured run =
            TestLab::warproom(lab_->admin_home(),
                              {"shell", "-c", "warproom kernels sort --count 99 --device south/cpu --json"});
        QCOMPARE(summary(run), "south/cpu cuda true");
        QCOMPARE(lab_->runs().back().program.c_str(), "bitonic-sort");
        QCOMPARE(lab_->runs().back().report->outcome, Outcome::ok);
    }

    void goes_round_a_held_device_in_another_form() {
        const compute::Device holder = hold("south/cpu");
        QCOMPARE(summary(warproom("kernels sort --count 99 --json")), "north/cpu opencl true");
        QCOMPARE(last_placed().candidates.size(), 2U);
    }

    void the_wait_of_a_programs_child_is_not_the_programs_time() {
        std::optional<compute::Device> holder = hold("south/cpu");
        const std::jthread releaser([&] {
            eventually([&] { return !lab_->admin().call(api::GetLab{}).queue.empty(); });
            std::this_thread::sleep_for(std::chrono::seconds(6));
            holder.reset();
        });
        QCOMPARE(summary(warproom("run --time-limit 5 " + QString(installed_program("warproom").c_str()) +
                                  " -- kernels sort --count 9 --device south/cpu --json")),
                 "south/cpu cuda true");
    }

    void a_killed_program_leaves_the_queue() {
        std::optional<compute::Device> holder = hold("south/cpu");
        Process waiting(command_in(lab_->admin_home(), "warproom",
                                   words_of("kernels sort --count 9 --device south/cpu")));
        QVERIFY(eventually([&] { return lab_->admin().call(api::GetLab{}).queue.size() == 1; }));
        waiting.signal(SIGKILL);
        QVERIFY(eventually([&] { return lab_->admin().call(api::GetLab{}).queue.empty(); }));
        holder.reset();
        QVERIFY(eventually([&] { return is_idle(); }));
    }

    void never_takes_another_device_than_was_asked_for_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("words");
        QTest::newRow("not one's own")
            << "sort --device others/cpu" << 1 << "It can have north/cpu, south/cpu";
        QTest::newRow("no GPU") << "sort --device gpu" << 1 << "holds no GPU";
        QTest::newRow("no OpenCL") << "sort --device south/cpu --backend opencl" << 1
                                   << "It can have north/cpu.";
        QTest::newRow("none to compare") << "sort --compare --device gpu" << 1 << "None of your devices";
        QTest::newRow("both") << "sort --device south/cpu --backend cpu" << 2 << "this PC's own cores";
        QTest::newRow("type") << "sort --type double" << 2 << "int or float, not 'double'";
        QTest::newRow("count") << "sort --count 1e6" << 2 << "not '1e6'";
        QTest::newRow("sides") << "multiply --size 3x4" << 2 << "one side, or three";
        QTest::newRow("huge") << "multiply --size 50000" << 2 << "smaller --size";
        QTest::newRow("option") << "multiply --count 5" << 2 << "does not know '--count'";
    }
    void never_takes_another_device_than_was_asked_for() {
        QFETCH(const QString, options);
        QFETCH(const int, status);
        QFETCH(const QString, words);
        const Captured run = warproom("kernels " + options);
        QVERIFY2(mentions(run.errors, words.toStdString()), run.errors.c_str());
        QCOMPARE(run.status.code, status);
        QCOMPARE(run.output.c_str(), "");
    }

    void a_device_that_fails_does_not_end_the_comparison() {
        give_pool(*lab_, {"north/cpu", "south/cpu"}, {.limits = {.memory_bytes = 8 << 20}});
        const Captured run =
            warproom("kernels sort --count 3000000 --compare --backend cuda --repeats 1 --json");
        QCOMPARE(summary(run), "this PC cpu true, north/cpu cuda , south/cpu cuda ");
        QVERIFY2(mentions(run.output, "too little memory"), run.output.c_str());
        QCOMPARE(run.status.code, 1);
    }
};

QTEST_GUILESS_MAIN(KernelsTest)
#include "kernels_test.moc"

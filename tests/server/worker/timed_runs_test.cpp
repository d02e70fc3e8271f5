// A run that times its work has its copies made whole, its calls gathered, and the device to itself.

#include "core/home/installation.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

#include <future>

using namespace warproom;

class TimedRunsTest : public QObject {
    Q_OBJECT

    /// The probe checks its own data, and prints a line for each span.
    Captured run_probe(const Home& home, const char* mebibytes) {
        return TestLab::warproom(home, {"run", shared_data_folder() / "bench" / "timings.cu", "--", "copies",
                                        mebibytes, "1", "2"});
    }

    std::optional<TestLab> lab_;

private slots:
    void initTestCase() {
        qputenv("WARPROOM_LANES", "2");
        lab_.emplace();
        lab_->add_node("server");
        lab_->assign(lab_->admin_person(), "server/cpu");
    }

    void copies_arrive_whole_data() {
        QTest::addColumn<QByteArray>("mebibytes");
        QTest::addColumn<QByteArray>("lanes");
        QTest::newRow("small") << QByteArray("1") << QByteArray("0");
        QTest::newRow("on lanes") << QByteArray("16") << QByteArray("2");
    }
    void copies_arrive_whole() {
        QFETCH(const QByteArray, mebibytes);
        QFETCH(const QByteArray, lanes);
        qputenv("WARPROOM_LANES", lanes);
        const Captured run = run_probe(lab_->admin_home(), mebibytes);
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QCOMPARE(std::ranges::count(run.output, '\n'), 8);
        QVERIFY2(run.errors.find("shared the device") == std::string::npos, run.errors.c_str());
        QCOMPARE(lab_->runs().back().report->bytes_in, (8 * mebibytes.toULongLong()) << 20U);
    }

    void two_timed_runs_both_finish() {
        auto other = std::async(std::launch::async, [this] { return run_probe(lab_->admin_home(), "2"); });
        const Captured run = run_probe(lab_->admin_home(), "2");
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QVERIFY(other.get().status.succeeded());
    }

    void a_timing_beside_an_endless_kernel_goes_ahead_and_is_flagged() {
        const Path spin = lab_->folder() / "spin.cu";
        write_file(spin, "__device__ volatile int go = 1;\n"
                         "__global__ void spin() { while (go) {} }\n"
                         "int main() { spin<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n");
        lab_->admin().call(api::SavePool{
            "patient", {lab_->device("server/cpu").id}, PoolRules{.limits = {.kernel_s = 300}}});
        const Process endless(command_in(lab_->admin_home(), "warproom", {"run", spin}));
        QVERIFY(eventually([this] { return lab_->device("server/cpu").running == 1; }));
        Captured run;
        QVERIFY(eventually([&] {
            run = run_probe(lab_->admin_home(), "1");
            return run.errors.find("shared the device") != std::string::npos;
        }));
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QVERIFY(
            eventually([this] { return lab_->runs().back().report->detail.starts_with("A timing shared"); }));
    }

    void cleanupTestCase() { lab_.reset(); }
};

QTEST_GUILESS_MAIN(TimedRunsTest)
#include "timed_runs_test.moc"

// A pool's limits, from the hub's ticket to the program's exit status and the run's record.

#include "tests/support/test_lab.hpp"

#include <QTest>

using namespace warproom;

namespace {

constexpr RunLimits small_share{.memory_bytes = std::uint64_t{128} << 20};

bool is_on_gpu() {
    return qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
}

} // namespace

class LimitsTest : public QObject {
    Q_OBJECT

    void set_limits(const RunLimits& limits) {
        const Pool pool = lab_->admin().call(api::SavePool{"lab", {device_}, PoolRules{.limits = limits}});
        lab_->admin().call(api::Assign{.person = lab_->admin_person().id, .pool = pool.id});
    }

    Captured play(const RunLimits& limits, const std::string& scenario, const std::string& flag = "-O2") {
        set_limits(limits);
        return TestLab::warproom(lab_->admin_home(), {"run", GREEDY_PROGRAM, flag, "--", scenario});
    }

    bool is_recorded_as(Outcome outcome, const std::string& detail = {}) {
        return eventually([&] {
            const RunReport report = lab_->runs().back().report.value();
            return report.outcome == outcome && mentions(report.detail, detail);
        });
    }

private slots:
    void initTestCase() {
        lab_.emplace();
        node_ = &lab_->add_node(
            "gpu1", {"--device", is_on_gpu() ? "auto" : "cpu", "--warm", "0", "--keep-seconds", "0"});
        const Device device = lab_->admin().call(api::GetLab{}).devices.at(0);
        if (is_on_gpu() && device.description.kind != DeviceKind::cuda) {
            QSKIP("There is no GPU.");
        }
        device_ = device.id;
    }

    void cleanup() {
        QVERIFY(eventually([this] { return node_->children().empty(); }));
    }

    void a_run_sees_its_share_and_gets_back_what_it_frees() {
        const Captured run = play(small_share, "share");
        QCOMPARE(run.output.c_str(),
                 "cudaSuccess\n128\n126 of 128\ncudaSuccess\n26 of 128\n27 more\ncudaSuccess\n"
                 "128 of 128\ncudaSuccess\n");
        QCOMPARE(run.status.code, 0);
        QVERIFY2(mentions(run.errors, "a run may hold 128 MiB"), run.errors.c_str());
        QVERIFY(is_recorded_as(Outcome::ok));
    }

    void the_default_share_leaves_room_for_the_others() {
        const Captured run = play({}, "share");
        const std::uint64_t share = std::stoull(run.output.substr(run.output.find('\n'))) << 20;
        const std::uint64_t whole = lab_->admin().call(api::GetLab{}).devices.at(0).description.memory_bytes;
        QVERIFY(share * PoolRules().runs_at_once < whole && share > whole / 16);
    }

    void a_fault_after_a_refusal_is_put_down_to_the_limit() {
        QCOMPARE(play(small_share, "unchecked").status.code, 1);
        QVERIFY(is_recorded_as(Outcome::memory_limit, "needs 1 GiB"));
    }

    void every_kind_of_allocation_counts_data() {
        QTest::addColumn<QString>("flag");
        QTest::newRow("a __device__ variable") << "-DDECLARED";
        QTest::newRow("a function's static variable") << "-DUNDECLARED";
        if (is_on_gpu()) {
            QTest::newRow("a kernel's local array") << "-DLOCAL";
        }
    }
    void every_kind_of_allocation_counts() {
        QFETCH(const QString, flag);
        RunLimits limits = small_share;
        limits.kernel_s.reset();
        const Captured run = play(limits, "", flag.toStdString());
        QVERIFY2(!run.status.succeeded() && mentions(run.errors, "memory"), run.errors.c_str());
        QVERIFY(is_recorded_as(Outcome::memory_limit));
    }

    void a_run_is_ended_at_each_time_limit_data() {
        QTest::addColumn<QString>("scenario");
        QTest::addColumn<QString>("reason");
        QTest::newRow("kernel") << "endless" << "one kernel had run for 1 s";
        QTest::newRow("idle") << "idle" << "idle for 1 s";
        QTest::newRow("run") << "for-ever" << "held its device for 2 s";
    }
    void a_run_is_ended_at_each_time_limit() {
        QFETCH(const QString, scenario);
        QFETCH(const QString, reason);
        const Captured run =
            play(scenario == "for-ever" ? RunLimits{.run_s = 2} : RunLimits{.kernel_s = 1, .idle_s = 1},
                 scenario.toStdString());
        QVERIFY2(mentions(run.errors, reason.toStdString()), run.errors.c_str());
        QCOMPARE(run.status.code, 124);
        QVERIFY(is_recorded_as(Outcome::time_limit, reason.toStdString()));
    }

    void a_long_queue_of_kernels_is_not_one_long_kernel() {
        const Captured run = play({.kernel_s = 1.5}, "many");
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
    }

    void output_past_the_limit_is_left_out() {
        const Captured run = play({}, "chatter");
        QVERIFY(run.status.succeeded());
        QCOMPARE(run.output.size() >> 20, 64U);
        QVERIFY2(mentions(run.errors, "The rest is left out"), run.errors.c_str());
    }

    void an_instructor_ends_a_run() {
        set_limits({.kernel_s = {}});
        Command command =
            command_in(lab_->admin_home(), "warproom", {"run", GREEDY_PROGRAM, "-O2", "--", "endless"});
        command.output = command.errors = Redirect::file(lab_->folder() / "output");
        const auto output = [this] { return read_file(lab_->folder() / "output").value_or(""); };
        Process launcher(command);
        QVERIFY(eventually([&] { return mentions(output(), "cudaSuccess"); }));
        lab_->admin().call(api::EndRun{lab_->admin().call(api::GetLab{}).running.at(0).id});
        QVERIFY(!launcher.wait_for(test_patience).value().succeeded());
        QVERIFY2(mentions(output(), lab_->admin_person().login), output().c_str());
        QVERIFY(is_recorded_as(Outcome::cancelled));
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    std::optional<TestLab> lab_;
    TestService* node_ = nullptr;
    DeviceId device_{};
};

QTEST_APPLESS_MAIN(LimitsTest)
#include "limits_test.moc"

#include "../route_roles.hpp"
#include "core/protocol/overhead/json_fields.hpp"
#include "core/statistics/paired_overhead.hpp"

using namespace warproom;

namespace {

constexpr RouteRoles admitted[] = {
    {"POST /v1/overhead", "ia"},   {"GET /v1/overhead", "ia"},      {"GET /v1/errand", ""},
    {"POST /v1/errand/pairs", ""}, {"POST /v1/errand/failure", ""},
};

} // namespace

class OverheadTest : public QObject {
    Q_OBJECT

    HubClient& admin() { return lab_->admin(); }
    Measurement latest() { return admin().call(api::ListMeasurements{}).measurements.back(); }

    /// Two played servers in one pool of the admin's, and a played PC.
    void play_lab() {
        north_.emplace(*lab_, MachineKind::server, "north");
        south_.emplace(*lab_, MachineKind::server, "south");
        pc_.emplace(*lab_, MachineKind::pc, "pc1");
        const Pool pool = admin().call(
            api::SavePool{"lab", {lab_->device("north/gpu0").id, lab_->device("south/gpu0").id}});
        admin().call(api::Assign{.person = lab_->admin_person().id, .pool = pool.id});
    }

    HubClient begin_errand(int repeats) {
        admin().call(api::MeasureOverhead{"vector-add", pc_->enrolment.machine, lab_->device("south/gpu0").id,
                                          repeats});
        return {lab_->address(), pc_->client.call(pc_->heartbeat).errand.value()};
    }

    std::optional<TestLab> lab_;
    std::optional<PlayedMachine> north_;
    std::optional<PlayedMachine> south_;
    std::optional<PlayedMachine> pc_;

private slots:
    void init() { lab_.emplace(); }

    void every_route_admits_only_its_roles() {
        verify_roles(*lab_, {WARPROOM_OVERHEAD_REQUESTS(WARPROOM_ROUTE_OF)}, admitted);
    }

    void the_overhead_is_the_median_of_the_pairs_own() {
        QVERIFY(!summarise({}));
        // The pairs' overheads are -0.5, 0.5, 0 and -0.75.
        const PairedOverhead paired = summarise({{2, 1}, {4, 6}, {1, 1}, {8, 2}}).value();
        QCOMPARE(paired.direct_s, 3.0);
        QCOMPARE(paired.forwarded_s, 1.5);
        QCOMPARE(paired.overhead, -0.25);
        QCOMPARE(paired.least, -0.75);
        QCOMPARE(paired.most, 0.5);
    }

    void an_errand_runs_on_one_device_and_can_do_nothing_else() {
        play_lab();
        HubClient errand = begin_errand(1);
        QVERIFY(!north_->client.call(north_->heartbeat).errand);
        QCOMPARE(errand.call(api::GetErrand{}).program, "vector-add");
        QVERIFY(!pc_->client.call(pc_->heartbeat).errand);
        VERIFY_REFUSED(forbidden, "only for measuring", errand.call(api::GetLab{}));
        VERIFY_REFUSED(forbidden, "only for measuring",
                       errand.call(api::ChangePassword{.password = "a long new password"}));
        VERIFY_REFUSED(conflict, "is running",
                       admin().call(api::MeasureOverhead{"scan", pc_->enrolment.machine}));
        VERIFY_REFUSED(bad_input, "after its runs", errand.call(api::ReportPair{{0.25, 0.125}}));

        const api::Turn turn =
            errand.call(api::QueueRun{.key = "1", .program = "vector-add", .exclusive = true});
        QCOMPARE(turn.admission->device, "south/gpu0");
        errand.call(api::ReportRun{turn.run, {}});
        QCOMPARE(lab_->runs().at(0).purpose, Purpose::measuring);
        errand.call(api::ReportPair{{0.25, 0.125}});
        VERIFY_REFUSED(not_signed_in, "does not know", errand.call(api::GetErrand{}));

        lab_->hub().kill();
        lab_->hub().start();
        const Measurement kept = latest();
        QVERIFY(!kept.is_running && !kept.failure);
        QCOMPARE(kept.machine + " " + kept.device, "pc1 south/gpu0");
        QCOMPARE(to_json(kept.pairs.at(0)), to_json(TimedPair{0.25, 0.125}));
    }

    void a_wait_behind_other_runs_is_no_overhead() {
        play_lab();
        HubClient errand = begin_errand(1);
        const api::Turn first = errand.call(api::QueueRun{.key = "1", .program = "a", .exclusive = true});
        const api::QueueRun second{.key = "2", .program = "b", .exclusive = true};
        QVERIFY(!errand.call(second).admission);
        errand.call(api::ReportRun{first.run, {}});
        south_->client.call(api::ReportRun{first.run, {}});
        const api::Turn turn = errand.call(second);
        errand.call(api::ReportRun{turn.run, {}});
        errand.call(api::ReportPair{{1, 100}});
        QVERIFY(turn.admission->queue_s > 0);
        QVERIFY(std::abs(latest().pairs.at(0).forwarded_s - (100 - turn.admission->queue_s)) < 0.001);
    }

    void a_restart_of_the_hub_ends_a_measurement() {
        play_lab();
        begin_errand(3);
        lab_->hub().kill();
        lab_->hub().start();
        QVERIFY(!latest().is_running);
        QVERIFY(mentions(latest().failure.value(), "hub stopped"));
    }

    void what_cannot_be_measured_is_refused() {
        play_lab();
        const MachineId pc = pc_->enrolment.machine;
        VERIFY_REFUSED(bad_input, "not a bundled", admin().call(api::MeasureOverhead{"../add.cu", pc}));
        VERIFY_REFUSED(bad_input, "from 1 to 30",
                       admin().call(api::MeasureOverhead{.program = "scan", .machine = pc, .repeats = 0}));
        VERIFY_REFUSED(bad_input, "not a lab PC",
                       admin().call(api::MeasureOverhead{"scan", north_->enrolment.machine}));
        VERIFY_REFUSED(unassigned, "may use", admin().call(api::MeasureOverhead{"scan", pc, DeviceId{77}}));
        pc_->client.call(api::Heartbeat{.leaving = true});
        VERIFY_REFUSED(conflict, "offline", admin().call(api::MeasureOverhead{"scan", pc}));
        QVERIFY(admin().call(api::ListMeasurements{}).measurements.empty());
    }

    void a_real_agent_begins_and_says_why_it_failed() {
        lab_->add_agent("pc2");
        play_lab();
        // This server says that it is on the hub's own port, where no node answers.
        south_->heartbeat.port = lab_->address().port;
        south_->beat();
        const Captured measured =
            TestLab::warproom(lab_->admin_home(),
                              {"overhead", "measure", "random-demo", "--from", "pc2", "--gpu", "south/gpu0"});
        QCOMPARE(measured.status.code, 1);
        QVERIFY2(mentions(measured.errors, latest().failure.value()), measured.errors.c_str());
        QVERIFY2(!mentions(*latest().failure, "did not begin"), lab_->logs().c_str());
        QVERIFY(latest().pairs.empty());
    }

    void measures_on_a_real_gpu() {
        if (!std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_->add_agent("pc1");
        lab_->add_node("server", {"--device", "gpu"});
        lab_->assign(lab_->admin_person(), "server/gpu0");
        for (const char* program : {"vector-add", "psystem-demo", "random-demo"}) {
            const Captured measured =
                TestLab::warproom(lab_->admin_home(), {"overhead", "measure", program, "--repeats", "2"});
            QVERIFY2(measured.status.succeeded(), (measured.errors + lab_->logs()).c_str());
            qInfo("%s", measured.output.c_str());
            QCOMPARE(latest().pairs.size(), 2U);
        }
    }
};

QTEST_APPLESS_MAIN(OverheadTest)
#include "overhead_test.moc"

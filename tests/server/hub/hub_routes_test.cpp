#include "core/home/settings.hpp"
#include "core/protocol/json_fields.hpp"
#include "route_roles.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <mutex>
#include <thread>

using namespace warproom;

namespace {

constexpr RouteRoles admitted[] = {
    {"POST /v1/sign-in", "nmsia"},
    {"POST /v1/sign-in/password", "nmsia"},
    {"POST /v1/sign-in/first-code", "nmsia"},
    {"POST /v1/machines", "nmsia"},
    {"POST /v1/check-in", "m"},
    {"POST /v1/heartbeat", "m"},
    {"POST /v1/runs/{id}/report", "msia"},
    {"GET /v1/me", "sia"},
    {"POST /v1/me/password", "sia"},
    {"GET /v1/lab", "sia"},
    {"POST /v1/build-target", "sia"},
    {"POST /v1/runs", "sia"},
    {"POST /v1/queue", "sia"},
    {"POST /v1/runs/{id}/end", "sia"},
    {"POST /v1/runs/without-device", "sia"},
    {"GET /v1/runs", "sia"},
    {"GET /v1/utilisation", "sia"},
    {"GET /v1/events", "sia"},
    {"POST /v1/hands", "sia"},
    {"DELETE /v1/hands/{id}", "sia"},
    {"GET /v1/messages", "sia"},
    {"GET /v1/courses", "sia"},
    {"DELETE /v1/people/{id}/tokens", "sia"},
    {"POST /v1/assignments", "ia"},
    {"DELETE /v1/assignments/{id}", "ia"},
    {"POST /v1/people/{id}/codes", "ia"},
    {"POST /v1/people/{id}/reset", "ia"},
    {"POST /v1/rosters", "ia"},
    {"POST /v1/courses/{id}/students", "ia"},
    {"POST /v1/courses/{id}/drops", "ia"},
    {"POST /v1/courses/{id}/first-codes", "ia"},
    {"POST /v1/seats", "ia"},
    {"POST /v1/messages", "ia"},
    {"POST /v1/people", "a"},
    {"POST /v1/people/{id}", "a"},
    {"DELETE /v1/people/{id}", "a"},
    {"POST /v1/machines/{id}", "a"},
    {"DELETE /v1/machines/{id}", "a"},
    {"GET /v1/join-codes", "a"},
    {"DELETE /v1/join-codes/{id}", "a"},
    {"POST /v1/courses", "a"},
    {"DELETE /v1/courses/{id}", "a"},
    {"GET /v1/audit", "a"},
    {"POST /v1/join-codes", "a"},
    {"POST /v1/pools", "a"},
    {"DELETE /v1/pools/{id}", "a"},
    {"POST /v1/devices/{id}/drain", "a"},
    {"POST /v1/time-zone", "a"},
    {"POST /v1/sign-out", "sia"}, // last, as it ends the callers' tokens
};

} // namespace

class HubRoutesTest : public QObject {
    Q_OBJECT

    HubClient& admin() { return lab_->admin(); }
    HubClient sign_in(const std::string& login, Role role = Role::student) {
        lab_->add_person(login, lab_->home(login), role);
        return TestLab::client(lab_->home(login));
    }
    HubClient assigned_student(const std::string& login) {
        HubClient student = sign_in(login);
        lab_->assign(student.call(api::WhoAmI{}).person, "north/gpu0");
        return student;
    }

    std::optional<TestLab> lab_;
    std::optional<PlayedMachine> north_;

private slots:
    void init() {
        lab_.emplace();
        north_.emplace(*lab_, MachineKind::server, "north");
    }

    void every_route_admits_only_its_roles() {
        verify_roles(*lab_, {WARPROOM_API_REQUESTS(WARPROOM_ROUTE_OF) "GET /v1/events"}, admitted);
    }

    void codes_do_only_what_they_were_made_for() {
        HubClient nobody(lab_->address(), "");
        const Person ana = admin().call(api::AddPerson{"ana"});
        const Invitation code = parse_invitation(admin().call(api::MakeSignInCode{ana.id}).code);
        const std::string join =
            parse_invitation(admin().call(api::MakeJoinCode{MachineKind::pc}).code).secret;
        QCOMPARE(code.hub.fingerprint, lab_->address().fingerprint);

        VERIFY_REFUSED(not_signed_in, "not a join code", nobody.call(api::Enrol{code.secret, "pc"}));
        VERIFY_REFUSED(not_signed_in, "enrols a machine", nobody.call(api::SignIn{join}));
        VERIFY_REFUSED(forbidden, "for lab PCs", nobody.call(api::Enrol{join, "pc", MachineKind::server}));
        VERIFY_REFUSED(bad_input, "machine's name", nobody.call(api::Enrol{join, "my pc"}));
        QCOMPARE(nobody.call(api::Enrol{join, "pc"}).name, "pc");
        QCOMPARE(nobody.call(api::Enrol{join, "pc"}).name, "pc-2");
        QCOMPARE(nobody.call(api::SignIn{code.secret}).person.name, "ana");
        VERIFY_REFUSED(not_signed_in, "already used", nobody.call(api::SignIn{code.secret}));
    }

    void a_pc_gets_a_ticket_once_it_is_assigned() {
        HubClient ana = sign_in("ana");
        PlayedMachine pc(*lab_, MachineKind::pc, "pc-7");
        const api::StartRun start{.program = "add.cu", .voucher = pc.voucher()};
        VERIFY_REFUSED(unassigned, "the PC 'pc-7' or to 'ana'", ana.call(start));
        QCOMPARE(lab_->machine("pc-7").seated, "ana");

        lab_->assign(lab_->machine("pc-7"), "north/gpu0");
        QCOMPARE(ana.call(api::GetBuildTarget{.voucher = start.voucher}).architectures, std::vector{90});
        const Admission admission = ana.call(start);
        QCOMPARE(admission.host + ":" + std::to_string(admission.port), "127.0.0.1:7000");
        const Ticket ticket = open_ticket(admission.ticket, north_->enrolment.key, north_->beat());
        QCOMPARE(ticket.run, admission.run);
        QCOMPARE(ticket.device_key, "GPU-a");
        QVERIFY(admission.run_key == derive_run_key(admission.ticket, north_->enrolment.key));
        QCOMPARE(admin().call(api::GetLab{}).running.at(0).machine, "pc-7");

        VERIFY_REFUSED(unassigned, "no agent vouched", ana.call(api::StartRun{"add.cu"}));
        VERIFY_REFUSED(bad_ticket, "expired",
                       ana.call(api::StartRun{.program = "a", .voucher = pc.voucher(-1)}));
        VERIFY_REFUSED(bad_ticket, "forged",
                       ana.call(api::StartRun{.program = "a", .voucher = north_->voucher()}));
        north_->client.call(api::Heartbeat{.leaving = true});
        VERIFY_REFUSED(no_device, "`warproom node` is running on north", ana.call(start));
    }

    void runs_spread_over_a_pool() {
        const PlayedMachine south(*lab_, MachineKind::server, "south");
        const Pool pool = admin().call(
            api::SavePool{"lab", {lab_->device("north/gpu0").id, lab_->device("south/gpu0").id}});
        admin().call(api::Assign{.person = lab_->admin_person().id, .pool = pool.id});
        QCOMPARE(admin().call(api::StartRun{"a"}).device, "north/gpu0");
        const Admission second = admin().call(api::StartRun{"b"});
        QCOMPARE(second.device, "south/gpu0");
        admin().call(api::ReportRun{second.run, {}});
        QCOMPARE(admin().call(api::StartRun{"c"}).device, "south/gpu0");
        admin().call(api::RemovePool{pool.id});
        VERIFY_REFUSED(unassigned, "warproom assign", admin().call(api::StartRun{"d"}));
    }

    void reports_merge_alike_in_any_order_and_count_once() {
        HubClient ana = assigned_student("ana");
        const RunReport launched{.outcome = Outcome::failed, .exit_code = 1, .wall_s = 2};
        const RunReport served{.outcome = Outcome::gpu_fault, .gpu_s = 0.5, .calls = 12};
        for (const std::string order : {"ln", "nl", "lnnl"}) {
            const RunId run = ana.call(api::StartRun{"a.cu"}).run;
            for (const char witness : order) {
                witness == 'l' ? ana.call(api::ReportRun{run, launched})
                               : north_->client.call(api::ReportRun{run, served});
            }
        }
        const RunReport both{
            .outcome = Outcome::gpu_fault, .exit_code = 1, .wall_s = 2, .gpu_s = 0.5, .calls = 12};
        QCOMPARE(lab_->runs().size(), 3U);
        for (const Run& run : lab_->runs()) {
            QCOMPARE(to_json(*run.report), to_json(both));
        }
        QCOMPARE(lab_->device("north/gpu0").running, 0);
    }

    void a_run_without_a_device_counts_once_however_late() {
        PlayedMachine pc(*lab_, MachineKind::pc, "pc-7");
        const api::RecordRun record{"key", "bad\n.cu", pc.voucher(-9000), 9000, {Outcome::compile_error}};
        admin().call(record);
        admin().call(record);
        QCOMPARE(lab_->runs().size(), 1U);
        const Run run = lab_->runs().at(0);
        QCOMPARE(run.program, "bad .cu");
        QCOMPARE(run.machine, "pc-7");
        QVERIFY(!run.device);
        QVERIFY(run.started <= pc.beat() - 9000);
    }

    void a_student_sees_and_reports_only_their_own() {
        HubClient ana = assigned_student("ana");
        HubClient ben = assigned_student("ben");
        PlayedMachine pc(*lab_, MachineKind::pc, "pc-7");
        const RunId run = ana.call(api::StartRun{.program = "a.cu", .voucher = pc.voucher()}).run;
        const api::Lab seen = ben.call(api::GetLab{});
        QCOMPARE(seen.assignments.size(), 1U);
        QVERIFY(!mentions(to_json(seen), "ana"));
        VERIFY_REFUSED(forbidden, "may report", ben.call(api::ReportRun{run, {}}));
        VERIFY_REFUSED(forbidden, "may report", pc.client.call(api::ReportRun{run, {}}));
        ana.call(api::ReportRun{run, {}});
        QCOMPARE(ana.call(api::ListRuns{}).runs.size(), 1U);
        QVERIFY(ben.call(api::ListRuns{}).runs.empty());
    }

    void heartbeats_become_samples_and_a_missing_device_goes_offline() {
        const api::Utilisation usage = admin().call(api::GetUtilisation{});
        QCOMPARE(usage.series.at(0).label, "north/gpu0");
        QCOMPARE(usage.series.at(0).points.size(), 1U);
        QCOMPARE(usage.series.at(0).points[0].load.busy, 0.5);
        north_->heartbeat.devices.clear();
        north_->beat();
        QVERIFY(!lab_->device("north/gpu0").online);
        QVERIFY(lab_->machine("north").online);
    }

    void bad_requests_are_explained_and_change_nothing() {
        const auto post = [this](const char* path, const std::string& body) {
            admin().exchange({"POST", path, body});
        };
        VERIFY_REFUSED(bad_input, "not valid JSON", post("/v1/people", "login=ana"));
        VERIFY_REFUSED(bad_input, "not valid JSON", post("/v1/people", std::string(9000, '[')));
        VERIFY_REFUSED(bad_input, "'login' is missing", post("/v1/people", "{}"));
        VERIFY_REFUSED(bad_input, "larger than 256 KiB", post("/v1/people", std::string(2'000'000, ' ')));
        VERIFY_REFUSED(bad_input, "larger than 8 KiB",
                       admin().exchange({"GET", "/" + std::string(9000, 'a')}));
        VERIFY_REFUSED(bad_input, "not valid HTTP", admin().exchange({"GET", "/a b"}));
        VERIFY_REFUSED(not_found, "Try 'GET /v1/lab'", post("/v1/lab", ""));
        VERIFY_REFUSED(bad_input, "'last' must be", admin().exchange({"GET", "/v1/runs?last=few"}));
        VERIFY_REFUSED(bad_input, "'points' must be", admin().call(api::GetUtilisation{.points = 0}));
        VERIFY_REFUSED(bad_input, "cannot be a login", admin().call(api::AddPerson{"ana ruiz"}));
        VERIFY_REFUSED(conflict, "already", admin().call(api::AddPerson{lab_->admin_person().login}));
        VERIFY_REFUSED(bad_input, "exactly one", admin().call(api::Assign{.person = PersonId{1}}));
        VERIFY_REFUSED(
            bad_input, "is a GPU server",
            admin().call(api::Assign{.machine = north_->enrolment.machine, .device = DeviceId{1}}));
        VERIFY_REFUSED(bad_input, "without a port",
                       north_->client.call(api::Heartbeat{.host = "north:7000"}));
        const api::Lab lab = admin().call(api::GetLab{});
        QCOMPARE(lab.people.size(), 1U);
        QVERIFY(lab.assignments.empty());
    }

    void events_name_what_has_changed() {
        std::mutex mutex;
        std::map<api::Change, int> counts;
        const auto sees = [&](api::Change change, int times) {
            return eventually([&] {
                const std::scoped_lock lock(mutex);
                return counts[change] >= times;
            });
        };
        std::optional<Failure> broke;
        std::jthread watcher([&](const std::stop_token& stop) {
            const auto count = [&](api::Change change) {
                const std::scoped_lock lock(mutex);
                ++counts[change];
            };
            broke = failure_of([&] { TestLab::client(lab_->admin_home()).watch(count, stop); });
        });
        QVERIFY(sees(api::Change::lab, 1) && sees(api::Change::runs, 1) && sees(api::Change::utilisation, 1));
        admin().call(api::AddPerson{"ana"});
        QVERIFY(sees(api::Change::lab, 2));
        admin().call(api::RecordRun{"key", "a.cu"});
        QVERIFY(sees(api::Change::runs, 2));
        north_->beat();
        QVERIFY(sees(api::Change::utilisation, 2));
        watcher = {};
        QVERIFY(!broke);
    }
};

QTEST_APPLESS_MAIN(HubRoutesTest)
#include "hub_routes_test.moc"

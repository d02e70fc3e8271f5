// Pools, assignments and the queue through a real hub, with the test in the place of nodes and launchers.

#include "core/lab/timetable.hpp"
#include "played_machines.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

using namespace warproom;

class HubPoolsTest : public QObject {
    Q_OBJECT

    HubClient& admin() { return lab_->admin(); }
    HubClient as(const std::string& login) { return TestLab::client(lab_->home(login)); }
    api::Lab lab() { return admin().call(api::GetLab{}); }

    /// teacherN teaches studentN, who is in section A.
    CourseId add_course(const std::string& name, const std::string& n) {
        const Person teacher = lab_->add_person("teacher" + n, lab_->home("teacher" + n), Role::instructor);
        const Person student = lab_->add_person("student" + n, lab_->home("student" + n));
        const CourseId course = admin().call(api::SaveCourse{name, {teacher.id}}).id;
        admin().call(api::PlaceStudent{course, student.id, "A"});
        return course;
    }
    /// Both courses may use it.
    void share(const PoolRules& rules) {
        const PoolId pool = admin().call(api::SavePool{"lab", {gpu_}, rules}).id;
        admin().call(api::Assign{.pool = pool, .course = gpu_course_});
        admin().call(api::Assign{.pool = pool, .course = hpc_course_});
    }
    /// Its node names it from then on.
    api::Turn ask(const std::string& login, const std::string& key, bool exclusive = false) {
        north_->beat();
        api::Turn turn = as(login).call(api::QueueRun{.key = key, .program = key, .exclusive = exclusive});
        if (turn.admission) {
            north_->heartbeat.runs.push_back(turn.run);
            north_->beat();
        }
        return turn;
    }
    Ticket ticket_of(const api::Turn& turn) {
        return open_ticket(turn.admission.value().ticket, north_->enrolment.key, 0);
    }
    /// Sets the lab's clock to about noon, so that no test meets midnight.
    WeeklyTime today() {
        const int ahead = 12 - minute_of_week(lab().now, "UTC").minute / 60;
        const std::string zone =
            std::string("Etc/GMT") + (ahead > 0 ? "-" : "+") + std::to_string(std::abs(ahead));
        admin().call(api::SetTimeZone{zone});
        return {minute_of_week(lab().now, zone).weekday, 11 * 60, 14 * 60};
    }

    std::optional<TestLab> lab_;
    std::optional<PlayedMachine> north_;
    DeviceId gpu_{};
    CourseId gpu_course_{};
    CourseId hpc_course_{};

private slots:
    void init() {
        lab_.emplace();
        gpu_course_ = add_course("GPU", "1");
        hpc_course_ = add_course("HPC", "2");
        north_.emplace(*lab_, MachineKind::server, "north");
        gpu_ = lab_->device("north/gpu0").id;
    }

    void a_ticket_carries_its_pools_rules() {
        const PoolRules rules{3, 1, {1U << 28U, 60, std::nullopt, 5}};
        share(rules);
        admin().call(api::SavePool{"lab", {gpu_}});
        QCOMPARE(to_json(lab().pools.at(0).rules), to_json(rules));
        QCOMPARE(lab().devices.at(0).runs_at_once, 3);
        const Ticket ticket = ticket_of(ask("student1", "a", true));
        QCOMPARE(to_json(ticket.limits), to_json(rules.limits));
        QVERIFY(ticket.runs_at_once == 3 && ticket.exclusive);
        VERIFY_REFUSED(bad_input, "1 to 256", admin().call(api::SavePool{"lab", {}, PoolRules{0}}));
        QCOMPARE(lab().pools.at(0).devices.size(), 1U);
    }

    void a_section_has_its_device_only_in_its_hours() {
        WeeklyTime time = today();
        const auto book = [&](const WeeklyTime& weekly) {
            return as("teacher1")
                .call(api::Assign{.device = gpu_, .course = gpu_course_, .section = "a", .weekly = weekly});
        };
        QVERIFY(!book({time.weekday, 0, 60}).active);
        VERIFY_REFUSED(unassigned, "00:00-01:00", ask("student1", "early"));
        QCOMPARE(book(time).section, "A");
        QVERIFY(book(time).active);
        QCOMPARE(as("student1").call(api::GetLab{}).assignments.size(), 2U);
        QVERIFY(ask("student1", "in time").admission && ask("teacher1", "demo").admission);
        admin().call(api::PlaceStudent{gpu_course_, as("student1").call(api::WhoAmI{}).person.id, "B"});
        VERIFY_REFUSED(unassigned, "No device", ask("student1", "moved"));
        VERIFY_REFUSED(not_found, "It has B.", book(time));
        VERIFY_REFUSED(bad_input, "no time zone 'Mars'", admin().call(api::SetTimeZone{"Mars"}));
    }

    void an_instructor_cannot_undo_another_courses_assignments() {
        const PlayedMachine pc(*lab_, MachineKind::pc, "pc-7");
        const api::Assign to_pc{.machine = pc.enrolment.machine, .device = gpu_};
        HubClient one = as("teacher1");
        HubClient two = as("teacher2");
        admin().call(to_pc);
        const Assignment seat = one.call(to_pc);
        const Assignment standing = one.call(api::Assign{.device = gpu_, .course = gpu_course_});
        const Assignment booked =
            one.call(api::Assign{.device = gpu_, .course = gpu_course_, .weekly = {{2, 600, 720}}});

        VERIFY_REFUSED(forbidden, "'teacher1'", two.call(to_pc));
        VERIFY_REFUSED(forbidden, "'teacher1'", two.call(api::Unassign{seat.id}));
        VERIFY_REFUSED(not_found, "no assignment", two.call(api::Unassign{standing.id}));
        VERIFY_REFUSED(forbidden, "course 'GPU'", two.call(api::Unassign{booked.id}));
        VERIFY_REFUSED(not_found, "teach no course",
                       two.call(api::Assign{.device = gpu_, .course = gpu_course_}));
        api::Assign clash{.device = gpu_, .course = hpc_course_, .weekly = {{2, 700, 800}}};
        VERIFY_REFUSED(conflict, "reserved on Tue 10:00-12:00 for the course 'GPU'", two.call(clash));
        QCOMPARE(lab().assignments.size(), 3U);

        admin().call(clash);
        clash.weekly = {2, 720, 800};
        two.call(clash);
        one.call(api::Unassign{booked.id});
        QCOMPARE(one.call(api::GetLab{}).assignments.back().course_name, "HPC");
    }

    void a_reserved_device_is_lent_and_comes_back_first() {
        share({.runs_at_once = 1});
        admin().call(api::Assign{.device = gpu_, .course = gpu_course_, .weekly = today()});
        const api::Turn lent = ask("student2", "lent");
        QVERIFY(mentions(ask("teacher2", "borrower").cause.value(), "reserves"));
        QCOMPARE(ask("student1", "holder").place, 1);
        north_->client.call(api::ReportRun{lent.run, {}});
        QCOMPARE(lab().running.at(0).program, "holder");
    }

    void a_drained_device_finishes_its_runs_and_gets_no_more() {
        share({.runs_at_once = 1});
        const api::Turn running = ask("student1", "running");
        ask("student2", "waiting");
        admin().call(api::DrainDevice{gpu_});
        QVERIFY(lab().devices.at(0).draining);
        VERIFY_REFUSED(no_device, "north/gpu0 is being drained", ask("student1", "new"));
        north_->client.call(api::ReportRun{running.run, {}});
        QVERIFY(lab().running.empty());
        admin().call(api::DrainDevice{gpu_, false});
        QVERIFY(ask("student2", "waiting").admission);
    }

    void a_freed_slot_is_handed_on_at_once_and_asking_again_makes_no_second_run() {
        share({.runs_at_once = 1});
        const api::Turn first = ask("student1", "first");
        QCOMPARE(to_json(ask("student1", "first")), to_json(first));
        const api::Turn second = ask("student2", "second");
        QVERIFY(!second.admission && second.place == 1);
        QCOMPARE(ask("student2", "second").run, second.run);
        QCOMPARE(lab().queue.at(0).person, "student2");
        QVERIFY(as("student1").call(api::GetLab{}).queue.empty());
        VERIFY_REFUSED(no_device, "POST /v1/queue", as("teacher1").call(api::StartRun{"now or never"}));

        north_->client.call(api::ReportRun{first.run, {}});
        QCOMPARE(lab().running.at(0).id, second.run);
        const double queue_s = ask("student2", "second").admission.value().queue_s;
        QVERIFY(queue_s >= 1);
        north_->client.call(api::ReportRun{second.run, {.queue_s = 0.5}});
        QVERIFY(std::abs(lab_->runs().at(1).report->queue_s.value() - queue_s - 0.5) < 0.4);

        // A launcher that never had the hub's answer records its run by the same key.
        ask("student1", "unheard");
        as("student1")
            .call(api::RecordRun{.key = "unheard", .program = "a", .report = {Outcome::lab_failure}});
        QVERIFY(ask("student1", "unheard").ended);
        QCOMPARE(lab_->runs().size(), 3U);
        QVERIFY(lab().running.empty());
    }

    void a_run_is_ended_by_those_who_reach_it() {
        share({.runs_at_once = 1});
        const RunId running = ask("student1", "running").run;
        const RunId waiting = ask("student1", "waiting").run;
        VERIFY_REFUSED(not_found, "within your reach", as("teacher2").call(api::EndRun{running}));
        VERIFY_REFUSED(not_found, "within your reach", as("student2").call(api::EndRun{waiting}));
        as("student1").call(api::EndRun{waiting});
        QCOMPARE(ask("student1", "waiting").ended, "The run was ended by student1.");
        VERIFY_REFUSED(conflict, "already ended", as("teacher1").call(api::EndRun{waiting}));

        as("teacher1").call(api::EndRun{running});
        lab_->hub().kill();
        lab_->hub().start();
        const api::EndOrder order = north_->client.call(north_->heartbeat).end.at(0);
        QCOMPARE(order.run, running);
        north_->client.call(api::ReportRun{running, {.outcome = Outcome::cancelled, .detail = order.reason}});
        as("student1").call(api::ReportRun{running, {Outcome::failed, 1}});
        QCOMPARE(lab_->runs().at(0).report->detail, "The run was ended by teacher1.");
        for (const Run& run : lab_->runs()) {
            QCOMPARE(run.report->outcome, Outcome::cancelled);
        }
        QCOMPARE(admin().call(api::GetAuditLog{1}).entries.at(0).action, "run.end");
    }

    // One test, because each of these waits for some ten seconds.
    void silent_launchers_lose_their_slot_and_their_place() {
        share({.runs_at_once = 2, .runs_per_person = 1});
        ask("teacher2", "running");
        const RunId silent = ask("teacher2", "silent").run;
        as("teacher1").call(api::QueueRun{"never arrives", "a"});
        QVERIFY(eventually([&] { return ask("student1", "patient").admission && !lab_->runs().empty(); }));
        QCOMPARE(lab_->runs().at(0).id, silent);
        QCOMPARE(lab_->runs().at(0).report->outcome, Outcome::cancelled);
        // It was only suspended, as by Ctrl-Z.
        const api::Turn again = ask("teacher2", "silent");
        QVERIFY(again.run == silent && again.place == 1 && lab_->runs().empty());
    }

    void runs_are_listed_in_pages() {
        for (int index = 0; index < api::most_runs_listed + 5; ++index) {
            admin().call(api::RecordRun{.key = std::to_string(index), .program = "a.cu", .age_s = 1e12});
        }
        const api::Runs newest = admin().call(api::ListRuns{.last = 5000});
        QCOMPARE(std::ssize(newest.runs), api::most_runs_listed);
        const api::Runs oldest = admin().call(api::ListRuns{.before = newest.next});
        QVERIFY(oldest.runs.size() == 5 && !oldest.next);
        QCOMPARE(number(oldest.runs.back().id) + 1, number(newest.runs.front().id));
    }
};

QTEST_APPLESS_MAIN(HubPoolsTest)
#include "hub_pools_test.moc"

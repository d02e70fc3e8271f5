#include "expectations.hpp"

#include <csignal>
#include <fstream>

using namespace warproom;
using namespace std::chrono_literals;

/// The commands for pools and the queue, and real programs that wait in it.
class QueueTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Captured admin(Words arguments) { return TestLab::warproom(lab_->admin_home(), std::move(arguments)); }
    api::Lab lab() { return lab_->admin().call(api::GetLab{}); }
    std::string probe() const { return lab_->folder() / "probe"; }
    std::string errors(const std::string& login) const {
        return read_file(lab_->folder() / (login + ".errors")).value_or("");
    }

    Process start(const std::string& login, Words arguments) {
        Command command = command_in(lab_->home(login), "warproom", std::move(arguments));
        command.input = Redirect::pipe();
        command.output = Redirect::pipe();
        command.errors = Redirect::file(lab_->folder() / (login + ".errors"));
        std::filesystem::remove(command.errors.path);
        return Process(command);
    }
    /// It holds a slot until its stdin is closed.
    Process hold_slot() {
        Process holder = start("student1", {"run", probe(), "--", "echo"});
        read_line(holder);
        return holder;
    }
    bool is_waiting(const std::string& login) {
        return eventually([&] { return mentions(errors(login), "warproom: waiting for a slot: place "); });
    }
    static std::optional<int> release(Process& holder) {
        holder.input() = {};
        return holder.wait().code;
    }
    RunReport last_report() { return lab_->runs().back().report.value(); }

    std::optional<TestLab> lab_;
    std::size_t runs_before_ = 0;

private slots:
    void initTestCase() {
        lab_.emplace();
        lab_->add_node("server");
        const CourseId course = lab_->admin().call(api::SaveCourse{"GPU", {}}).id;
        for (const char* login : {"student1", "student2", "student3"}) {
            lab_->admin().call(api::PlaceStudent{course, lab_->add_person(login, lab_->home(login)).id, "A"});
        }
        EXPECT_EXIT(admin({"pool", "set", "lab", "server/cpu"}), 0, "");
        EXPECT_EXIT(admin({"assign", "--course", "gpu", "--section", "a", "--pool", "lab"}), 0, "");
        const std::string build = "nvcc '" PROBE_SOURCE "' -o '" + probe() + "'";
        EXPECT_EXIT(TestLab::warproom(lab_->home("student1"), {"shell", "-c", build}), 0, "");
    }

    void init() {
        QVERIFY(eventually([&] { return lab().running.empty() && lab().devices.at(0).online; }));
        EXPECT_EXIT(admin({"pool", "set", "lab", "--runs-at-once", "1", "--run-time", "10min"}), 0, "");
        runs_before_ = lab_->runs().size();
    }

    void sets_rules_and_the_timetable() {
        EXPECT_EXIT(admin({"pool", "set", "LAB", "--memory", "1.5GiB", "--kernel-time", "none"}), 0, "");
        const QJsonValue pool = json_of(admin({"pool", "set", "lab", "--idle-time", "1h", "--json"}))["pool"];
        QVERIFY(pool["memory_bytes"] == 1.5 * (1 << 30) && pool["kernel_s"].isNull() &&
                pool["idle_s"] == 3600);
        QVERIFY(mentions(admin({"pool"}).output, "1.5 GiB"));
        EXPECT_EXIT(admin({"pool", "set", "lab", "--memory", "2"}), 2, "--memory takes");
        EXPECT_EXIT(admin({"pool", "set", "new", "--memory", "2G"}), 2, "name its devices");

        EXPECT_EXIT(admin({"timetable", "zone", "Europe/Madrid"}), 0, "");
        EXPECT_EXIT(admin({"assign", "--course", "GPU", "--pool", "lab", "--weekly", "wed,mon 9-11"}), 0, "");
        const QJsonValue timetable = json_of(admin({"timetable", "--json"}));
        QCOMPARE(timetable["time_zone"], "Europe/Madrid");
        QCOMPARE(timetable["timetable"][1]["weekly"], "Wed 09:00-11:00");
        EXPECT_EXIT(admin({"assign", "remove", "--course", "GPU"}), 1, "without --weekly");
        EXPECT_EXIT(admin({"assign", "remove", "--course", "GPU", "--weekly", "mon-fri 9-11"}), 0, "");
        QCOMPARE(lab().assignments.size(), 1U);

        EXPECT_EXIT(admin({"pool", "drain", "server/cpu"}), 0, "");
        EXPECT_EXIT(TestLab::warproom(lab_->home("student1"), {"run", probe()}), 125, "being drained");
        EXPECT_EXIT(admin({"pool", "resume", "server/cpu"}), 0, "");
    }

    void a_program_waits_for_its_slot_through_a_restart_of_the_hub() {
        Process holder = hold_slot();
        EXPECT_EXIT(TestLab::warproom(lab_->home("student3"), {"run", probe(), "--", "no-device"}), 7, "");
        Process waiter = start("student2", {"run", probe()});
        QVERIFY(is_waiting("student2"));
        const QJsonValue queued = json_of(admin({"queue", "--json"}))["queue"][0];
        QVERIFY(queued["person"] == "student2" && queued["place"] == 1);

        lab_->hub().kill();
        QVERIFY(eventually([&] { return mentions(errors("student2"), "keeps its place"); }));
        lab_->hub().start();
        QVERIFY(eventually([&] { return lab().queue.size() == 1; }));
        const api::Lab before = lab();
        QCOMPARE(release(holder), 0);
        QCOMPARE(read_line(waiter), "cudaSuccess 42");
        QCOMPARE(waiter.wait().code, 0);

        QCOMPARE(lab_->runs().size(), runs_before_ + 3);
        QCOMPARE(number(lab_->runs().back().id), queued["id"].toInteger());
        const RunReport report = last_report();
        QVERIFY(report.queue_s >= before.now - before.queue.at(0).since);
        QVERIFY(*report.queue_s + report.forwarding_s.value() <= report.wall_s.value() + 0.05);
    }

    void an_interrupted_program_leaves_the_queue() {
        Process holder = hold_slot();
        for (const Words& words : {Words{"run", probe()}, Words{"shell", "-c", probe() + "; true"}}) {
            Process waiter = start("student2", words);
            QVERIFY(is_waiting("student2"));
            waiter.signal(SIGINT);
            QCOMPARE(waiter.wait().code, 130);
            QVERIFY(lab().queue.empty());
            QCOMPARE(last_report().outcome, Outcome::cancelled);
            QVERIFY(last_report().queue_s > 0.0);
        }
        QCOMPARE(release(holder), 0);
        QCOMPARE(lab_->runs().size(), runs_before_ + 3);
    }

    void an_exclusive_run_waits_to_be_alone_and_the_wait_is_not_its_time() {
        EXPECT_EXIT(admin({"pool", "set", "lab", "--runs-at-once", "4"}), 0, "");
        Process holder = hold_slot();
        Process alone = start("student2", {"run", "--exclusive", "--time-limit", "3", probe()});
        QVERIFY(is_waiting("student2"));
        Process behind = start("student3", {"run", probe()});
        QVERIFY(is_waiting("student3"));
        QVERIFY(!alone.wait_for(3s));
        QCOMPARE(release(holder), 0);
        QCOMPARE(alone.wait().code, 0);
        QCOMPARE(behind.wait().code, 0);
        QVERIFY(mentions(errors("student2"), "to itself"));
    }

    void ending_a_waiting_run_ends_a_program_that_ignores_it() {
        Process holder = hold_slot();
        Process waiter = start("student2", {"run", probe(), "--", "echo"});
        QVERIFY(is_waiting("student2"));
        EXPECT_EXIT(admin({"end", std::to_string(number(lab().queue.at(0).id))}), 0, "");
        QCOMPARE(waiter.wait().code, 143);
        QVERIFY(mentions(errors("student2"), "The run was ended by "));
        QCOMPARE(last_report().outcome, Outcome::cancelled);
        QVERIFY(mentions(last_report().detail, lab_->admin_person().login));
        QCOMPARE(release(holder), 0);
    }

    void a_shells_program_is_ended_at_its_limit_and_the_shell_goes_on() {
        EXPECT_EXIT(admin({"pool", "set", "lab", "--run-time", "1s"}), 0, "");
        Process shell = start("student2", {"shell", "-c", probe() + " echo; echo $?"});
        read_line(shell);
        QCOMPARE(read_line(shell), "137");
        QCOMPARE(shell.wait().code, 0);
        QCOMPARE(last_report().outcome, Outcome::time_limit);
    }

    void usage_lists_more_runs_than_one_page_holds() {
        HubClient student = TestLab::client(lab_->home("student3"));
        for (int index = 0; index <= api::most_runs_listed; ++index) {
            student.call(api::RecordRun{.key = std::to_string(index), .program = "old.cu", .age_s = 1e6});
        }
        QCOMPARE(json_of(admin({"usage", "--json"}))["runs"].toArray().size(), runs_before_ + 1001);
        QCOMPARE(json_of(admin({"usage", "--json", "--last", "1001"}))["runs"].toArray().size(), 1001);
    }

    // Last, as it leaves the hub on the small disk.
    void a_full_disk_stops_no_program_and_loses_no_run() {
        const std::string folder = lab_->admin_home().service_folder("hub");
        const std::string flags = ::geteuid() == 0 ? "-m" : "-Urm";
        if (!find_program("unshare") ||
            !run_and_capture({"unshare", {flags, "mount", "-t", "tmpfs", "tmpfs", folder}})
                 .status.succeeded()) {
            QSKIP("A tmpfs cannot be mounted here.");
        }
        TestService& hub = lab_->hub();
        hub.stop();
        Words& arguments = hub.command().arguments;
        arguments.insert(
            arguments.begin(),
            {flags, "sh", "-c",
             R"(cp -a "$0" "$0.kept" && mount -t tmpfs -o size=8m tmpfs "$0" && cp -a "$0.kept/." "$0" && exec "$@")",
             folder, hub.command().program});
        hub.command().program = "unshare";
        hub.start();
        QVERIFY(eventually([&] { return lab().devices.at(0).online; }));
        const Timestamp began = lab().now;

        Process holder = hold_slot();
        Process waiter = start("student2", {"run", probe()});
        QVERIFY(is_waiting("student2"));
        const Path ballast = "/proc/" + std::to_string(hub.process().id()) + "/root" + folder + "/ballast";
        std::ofstream(ballast) << std::string(8 << 20, 'x');

        EXPECT_EXIT(TestLab::warproom(lab_->home("student3"), {"run", probe()}), 125, "disk is full");
        EXPECT_EXIT(admin({"pool", "set", "lab", "--runs-at-once", "2"}), 1, "has free space");
        holder.input() = {};
        QCOMPARE(read_line(holder), "cudaSuccess");
        QCOMPARE(holder.wait().code, 0);
        QVERIFY(lab().devices.at(0).online && lab().queue.size() == 1);

        std::filesystem::remove(ballast);
        QCOMPARE(waiter.wait().code, 0);
        for (const char* login : {"student1", "student3", "student1", "student3"}) {
            EXPECT_EXIT(TestLab::warproom(lab_->home(login), {"status"}), 0, "");
        }
        std::string recorded;
        for (const Run& run : lab_->admin().call(api::ListRuns{.since = began - 0.01}).runs) {
            recorded += run.person + " " + to_string(run.report->outcome) + "; ";
        }
        QCOMPARE(recorded, "student1 ok; student2 ok; student3 lab_failure; ");
    }

    void cleanupTestCase() { lab_.reset(); }
};

QTEST_APPLESS_MAIN(QueueTest)
#include "queue_test.moc"

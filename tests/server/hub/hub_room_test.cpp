// The instructor's room and the admin's changes to people and machines, as routes and as commands.

#include "core/home/settings.hpp"
#include "played_machines.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QDateTime>
#include <QTest>

#include <atomic>
#include <thread>

using namespace warproom;

#define VERIFY_SAYS(text, words)                                                                             \
    do {                                                                                                     \
        const std::string said = (text);                                                                     \
        QVERIFY2(mentions(said, (words)), said.c_str());                                                     \
    } while (false)

/// teacher1 teaches student1 and student2, and teacher2 teaches student3. Student N sits at pc-N.
class HubRoomTest : public QObject {
    Q_OBJECT

    HubClient& admin() { return lab_->admin(); }
    HubClient as(const std::string& login) { return TestLab::client(lab_->home(login)); }
    PersonId id_of(const std::string& login) { return people_.at(login).id; }
    PlayedMachine& pc(int number) { return pcs_.at(number - 1); }
    MachineId pc_id(int number) { return pc(number).enrolment.machine; }
    Machine seen_by(const std::string& login, int number) {
        const std::vector<Machine> machines = as(login).call(api::GetLab{}).machines;
        return machines.at(std::ranges::find(machines, pc_id(number), &Machine::id) - machines.begin());
    }
    void sit(const std::string& login, int number) {
        as(login).call(api::GetBuildTarget{.voucher = pc(number).voucher()});
    }
    void finish_run(const std::string& login, Outcome outcome) {
        as(login).call(
            api::RecordRun{.key = std::to_string(++runs_), .program = "a.cu", .report = {outcome}});
    }
    std::string audit() { return to_json(admin().call(api::GetAuditLog{})); }
    /// All that it printed, after its exit status.
    std::string command(const std::string& login, std::vector<std::string> arguments) {
        const Captured result = TestLab::warproom(lab_->home(login), std::move(arguments));
        return "[" + std::to_string(result.status.shell_status()) + "] " + result.output + result.errors;
    }
    void restart_hub() {
        lab_->hub().kill();
        lab_->hub().start();
    }

    std::optional<TestLab> lab_;
    std::optional<PlayedMachine> north_;
    std::vector<PlayedMachine> pcs_;
    std::map<std::string, Person> people_;
    int runs_ = 0;

private slots:
    void init() {
        pcs_.clear();
        lab_.emplace();
        north_.emplace(*lab_, MachineKind::server, "north");
        for (const char* login : {"teacher1", "teacher2"}) {
            people_[login] = lab_->add_person(login, lab_->home(login), Role::instructor);
        }
        for (int number = 1; number <= 3; ++number) {
            const std::string login = "student" + std::to_string(number);
            people_[login] = lab_->add_person(login, lab_->home(login));
            pcs_.emplace_back(*lab_, MachineKind::pc, "pc-" + std::to_string(number));
            lab_->assign(people_[login], "north/gpu0");
            sit(login, number);
        }
        as("teacher1").call(api::ImportRoster{"GPU", {{.login = "student1"}, {.login = "student2"}}});
        as("teacher2").call(api::ImportRoster{"HPC", {{.login = "student3"}}});
    }

    void seats_move_all_or_nothing() {
        HubClient teacher = as("teacher1");
        const auto move = [&](std::vector<api::SeatChange> seats) {
            teacher.call(api::ArrangeSeats{std::move(seats)});
        };
        move({{pc_id(1), Seat{"B12", 0, 0}}, {pc_id(2), Seat{"B12", 0, 1}}});
        move({{pc_id(1), Seat{"B12", 0, 1}}, {pc_id(2), Seat{"B12", 0, 0}}});
        VERIFY_REFUSED(conflict, "'pc-2' and 'pc-3' would both be at B12, row 1, column 1",
                       move({{pc_id(1), std::nullopt}, {pc_id(3), Seat{"B12", 0, 0}}}));
        VERIFY_REFUSED(bad_input, "named twice", move({{pc_id(1), std::nullopt}, {pc_id(1), Seat{}}}));
        VERIFY_REFUSED(bad_input, "off the map", move({{pc_id(3), Seat{"B12", -1, 0}}}));
        VERIFY_REFUSED(bad_input, "room's name", move({{pc_id(3), Seat{"B\n12"}}}));
        VERIFY_REFUSED(bad_input, "Only lab PCs", move({{north_->enrolment.machine, Seat{}}}));
        VERIFY_REFUSED(not_found, "no machine", move({{MachineId{99}, Seat{}}}));
        move({{pc_id(3), Seat{"B13", 0, 0}}, {pc_id(2), std::nullopt}});
        restart_hub();
        QCOMPARE(lab_->machine("pc-1").seat.value().column, 1);
        QVERIFY(!lab_->machine("pc-2").seat);
        QCOMPARE(lab_->machine("pc-3").seat.value().room, "B13");
        VERIFY_SAYS(audit(), "pc-3: B13, row 1, column 1; pc-2: no seat");
    }

    void a_hand_is_seen_and_lowered_within_reach() {
        as("student2").call(api::RaiseHand{"first", pc(2).voucher()});
        as("student1").call(api::RaiseHand{});
        const Timestamp since = admin().call(api::GetLab{}).hands.at(0).since;
        as("student2").call(api::RaiseHand{" it\x1b[2J\xc2\x9b hangs\n"});
        VERIFY_REFUSED(bad_input, "Shorten it to 200",
                       as("student2").call(api::RaiseHand{std::string(201, 'x')}));
        restart_hub();

        const std::vector<RaisedHand> hands = as("teacher1").call(api::GetLab{}).hands;
        QCOMPARE(hands.size(), 2U);
        QCOMPARE(hands[0].note, "it [2J  hangs");
        QCOMPARE(hands[0].machine, pc_id(2));
        QCOMPARE(hands[0].since, since);
        QCOMPARE(as("student1").call(api::GetLab{}).hands.size(), 1U);
        QVERIFY(as("teacher2").call(api::GetLab{}).hands.empty());

        const api::LowerHand lower{id_of("student2")};
        VERIFY_REFUSED(not_found, "your courses", as("teacher2").call(lower));
        VERIFY_REFUSED(not_found, "your courses", as("student1").call(lower));
        as("teacher1").call(lower);
        as("student2").call(lower);
        QCOMPARE(admin().call(api::GetLab{}).hands.size(), 1U);
        VERIFY_SAYS(audit(), "hand.lower");
    }

    void a_message_goes_to_those_within_reach() {
        std::atomic<int> events = 0;
        const std::jthread watcher([&](const std::stop_token& stop) {
            failure_of([&] {
                as("student2")
                    .watch([&](api::Change change) { events += change == api::Change::lab ? 1 : 0; }, stop);
            });
        });
        QVERIFY(eventually([&] { return events == 1; }));
        HubClient teacher = as("teacher1");
        QCOMPARE(teacher.call(api::SendMessage{"Ten minutes'); DROP TABLE people; --"}).people, 2);
        QVERIFY(eventually([&] { return events > 1; }));
        QCOMPARE(
            teacher.call(api::SendMessage{"<b>you</b>", {pc_id(1), pc_id(3)}, {id_of("student1")}}).people,
            1);
        VERIFY_REFUSED(not_found, "your courses",
                       teacher.call(api::SendMessage{"x", {}, {id_of("student3")}}));
        VERIFY_REFUSED(bad_input, "empty", teacher.call(api::SendMessage{" \n"}));
        VERIFY_REFUSED(bad_input, "Shorten", teacher.call(api::SendMessage{std::string(1001, 'x')}));
        restart_hub();

        const std::vector<Message> got = as("student1").call(api::GetLab{}).messages;
        QCOMPARE(got.size(), 2U);
        QCOMPARE(got[0].text, "Ten minutes'); DROP TABLE people; --");
        QCOMPARE(got[1].from, "teacher1");
        QCOMPARE(as("student2").call(api::ListMessages{}).messages.size(), 1U);
        QVERIFY(as("student3").call(api::GetLab{}).messages.empty());
        VERIFY_SAYS(audit(), "to 2: Ten minutes");
    }

    void only_a_students_own_failures_count() {
        for (const Outcome outcome : {Outcome::crashed, Outcome::ok, Outcome::compile_error,
                                      Outcome::lab_failure, Outcome::gpu_fault, Outcome::cancelled}) {
            finish_run("student1", outcome);
        }
        QCOMPARE(seen_by("teacher1", 1).failures_in_a_row, 2);
        finish_run("student1", Outcome::time_limit);
        QCOMPARE(seen_by("teacher1", 1).failures_in_a_row, 3);
        QCOMPARE(seen_by("teacher2", 1).failures_in_a_row, 0);
        sit("student2", 1);
        QCOMPARE(seen_by("teacher1", 1).failures_in_a_row, 0);
        sit("student1", 1);
        finish_run("student1", Outcome::ok);
        QCOMPARE(seen_by("teacher1", 1).failures_in_a_row, 0);
    }

    void a_seat_is_taken_by_signing_in_and_freed_by_signing_out() {
        as("student1").call(api::RaiseHand{});
        as("student1").call(api::SignOut{});
        QVERIFY(!lab_->machine("pc-1").seated);
        QVERIFY(admin().call(api::GetLab{}).hands.empty());
        as("student2").call(api::SignOut{.staying = true});
        QCOMPARE(lab_->machine("pc-2").seated, "student2");

        const std::string code = admin().call(api::ResetPassword{id_of("student1")}).code;
        HubClient nobody(lab_->address(), "");
        nobody.set_patience(test_patience);
        nobody.call(api::SignInWithFirstCode{"student1", code, "warp and weft", false, pc(3).voucher()});
        QCOMPARE(lab_->machine("pc-3").seated, "student1");
    }

    void a_seat_and_a_hand_lapse() {
        lab_->hub().command().arguments.emplace_back("--seat-seconds=1");
        restart_hub();
        as("student1").call(api::RaiseHand{"", pc(1).voucher()});
        QVERIFY(eventually([&] {
            return pc(1).beat() > 0 && !lab_->machine("pc-1").seated &&
                   admin().call(api::GetLab{}).hands.empty();
        }));
    }

    void an_offline_machine_and_a_refusing_device_say_why() {
        QVERIFY(!lab_->machine("pc-1").offline_reason);
        admin().call(api::SetTimeZone{"Asia/Kathmandu"});
        pc(1).client.call(api::Heartbeat{.leaving = true});
        const auto left = static_cast<qint64>(lab_->machine("pc-1").last_seen.value());
        VERIFY_SAYS(lab_->machine("pc-1").offline_reason.value(),
                    QDateTime::fromSecsSinceEpoch(left, Qt::OffsetFromUTC, 345 * 60)
                        .toString("' at 'HH:mm' on 'd MMM")
                        .toStdString());
        north_->heartbeat.devices[0].problem = "The sandbox\ncannot start.";
        north_->beat();
        QCOMPARE(lab_->device("north/gpu0").problem, "The sandbox cannot start.");
        VERIFY_SAYS(command("hub", {"status"}), "north/gpu0 refuses runs. The sandbox cannot start.");
        north_->heartbeat.devices[0].problem.reset();
        north_->beat();
        QVERIFY(!lab_->device("north/gpu0").problem);

        const Invitation code = parse_invitation(admin().call(api::MakeJoinCode{}).code);
        HubClient(lab_->address(), "").call(api::Enrol{code.secret, "new"});
        VERIFY_SAYS(lab_->machine("new").offline_reason.value(), "no heartbeat yet");
        restart_hub();
        VERIFY_SAYS(lab_->machine("pc-1").offline_reason.value(),
                    "It was shut down, or its agent was stopped, at ");
        pc(1).beat();
        QVERIFY(!lab_->machine("pc-1").offline_reason);
    }

    void twins_with_the_very_same_hardware_are_told_apart_once_both_have_spoken() {
        const Hardware twin{"pc", "board", {"card"}};
        HubClient& client = pc(1).client;
        QVERIFY(!client.call(api::CheckIn{twin, "first"}).enrolment);
        QVERIFY(!client.call(api::CheckIn{twin, "first"}).enrolment);
        VERIFY_REFUSED(conflict, "waiting to see", client.call(api::CheckIn{twin, "second", 0}));
        VERIFY_REFUSED(conflict, "Check in again",
                       client.call(api::Heartbeat{.leaving = true, .instance = "second"}));
        client.call(api::Heartbeat{.instance = "first"});
        const api::Enrolment own = client.call(api::CheckIn{twin, "second", 60}).enrolment.value();
        QVERIFY(own.machine != pc_id(1) && own.key != pc(1).enrolment.key);
        HubClient(lab_->address(), own.token).call(api::Heartbeat{.instance = "second"});
        QVERIFY(lab_->machine("pc").online);
        VERIFY_SAYS(audit(), "pc pc, from the disk image of pc-1");
    }

    void a_join_code_is_counted_and_revoked() {
        const std::string secret = parse_invitation(admin().call(api::MakeJoinCode{}).code).secret;
        HubClient nobody(lab_->address(), "");
        nobody.call(api::Enrol{secret, "one"});
        HubClient two(lab_->address(), nobody.call(api::Enrol{secret, "two"}).token);
        const api::JoinCode code = admin().call(api::ListJoinCodes{}).codes.back();
        QCOMPARE(code.uses, 2);
        VERIFY_SAYS(command("hub", {"machine", "join-codes", "--json"}), "\"uses\": 2}]}");
        VERIFY_SAYS(command("hub", {"machine", "revoke-code", std::to_string(number(code.id))}),
                    "[0] Revoked");
        VERIFY_REFUSED(not_signed_in, "revoked", nobody.call(api::Enrol{secret, "three"}));
        VERIFY_REFUSED(not_found, "no join code", admin().call(api::RevokeJoinCode{code.id}));
        two.call(api::Heartbeat{});
        VERIFY_SAYS(audit(), "machine.revoke-code");
        QVERIFY(!mentions(audit() + lab_->logs(), secret));
    }

    void a_renamed_server_takes_its_devices_along() {
        const PlayedMachine south(*lab_, MachineKind::server, "south");
        const MachineId north = north_->enrolment.machine;
        VERIFY_REFUSED(conflict, "already", admin().call(api::RenameMachine{north, "SOUTH"}));
        VERIFY_REFUSED(bad_input, "machine's name", admin().call(api::RenameMachine{north, "a/b"}));
        VERIFY_SAYS(command("hub", {"machine", "rename", "north", "pc-1"}), "[0] north is now called pc-1.");
        QVERIFY(lab_->device("pc-1/gpu0").online);
        VERIFY_SAYS(command("hub", {"machine", "rename", "pc-1", "west"}),
                    "[1] warproom: A GPU server and a lab PC");
        VERIFY_SAYS(command("hub", {"machine", "rename", "pc-1", "west", "--kind", "server"}), "[0]");
        restart_hub();
        north_->beat();
        VERIFY_SAYS(as("student1").call(api::GetBuildTarget{}).description, "west/gpu0");
    }

    void a_removed_machine_leaves_only_its_runs() {
        const DeviceId gpu = lab_->device("north/gpu0").id;
        const std::string voucher = pc(1).voucher();
        admin().call(api::SavePool{"lab-a", {gpu}});
        admin().call(api::ArrangeSeats{{{pc_id(1), Seat{}}}});
        as("student1").call(api::StartRun{.program = "a.cu", .voucher = voucher});
        VERIFY_SAYS(command("hub", {"machine", "remove", "north"}), "[0] Removed north.");
        admin().call(api::RemoveMachine{pc_id(1)});

        QVERIFY(eventually([&] { return lab_->runs().size() == 1; }));
        QCOMPARE(lab_->runs()[0].report->outcome, Outcome::lab_failure);
        VERIFY_REFUSED(not_signed_in, "revoked", north_->beat());
        VERIFY_REFUSED(not_found, "no machine", admin().call(api::RemoveMachine{pc_id(1)}));
        VERIFY_REFUSED(not_found, "no device", admin().call(api::SavePool{"lab-a", {gpu}}));
        VERIFY_REFUSED(unassigned, "student1", as("student1").call(api::GetBuildTarget{.voucher = voucher}));
        restart_hub();
        const api::Lab lab = admin().call(api::GetLab{});
        QCOMPARE(lab.machines.size(), 2U);
        QVERIFY(lab.devices.empty() && lab.assignments.empty() && lab.pools.at(0).devices.empty());
        VERIFY_REFUSED(not_found, "no machine",
                       admin().call(api::Assign{.machine = pc_id(1), .pool = lab.pools[0].id}));
        admin().call(api::ArrangeSeats{{{pc_id(2), Seat{}}}});
        QCOMPARE(lab_->runs()[0].machine, "pc-1");

        QCOMPARE(PlayedMachine(*lab_, MachineKind::server, "north").enrolment.name, "north");
        QVERIFY(lab_->device("north/gpu0").id != gpu);
        VERIFY_SAYS(lab_->runs()[0].device.value(), "north (removed");
    }

    void a_role_changes_at_once_and_the_lab_keeps_an_admin() {
        const Person first = lab_->admin_person();
        VERIFY_REFUSED(conflict, "last admin", admin().call(api::ChangePerson{first.id, "X", Role::student}));
        VERIFY_REFUSED(conflict, "last admin", admin().call(api::RemovePerson{first.id}));
        QCOMPARE(lab_->admin_person().name, first.name);

        const Invitation slip = parse_invitation(admin().call(api::MakeSignInCode{id_of("student1")}).code);
        VERIFY_SAYS(command("hub", {"person", "set", "student1", "--role", "admin", "--name", "One"}),
                    "[0] student1 is One, admin.");
        VERIFY_SAYS(command("hub", {"person", "set", "student1"}), "[2] warproom: Give --name or --role");
        VERIFY_REFUSED(not_signed_in, "already used", HubClient(slip.hub, "").call(api::SignIn{slip.secret}));
        QCOMPARE(as("teacher1").call(api::GetLab{}).people.size(), 2U);

        as("student1").call(api::ChangePerson{.id = id_of("teacher1"), .role = Role::student});
        VERIFY_REFUSED(forbidden, "only an instructor", as("teacher1").call(api::SendMessage{"x"}));
        QCOMPARE(as("teacher1").call(api::GetLab{}).people.size(), 1U);
        as("student1").call(api::RemovePerson{first.id});
        QCOMPARE(lab_->admin_person().login, "student1");
        VERIFY_SAYS(audit(), "student1: named One from student to admin");
    }

    void a_removed_person_leaves_only_their_runs() {
        finish_run("student1", Outcome::ok);
        as("student1").call(api::RaiseHand{});
        const RunId running = as("student1").call(api::StartRun{"long.cu"}).run;
        VERIFY_SAYS(command("hub", {"person", "remove", "student1"}), "[0] Removed student1.");
        VERIFY_REFUSED(not_signed_in, "revoked", as("student1").call(api::WhoAmI{}));
        VERIFY_REFUSED(not_found, "no person", admin().call(api::ResetPassword{id_of("student1")}));
        north_->client.call(api::ReportRun{running, {Outcome::ok, 0}});
        QVERIFY(!mentions(to_json(admin().call(api::GetLab{})) + to_json(admin().call(api::ListCourses{})),
                          "student1"));
        QVERIFY(admin().call(api::GetLab{}).hands.empty());
        QCOMPARE(lab_->runs().at(1).person, "student1");

        QVERIFY(
            as("teacher1").call(api::ImportRoster{"GPU", {{.login = "student1"}}}).added.at(0).new_person);
        QVERIFY(as("teacher1").call(api::ListRuns{}).runs.empty());
        VERIFY_SAYS(lab_->runs().at(0).person, "student1 (removed");
    }

    void a_class_is_run_from_the_command_line() {
        const Home desk = lab_->add_agent("pc-10").home();
        write_sign_in(desk, read_sign_in(lab_->home("student1")).value());
        VERIFY_SAYS(command("teacher1", {"room", "arrange", "--columns", "3", "--room", "B12"}),
                    "[0] Seated 4 PCs in B12");
        VERIFY_SAYS(command("teacher1", {"room", "seat", "pc-1", "2", "1"}),
                    "[1] warproom: 'pc-1' and 'pc-10' would both");
        VERIFY_SAYS(command("teacher1", {"room", "seat", "pc-1", "0", "1"}), "[2]");
        VERIFY_SAYS(command("teacher1", {"room", "seat", "pc-1", "5", "2", "--json"}),
                    R"("seat": {"room": "B12", "row": 5, "column": 2})");
        VERIFY_SAYS(command("teacher1", {"room", "unseat", "pc-2", "pc-3"}), "[0] Took pc-2 and pc-3 off");

        VERIFY_SAYS(command("pc-10", {"hand", "raise", "my", "kernel", "hangs"}), "[0] Your hand is raised.");
        VERIFY_SAYS(command("teacher1", {"hand"}), "student1  pc-10  my kernel hangs");
        VERIFY_SAYS(command("teacher1", {"room"}),
                    "B12, row 2, column 1  pc-10  student1  idle   -       Hand raised: \"my kernel hangs\"");
        VERIFY_SAYS(command("teacher1", {"hand", "lower", "--all"}), "Lowered the hand of student1.");
        VERIFY_SAYS(command("pc-10", {"hand", "lower"}), "[0] There was no raised hand");

        VERIFY_SAYS(command("teacher1", {"message", "send", "--machine", "pc-10", "On", "my way"}),
                    "Sent to 1 person.");
        north_->beat();
        VERIFY_SAYS(command("pc-10", {"run", "/bin/true"}), ": On my way\n");
        QVERIFY(!mentions(command("pc-10", {"run", "/bin/true"}), "message"));
        VERIFY_SAYS(command("pc-10", {"message"}), "teacher1  On my way");
        VERIFY_SAYS(command("pc-10", {"message", "send", "hello"}), "only an instructor");
    }
};

QTEST_APPLESS_MAIN(HubRoomTest)
#include "hub_room_test.moc"

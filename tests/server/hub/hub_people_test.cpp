#include "core/home/settings.hpp"
#include "played_machines.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <atomic>
#include <future>
#include <thread>

using namespace warproom;

namespace {

const std::string password = "warp and weft";

/// One person's event stream, with a count of each kind.
struct Watcher {
    explicit Watcher(const Home& home)
        : thread([this, home](const std::stop_token& stop) {
              const auto count = [this](api::Change change) {
                  runs += change == api::Change::runs ? 1 : 0;
                  labs += change == api::Change::lab ? 1 : 0;
              };
              ended = failure_of([&] { TestLab::client(home).watch(count, stop); }).has_value();
          }) {}

    std::atomic<int> runs = 0;
    std::atomic<int> labs = 0;
    std::atomic<bool> ended = false;
    std::jthread thread;
};

std::string logins(const auto& people) {
    std::string all;
    for (const auto& person : people) {
        all += (all.empty() ? "" : " ") + person.login;
    }
    return all;
}

} // namespace

/// Ines teaches "GPU" to Ana and Ben. Ivan teaches "HPC" to Cy.
class HubPeopleTest : public QObject {
    Q_OBJECT

    HubClient& admin() { return lab_->admin(); }
    HubClient with_token(const std::string& token) {
        HubClient client(lab_->address(), token);
        client.set_patience(test_patience);
        return client;
    }
    HubClient nobody() { return with_token(""); }
    HubClient as(const std::string& login) { return TestLab::client(lab_->home(login)); }
    PersonId id_of(const std::string& login) {
        const auto people = admin().call(api::GetLab{}).people;
        return people.at(std::ranges::find(people, login, &Person::login) - people.begin()).id;
    }
    CourseId course_of(const std::string& login) {
        return as(login).call(api::ListCourses{}).courses.at(0).id;
    }
    /// Gives them the password, and signs in the home of their name.
    void choose_password(const std::string& login) {
        const std::string code = admin().call(api::ResetPassword{id_of(login)}).code;
        write_sign_in(
            lab_->home(login),
            {lab_->address(), nobody().call(api::SignInWithFirstCode{login, code, password}).token});
    }

    std::optional<TestLab> lab_;
    const std::vector<RosterEntry> roster_{{"Ana Ruiz", "ana", "ana@x.edu", "S1", "A"},
                                           {"Ben Oke", {}, "ben@x.edu", {}, "B"}};

private slots:
    void init() {
        lab_.emplace();
        lab_->add_person("ines", lab_->home("ines"), Role::instructor);
        lab_->add_person("ivan", lab_->home("ivan"), Role::instructor);
        as("ines").call(api::ImportRoster{"GPU", roster_});
        as("ivan").call(api::ImportRoster{"HPC", {{.name = "Cy Lund", .login = "cy"}}});
    }

    void importing_again_adds_moves_and_drops_and_loses_no_work() {
        choose_password("ben");
        as("ben").call(api::RecordRun{"key", "ben.cu"});
        const auto courses = [this] { return to_json(admin().call(api::ListCourses{})); };
        const std::string before = courses();
        QCOMPARE(logins(as("ines").call(api::ImportRoster{"gpu", roster_}).kept), "ana ben");
        QCOMPARE(logins(as("ines").call(api::ImportRoster{"GPU", {{.login = "ana"}, {.login = "ben"}}}).kept),
                 "ana ben");

        api::ImportRoster next{"GPU", {{.student_id = "S1", .section = "B"}, {.student_id = "S4"}}, true};
        const RosterChanges preview = as("ines").call(next);
        QVERIFY(as("ines").call(api::ImportRoster{"New", roster_, true}).new_course);
        VERIFY_REFUSED(conflict, "Entry 2 (ben): It fits two people",
                       as("ines").call(api::ImportRoster{
                           "GPU", {{.login = "new"}, {.login = "ben", .student_id = "S1"}}}));
        QCOMPARE(courses(), before);
        QCOMPARE(admin().call(api::GetLab{}).people.size(), 6U);

        next.dry_run = false;
        QCOMPARE(to_json(as("ines").call(next)), to_json(preview));
        QCOMPARE(logins(preview.added) + "," + logins(preview.moved) + "," + logins(preview.dropped),
                 "s4,ana,ben");
        QCOMPARE(preview.moved.at(0).previous_section, "A");
        QCOMPARE(logins(as("ines").call(next).kept), "ana s4");
        QCOMPARE(as("ben").call(api::ListRuns{}).runs.size(), 1U);
        QVERIFY(as("ines").call(api::ListRuns{}).runs.empty());

        QVERIFY(!as("ines").call(api::ImportRoster{"GPU", roster_}).added.at(0).new_person);
        QCOMPARE(as("ines").call(api::ListRuns{}).runs.size(), 1U);
    }

    void an_instructor_reaches_only_their_own_courses() {
        const PlayedMachine north(*lab_, MachineKind::server, "north");
        PlayedMachine pc(*lab_, MachineKind::pc, "pc-7");
        const DeviceId gpu = lab_->device("north/gpu0").id;
        const PersonId ana = id_of("ana");
        choose_password("ana");
        const Assignment assignment = as("ines").call(api::Assign{.person = ana, .device = gpu});
        as("ana").call(api::StartRun{.program = "a.cu", .voucher = pc.voucher()});
        as("ana").call(api::RecordRun{"key", "b.cu"});

        const api::Lab own = as("ines").call(api::GetLab{});
        QCOMPARE(logins(own.people), "ines ana ben");
        QCOMPARE(own.running.size() + own.assignments.size(), 2U);
        QCOMPARE(as("ines").call(api::ListRuns{}).runs.size(), 1U);
        QVERIFY(!mentions(to_json(as("ana").call(api::ListCourses{})), "ben"));

        HubClient ivan = as("ivan");
        const api::Lab other = ivan.call(api::GetLab{});
        QVERIFY(!mentions(to_json(other) + to_json(ivan.call(api::ListCourses{})), "ana"));
        QVERIFY(other.assignments.empty() && ivan.call(api::ListRuns{}).runs.empty());
        VERIFY_REFUSED(not_found, "your courses", ivan.call(api::Assign{.person = ana, .device = gpu}));
        VERIFY_REFUSED(not_found, "no assignment", ivan.call(api::Unassign{assignment.id}));
        VERIFY_REFUSED(not_found, "your courses", ivan.call(api::ResetPassword{ana}));
        VERIFY_REFUSED(not_found, "your courses", ivan.call(api::PlaceStudent{course_of("ivan"), ana}));
        VERIFY_REFUSED(not_found, "teach no course", ivan.call(api::MakeFirstCodes{course_of("ines")}));
        VERIFY_REFUSED(not_found, "teach no course", ivan.call(api::DropStudent{course_of("ines"), ana}));
        VERIFY_REFUSED(forbidden, "do not teach", ivan.call(api::ImportRoster{"gpu", roster_, true}));
        VERIFY_REFUSED(not_found, "your courses", as("ana").call(api::RevokeTokens{id_of("ben")}));
    }

    void naming_an_account_in_a_roster_gives_no_hold_on_it() {
        const Person root = lab_->admin_person();
        admin().call(api::AddPerson{"guest"});
        choose_password("ana");
        as("ana").call(api::RecordRun{"earlier", "a.cu"});
        admin().call(api::DropStudent{course_of("ines"), id_of("ben")});
        std::vector<RosterEntry> entries{{.login = "cy"}};
        for (const std::string login : {root.login.c_str(), "ines", "ana", "ben", "guest"}) {
            entries.push_back({.name = "Renamed", .login = login, .email = login + "@elsewhere"});
        }
        HubClient ivan = as("ivan");
        ivan.call(api::ImportRoster{"HPC", entries});
        ivan.call(api::PlaceStudent{course_of("ivan"), id_of("ben"), "Z"});
        for (const std::string login : {root.login.c_str(), "ines", "ana", "ben", "guest"}) {
            QVERIFY2(failure_of([&] { ivan.call(api::ResetPassword{id_of(login)}); }), login.c_str());
            QVERIFY2(failure_of([&] { ivan.call(api::MakeSignInCode{id_of(login)}); }), login.c_str());
            QVERIFY2(failure_of([&] { ivan.call(api::RevokeTokens{id_of(login)}); }), login.c_str());
        }
        const api::FirstCodes sheet = ivan.call(api::MakeFirstCodes{course_of("ivan")});
        QCOMPARE(sheet.codes.size(), 1U);
        QCOMPARE(sheet.codes[0].person.login, "cy");
        QCOMPARE(sheet.withheld.size(), 4U);
        QVERIFY(!mentions(to_json(admin().call(api::GetLab{})), "Renamed"));
        QCOMPARE(lab_->admin_person().role, Role::admin);

        as("ana").call(api::RecordRun{"later", "b.cu"});
        QCOMPARE(ivan.call(api::ListRuns{}).runs.at(0).program, "b.cu");
        VERIFY_REFUSED(forbidden, "Ask an admin", as("ines").call(api::ResetPassword{id_of("ana")}));
        admin().call(api::PlaceStudent{course_of("ivan"), id_of("guest")});
        QCOMPARE(ivan.call(api::ResetPassword{id_of("guest")}).person.login, "guest");
    }

    void a_first_code_sets_a_password_once() {
        const api::MakeFirstCodes print{course_of("ines")};
        const std::string code = as("ines").call(print).codes.at(0).code;
        QCOMPARE(logins(as("ines").call(print).unused), "ana ben");
        VERIFY_REFUSED(not_signed_in, "is wrong", nobody().call(api::SignInWithPassword{"ana", ""}));
        VERIFY_REFUSED(not_signed_in, "is wrong",
                       nobody().call(api::SignInWithFirstCode{"ben", code, password}));
        VERIFY_REFUSED(not_signed_in, "is wrong",
                       nobody().call(api::SignInWithFirstCode{"who", code, password}));
        VERIFY_REFUSED(bad_input, "not a first code",
                       nobody().call(api::SignInWithFirstCode{"ana", "1234", password}));
        VERIFY_REFUSED(bad_input, "at least 8",
                       nobody().call(api::SignInWithFirstCode{"ana", code, "short"}));
        const QString sloppy =
            QString::fromStdString(code).toLower().replace('-', ' ').replace('0', 'o').replace('1', 'l');
        const api::SignedIn first =
            nobody().call(api::SignInWithFirstCode{"ANA", sloppy.toStdString(), password});
        VERIFY_REFUSED(not_signed_in, "already used",
                       nobody().call(api::SignInWithFirstCode{"ana", code, password}));
        QCOMPARE(as("ines").call(api::MakeFirstCodes{print.id, {}, true}).codes.size(), 1U);

        const Timestamp now = with_token(first.token).call(api::WhoAmI{}).now;
        QCOMPARE(std::lround((first.expires - now) / 3600), 12);
        const api::SignedIn kept = nobody().call(api::SignInWithPassword{"ana", password, true});
        QCOMPARE(std::lround((kept.expires - now) / 86400), 30);

        const std::string audit = to_json(admin().call(api::GetAuditLog{}));
        QVERIFY(mentions(audit, "GPU: 0 kept; added ana ben") && mentions(audit, "password.choose"));
        lab_->hub().stop();
        const std::string file = read_file(lab_->admin_home().service_folder("hub") / "hub.sqlite").value();
        QVERIFY(mentions(file, "$argon2id$"));
        for (const std::string& secret : {password, code, first.token}) {
            QVERIFY(!mentions(file + lab_->logs(), secret));
        }
    }

    void a_change_or_a_reset_ends_other_sign_ins() {
        choose_password("ana");
        HubClient other = with_token(nobody().call(api::SignInWithPassword{"ana", password}).token);
        VERIFY_REFUSED(forbidden, "current password is wrong",
                       other.call(api::ChangePassword{"", "another one"}));
        other.call(api::ChangePassword{password, "another one"});
        VERIFY_REFUSED(not_signed_in, "revoked", as("ana").call(api::WhoAmI{}));
        QVERIFY(other.call(api::WhoAmI{}).has_password);
        VERIFY_REFUSED(not_signed_in, "is wrong", nobody().call(api::SignInWithPassword{"ana", password}));

        as("ines").call(api::ResetPassword{id_of("ana")});
        VERIFY_REFUSED(not_signed_in, "revoked", other.call(api::WhoAmI{}));
        VERIFY_REFUSED(not_signed_in, "is wrong",
                       nobody().call(api::SignInWithPassword{"ana", "another one"}));
        as("ines").call(api::ChangePassword{.password = password});
        QCOMPARE(nobody().call(api::SignInWithPassword{"ines", password}).person.role, Role::instructor);
    }

    void wrong_guesses_lock_nobody_else_out() {
        choose_password("ana");
        choose_password("ben");
        PlayedMachine first(*lab_, MachineKind::pc, "pc-1");
        PlayedMachine second(*lab_, MachineKind::pc, "pc-2");
        const api::SignInWithPassword guess{"ana", "not her password", false, first.voucher(300)};
        std::vector<std::future<Cause>> answers(8);
        for (auto& answer : answers) {
            answer = std::async(std::launch::async,
                                [&] { return failure_of([&] { nobody().call(guess); }).value().cause(); });
        }
        QCOMPARE(
            std::ranges::count_if(answers, [](auto& answer) { return answer.get() == Cause::not_signed_in; }),
            5);
        VERIFY_REFUSED(forbidden, "Try again in", nobody().call(guess));
        QCOMPARE(nobody().call(api::SignInWithPassword{"ben", password, false, first.voucher()}).person.login,
                 "ben");
        QCOMPARE(
            nobody().call(api::SignInWithPassword{"ana", password, false, second.voucher()}).person.login,
            "ana");
        choose_password("ana");
        VERIFY_REFUSED(not_signed_in, "is wrong", nobody().call(guess));
    }

    void events_stay_within_reach_and_end_with_the_token() {
        choose_password("ana");
        const Watcher ines(lab_->home("ines"));
        const Watcher ivan(lab_->home("ivan"));
        QVERIFY(eventually([&] { return ines.runs == 1 && ivan.runs == 1; }));
        as("ana").call(api::RecordRun{"key", "a.cu"});
        QVERIFY(eventually([&] { return ines.runs == 2; }));
        as("ines").call(api::SignOut{});
        admin().call(api::AddPerson{"dee"});
        QVERIFY(eventually([&] { return ines.ended && ivan.labs == 2; }));
        QCOMPARE(ines.labs.load(), 1);
        QCOMPARE(ivan.runs.load(), 1);
    }

    void the_hubs_own_home_is_never_locked_out() {
        const Person root = lab_->admin_person();
        admin().call(api::ResetPassword{root.id});
        admin().call(api::RevokeTokens{root.id});
        VERIFY_REFUSED(forbidden, "stays signed in", admin().call(api::SignOut{}));
        QCOMPARE(lab_->admin_person().id, root.id);

        remove_sign_in(lab_->admin_home());
        QVERIFY(eventually([&] { return read_sign_in(lab_->admin_home()).has_value(); }));
        QCOMPARE(TestLab::client(lab_->admin_home()).call(api::WhoAmI{}).person.id, root.id);
        VERIFY_REFUSED(not_signed_in, "revoked", admin().call(api::WhoAmI{}));
    }
};

QTEST_APPLESS_MAIN(HubPeopleTest)
#include "hub_people_test.moc"

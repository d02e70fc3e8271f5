#include "../coursework/doubling.hpp"
#include "../played_machines.hpp"
#include "commands.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "tests/support/refusal/refusal.hpp"

using namespace warproom;

/// student1 and student2 take GPU 1, which ends. student2 and student3 take Thesis, which goes on.
class TermTest : public QObject {
    Q_OBJECT

    std::string archive() {
        return ask(lab_->admin_home(), {"term", "archive", "2026 autumn", "--keep", "thesis", "--yes"});
    }

    HubClient sign_in(const std::string& login) const {
        HubClient client(lab_->address(), "");
        client.set_patience(test_patience);
        return {lab_->address(), client.call(api::SignInWithPassword{login, "a long password"}).token};
    }

    std::optional<TestLab> lab_;
    std::optional<TestCourse> ending_;
    std::optional<TestCourse> lasting_;
    ReleaseId release_{};
    SubmissionId submission_{};

private slots:
    void init() {
        HubClient& admin = lab_.emplace().admin();
        ending_.emplace(*lab_, "GPU 1", 2);
        lasting_.emplace(*lab_, "Thesis", 1, 3);
        admin.call(api::PlaceStudent{lasting_->id, ending_->people[1]});
        const PlayedMachine server(*lab_, MachineKind::server, "north");
        const DeviceId gpu = lab_->device("north/gpu0").id;
        admin.call(api::Assign{.device = gpu, .course = ending_->id, .weekly = WeeklyTime{1, 0, 60}});
        admin.call(api::Assign{.person = ending_->people[0], .device = gpu});
        admin.call(api::Assign{.person = lasting_->people[0], .device = gpu});
        admin.call(api::DrainDevice{gpu, true});
        release_ = ending_->release(doubling_exercise());
        lasting_->release(doubling_exercise("triple"));
        submission_ =
            ending_->student(0).call(api::Submit{release_, "key", {{"main.c", "mine"}}}).submission.id;
        ending_->teacher().call(api::OverrideMark{release_, ending_->people[0], 3, "Good"});
        for (const std::size_t index : {0, 1}) {
            ending_->student(index).call(api::RecordRun{.key = "old", .program = "old.cu"});
        }
    }

    void nothing_changes_without_a_yes() {
        const Home& admin = lab_->admin_home();
        VERIFY_SAYS("Would close 3 students' accounts, and remove 3 assignments",
                    ask(admin, {"term", "archive", "T", "--dry-run"}));
        VERIFY_SAYS("add --yes", complaint(admin, {"term", "archive", "T"}));
        VERIFY_SAYS("no course 'GPU 2'",
                    complaint(admin, {"term", "archive", "T", "--keep", "GPU 2", "--yes"}));
        VERIFY_SAYS("cannot be a term's name", complaint(admin, {"term", "archive", "two\nlines", "--yes"}));
        lab_->admin().call(api::SaveCourse{"Thesis (T)"});
        VERIFY_SAYS("another course's name", complaint(admin, {"term", "archive", "T", "--yes"}));
        VERIFY_SAYS("No term is archived", [&] {
            const Captured run = TestLab::warproom(admin, {"term"});
            return run.output + run.errors;
        }());
        QCOMPARE(ending_->student(0).call(api::ListMyExercises{}).exercises.at(0).course, "GPU 1");
        QCOMPARE(lab_->admin().call(api::GetLab{}).assignments.size(), 3U);
    }

    void the_old_term_clutters_and_grants_nothing() {
        ending_->student(0).call(api::ChangePassword{.password = "a long password"});
        VERIFY_SAYS("Closed 1 student's account, and removed 2 assignments", archive());
        HubClient& admin = lab_->admin();
        const api::Lab lab = admin.call(api::GetLab{});
        QCOMPARE(std::ranges::count(lab.people, "student1", &Person::login), 0);
        QCOMPARE(lab.people.size(), 5U);
        QCOMPARE(lab.assignments.size(), 1U);
        QCOMPARE(admin.call(api::ListCourses{}).courses.size(), 1U);
        QCOMPARE(admin.call(api::ListReleases{}).releases.size(), 1U);

        VERIFY_REFUSED(not_signed_in, "revoked", ending_->student(0).call(api::WhoAmI{}));
        VERIFY_REFUSED(forbidden, "ended with the term '2026 autumn'", sign_in("student1"));
        HubClient student = ending_->student(1);
        QCOMPARE(student.call(api::ListMyExercises{}).exercises.size(), 1U);
        VERIFY_REFUSED(not_found, "no release",
                       student.call(api::Submit{release_, "late", {{"main.c", ""}}}));

        HubClient teacher = ending_->teacher();
        QCOMPARE(teacher.call(api::GetLab{}).people.size(), 1U);
        VERIFY_REFUSED(not_found, "no person", teacher.call(api::ResetPassword{ending_->people[1]}));
        VERIFY_REFUSED(conflict, "is archived", teacher.call(api::MakeFirstCodes{ending_->id}));
        VERIFY_REFUSED(conflict, "is archived", ending_->release(doubling_exercise("other")));
        VERIFY_REFUSED(conflict, "is archived",
                       teacher.call(api::ImportRoster{"GPU 1 (2026 autumn)", {{"N", "student9"}}}));
        VERIFY_REFUSED(conflict, "is archived", teacher.call(api::SetTerms{release_, {Terms{}}}));
        VERIFY_REFUSED(conflict, "is archived", admin.call(api::RemoveCourse{ending_->id}));
        lasting_->teacher().call(api::ResetPassword{ending_->people[1]}); // now theirs alone
        VERIFY_REFUSED(conflict, "archived already", admin.call(api::ArchiveTerm{"2026 AUTUMN"}));

        VERIFY_REFUSED(conflict, "term recall student1", admin.call(api::AddPerson{"student1"}));
        ask(lab_->admin_home(), {"term", "recall", "student1"});
        QVERIFY(sign_in("student1").call(api::ListMyExercises{}).exercises.empty());
    }

    void its_marks_and_statistics_stay_readable_beside_the_next_terms() {
        ending_->student(0).call(api::ChangePassword{.password = "a long password"});
        archive();
        const Home& home = ending_->teacher_home;
        HubClient teacher = ending_->teacher();
        QVERIFY(
            teacher.call(api::ImportRoster{"GPU 1", {{"One", "student1"}, {"Nine", "student9"}}}).new_course);
        const CourseId next = teacher.call(api::ListCourses{}).courses.at(0).id;
        teacher.call(api::ReleaseExercise{next, doubling_exercise(), {Terms{}}});
        HubClient repeater = sign_in("student1");
        QCOMPARE(repeater.call(api::ListMyExercises{}).exercises.at(0).mark.attempts, 0);
        repeater.call(api::RecordRun{.key = "new", .program = "new.cu"});

        VERIFY_SAYS("'GPU 1'", ask(home, {"term", "list"}));
        VERIFY_SAYS("student9", ask(home, {"marks", "show", "double"}));
        const std::string marks =
            ask(home, {"marks", "show", "double", "--term", "2026 Autumn", "--course", "GPU 1"});
        QVERIFY2(mentions(marks, "student2") && !mentions(marks, "student9"), marks.c_str());
        QCOMPARE(teacher.call(api::GetGrid{release_}).rows.at(0).mark.overridden->points, 3.0);
        QCOMPARE(teacher.call(api::OpenSubmission{submission_}).files.at("main.c"), "mine");
        VERIFY_SAYS("not released",
                    complaint(lasting_->teacher_home, {"marks", "show", "double", "--term", "2026 autumn"}));

        const auto runs_in = [](const Home& viewer, std::vector<std::string> filter) {
            filter.insert(filter.begin(), {"stats", "--json"});
            const std::string json = ask(viewer, filter);
            return std::stoi(json.substr(json.find("\"runs\":") + 7));
        };
        for (const Home& viewer : {home, lab_->admin_home()}) {
            QCOMPARE(runs_in(viewer, {"--term", "2026 autumn"}), 2);
            QCOMPARE(runs_in(viewer, {"--term", "2026 autumn", "--course", "GPU 1", "--to", "2099-01-01"}),
                     2);
            QCOMPARE(runs_in(viewer, {"--course", "GPU 1"}), 1);
        }
        // What a former student does now is no longer this instructor's to see.
        ending_->student(1).call(api::RecordRun{.key = "new", .program = "new.cu"});
        QCOMPARE(runs_in(home, {}), 3);
        QCOMPARE(runs_in(lab_->admin_home(), {}), 4);
    }

    void an_archived_students_data_can_be_exported_and_erased() {
        archive();
        VERIFY_SAYS("GPU 1 (2026 autumn)", ask(lab_->admin_home(), {"stats", "export", "student1"}));
        ask(lab_->admin_home(), {"stats", "erase", "student1", "--yes"});
        QCOMPARE(ending_->teacher().call(api::GetGrid{release_}).rows.size(), 1U);
        QCOMPARE(lab_->admin().call(api::ListTerms{}).terms.at(0).submissions, 0);
    }
};

QTEST_GUILESS_MAIN(TermTest)
#include "term_test.moc"

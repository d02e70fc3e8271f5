// The routes of coursework, on a hub with no node: nothing is marked here.

#include "../route_roles.hpp"
#include "core/protocol/coursework/json_fields.hpp"
#include "core/store/coursework/coursework_store.hpp"
#include "doubling.hpp"

using namespace warproom;

namespace {

constexpr RouteRoles admitted[] = {{"POST /v1/my-exercises", "sia"},
                                   {"POST /v1/releases/{id}/handout", "sia"},
                                   {"POST /v1/releases/{id}/work", "sia"},
                                   {"POST /v1/releases/{id}/save", "sia"},
                                   {"POST /v1/releases/{id}/checked", "sia"},
                                   {"POST /v1/releases/{id}/submit", "sia"},
                                   {"POST /v1/releases/{id}/attempts", "sia"},
                                   {"POST /v1/submissions/{id}/open", "sia"},
                                   {"GET /v1/releases", "ia"},
                                   {"POST /v1/releases", "ia"},
                                   {"POST /v1/releases/{id}/terms", "ia"},
                                   {"POST /v1/releases/{id}/extend", "ia"},
                                   {"GET /v1/releases/{id}/marks", "ia"},
                                   {"POST /v1/releases/{id}/remark", "ia"},
                                   {"POST /v1/releases/{id}/override", "ia"}};

Files work(const std::string& text = "mine") {
    return {{"main.c", text}};
}

} // namespace

class HubCourseworkTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        course_.emplace(lab_.emplace(), "CUDA", 2);
        now_ = lab_->admin().call(api::WhoAmI{}).now;
    }

    void every_route_checks_the_role() {
        verify_roles(*lab_, {WARPROOM_COURSEWORK_REQUESTS(WARPROOM_ROUTE_OF)}, admitted);
    }

    void a_release_reaches_only_its_sections_and_instructors() {
        const ReleaseId id = course_->release(doubling_exercise(), {{"A"}});
        const api::Handout handout = student().call(api::GetHandout{id});
        for (const auto& [path, content] : handout.files) {
            QVERIFY2(!mentions(content, "xyzzy") && !mentions(content, "86438") &&
                         content != doubling_program(""),
                     path.c_str());
        }
        const SubmissionId handed = student().call(api::Submit{id, "k", work()}).submission.id;

        const TestCourse other(*lab_, "Other", 1, 3);
        for (const Home& home : {course_->homes[1], other.homes[0], other.teacher_home}) {
            HubClient outsider = TestLab::client(home);
            QVERIFY(outsider.call(api::ListMyExercises{}).exercises.empty());
            VERIFY_REFUSED(not_found, "no release", outsider.call(api::GetHandout{id}));
            VERIFY_REFUSED(not_found, "no release", outsider.call(api::Submit{id, "k", work()}));
            VERIFY_REFUSED(not_found, "no release", outsider.call(api::ListAttempts{id, course_->people[0]}));
            VERIFY_REFUSED(not_found, "no submission", outsider.call(api::OpenSubmission{handed}));
        }
        VERIFY_REFUSED(not_found, "no release", other.teacher().call(api::GetGrid{id}));
        VERIFY_REFUSED(not_found, "no release", other.teacher().call(api::SetTerms{id}));
        VERIFY_REFUSED(not_found, "no release", other.teacher().call(api::Remark{id}));
        VERIFY_REFUSED(not_found, "no course", other.teacher().call(api::ReleaseExercise{course_->id}));
        VERIFY_REFUSED(not_found, "nobody", teacher().call(api::OverrideMark{id, other.people[0], 1, "why"}));
        VERIFY_REFUSED(not_found, "no release", student().call(api::ListAttempts{id, course_->people[1]}));
        QCOMPARE(teacher().call(api::OpenSubmission{handed}).files, work());

        QVERIFY(teacher().call(api::SetTerms{id}).withdrawn);
        QVERIFY(student().call(api::ListMyExercises{}).exercises.empty());
        QCOMPARE(teacher().call(api::GetGrid{id}).rows.at(0).mark.attempts, 1);
    }

    void only_a_change_makes_a_version() {
        Files files = doubling_exercise();
        const ReleaseId id = course_->release(files);
        QCOMPARE(course_->release(files), id);
        QCOMPARE(student().call(api::GetHandout{id}).version, 1);
        files["given/large.bin"] = std::string(9 << 20, '\xfe');
        QCOMPARE(course_->release(files), id);
        const api::Handout second = student().call(api::GetHandout{id});
        QCOMPARE(second.version, 2);
        QVERIFY(second.files.at("large.bin") == files["given/large.bin"]);
        VERIFY_REFUSED(not_signed_in, "",
                       HubClient(lab_->address(), "").call(api::ReleaseExercise{{}, files}));
    }

    void times_decide_what_is_taken() {
        const ReleaseId id = course_->release(doubling_exercise(), {{.opens = now_ + 3600}});
        VERIFY_REFUSED(forbidden, " UTC. Come back then", student().call(api::GetHandout{id}));
        teacher().call(api::SetTerms{id, {{.due = now_ - 100'000, .late_percent = 10}}});
        QCOMPARE(student().call(api::Submit{id, "k", work()}).submission.penalty_percent, 20);

        teacher().call(api::SetTerms{id, {{.due = now_ - 10, .closes = now_ - 10, .late_percent = 10}}});
        QCOMPARE(student().call(api::Submit{id, "k", work()}).submission.penalty_percent, 10);
        VERIFY_REFUSED(forbidden, "closed on", student().call(api::Submit{id, "next", work("more")}));
        VERIFY_REFUSED(bad_input, "no extension",
                       teacher().call(api::Extend{id, course_->people[0], now_ - 20}));
        teacher().call(api::Extend{id, course_->people[0], now_ + 3600});
        QCOMPARE(student().call(api::Submit{id, "next", work("more")}).submission.attempt, 2);
        QCOMPARE(student().call(api::ListAttempts{id}).submissions.at(0).penalty_percent, 0);
        VERIFY_REFUSED(forbidden, "closed on", course_->student(1).call(api::Submit{id, "k", work()}));
    }

    void an_exam_is_on_its_pcs_and_hides_earlier_work() {
        PlayedMachine listed(*lab_, MachineKind::pc, "pc1");
        PlayedMachine unlisted(*lab_, MachineKind::pc, "pc2");
        const ReleaseId homework = course_->release(doubling_exercise());
        const ReleaseId exam = course_->release(doubling_exercise("exam"));
        std::vector<SubmissionId> earlier;
        for (const ReleaseId id : {homework, exam}) {
            student().call(api::SaveWork{id, 0, work()});
            earlier.push_back(student().call(api::Submit{id, "k", work()}).submission.id);
        }
        const Timestamp start = listed.beat();
        teacher().call(api::SetTerms{exam, {{{}, start, start + 3600, {}, 0, {listed.enrolment.machine}}}});

        const std::string here = listed.voucher();
        for (const auto& voucher : {std::optional(unlisted.voucher()), std::optional<std::string>()}) {
            VERIFY_REFUSED(forbidden, "not one of its PCs", student().call(api::GetHandout{exam, voucher}));
            VERIFY_REFUSED(forbidden, "not one of its PCs",
                           student().call(api::Submit{exam, "x", work("x"), voucher}));
            VERIFY_REFUSED(forbidden, "while you sit an exam",
                           student().call(api::GetWork{homework, {}, voucher}));
        }
        VERIFY_REFUSED(forbidden, "while you sit", student().call(api::GetWork{homework, {}, here}));
        VERIFY_REFUSED(forbidden, "while you sit", student().call(api::ListAttempts{homework, {}, here}));
        VERIFY_REFUSED(forbidden, "while you sit", student().call(api::OpenSubmission{earlier[0], here}));
        VERIFY_REFUSED(not_found, "no submission", student().call(api::OpenSubmission{earlier[1], here}));
        VERIFY_REFUSED(not_found, "no revision 1", student().call(api::GetWork{exam, 1, here}));
        QVERIFY(student().call(api::GetWork{exam, {}, here}).files.empty());
        student().call(api::SaveWork{exam, 0, work("exam"), here});
        QCOMPARE(student().call(api::GetWork{exam, {}, here}).files, work("exam"));
        QCOMPARE(student().call(api::Submit{exam, "x", work("exam"), here}).submission.machine, "pc1");

        teacher().call(api::SetTerms{exam, {{{}, start, listed.beat(), {}, 0, {listed.enrolment.machine}}}});
        QCOMPARE(student().call(api::GetWork{homework}).files, work());
        QCOMPARE(student().call(api::OpenSubmission{earlier[0]}).files, work());
    }

    void a_receipt_outlasts_the_hub_and_a_retry_adds_nothing() {
        const ReleaseId id = course_->release(doubling_exercise());
        const Files files{{"main.c", "a"},
                          {"data/bytes", std::string("\0\xff", 2) + std::string(1 << 20, 'x')}};
        const Submission first = student().call(api::Submit{id, "k", files}).submission;
        lab_->hub().kill();
        lab_->hub().start();
        QVERIFY(student().call(api::OpenSubmission{first.id}).files == files);
        QVERIFY(student().call(api::Submit{id, "another key", files}).repeated);
        QCOMPARE(student().call(api::Submit{id, "second", work()}).submission.attempt, 2);
        QCOMPARE(student().call(api::Submit{id, "k", files}).submission.id, first.id);
        VERIFY_REFUSED(bad_input, "Other files", student().call(api::Submit{id, "k", work("else")}));

        api::Attempts attempts;
        QVERIFY(eventually([&] {
            attempts = student().call(api::ListAttempts{id});
            return attempts.submissions.at(0).delay.has_value();
        }));
        QVERIFY(mentions(*attempts.submissions[0].delay, "No device that can mark it"));
        QCOMPARE(attempts.mark.unmarked, 2);
        QVERIFY(!attempts.mark.points);
    }

    void bad_input_is_refused_with_the_reason() {
        const ReleaseId id = course_->release(doubling_exercise());
        const auto submit = [&](const std::string& path, const std::string& content) {
            student().call(api::Submit{id, "k", {{"main.c", ""}, {path, content}}});
        };
        for (const char* path : {"../out", "/etc/out", "a/../../out", "a\\b", "a\nb", ""}) {
            VERIFY_REFUSED(bad_input, "leaves the folder", submit(path, ""));
        }
        VERIFY_REFUSED(bad_input, "begins with a dot", submit(".reference/main.c", ""));
        VERIFY_REFUSED(bad_input, "both a file and a folder", submit("main.c/x", ""));
        VERIFY_REFUSED(bad_input, "at most 2 MiB. Its largest file is big",
                       submit("big", std::string((2 << 20) + 1, ' ')));
        VERIFY_REFUSED(bad_input, "larger than", submit("big", std::string(4 << 20, ' ')));
        VERIFY_REFUSED(bad_input, "has no main.c", student().call(api::Submit{id, "k", {{"mian.c", ""}}}));
        VERIFY_REFUSED(conflict, "saved from another", student().call(api::SaveWork{id, 3, work()}));
        QVERIFY(student().call(api::ListAttempts{id}).submissions.empty());

        Files wrong = doubling_exercise();
        wrong["exercise.toml"] += "pionts = 1\n";
        VERIFY_REFUSED(bad_input, "line 15: a test has no key 'pionts'", course_->release(wrong));
        VERIFY_REFUSED(bad_input, "no section 'C'. It has 'A', 'B'",
                       teacher().call(api::SetTerms{id, {{"C"}}}));
        VERIFY_REFUSED(bad_input, "due before it opens", teacher().call(api::SetTerms{id, {{{}, 2, 1}}}));
        VERIFY_REFUSED(not_found, "no lab PC",
                       teacher().call(api::SetTerms{id, {{{}, 1, 2, {}, 0, {MachineId{9}}}}}));
        VERIFY_REFUSED(bad_input, "needs a comment",
                       teacher().call(api::OverrideMark{id, course_->people[0], 1, " "}));
        VERIFY_REFUSED(bad_input, "from 0 to 4",
                       teacher().call(api::OverrideMark{id, course_->people[0], 5, "why"}));
    }

    void an_instructors_acts_are_audited() {
        const ReleaseId id = course_->release(doubling_exercise());
        teacher().call(api::SetTerms{id, {{.due = now_}}});
        teacher().call(api::Extend{id, course_->people[0], now_ + 60});
        teacher().call(api::Remark{id});
        teacher().call(api::OverrideMark{id, course_->people[0], 2.5, "Shown in class."});
        QCOMPARE(student().call(api::ListAttempts{id}).mark.overridden->comment, "Shown in class.");
        teacher().call(api::SetTerms{id});
        std::string acts;
        for (const AuditEntry& entry : lab_->admin().call(api::GetAuditLog{6}).entries) {
            acts += entry.person == "teacher1" ? entry.action + " " : "";
        }
        QCOMPARE(
            acts,
            "exercise.release exercise.terms exercise.extend marks.remark marks.override exercise.withdraw ");
    }

    void one_persons_work_is_exported_and_erased() {
        const ReleaseId id = course_->release(doubling_exercise());
        for (const std::size_t index : {0, 1}) {
            course_->student(index).call(api::SaveWork{id, 0, work("saved")});
            course_->student(index).call(api::ReportCheck{id, "", {{"one", Verdict::passed}}});
            course_->student(index).call(api::Submit{id, "k", work()});
        }
        // Neither a course's removal nor a person's takes a submission with it.
        lab_->admin().call(api::RemoveCourse{course_->id});
        lab_->admin().call(api::RemovePerson{course_->people[0]});
        QCOMPARE(lab_->admin().call(api::GetGrid{id}).rows.size(), 1);
        lab_->hub().stop();

        Store store(lab_->admin_home().service_folder("hub") / "hub.sqlite");
        CourseworkStore coursework(store);
        const auto exported = [&](std::size_t index) {
            return from_json<api::PersonalCoursework>(coursework.export_person(course_->people[index]))
                .exercises;
        };
        QCOMPARE(exported(0).at(0).submissions.at(0).files, work());
        QCOMPARE(exported(0).at(0).saved.at(0).files, work("saved"));
        coursework.erase_person(course_->people[0]);
        QVERIFY(exported(0).empty());
        QVERIFY(exported(1).at(0).checked);
    }

private:
    HubClient teacher() const { return course_->teacher(); }
    HubClient student() const { return course_->student(0); }

    std::optional<TestLab> lab_;
    std::optional<TestCourse> course_;
    Timestamp now_ = 0;
};

QTEST_GUILESS_MAIN(HubCourseworkTest)
#include "hub_coursework_test.moc"

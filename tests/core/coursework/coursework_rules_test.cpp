// Terms, marks and gradebooks, as pure functions.

#include "core/formats/gradebook.hpp"
#include "core/formats/sheet_text.hpp"
#include "core/formats/text_encoding.hpp"
#include "core/home/files.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

using namespace warproom;

namespace {

constexpr double day = 24 * 3600;
constexpr PersonId student{1};

Submission attempt(int id, Timestamp time, double points) {
    return {
        .id = SubmissionId{id}, .time = time, .state = MarkingState::marked, .points = points, .possible = 8};
}

MarkRow marked(int id, const std::string& login, std::optional<double> points) {
    return {.person = {PersonId{id}, login},
            .email = login + "@example.edu",
            .student_id = "00" + std::to_string(12000 + id),
            .mark = {points, 8}};
}

FilledGradebook fill(const std::string& bytes, const GradebookChoice& choice = {}) {
    return fill_gradebook(bytes, {.exercise = "lab-1", .title = "Scale and add", .possible = 8},
                          {marked(1, "student1", 7), marked(2, "student2", 0), marked(3, "student3", {})},
                          choice);
}

} // namespace

class CourseworkRulesTest : public QObject {
    Q_OBJECT

private slots:
    void deadlines_are_by_the_labs_clock() {
        const std::string zone = "Europe/Madrid";
        const auto read = [&](const char* text) { return parse_deadline(text, zone, DayEdge::end); };
        QCOMPARE(std::int64_t(read("2027-02-05 17:00")), 1'801'843'200);
        for (const char* same : {"2027-02-05T16:00:00.000Z", " 2027/2/5  17:00 ", "2027-02-05 11:00-05:00"}) {
            QCOMPARE(std::int64_t(read(same)), 1'801'843'200);
        }
        QCOMPARE(format_deadline(read("2027-07-05"), zone), "Mon 5 Jul 2027 23:59 CEST");
        QCOMPARE(format_deadline(parse_deadline("2027-07-05", zone, DayEdge::start), "UTC"),
                 "Sun 4 Jul 2027 22:00 UTC");
        for (const char* wrong :
             {"05/02/2027", "2027-02-30", "2027-02-05 5pm", "2027-02-05 5:00 pm", "2027-13-01", ""}) {
            VERIFY_REFUSED(bad_input, "year first", read(wrong));
        }
        VERIFY_REFUSED(bad_input, "skip it", read("2027-03-28 02:30"));
        VERIFY_REFUSED(bad_input, "show it twice", read("2027-10-31 02:30"));
    }

    void a_section_and_an_extension_make_the_terms() {
        Release release{.terms = {{"A", 0, 100, 200}}};
        QVERIFY(!terms_for(release, student, "B"));
        release.terms.push_back({.due = 300});
        QCOMPARE(terms_for(release, student, "B")->due, 300);
        release.extensions = {{student, 250}};
        QCOMPARE(terms_for(release, student, "A")->closes, 250);
        QCOMPARE(terms_for(release, student, "B")->due, 300);
        QCOMPARE(terms_for(release, PersonId{2}, "A")->due, 100);
    }

    void an_exam_stays_in_its_room_until_everyone_has_sat_it() {
        const MachineId pc{7};
        const Release release{.terms = {{"A", 100, 200, {}, 0, {pc}}, {"B", 300, 400, {}, 0, {pc}}}};
        const Terms own = *terms_for(release, student, "A");
        const auto access = [&](std::optional<MachineId> at, Timestamp now) {
            return access_to(release, own, at, is_sitting(own, now), now);
        };
        QCOMPARE(access(pc, 99), Access::not_yet);
        QCOMPARE(access(pc, 200), Access::open);
        QCOMPARE(access(MachineId{8}, 150), Access::other_pc);
        QCOMPARE(access(pc, 201), Access::closed);
        QCOMPARE(access({}, 350), Access::other_pc);
        QCOMPARE(access({}, 401), Access::closed);
    }

    void the_best_attempt_after_its_penalty_counts() {
        const Release release{.possible = 8};
        std::vector attempts{attempt(1, 1000, 6), attempt(2, 1001, 8), attempt(3, 1001 + 20 * day, 8)};
        const auto mark = [&](Timestamp due, double percent) {
            return settle_mark(release, Terms{.due = due, .late_percent = percent}, attempts, {});
        };
        QCOMPARE(mark(1000, 10).points, 7.2);
        QCOMPARE(attempts[0].days_late, 0);
        QCOMPARE(attempts[2].penalty_percent, 100);
        QCOMPARE(mark(1000, 50).best, SubmissionId{1});
        QCOMPARE(mark(1001, 50).points, 8);
        QCOMPARE(settle_mark(release, {}, attempts, Override{3}).points, 3);

        attempts = {{.state = MarkingState::waiting}};
        QVERIFY(!mark(0, 10).points);
        QCOMPARE(mark(0, 10).unmarked, 1);
    }

    void errors_are_grouped_by_what_went_wrong() {
        const std::string nvcc =
            "add.cu(3): warning #177-D: unused\nadd.cu(12): error: identifier \"n\" is undefined\n";
        const auto clang =
            diagnostics_in("In file included from main.cu:1:\n./a b.cu:4:9: error: expected ';'\n");
        QCOMPARE(clang.size(), 1);
        QVERIFY(clang[0].file == "a b.cu" && clang[0].line == 4 && clang[0].column == 9);
        QCOMPARE(diagnostics_in(nvcc).at(1).line, 12);

        const Outline broken = outline_of(0, nvcc, {{"one", Verdict::compile_error}});
        const Outline hangs = outline_of(0, "", {{"one", Verdict::passed}, {"two", Verdict::time_limit}});
        const auto errors = common_errors({{"student1", hangs}, {"student2", broken}, {"student3", broken}});
        QCOMPARE(errors.size(), 2);
        QCOMPARE(errors[0].text, "Does not compile: identifier \"n\" is undefined");
        QCOMPARE(errors[0].logins.size(), 2);
        QCOMPARE(errors[1].test, "two");
    }

    void no_text_becomes_a_formula() {
        for (const std::string text : {"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "\uFF1DSUM(1)"}) {
            QVERIFY2(inert_text(text).starts_with('\''), text.c_str());
        }
        QCOMPARE(inert_text("a;=1"), "a;'=1");
        QCOMPARE(inert_text("x-y@example.edu"), "x-y@example.edu");
        QCOMPARE(csv_line({"a,b", "say \"c\"", ""}), "\"a,b\",\"say \"\"c\"\"\",\r\n");
    }

    void only_the_marks_of_a_gradebook_change() {
        const std::string top = "Student;ID;SIS Login ID;Section;Lab 1 (11);Lab 10 (12);Final Score\r\n"
                                "  Points Possible;;;;20,00;5,00;(read only)\r\n";
        const FilledGradebook canvas = fill(top + "One;1;STUDENT1;A;\"1,00\";;9\r\nTwo;2;student2;A\r\n\r\n"
                                                  "Three;3;student3;A;4,00;;\r\nNine;9;student9;A;;;");
        QCOMPARE(canvas.bytes, top + "One;1;STUDENT1;A;\"17,5\";;9\r\nTwo;2;student2;A;0\r\n\r\n"
                                     "Three;3;student3;A;4,00;;\r\nNine;9;student9;A;;;");
        QCOMPARE(canvas.not_in_course, std::vector<std::string>{"Nine"});

        const FilledGradebook excused = fill(top + "One;1;student1;A;EX;;9\n");
        QCOMPARE(excused.filled, 0);
        QCOMPARE(excused.not_in_file, std::vector<std::string>{"student2"});

        const auto blackboard = [](const std::string& mark) {
            return encode_text({"Student ID\tTotal [Total Pts: up to 9 Score] |1\tÑ [Total Pts: 4 Score] |2\n"
                                "12001\t\t" +
                                    mark + "\n",
                                "UTF-16LE", true});
        };
        QCOMPARE(fill(blackboard("Needs Grading")).bytes, blackboard("3.5"));
    }

    void a_doubtful_gradebook_is_refused() {
        const std::string two = "Email address,Quiz: A (Real),Quiz: B (Real),Course total (Real)\n"
                                "student1@example.edu,-,-,-\n";
        VERIFY_REFUSED(bad_input, "--column: 'Quiz: A (Real)', 'Quiz: B (Real)'.", fill(two));
        QVERIFY(fill(two, {"quiz b", 100}).bytes.ends_with(",-,87.5,-\n"));
        VERIFY_REFUSED(bad_input, "No single column", fill(two, {"Email address"}));
        VERIFY_REFUSED(bad_input, "--column: 'Phone'", fill("Login,Phone\nstudent1,555\n"));
        VERIFY_REFUSED(bad_input, "no column for marks", fill("Login,Name\nstudent1,One\n"));
        VERIFY_REFUSED(bad_input, "None of the exercise's students", fill("Login,Grade\nstudent9,\n"));
        VERIFY_REFUSED(bad_input, "Row 2 fits both", fill("Login,Student ID,Grade\nstudent1,0012002,\n"));
    }

    void fills_what_each_system_exports() {
        if (!std::filesystem::exists(SAMPLE_ROSTERS)) {
            QSKIP("The sample gradebooks are not beside this checkout.");
        }
        for (const char* name : {"blackboard_gradebook.csv", "blackboard_gradebook.xls",
                                 "canvas_gradebook.csv", "canvas_gradebook_semicolon.csv",
                                 "classroom_grades.csv", "moodle_grades.csv", "moodle_worksheet.csv"}) {
            const std::string bytes = *read_file(Path(SAMPLE_ROSTERS) / name);
            const bool says_worth = std::string_view(name) != "moodle_grades.csv";
            DecodedText expected = decode_text(bytes);
            const std::size_t at = std::min(expected.text.find("9.50"), expected.text.find("9,50"));
            expected.text.replace(at, 4, says_worth ? std::string("6") + expected.text[at + 1] + "25" : "5");
            QCOMPARE(
                fill_gradebook(bytes, {.title = "Lab 1", .possible = 8}, {marked(1, "jgarcia", 5)}, {}).bytes,
                encode_text(expected));
        }
    }
};

QTEST_GUILESS_MAIN(CourseworkRulesTest)
#include "coursework_rules_test.moc"

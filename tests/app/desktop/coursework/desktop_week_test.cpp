#include "app/desktop/teaching/grid_card.hpp"
#include "app/desktop/timeline/trace.hpp"
#include "core/home/installation.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDateTimeEdit>
#include <QDoubleSpinBox>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

#define ONLY_IN_FULL()                                                                                       \
    if (qEnvironmentVariableIsEmpty("WARPROOM_TEST_FULL"))                                                   \
    QSKIP("It runs with WARPROOM_TEST_FULL set.")

namespace {

constexpr const char* hog =
    "#include <unistd.h>\nint main() { void* memory; cudaMalloc(&memory, 4); sleep(600); }";

constexpr const char* title = "Vector addition";

constexpr const char* gradebook = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (5501),Current Score\n"
                                  "    Points Possible,,,,,16.00,(read only)\n"
                                  "Student 1,11,s1,student1,A,,\n"
                                  "Student 2,12,s2,student2,A,,\n"
                                  "Student 3,13,s3,student3,B,,\n";

std::string kernel_with(const std::string& statement) {
    return "__global__ void add(const float* a, const float* b, float* sum, int n) {\n"
           "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n    " +
           statement +
           "\n}\n\n"
           "void vector_add(const float* a, const float* b, float* sum, int n) {\n"
           "    add<<<(n + 255) / 256, 256>>>(a, b, sum, n);\n}\n";
}

} // namespace

/// One week of one class, in order, with a real hub, node, PCs and windows.
class DesktopWeekTest : public QObject {
    Q_OBJECT

    Path source_at(const char* pc) const {
        return *lab_.home(pc).root() / "work/student1/GPU-1/vector-add/vector_add.cu";
    }

    /// As their own editor would.
    void edit(const std::string& statement) { write_file(source_at("pc-1"), kernel_with(statement)); }

    QString check() {
        student_->click("check");
        WindowDriver::eventually([this] { return student_->visible("stop_check") == nullptr; });
        return student_->words("check_outcome");
    }

    void submit() {
        student_->click("submit");
        student_->save();
    }

    int line_of_first_finding() {
        QTest::keyClick(&student_->find("findings"), Qt::Key_Return);
        return student_->find<QPlainTextEdit>("code").textCursor().blockNumber() + 1;
    }

    QString grid_cell(const char* student, int column) { return teacher_->cell("grid", student, column); }

    void move_deadline(int days) {
        teacher_->click("edit_terms");
        auto& due = teacher_->find<QDateTimeEdit>("due");
        due.setDateTime(QDateTime::currentDateTimeUtc().addDays(days).addSecs(-3600));
    }

    TestLab lab_;
    std::optional<WindowDriver> teacher_;
    std::optional<WindowDriver> student_;
    QString first_code_;
    bool has_failed_ = false;

private slots:
    void initTestCase() {
        lab_.add_node("gpu1");
        lab_.add_agent("pc-1");
        lab_.add_agent("pc-2");
        lab_.assign(lab_.add_person("teacher1", lab_.home("desk"), Role::instructor), "gpu1/cpu");
        teacher_.emplace(lab_.home("desk"));
    }
    void init() { QVERIFY2(!has_failed_, "An earlier day of the week failed."); }
    void cleanup() { has_failed_ = QTest::currentTestFailed(); }

    void the_instructor_imports_a_roster() {
        write_file(lab_.folder() / "grades.csv", gradebook);
        teacher_->click("go_manage");
        teacher_->click("import_roster");
        teacher_->choose_file(text(lab_.folder() / "grades.csv"));
        teacher_->type("name", "GPU 1");
        teacher_->save();
        teacher_->click("make_codes");
        teacher_->save();
        first_code_ = teacher_->cell("first_codes", "student1", 2);
        teacher_->click("close");
        lab_.admin().call(api::Assign{.device = lab_.device("gpu1/cpu").id,
                                      .course = lab_.admin().call(api::ListCourses{}).courses.at(0).id});
    }

    void the_instructor_releases_to_one_section() {
        teacher_->click("go_class");
        teacher_->click("release");
        teacher_->choose("exercise", title);
        teacher_->find<QListWidget>("sections").item(0)->setCheckState(Qt::Checked);
        teacher_->find<QDoubleSpinBox>("penalty").setValue(25);
        teacher_->find<QCheckBox>("exam").click();
        teacher_->click("save");
        QCOMPARE(teacher_->words("error"), "Tick the PCs on which the exam is sat.");
        teacher_->find<QCheckBox>("opens_set").click();
        teacher_->find<QCheckBox>("exam").click();
        teacher_->save();
        QCOMPARE(teacher_->cell("releases", title, 1), "GPU 1: A");
        teacher_->click("open_release");
        QCOMPARE(grid_cell("Student 2", GridCard::state), "Nothing yet");
        QVERIFY(!teacher_->has_row("grid", "Student 3"));
    }

    void a_student_signs_in_and_runs_a_kernel() {
        WindowDriver& student = student_.emplace(lab_.home("pc-1"));
        student.click("use_first_code");
        student.type("your_login", "student1");
        student.type("first_code", first_code_);
        student.type("new_password", "warp and weft");
        student.type("repeated_password", "warp and weft");
        student.click("sign_in");
        QVERIFY(student.cell("exercises", title, 2).contains("23:59 UTC"));
        QTest::keyClick(student.window().focusWidget(), Qt::Key_Return);
        AWAIT(student.find<QTextEdit>("brief").toPlainText().contains("What to do"));
        student.click("run");
        AWAIT(student.words("outcome") != "Running");
        QVERIFY2(student.words("output").contains("unwritten"), qPrintable(student.words("output")));
        const QSize least = student.window().minimumSizeHint();
        QVERIFY2(least.width() <= 1280 && least.height() <= 660,
                 qPrintable(QString("%1 x %2").arg(least.width()).arg(least.height())));

        student.click("show_timeline");
        student.click("export_trace");
        student.choose_file(text(lab_.folder() / "trace.json"));
        const Trace trace =
            read_trace(QByteArray::fromStdString(read_file(lab_.folder() / "trace.json").value()));
        QVERIFY(std::ranges::count(trace.lanes.at(1).spans, "add", &Trace::Span::name) > 0);
        student.click("close");
        student.click("show_runs");
        AWAIT(student.has_row("my_runs", "gpu1/cpu"));
    }

    void the_student_fails_and_is_led_to_the_line() {
        QCOMPARE(check(), "Failed");
        QVERIFY(student_->words("difference").contains("unwritten"));
        AWAIT(grid_cell("Student 1", GridCard::first_test) == "Wrong output");
        submit();
        QVERIFY(student_->words("receipt").startsWith("Receipt 1"));
        AWAIT(student_->words("mark") == "Mark: 0 of 8");

        edit("sum[i] = a[i] + c[i];");
        QCOMPARE(check(), "Compile error");
        QCOMPARE(line_of_first_finding(), 3);
        AWAIT(teacher_->find<QListWidget>("common_errors").item(0)->text().contains("undeclared"));

        edit("sum[i] = a[i] + b[i];");
        student_->find<QCheckBox>("explain").click();
        student_->click("run");
        QCOMPARE(line_of_first_finding(), 3);
        QVERIFY2(student_->words("remark").contains("out of bounds"), qPrintable(student_->words("remark")));
        AWAIT(student_->words("outcome") == "Has mistakes");
        student_->find<QCheckBox>("explain").click();
    }

    void their_own_editor_and_terminal_open_in_the_folder() {
        const Path tool = lab_.folder() / "tool";
        const Path told = lab_.folder() / "told";
        write_file(tool, "#!/bin/sh\necho \"$@\" >> '" + told.string() + "'\n");
        std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
        student_->click("open_editor");
        student_->type("editor_command", text(tool) + " %f:%l");
        student_->save();
        AWAIT(read_file(told) == source_at("pc-1").string() + ":3\n");
        qputenv("TERMINAL", tool.c_str());
        student_->click("open_terminal");
        AWAIT(read_file(told).value().ends_with("/warproom shell\n"));
    }

    void the_student_fixes_it_and_submits() {
        student_->find<QPlainTextEdit>("code").insertPlainText("if (i < n)");
        QCOMPARE(check(), "Passed");
        submit();
        AWAIT(student_->words("mark") == "Mark: 8 of 8");
        QCOMPARE(student_->cell("tests", "whole-blocks (hidden)", 1), "Passed");
        AWAIT(grid_cell("Student 1", GridCard::mark) == "8 of 8");
    }

    void the_last_edit_follows_them_to_another_pc() {
        student_->find<QPlainTextEdit>("code").appendPlainText("// to do: time it");
        student_->click("sign_out");
        student_->find("your_login");
        WindowDriver& student = student_.emplace(lab_.home("pc-2"));
        student.type("your_login", "student1");
        student.type("password", "warp and weft");
        student.click("sign_in");
        student.click("open_exercise");
        student.click("show_code");
        AWAIT(student.words("code").contains("// to do: time it"));
        QVERIFY(read_file(source_at("pc-2")) == read_file(source_at("pc-1")));
    }

    void a_moved_deadline_and_an_extension_change_the_mark() {
        move_deadline(0);
        teacher_->save();
        AWAIT(grid_cell("Student 1", GridCard::mark) == "6 of 8");
        teacher_->select("grid", "Student 1");
        teacher_->click("extend");
        teacher_->save();
        AWAIT(grid_cell("Student 1", GridCard::mark) == "8 of 8");
    }

    void the_instructor_opens_remarks_and_overrides() {
        teacher_->click("open_submission");
        AWAIT(teacher_->words("code").contains("if (i < n)"));
        auto& attempts = teacher_->find<QComboBox>("attempts");
        teacher_->choose("attempts", attempts.itemText(0));
        AWAIT(teacher_->words("code").contains("TODO"));
        QCOMPARE(teacher_->cell("tests", "eight", 1), "Wrong output");
        teacher_->click("close");
        teacher_->click("remark");
        teacher_->save();
        HubClient hub = TestLab::client(lab_.home("desk"));
        QTRY_COMPARE_WITH_TIMEOUT(hub.call(api::OpenSubmission{SubmissionId{2}}).submission.times_marked, 2,
                                  120'000);

        teacher_->click("override");
        teacher_->find<QDoubleSpinBox>("points").setValue(7.5);
        teacher_->type("comment", "Check the launch for errors");
        teacher_->save();
        student_->click("show_submissions");
        AWAIT(student_->words("mark") == "Mark: 7.5 of 8");
        QVERIFY(student_->words("mark_reason").endsWith("Check the launch for errors"));
    }

    void the_instructor_fills_in_the_gradebook() {
        teacher_->click("export_marks");
        teacher_->click("choose_gradebook");
        teacher_->choose_file(text(lab_.folder() / "grades.csv"));
        teacher_->choose("column", "Lab 1 (5501)");
        teacher_->click("save");
        teacher_->choose_file(text(lab_.folder() / "filled.csv"));
        QVERIFY(teacher_->words("exported").contains("out of 16"));
        teacher_->click("close");
        QCOMPARE(text(read_file(lab_.folder() / "filled.csv").value()),
                 QString(gradebook).replace("student1,A,,", "student1,A,15,"));
    }

    void a_check_shows_its_place_in_the_queue_and_stops() {
        ONLY_IN_FULL();
        write_file(lab_.folder() / "hog.cu", hog);
        Process other(
            command_in(lab_.home("desk"), "warproom", {"run", "--exclusive", lab_.folder() / "hog.cu"}));
        AWAIT(std::ranges::count(teacher_->window().link().lab().running, "hog.cu", &Run::program) > 0);
        student_->click("check");
        AWAIT(student_->words("check_outcome") == "Queued");
        student_->click("stop_check");
        AWAIT(student_->words("check_outcome") == "Stopped");
        AWAIT(teacher_->window().link().lab().queue.empty());
        other.stop(test_patience);
    }

    void a_new_version_reaches_the_student_and_keeps_their_work() {
        ONLY_IN_FULL();
        const Path folder = lab_.folder() / "mine";
        std::filesystem::copy(shared_data_folder() / "exercises/vector-add", folder,
                              std::filesystem::copy_options::recursive);
        write_file(folder / "brief.md", "# Corrected\n");
        teacher_->click("back");
        teacher_->click("new_version");
        teacher_->click("choose_folder");
        teacher_->choose_file(text(folder));
        teacher_->save();
        teacher_->click("open_release");
        student_->click("show_brief");
        AWAIT(student_->find<QTextEdit>("brief").toPlainText() == "Corrected");
        QVERIFY(read_file(source_at("pc-2")) == read_file(source_at("pc-1")));
    }

    void as_an_exam_it_closes_at_other_pcs() {
        teacher_->click("back");
        move_deadline(1);
        teacher_->find<QCheckBox>("exam").click();
        teacher_->find<QListWidget>("exam_pcs").item(0)->setCheckState(Qt::Checked);
        teacher_->find<QDateTimeEdit>("opens").setDateTime(QDateTime::currentDateTimeUtc().addSecs(-600));
        teacher_->save();
        QCOMPARE(student_->cell("exercises", QString(title) + " (exam)", 3), "Exam PCs only");
        student_->click("open_exercise");
        QVERIFY(student_->words("reason").contains("exam"));
        QVERIFY(student_->visible("brief") == nullptr);

        teacher_->click("withdraw");
        teacher_->save();
        AWAIT(student_->visible("exercises") == nullptr);
    }
};

QTEST_MAIN(DesktopWeekTest)
#include "desktop_week_test.moc"

#include "core/home/installation.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QComboBox>
#include <QPlainTextEdit>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

/// The bundled OpenCL and Java exercises in a student's window.
class DesktopLanguagesTest : public QObject {
    Q_OBJECT

private slots:
    void a_student_is_led_to_the_line_and_earns_the_marks_data() {
        QTest::addColumn<QString>("id");
        QTest::addColumn<QString>("file");
        QTest::newRow("OpenCL") << "opencl-life" << "life.cl";
        QTest::newRow("Java") << "java-nearest" << "Nearest.java";
    }

    void a_student_is_led_to_the_line_and_earns_the_marks() {
        QFETCH(const QString, id);
        QFETCH(const QString, file);
        TestLab lab;
        lab.add_node("gpu1", {"--opencl", "on"});
        if (!lab.device("gpu1/cpu").description.opencl ||
            (file.endsWith(".java") && !exists(shared_data_folder() / "java/warproom.jar"))) {
            QSKIP("It needs PoCL, and for Java the jar.");
        }
        const Home desk = lab.home("desk");
        const Home pc = lab.add_agent("pc-1").home();
        const Person teacher = lab.add_person("teacher1", desk, Role::instructor);
        const Person person = lab.add_person("student1", pc);
        const CourseId course = lab.admin().call(api::SaveCourse{"GPU", {teacher.id}}).id;
        lab.admin().call(api::PlaceStudent{course, person.id, "A"});
        lab.assign(teacher, "gpu1/cpu");
        lab.assign(person, "gpu1/cpu");
        const Captured released = TestLab::warproom(desk, {"exercise", "release", id.toStdString()});
        QVERIFY2(released.status.succeeded(), released.errors.c_str());

        WindowDriver student(pc);
        student.click("open_exercise");
        AWAIT(student.find<QTextEdit>("brief").toPlainText().contains("What to do"));
        AWAIT(student.visible("explain") == nullptr);
        const Path work = *pc.root() / "work/student1/GPU" / id.toStdString();
        write_file(work / file.toStdString(), "\n\nnot code;\n");
        student.click("run");
        QTest::keyClick(&student.find("findings"), Qt::Key_Return);
        QCOMPARE(student.find<QComboBox>("source_file").currentText(), file);
        QCOMPARE(student.find<QPlainTextEdit>("code").textCursor().blockNumber(), 2);

        if (file.endsWith(".java")) {
            write_file(work / "Nearest.java",
                       "class Nearest { static int[] find(Object device, Object... given) {\n"
                       "    return (int[]) given[99];\n} }\n");
            student.click("run");
            AWAIT(student.words("summary").contains(" on gpu1/cpu"));
            QCOMPARE(student.words("outcome"), "Failed");
            QTest::keyClick(&student.find("findings"), Qt::Key_Return);
            QVERIFY(student.words("remark").startsWith("Line 2: ArrayIndexOutOfBoundsException"));
        }

        std::filesystem::copy(shared_data_folder() / "exercises" / id.toStdString() / "solution", work,
                              std::filesystem::copy_options::overwrite_existing |
                                  std::filesystem::copy_options::recursive);
        student.click("run");
        AWAIT(student.words("outcome") == "Succeeded");
        AWAIT(student.words("summary").contains(" on gpu1/cpu"));
        student.click("check");
        AWAIT(student.words("check_outcome") == "Passed");
        student.click("submit");
        student.save();
        AWAIT(student.words("mark") == "Mark: 8 of 8");
    }
};

QTEST_MAIN(DesktopLanguagesTest)
#include "desktop_languages_test.moc"

#include "app/desktop/manage/week_grid.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QCheckBox>
#include <QClipboard>
#include <QLabel>
#include <QListWidget>
#include <QSpinBox>
#include <QTest>
#include <QTimeEdit>

using namespace warproom;
using namespace warproom::desktop;

namespace {

constexpr const char* marked_up = "<b>x</b>&y";

void open_tab(WindowDriver& driver, const char* tab) {
    driver.click("go_manage");
    driver.click(tab);
}

void open_roster(WindowDriver& driver, const TestLab& lab, const std::string& contents) {
    write_file(lab.folder() / "class.csv", contents);
    driver.click("import_roster");
    driver.choose_file(text(lab.folder() / "class.csv"));
}

bool every_label_is_plain(const QWidget& window) {
    return std::ranges::all_of(window.findChildren<QLabel*>(), [](const QLabel* label) {
        return label->textFormat() == Qt::PlainText || !label->text().contains(marked_up);
    });
}

} // namespace

class DesktopManageTest : public QObject {
    Q_OBJECT

private slots:
    void an_instructor_imports_a_roster_and_prints_its_first_codes() {
        TestLab lab;
        lab.add_person("teacher1", lab.home("desk"), Role::instructor);
        WindowDriver driver(lab.home("desk"));
        open_tab(driver, "go_courses");
        for (const char* control : {"go_pools", "go_machines", "go_join_codes", "go_audit", "add_person",
                                    "new_course", "change_zone"}) {
            QVERIFY2(driver.window().findChild<QWidget*>(control) == nullptr, control);
        }
        open_roster(driver, lab, "Login,Name\nstudent1,One\nstudent1,Other\n");
        QVERIFY2(driver.words("error").startsWith("Row 3"), qPrintable(driver.words("error")));
        driver.click("close");

        std::string roster = "Login;Name;Section\nstudent1;<b>x</b>&y;A\n";
        for (int student = 2; student <= 13; ++student) {
            roster += "student" + std::to_string(student) + ";Student;B\n";
        }
        open_roster(driver, lab, roster);
        QVERIFY(!driver.find("save").isEnabled());
        driver.type("name", marked_up);
        AWAIT(driver.words("roster_summary").startsWith("A new course: 13 added"));
        QVERIFY(lab.admin().call(api::ListCourses{}).courses.empty());
        driver.save();
        QCOMPARE(driver.cell("students", "student1", 1), marked_up);

        driver.click("make_codes");
        driver.save();
        const QString code = driver.cell("first_codes", "student1", 2);
        QVERIFY(every_label_is_plain(driver.window()));
        const Path pdf = lab.folder() / "codes.pdf";
        driver.click("save_sheet");
        driver.choose_file(text(pdf));
        QFile sheet(text(pdf));
        QVERIFY(sheet.open(QIODevice::ReadOnly) && !sheet.permissions().testFlag(QFile::ReadOther));
        QCOMPARE(sheet.readAll().count("/Type /Page\n"), 2);
        driver.click("close");
        HubClient(lab.address(), "")
            .call(api::SignInWithFirstCode{"student1", code.toStdString(), "warp and weft"});

        open_roster(driver, lab, "Login;Section\nstudent1;B\nstudent2;B\n");
        AWAIT(driver.words("roster_summary").startsWith("0 added, 1 kept, 1 moved, 11 dropped"));
        QCOMPARE(driver.cell("roster_changes", "student1", 3), "A → B");
        driver.save();
        AWAIT(!driver.has_row("students", "student3"));
        QCOMPARE(driver.cell("students", "student1", 3), "Chosen");
    }

    void an_admin_makes_a_course_and_places_its_students() {
        TestLab lab;
        lab.admin().call(api::AddPerson{"teacher1", marked_up, Role::instructor});
        lab.admin().call(api::AddPerson{"student1"});
        WindowDriver driver(lab.admin_home());
        open_tab(driver, "go_courses");
        driver.click("new_course");
        driver.type("name", "GPU 1");
        driver.find<QListWidget>("instructors")
            .findItems(marked_up, Qt::MatchStartsWith)
            .at(0)
            ->setCheckState(Qt::Checked);
        driver.save();
        driver.click("add_student");
        driver.save();
        driver.select("students", "student1");
        driver.click("move_students");
        driver.type("section", "Evening");
        driver.save();
        AWAIT(driver.cell("students", "student1", 2) == "Evening");
        QCOMPARE(lab.admin().call(api::ListCourses{}).courses.at(0).instructors.at(0).login, "teacher1");

        driver.click("drop_students");
        driver.save();
        AWAIT(!driver.has_row("students", "student1"));
        driver.click("remove_course");
        driver.save();
        QVERIFY(lab.admin().call(api::ListCourses{}).courses.empty());
    }

    void an_admin_adds_promotes_resets_and_removes_a_person() {
        TestLab lab;
        WindowDriver driver(lab.admin_home());
        open_tab(driver, "go_people");
        driver.click("add_person");
        driver.type("new_login", "not a login");
        driver.click("save");
        QVERIFY(driver.words("error").contains("cannot be a login"));
        driver.type("new_login", "teacher1");
        driver.type("name", marked_up);
        driver.save();
        const std::string first_code = driver.cell("first_codes", "teacher1", 2).toStdString();
        driver.click("close");
        HubClient nobody(lab.address(), "");
        HubClient teacher(
            lab.address(),
            nobody.call(api::SignInWithFirstCode{"teacher1", first_code, "warp and weft"}).token);

        driver.select("people", "teacher1");
        driver.click("revoke_tokens");
        driver.save();
        QVERIFY_THROWS_EXCEPTION(Failure, teacher.call(api::WhoAmI{}));
        driver.click("reset_password");
        QVERIFY(driver.words("loss").startsWith(marked_up) && every_label_is_plain(driver.window()));
        driver.save();
        QVERIFY(driver.cell("first_codes", "teacher1", 2) != text(first_code));
        driver.click("close");

        driver.click("sign_in_code");
        driver.click("copy");
        driver.click("close");
        sign_in_with_code(lab.home("desk"),
                          QGuiApplication::clipboard()->text().section(' ', -1).toStdString());
        WindowDriver theirs(lab.home("desk"));
        theirs.find("hand");
        driver.click("edit_person");
        driver.choose("role", "Instructor");
        driver.save();
        theirs.find("go_manage");

        driver.click("remove_person");
        QTest::keyClick(driver.find("confirmation").focusWidget(), Qt::Key_Return); // which only cancels
        driver.click("remove_person");
        driver.save();
        AWAIT(!driver.has_row("people", "teacher1"));
        theirs.find("your_login");

        driver.click("go_audit");
        QVERIFY(driver.cell("audit", "person.remove", 4).contains("teacher1"));
        driver.type("audit_filter", "reset");
        QVERIFY(driver.has_row("audit", "person.reset") && !driver.has_row("audit", "person.remove"));
    }

    void an_admin_looks_after_machines_join_codes_and_rules() {
        TestLab lab;
        lab.add_node("gpu1");
        lab.add_agent("pc-1");
        lab.admin().call(
            api::SavePool{"<i>&y", {lab.device("gpu1/cpu").id}, PoolRules{.limits = {.kernel_s = 0.5}}});
        WindowDriver driver(lab.admin_home());
        open_tab(driver, "go_pools");
        driver.select("pools", "<i>&y");
        driver.click("change_pool");
        driver.find<QSpinBox>("runs_at_once").setValue(3);
        driver.find<QSpinBox>("memory").setValue(512);
        driver.find<QSpinBox>("run_s").setValue(0);
        driver.save();
        AWAIT(driver.cell("pools", "<i>&y", 5) == "No limit");
        const PoolRules rules = lab.admin().call(api::GetLab{}).pools.at(0).rules;
        QVERIFY(rules.runs_at_once == 3 && rules.limits.memory_bytes == 512U << 20 &&
                rules.limits.kernel_s == 0.5);

        driver.click("go_machines");
        driver.select("device_table", "gpu1/cpu");
        driver.click("drain");
        AWAIT(driver.cell("device_table", "gpu1/cpu", 1) == "Drained");
        driver.click("resume");
        AWAIT(driver.cell("device_table", "gpu1/cpu", 1) == "Ready");
        driver.select("machines", "pc-1");
        driver.click("rename_machine");
        driver.type("name", "front-desk");
        driver.save();
        driver.select("machines", "front-desk");
        driver.click("remove_machine");
        driver.save();
        AWAIT(!driver.has_row("machines", "front-desk"));

        driver.click("go_join_codes");
        driver.click("server_code");
        driver.click("copy");
        driver.click("close");
        QVERIFY(QGuiApplication::clipboard()->text().startsWith("sudo warproom setup server warproom:"));
        const auto newest = [&] {
            return std::ranges::max(lab.admin().call(api::ListJoinCodes{}).codes, {}, &api::JoinCode::id).id;
        };
        const JoinCodeId made = newest();
        driver.select("join_codes", QString::number(number(made)));
        driver.click("revoke_code");
        driver.save();
        QVERIFY(newest() != made);
    }

    void a_drag_on_the_week_reserves_a_pool_for_a_section() {
        TestLab lab;
        lab.add_node("gpu1");
        lab.admin().call(api::ImportRoster{"GPU 1", {{.login = "student1", .section = "A"}}});
        const auto assignments = [&] { return lab.admin().call(api::GetLab{}).assignments; };
        WindowDriver driver(lab.admin_home());
        open_tab(driver, "go_timetable");
        driver.click("change_zone");
        driver.type("zone", "Europe/Madrid");
        driver.save();
        AWAIT(driver.words("time_zone").startsWith("Europe/Madrid"));

        auto& week = driver.find<WeekGrid>("week");
        const auto at = [&](int weekday, int minute) {
            return week.rect_of(WeeklyTime{weekday, minute, minute + 30}).center();
        };
        QTest::mousePress(&week, Qt::LeftButton, {}, at(2, 600));
        QTest::mouseMove(&week, at(2, 690));
        QTest::mouseRelease(&week, Qt::LeftButton, {}, at(2, 690));
        driver.choose("holder", "GPU 1, A");
        driver.find<QCheckBox>("day_4").setChecked(true);
        driver.save();
        QCOMPARE(driver.cell("assignments", "Thu 10:00–12:00", 1), "GPU 1, A");
        QVERIFY(assignments().size() == 2 && assignments().front().section == "A");

        QTest::mouseClick(&week, Qt::LeftButton, {}, at(2, 630));
        driver.click("unassign");
        QVERIFY(driver.words("loss").contains("gpu1/cpu for GPU 1, A on Tue 10:00–12:00"));
        driver.save();
        QCOMPARE(assignments().at(0).weekly.value().weekday, 4);

        driver.click("reserve");
        driver.find<QTimeEdit>("until").setTime({8, 0});
        driver.click("save");
        QVERIFY(driver.words("error").startsWith("It must end after it begins"));
        driver.find<QTimeEdit>("until").setTime({0, 0});
        driver.save();
        QCOMPARE(driver.cell("assignments", "Mon 09:00–24:00", 1), "GPU 1");
        driver.click("assign_always");
        driver.save();
        QCOMPARE(driver.cell("assignments", "Always", 2), "gpu1/cpu");
    }
};

QTEST_MAIN(DesktopManageTest)
#include "desktop_manage_test.moc"

#include "app/desktop/charts/graph_view.hpp"
#include "app/desktop/pages/run_page.hpp"
#include "app/desktop/widgets/output_view.hpp"
#include "app/desktop/widgets/tiles.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QTemporaryDir>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

namespace {

constexpr const char* flood = R"(#include <cstdio>
int main(int, char** argv) {
    void* memory = nullptr;
    cudaMalloc(&memory, 4);
    for (long line = 0;; ++line) std::printf("%s %ld\n", argv[1], line);
})";

/// Prints one line, without flushing it, and waits.
constexpr const char* sleeper = R"(#include <cstdio>
#include <unistd.h>
int main() { std::printf("one line\n"); sleep(600); })";

} // namespace

class DesktopWindowTest : public QObject {
    Q_OBJECT

    /// Has the embedded lab, which the first tests share.
    Home own_home() const { return Home(folder_.filePath("home").toStdString()); }

    void run_source(WindowDriver& driver, const char* name, const char* source,
                    const QString& arguments = {}) {
        const QString file = folder_.filePath(name);
        write_file(file.toStdString(), source);
        driver.click("go_run");
        driver.find<RunPage>("run_page").open_file(file);
        driver.find<QComboBox>("device").setCurrentText("CPU device");
        driver.type("arguments", arguments);
        driver.click("run");
    }

    QTemporaryDir folder_;

private slots:
    void initTestCase() { qputenv("CUDA_VISIBLE_DEVICES", ""); }
    void cleanupTestCase() { stop_embedded_lab(own_home()); }

    void a_first_start_runs_the_example_and_graphs_it() {
        WindowDriver driver(own_home());
        driver.click("run_example");
        AWAIT(driver.words("outcome") != "Running");
        QVERIFY2(driver.words("output").contains("PASSED: all 1000000 sums"),
                 qPrintable(driver.words("output")));
        QCOMPARE(driver.words("outcome"), "Succeeded");
        AWAIT(driver.words("split_bar").contains("Device"));
        QVERIFY(driver.words("destination").startsWith("Your runs go to"));

        driver.click("go_usage");
        AWAIT(driver.visible("load_graph") != nullptr);
        driver.click("tab_runs");
        const Graph& times = driver.find<GraphView>("run_times_graph").graph();
        QCOMPARE(times.places.size(), 1U);
        QVERIFY(mentions(times.details.front(), "vector-add.cu"));
    }

    void every_example_passes() {
        WindowDriver driver(own_home());
        driver.click("go_run");
        auto& programs = driver.find<QListWidget>("programs");
        for (int row = 0; row < programs.count(); ++row) {
            programs.setCurrentRow(row);
            driver.click("run");
            AWAIT(driver.words("outcome") != "Running");
            QVERIFY2(driver.words("outcome") == "Succeeded", qPrintable(driver.words("output")));
        }
    }

    void a_line_is_shown_while_its_program_runs() {
        WindowDriver driver(own_home());
        run_source(driver, "sleeper.cu", sleeper);
        AWAIT(driver.words("output").contains("one line"));
        QCOMPARE(driver.words("outcome"), "Running");
    }

    void stop_ends_a_flood() {
        WindowDriver driver(own_home());
        run_source(driver, "flood.cu", flood, "\"<i>two words</i>\"");
        const auto& output = driver.find<OutputView>("output");
        AWAIT(output.blockCount() > OutputView::kept_lines / 2);
        driver.click("stop");
        AWAIT(driver.words("outcome") == "Stopped");
        QVERIFY(output.blockCount() <= OutputView::kept_lines);
        QVERIFY(output.toPlainText().contains("\n<i>two words</i> "));
        const std::vector<Run>& runs = driver.window().link().runs();
        AWAIT(!runs.empty() && runs.back().program == "flood.cu" &&
              runs.back().report->outcome == Outcome::cancelled);
    }

    void a_compile_error_names_its_line() {
        WindowDriver driver(own_home());
        run_source(driver, "broken.cu", "int main() {\n    return undeclared;\n}\n");
        AWAIT(driver.words("outcome") == "Compile error");
        QVERIFY2(driver.words("output").contains("broken.cu:2"), qPrintable(driver.words("output")));
        QVERIFY(driver.visible("split_bar") == nullptr);

        QTest::keyClick(&driver.find("findings"), Qt::Key_Return);
        QCOMPARE(driver.find<QPlainTextEdit>("code").textCursor().blockNumber(), 1);
        QVERIFY(driver.words("remark").contains("undeclared"));
    }

    void a_stopped_lab_stays_stopped_until_asked() {
        WindowDriver driver(own_home());
        driver.find("home_page");
        QVERIFY(stop_embedded_lab(own_home()));
        AWAIT(driver.words("away").contains("has stopped"));
        QVERIFY(!LabAccess::find(own_home()));
        driver.click("retry");
        AWAIT(driver.visible("away") == nullptr);
    }

    void the_theme_is_remembered_and_every_page_fits_a_small_screen() {
        {
            WindowDriver driver(own_home());
            for (const char* page :
                 {"go_home", "go_exercises", "go_class", "go_lab", "go_run", "go_usage", "go_manage"}) {
                driver.click(page);
                const QSize least = driver.window().minimumSizeHint();
                QVERIFY2(least.width() <= 1280 && least.height() <= 660, page);
            }
            driver.find("theme").findChild<QMenu*>()->actions().back()->trigger();
        }
        apply_theme(ThemeChoice::light);
        const WindowDriver driver(own_home());
        QVERIFY(colours().window.lightness() < 64);
    }

    void a_student_signs_in_and_is_offered_no_administration() {
        TestLab lab;
        lab.add_node("gpu1");
        const Home pc = lab.add_agent("pc-1").home();
        const Person student = lab.admin().call(api::AddPerson{"student1", "Student 1", Role::student});
        WindowDriver driver(pc);
        driver.click("use_code");
        driver.type("code", "not a code");
        driver.click("sign_in");
        QVERIFY(driver.words("error").contains("code"));

        driver.type("code", text(lab.admin().call(api::MakeSignInCode{student.id}).code));
        driver.click("sign_in");
        QCOMPARE(driver.words("login"), "student1");
        driver.find("exercises_page");
        driver.click("go_home");
        AWAIT(driver.words("destination").contains("assign"));
        lab.assign(lab.machine("pc-1"), "gpu1/cpu");
        AWAIT(driver.words("destination").contains("gpu1/cpu"));

        driver.click("go_lab");
        for (const char* control :
             {"assign", "new_pool", "add_pc", "add_server", "message_room", "go_manage"}) {
            QVERIFY2(driver.window().findChild<QWidget*>(control) == nullptr, control);
        }
        QVERIFY(!driver.find("lab_page").findChild<GrantTile*>()->property("draggable").toBool());
    }

    void a_student_chooses_a_password_signs_out_and_comes_back() {
        TestLab lab;
        const Home pc = lab.add_agent("pc-1").home();
        const Person student = lab.admin().call(api::AddPerson{"student1"});
        WindowDriver driver(pc);
        driver.click("use_first_code");
        driver.type("your_login", "student1");
        driver.type("first_code", text(lab.admin().call(api::ResetPassword{student.id}).code));
        driver.type("new_password", "warp and weft");
        driver.type("repeated_password", "warp and waft");
        driver.click("sign_in");
        QCOMPARE(driver.words("error"), "The two passwords differ.");
        driver.type("repeated_password", "warp and weft");
        driver.click("sign_in");
        QCOMPARE(driver.words("login"), "student1");

        HubClient copy = TestLab::client(pc);
        driver.click("sign_out");
        QCOMPARE(driver.find<QLineEdit>("password").echoMode(), QLineEdit::Password);
        QCOMPARE(driver.window().focusWidget(), &driver.find("your_login"));
        for (const QLineEdit* field : driver.find("entrance").findChildren<QLineEdit*>()) {
            QVERIFY(field->text().isEmpty() && !field->isUndoAvailable());
        }
        QVERIFY_THROWS_EXCEPTION(Failure, copy.call(api::WhoAmI{}));
        driver.type("your_login", "student1");
        driver.type("password", "warp and waft");
        driver.click("sign_in");
        QVERIFY(driver.words("error").contains("is wrong"));
        driver.type("password", "warp and weft");
        driver.click("sign_in");
        QCOMPARE(driver.words("login"), "student1");

        lab.admin().call(api::RevokeTokens{student.id});
        QVERIFY(driver.find<QLineEdit>("password").text().isEmpty());
        QVERIFY(driver.visible("sign_out") == nullptr);
    }

    void an_admin_enrols_a_pc_and_makes_assigns_and_removes_a_pool() {
        TestLab lab;
        lab.add_node("gpu1");
        WindowDriver driver(lab.admin_home());
        driver.click("go_lab");
        driver.click("add_pc");
        driver.click("copy");
        driver.click("close");
        const QString command = QGuiApplication::clipboard()->text();
        QVERIFY(command.startsWith("sudo warproom setup pc warproom:"));
        TestService agent("agent", lab.home("pc-1"),
                          {"--name", "pc-1", "--join", command.section(' ', -1).toStdString()});
        agent.start();
        AWAIT(driver.pc_cell("pc-1", PcModel::state) == "Online");

        driver.click("new_pool");
        driver.type("name", "lab-a");
        driver.click("save");
        QCOMPARE(driver.words("error"), "Tick at least one device.");
        driver.find<QListWidget>("devices").item(0)->setCheckState(Qt::Checked);
        driver.click("save");
        driver.drop_on_pc("lab-a", "pc-1");
        AWAIT(driver.pc_cell("pc-1", PcModel::assigned) == "Pool lab-a");
        driver.choose_for_pc("pc-1", "Unassign");
        AWAIT(driver.pc_cell("pc-1", PcModel::assigned) == "Not assigned");
        driver.choose_for_pc("pc-1", "Pool lab-a");
        AWAIT(driver.pc_cell("pc-1", PcModel::assigned) == "Pool lab-a");

        driver.click("edit_pool");
        driver.click("remove");
        QVERIFY(driver.words("loss").contains("ends the assignments and reservations of it (1)"));
        QCOMPARE(lab.admin().call(api::GetLab{}).pools.size(), 1);
        driver.save();
        AWAIT(driver.pc_cell("pc-1", PcModel::assigned) == "Not assigned");
        QVERIFY(lab.admin().call(api::GetLab{}).pools.empty());
    }

    void an_admin_with_no_device_assigns_one_to_themselves() {
        TestLab lab;
        lab.add_node("gpu1");
        WindowDriver driver(lab.admin_home());
        QMenu& menu = *driver.find<QPushButton>("assign_self").menu();
        menu.popup({});
        QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(menu.actions().front()).center());
        AWAIT(driver.words("destination").contains("gpu1/cpu"));
        QVERIFY(driver.visible("assign_self") == nullptr);
    }

    void the_window_says_when_the_hub_is_away_and_reconnects() {
        TestLab lab;
        lab.add_node("gpu1");
        lab.add_agent("pc-1");
        WindowDriver driver(lab.admin_home());
        driver.click("go_lab");
        lab.hub().kill();
        QVERIFY(driver.words("away").contains("The hub is away"));
        driver.drop_on_pc("gpu1/cpu", "pc-1");
        QVERIFY(driver.words("refusal").contains("nothing was changed"));

        lab.hub().start();
        AWAIT(driver.visible("away") == nullptr);
        lab.add_agent("pc-2");
        AWAIT(driver.pc_cell("pc-2", PcModel::state) == "Online");
        QCOMPARE(driver.pc_cell("pc-1", PcModel::assigned), "Not assigned");
    }
};

QTEST_MAIN(DesktopWindowTest)
#include "desktop_window_test.moc"

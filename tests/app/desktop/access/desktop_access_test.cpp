// Walks every page, tab and usual dialog. With WARPROOM_TEST_PICTURES naming a folder, it saves a picture of
// each.

#include "app/desktop/widgets/parts.hpp"
#include "app/exercise/folders.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/coursework/routes.hpp"
#include "tests/app/desktop/access/obstacles.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QClipboard>
#include <QLineEdit>
#include <QTabBar>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

namespace {

/// Buttons that only open a dialog.
constexpr std::array openers{"about",           "add_pc",      "add_person",  "add_pool",     "assign_always",
                             "change_password", "change_zone", "edit_terms",  "export_marks", "message_room",
                             "new_course",      "new_pool",    "person_data", "release",      "reserve"};

/// Some go while the walk is under way.
template <class Widget>
QList<QPointer<Widget>> watched(const QWidget& parent) {
    const QList<Widget*> children = parent.findChildren<Widget*>();
    return {children.begin(), children.end()};
}

class Walk {
public:
    Walk(const Home& home, QString who) : driver_(home), who_(std::move(who)) {
        driver_.window().resize(small_screen);
    }

    WindowDriver& driver() { return driver_; }
    int obstacles() const { return obstacles_; }
    bool has_seen(const QString& view) const { return seen_.contains(view); }

    void every_page() {
        for (const QPointer<QPushButton>& entry :
             watched<QPushButton>(*driver_.find("go_home").parentWidget())) {
            if (entry != nullptr && entry->objectName().startsWith("go_")) {
                QTest::keyClick(entry, Qt::Key_Space);
                with_its_tabs(entry->objectName());
            }
        }
    }

    /// What is in view, and then each tab in it that has not been seen.
    void with_its_tabs(const QString& view) {
        look_at(driver_.window(), view);
        for (const char* name : openers) {
            if (QWidget* button = driver_.visible(name);
                button != nullptr && button->isEnabled() && !seen_.contains(name)) {
                open_dialog(*button);
            }
        }
        for (const QPointer<QPushButton>& tab : watched<QPushButton>(driver_.window())) {
            const QString look = tab != nullptr ? tab->property("look").toString() : "";
            if ((look == "tab" || look == "segment") && tab->isVisible() &&
                !seen_.contains(tab->objectName())) {
                seen_.insert(tab->objectName());
                if (!tab->isChecked()) {
                    QTest::keyClick(tab, Qt::Key_Space);
                    with_its_tabs(tab->objectName());
                }
            }
        }
        for (const QPointer<QTabBar>& bar : watched<QTabBar>(driver_.window())) {
            while (bar != nullptr && bar->isVisible() && bar->currentIndex() + 1 < bar->count()) {
                bar->setCurrentIndex(bar->currentIndex() + 1);
                look_at(driver_.window(), view + QString::number(bar->currentIndex()));
            }
        }
    }

    void look_at(QWidget& window, const QString& view) {
        seen_.insert(view);
        settle();
        if (const QString folder = qEnvironmentVariable("WARPROOM_TEST_PICTURES"); !folder.isEmpty()) {
            QTest::qWait(400);
            window.grab().save(QString("%1/%2-%3.png").arg(folder, who_, view));
        }
        // A page may still be filling itself in.
        QStringList found;
        std::ignore = QTest::qWaitFor([&] { return (found = find_obstacles(window)).isEmpty(); }, 3000);
        for (const QString& obstacle : found) {
            note(view, obstacle);
        }
    }

private:
    void note(const QString& view, const QString& obstacle) {
        qWarning().noquote() << view + ":" << obstacle;
        ++obstacles_;
    }

    /// Requests are answered in order, so this one's answer follows those that the page has asked for.
    void settle() {
        QCoreApplication::processEvents();
        bool is_answered = false;
        QObject receiver;
        driver_.window().link().ask(
            api::WhoAmI{}, &receiver, [&](const api::Identity&) { is_answered = true; },
            [&](const Failure&) { is_answered = true; });
        WindowDriver::eventually([&] { return is_answered; });
    }

    void open_dialog(QWidget& button) {
        QTest::keyClick(&button, Qt::Key_Space);
        QPointer<QWidget> dialog;
        if (!WindowDriver::eventually(
                [&] { return (dialog = QApplication::activeModalWidget()) != nullptr; })) {
            throw Failure(Cause::not_found, button.objectName().toStdString() + " opened no dialog.");
        }
        look_at(*dialog, button.objectName());
        QTest::keyClick(dialog, Qt::Key_Escape);
        if (dialog != nullptr && dialog->isVisible()) {
            note(button.objectName(), "Escape does not close it");
        }
    }

    WindowDriver driver_;
    QString who_;
    QSet<QString> seen_;
    int obstacles_ = 0;
};

} // namespace

class DesktopAccessTest : public QObject {
    Q_OBJECT

    TestLab lab_;

private slots:
    void initTestCase() {
        lab_.add_node("gpu1");
        lab_.add_agent("pc-1");
        lab_.add_agent("pc-2");
        HubClient& hub = lab_.admin();
        const Course course = hub.call(api::SaveCourse{"GPU 1", {lab_.admin_person().id}});
        hub.call(api::PlaceStudent{course.id, lab_.add_person("student1", lab_.home("pc-1")).id, "A"});
        const Pool pool = hub.call(api::SavePool{"lab-a", {lab_.device("gpu1/cpu").id}});
        hub.call(api::Assign{.pool = pool.id, .course = course.id});
        hub.call(
            api::ReleaseExercise{course.id,
                                 exercise::read_exercise_files(shared_data_folder() / "exercises/vector-add"),
                                 {Terms{}}});
    }

    void the_walk_finds_what_it_looks_for() {
        QWidget window;
        auto* row = make_row(0, &window);
        QPushButton* mouse_only = make_button("Mouse only", "mouse_only");
        mouse_only->setFocusPolicy(Qt::NoFocus);
        row->addWidget(mouse_only);
        row->addWidget(new QLineEdit);
        row->addWidget(make_label(QString(300, 'm')));
        window.show();
        const QString found = find_obstacles(window).join('\n');
        for (const char* obstacle :
             {"mouse_only is not reached by Tab", "has no accessible name", "the window is"}) {
            QVERIFY2(found.contains(obstacle), qPrintable(found));
        }
    }

    void an_admin_meets_no_obstacle() {
        Walk walk(lab_.admin_home(), "admin");
        walk.every_page();
        walk.driver().click("go_class");
        walk.driver().select("releases", "Vector addition");
        walk.driver().click("open_release");
        walk.driver().cell("grid", "student1", 0);
        walk.with_its_tabs("release_grid");
        QCOMPARE(walk.obstacles(), 0);
        for (const char* view : {"go_doctor", "go_setup", "go_audit", "new_pool", "export_marks"}) {
            QVERIFY2(walk.has_seen(view), view);
        }
    }

    void a_student_meets_no_obstacle() {
        Walk walk(lab_.home("pc-1"), "student");
        WindowDriver& driver = walk.driver();
        walk.every_page();
        driver.click("go_exercises");
        driver.select("exercises", "Vector addition");
        QTest::keyClick(&driver.find("exercises"), Qt::Key_Return);
        driver.find("brief");
        walk.with_its_tabs("workspace");
        driver.click("sign_out");
        driver.find("your_login");
        walk.look_at(driver.window(), "sign_in");
        driver.click("use_first_code");
        walk.look_at(driver.window(), "first_code");
        QCOMPARE(walk.obstacles(), 0);
        QVERIFY(!walk.has_seen("go_setup"));
    }

    void the_first_start_leads_through_the_three_steps() {
        const Home home = lab_.home("first");
        const auto stop = qScopeGuard([&] {
            TestLab::warproom(home, {"setup", "stop", "hub"});
            TestLab::warproom(home, {"stop"});
        });
        // Kept flags, so that this hub stays on loopback and off the usual port.
        write_file(home.settings_folder() / "warproom-hub",
                   "WARPROOM_FLAGS=\"--listen 127.0.0.1 --port 0\"\n");
        Walk walk(home, "first");
        WindowDriver& driver = walk.driver();
        driver.find("setup_invitation");
        walk.look_at(driver.window(), "home");
        driver.click("begin_setup");
        QCOMPARE(driver.words("hub_state"), "To do");
        driver.type("hub_host", "no host");
        driver.click("make_hub");
        QVERIFY(driver.words("error").contains("'no host'"));
        walk.look_at(driver.window(), "setup");
        driver.type("hub_host", "");
        driver.click("make_hub");
        AWAIT(driver.words("hub_state") == "Done");

        driver.click("copy_pc_line");
        AWAIT(QGuiApplication::clipboard()->text().startsWith("sudo warproom setup pc warproom:127.0.0.1:"));
        TestService agent("agent", lab_.home("pc-3"),
                          {"--join", QGuiApplication::clipboard()->text().section(' ', -1).toStdString()});
        agent.start();
        AWAIT(driver.words("pc_state") == "1 joined, 1 online");
        walk.look_at(driver.window(), "setup_under_way");
        QCOMPARE(walk.obstacles(), 0);
    }

    void the_doctor_explains_a_hub_that_is_away() {
        lab_.hub().stop();
        // With no compiler to be found, the toolkit's check fails at once.
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", lab_.folder().c_str());
        Walk walk(lab_.admin_home(), "away");
        WindowDriver& driver = walk.driver();
        driver.find("find_out_why");
        walk.look_at(driver.window(), "entrance");
        driver.click("find_out_why");
        AWAIT(driver.words("verdict") == "2 checks failed");
        QCOMPARE(driver.words("hub_state"), "Failed");
        QCOMPARE(driver.words("bandwidth_state"), "Skipped");
        QVERIFY(driver.words("hub_remedy").contains("firewall"));
        walk.look_at(driver.find("doctor_dialog"), "doctor");
        driver.click("copy_report");
        QVERIFY(QGuiApplication::clipboard()->text().contains("Hub: Failed."));
        QCOMPARE(walk.obstacles(), 0);
    }
};

QTEST_MAIN(DesktopAccessTest)
#include "desktop_access_test.moc"

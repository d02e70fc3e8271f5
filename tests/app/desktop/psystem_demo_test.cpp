// The Demos page's P systems, in the real window and with the real simulator.

#include "app/desktop/demos/psystem/growth_chart.hpp"
#include "app/desktop/demos/psystem/psystem_tab.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QComboBox>
#include <QListWidget>
#include <QTabBar>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

#define AWAIT(condition) QVERIFY2(WindowDriver::eventually([&] { return (condition); }), #condition)

class PsystemDemoTest : public QObject {
    Q_OBJECT

    QString status() { return driver_->words("psystem_status"); }
    QString drawn() { return driver_->find("membranes").accessibleDescription(); }

    void open(const std::string& name, const std::string& text) {
        write_file(lab_->folder() / name, text);
        driver_->window().findChild<PsystemTab*>()->open_file(QString::fromStdString(lab_->folder() / name));
    }

    std::optional<TestLab> lab_;
    std::optional<WindowDriver> driver_;

private slots:
    void initTestCase() {
        lab_.emplace();
        lab_->add_node("server");
        lab_->assign(lab_->admin_person(), "server/cpu");
        driver_.emplace(lab_->admin_home());
        driver_->click("go_demos");
        auto& tabs = driver_->find<QTabBar>("demo_tabs");
        for (int tab = 0; tab < tabs.count() && driver_->visible("psystem_models") == nullptr; ++tab) {
            tabs.setCurrentIndex(tab);
        }
        driver_->find<QComboBox>("psystem_pace").setCurrentText("No waiting");
    }

    void cleanupTestCase() {
        driver_.reset();
        lab_.reset();
    }

    void steps_through_the_tutorial() {
        AWAIT(status() == "Ready");
        QCOMPARE(drawn(), "Membrane garden, neutral, holds: cloud×2\nMembrane pot, neutral, holds: nothing\n"
                          "Membrane pod, neutral, holds: seed×3");
        driver_->click("step_psystem");
        AWAIT(driver_->words("psystem_step") == "Step 1");
        QCOMPARE(status(), "Paused");
        QVERIFY(drawn().contains("rain×4"));
        driver_->click("run_psystem");
        AWAIT(status() == "Halted: yes");
        QCOMPARE(driver_->words("psystem_environment"), "Environment: Yes");
        const auto& history = driver_->find<GrowthChart>("psystem_history");
        AWAIT(history.place_count() == 9);
        QCOMPARE(history.reading(3), "Step 3\nMembranes: 5\nObjects: 11");
        driver_->click("restart_psystem");
        AWAIT(status() == "Ready" && drawn().contains("cloud"));
    }

    void summarises_many_membranes() {
        open("or.cnf", "p cnf 10 1\n1 2 0\n");
        AWAIT(status() == "Ready");
        driver_->click("run_psystem");
        AWAIT(status() == "Satisfiable; solutions: 768");
        const QSize least = driver_->window().minimumSizeHint();
        QVERIFY(least.width() <= 1280 && least.height() <= 660);
        QVERIFY2(drawn().contains("768 × membrane 2, positive") && drawn().count('\n') == 2,
                 qPrintable(drawn()));
    }

    void pauses_an_endless_system() {
        open("endless.pli", "@model<membrane_division> def main() { @mu = [a]'1; [a --> a]'1; }");
        AWAIT(status() == "Ready");
        driver_->click("run_psystem");
        AWAIT(driver_->words("psystem_step").size() > 6);
        driver_->click("run_psystem");
        QCOMPARE(status(), "Paused");
        QTest::qWait(300);
        const auto steps = [&] {
            return driver_->words("psystem_step").remove(QRegularExpression("\\D")).toInt();
        };
        const int paused_at = steps();
        QTest::qWait(200);
        QVERIFY(steps() <= paused_at + 1); // the step that was under way
    }

    void shows_a_mistake_and_a_refusal() {
        open("wrong.pli", "@model<membrane_division>\ndef main() { [a => b]'1; }");
        AWAIT(status() == "Cannot be read");
        QVERIFY(driver_->words("psystem_mistake").contains("wrong.pli:2:17: Expected ']'"));
        QCOMPARE(drawn(), "");

        driver_->find<QListWidget>("psystem_models").setCurrentRow(0);
        driver_->find<QComboBox>("psystem_device").setCurrentText("GPU");
        AWAIT(status() == "Ready");
        driver_->click("step_psystem");
        AWAIT(status() == "Stopped");
        QVERIFY(driver_->words("psystem_mistake").contains("GPU"));
    }

    void compares_what_there_is_to_compare() {
        driver_->click("compare_psystem");
        QTRY_VERIFY_WITH_TIMEOUT(driver_->words("psystem_comparison").startsWith("No GPU to compare with."),
                                 400'000);
        const auto& chart = driver_->find<GrowthChart>("psystem_speed_up");
        QCOMPARE(chart.place_count(), 9);
        QVERIFY(chart.reading(8).contains("All cores") && !chart.reading(8).contains("GPU"));
    }
};

QTEST_MAIN(PsystemDemoTest)
#include "psystem_demo_test.moc"

#include "../../../server/hub/played_machines.hpp"
#include "tests/app/desktop/window_driver.hpp"

#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

class DesktopPlanTest : public QObject {
    Q_OBJECT

private slots:
    void answers_as_the_form_is_filled_in() {
        QLocale::setDefault(QLocale::c());
        apply_theme(ThemeChoice::light);
        TestLab lab;
        WindowDriver driver(lab.admin_home());
        driver.click("go_usage");
        driver.click("tab_plan");
        driver.type("plan_lesson", "5min");
        driver.type("plan_pc-gpu-price", "450");
        driver.type("plan_server-gpu-price", "6000");
        AWAIT(driver.words("plan_saving") == "7500");
        QCOMPARE(driver.words("plan_fewest"), "1");

        driver.type("plan_copied", "1GiB");
        AWAIT(driver.words("plan_verdict").contains("A faster link"));
        driver.type("plan_copied", "much");
        AWAIT(driver.visible("plan_message") && driver.words("plan_message").contains("not 'much'"));

        // The model's fields, that one among them, count no longer.
        driver.choose("plan_source", "Busiest recorded lesson");
        AWAIT(driver.words("plan_message").contains("No run was timed"));
        PlayedMachine north(lab, MachineKind::server, "north");
        lab.assign(lab.admin_person(), "north/gpu0");
        const RunId id = lab.admin().call(api::QueueRun{.key = "one", .program = "scan.cu", .age_s = 60}).run;
        lab.admin().call(api::ReportRun{id, {.wall_s = 10, .queue_s = 1, .forwarding_s = 0.1, .gpu_s = 2}});
        driver.type("plan_days", "7");
        AWAIT(driver.visible("plan_labs") && driver.has_row("plan_labs", "9.00 s"));
    }
};

QTEST_MAIN(DesktopPlanTest)
#include "desktop_plan_test.moc"

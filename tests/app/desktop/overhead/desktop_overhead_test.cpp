#include "../../../server/hub/played_machines.hpp"
#include "core/protocol/overhead/routes.hpp"
#include "tests/app/desktop/window_driver.hpp"

#include <QSpinBox>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

class DesktopOverheadTest : public QObject {
    Q_OBJECT

private slots:
    void measures_from_a_chosen_pc() {
        QLocale::setDefault(QLocale::c());
        apply_theme(ThemeChoice::light);
        TestLab lab;
        PlayedMachine north(lab, MachineKind::server, "north");
        PlayedMachine pc(lab, MachineKind::pc, "pc1");
        lab.assign(lab.admin_person(), "north/gpu0");
        WindowDriver driver(lab.admin_home());
        driver.click("go_usage");
        driver.click("tab_overhead");
        north.beat();
        pc.beat();
        driver.click("measure_overhead");
        driver.choose("program", "scan");
        driver.find<QSpinBox>("repeats").setValue(1);
        driver.save();
        QCOMPARE(driver.cell("measurements", "scan", 7), "0 of 1 so far");

        HubClient errand(lab.address(), pc.client.call(pc.heartbeat).errand.value());
        const RunId run = errand.call(api::QueueRun{.key = "1", .program = "scan", .exclusive = true}).run;
        errand.call(api::ReportRun{run, {}});
        errand.call(api::ReportPair{{20, 22}});
        AWAIT(driver.cell("measurements", "scan", 6) == "+10%");
    }
};

QTEST_MAIN(DesktopOverheadTest)
#include "desktop_overhead_test.moc"

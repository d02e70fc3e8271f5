#include "../../../server/hub/placement/mixed_lab.hpp"
#include "app/desktop/charts/graph_view.hpp"
#include "tests/app/desktop/window_driver.hpp"

#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

class DesktopPlacementTest : public QObject {
    Q_OBJECT

private slots:
    void shows_why_each_run_went_where_it_did_as_runs_end() {
        apply_theme(ThemeChoice::light);
        MixedLab mixed;
        mixed.run(1, {.program = "doubles.cu", .needs = Needs{.double_precision = true}});
        mixed.run(2, {.program = "others.cu"});
        WindowDriver driver(mixed.lab.home("student1"));
        driver.click("go_usage");
        driver.click("tab_placement");
        AWAIT(driver.words("placement_explanation").contains("south/gpu0 has no double precision."));
        QVERIFY(!driver.has_row("placements", "others.cu"));

        const PlacedRun placed = mixed.run(1, {.program = "scan.cu"});
        AWAIT(driver.words("placement_explanation") == text(placed.explanation));
        const Graph why = driver.find<GraphView>("placement_why").graph();
        QVERIFY(why.places == (std::vector<std::string>{"north/gpu0", "south/gpu0"}));
        QCOMPARE(why.marks.at(0).value, placed.actual_s.value());
        const Graph times = driver.find<GraphView>("placement_times").graph();
        QVERIFY(times.series.at(0).values.at(1) == placed.predicted_s &&
                times.series.at(1).values.at(1) == placed.actual_s);

        driver.select("placements", "doubles.cu");
        QCOMPARE(driver.cell("placements", "doubles.cu", 5), "No other could take it");
        AWAIT(driver.words("placement_explanation").startsWith("No device but north/gpu0"));
    }
};

QTEST_MAIN(DesktopPlacementTest)
#include "desktop_placement_test.moc"

#include "core/statistics/time_split.hpp"
#include "core/statistics/usage_series.hpp"

#include <QTest>

using namespace warproom;

class StatisticsTest : public QObject {
    Q_OBJECT

private slots:
    void host_time_is_what_is_left() {
        const TimeSplit split = *split_time({.wall_s = 10, .queue_s = 1, .forwarding_s = 2, .gpu_s = 3});
        QCOMPARE(split.queue_s, 1.0);
        QCOMPARE(split.forwarding_s, 2.0);
        QCOMPARE(split.device_s, 3.0);
        QCOMPARE(split.host_s, 4.0);
        QCOMPARE(split.unknown_s, 0.0);
    }

    void parts_never_exceed_the_whole() {
        const TimeSplit split = *split_time({.wall_s = 4, .queue_s = 1, .forwarding_s = 1, .gpu_s = 7});
        QCOMPARE(split.device_s, 2.0);
        QCOMPARE(split.total_s(), 4.0);
    }

    void a_missing_figure_is_not_passed_off_as_host_time() {
        QVERIFY(!split_time({.gpu_s = 1}));
        const TimeSplit split = *split_time({.wall_s = 5, .gpu_s = 1});
        QCOMPARE(split.host_s, 0.0);
        QCOMPARE(split.unknown_s, 4.0);
    }

    void steps_are_whole_heartbeats() {
        QCOMPARE(plan_steps(5000, 3600, 300).step_s, 12.0);
        QCOMPARE(plan_steps(5000, 900, 300).step_s, 4.0);
        QCOMPARE(plan_steps(5000, 10, 300).step_s, 2.0);
        QCOMPARE(plan_steps(5000, 10, 300).from, 4990.0);
    }
};

QTEST_APPLESS_MAIN(StatisticsTest)
#include "statistics_test.moc"

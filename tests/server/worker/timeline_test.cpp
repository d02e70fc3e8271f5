#include "server/worker/timeline.hpp"

#include <QTest>

using namespace warproom::gpu;
using namespace std::chrono_literals;

namespace {

/// Records an event on an idle device at this real time, and returns its local time.
Nanoseconds record(Timeline& timeline, Nanoseconds host, Nanoseconds now) {
    timeline.call_arrived(host);
    timeline.work_starts(now);
    return now + timeline.shift();
}

void watch_work_end(Timeline& timeline, Nanoseconds end) {
    timeline.observed(true, end - 1us);
    timeline.observed(false, end + 1us);
}

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private slots:
    void host_time_counts_and_the_network_does_not() {
        Timeline timeline;
        const Nanoseconds start = record(timeline, 1ms, 500ms);
        timeline.observed(false, 500ms);
        QCOMPARE(record(timeline, 31ms, 900ms) - start, 30ms);
    }

    void host_time_that_a_batch_squeezed_out_counts() {
        Timeline timeline;
        const Nanoseconds start = record(timeline, 0us, 500ms);
        timeline.call_arrived(150us);
        QCOMPARE(timeline.earliest_start(), 500ms + 150us);
        timeline.observed(false, 500ms);
        QCOMPARE(record(timeline, 150us, 500ms + 2us) - start, 150us);
    }

    void a_synchronised_kernel_counts_without_the_round_trip() {
        Timeline timeline;
        const Nanoseconds start = record(timeline, 0us, 500ms);
        timeline.waited(500ms, 510ms);
        timeline.observed(false, 510ms);
        QCOMPARE(record(timeline, 1ms, 600ms) - start, 11ms);
        QCOMPARE(timeline.busy_time(), 10ms);
        QCOMPARE(timeline.in_device(), 10ms);
    }

    void a_kernel_and_host_code_overlap_data() {
        QTest::addColumn<int>("host_ms");
        QTest::addColumn<int>("span_ms");
        QTest::newRow("the kernel is longer") << 4 << 10;
        QTest::newRow("the host code is longer") << 25 << 25;
    }

    void a_kernel_and_host_code_overlap() {
        QFETCH(const int, host_ms);
        QFETCH(const int, span_ms);
        Timeline timeline;
        const Nanoseconds start = record(timeline, 0us, 500ms);
        watch_work_end(timeline, 510ms);
        QCOMPARE(record(timeline, host_ms * 1ms, 700ms) - start, span_ms * 1ms);
    }

    void work_behind_other_work_keeps_the_devices_own_stamps() {
        Timeline timeline;
        record(timeline, 0us, 500ms);
        const Nanoseconds shift = timeline.shift();
        timeline.observed(true, 505ms);
        record(timeline, 1ms, 506ms);
        QCOMPARE(timeline.shift(), shift);
    }

    void a_cold_call_is_forgiven_and_a_slow_one_is_not_data() {
        QTest::addColumn<int>("call_us");
        QTest::addColumn<int>("counted_us");
        QTest::newRow("warm") << 4 << 4;
        QTest::newRow("cold") << 40 << 5;
        QTest::newRow("loading a kernel") << 900 << 850;
    }

    void a_cold_call_is_forgiven_and_a_slow_one_is_not() {
        QFETCH(const int, call_us);
        QFETCH(const int, counted_us);
        Timeline timeline;
        const Nanoseconds start = record(timeline, 0us, 500ms);
        timeline.device_call_took(call_us * 1us);
        timeline.forgive_cold_call(call_us * 1us);
        const Nanoseconds kernel_ends = 500ms + call_us * 1us + 100us;
        QCOMPARE(kernel_ends + timeline.shift() - start, counted_us * 1us + 100us);
        QCOMPARE(timeline.earliest_start(), 500ms + call_us * 1us);
    }

    void watching_an_event_reach_the_device_does_not_delay_the_next_call() {
        Timeline timeline;
        const Nanoseconds start = record(timeline, 0us, 500ms);
        watch_work_end(timeline, 500ms + 5us);
        timeline.ended_work_was_marks();
        QCOMPARE(record(timeline, 2us, 500ms + 7us) - start, 2us);
    }

    void idle_time_is_not_busy_time() {
        Timeline timeline;
        record(timeline, 0us, 500ms);
        watch_work_end(timeline, 510ms);
        record(timeline, 1ms, 800ms);
        watch_work_end(timeline, 805ms);
        timeline.waited(900ms, 900ms);
        QCOMPARE(timeline.busy_time(), 15ms);
    }
};

QTEST_APPLESS_MAIN(TimelineTest)
#include "timeline_test.moc"

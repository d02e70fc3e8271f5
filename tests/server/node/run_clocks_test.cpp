#include "server/node/run_clocks.hpp"

#include <QTest>

using namespace warproom;
using namespace warproom::node;
using namespace std::chrono_literals;

namespace {

using Behaviour = std::function<Pulse(std::uint64_t tick)>;

Pulse endless_kernel(std::uint64_t /*tick*/) {
    return {.is_busy = true};
}
Pulse many_kernels(std::uint64_t tick) {
    return {.is_busy = true, .work_done = tick / 8};
}
Pulse calling(std::uint64_t tick) {
    return {.calls = tick};
}
Pulse idle(std::uint64_t /*tick*/) {
    return {.calls = 1};
}

struct Ending {
    double seconds = 0;
    QString reason;
};

/// When and why the first of these runs is ended; nothing if it outlasts an hour.
Ending play(const std::vector<Behaviour>& runs, const RunLimits& limits = {}) {
    RunClocks clocks;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        clocks.start(WorkerId{run}, limits, Time());
    }
    for (int tick = 1; tick <= 7200; ++tick) {
        const Time now = Time() + tick * 500ms;
        for (std::size_t run = 0; run < runs.size(); ++run) {
            clocks.hear(WorkerId{run}, runs[run](tick), now);
        }
        if (const auto verdict = clocks.verdict(WorkerId{0}, now)) {
            return {tick / 2.0, verdict->reason.c_str()};
        }
    }
    return {};
}

} // namespace

class RunClocksTest : public QObject {
    Q_OBJECT

private slots:
    void ends_one_long_kernel() {
        const Ending ending = play({endless_kernel, idle, calling});
        QCOMPARE(ending.seconds, 10.5);
        QVERIFY(ending.reason.contains("one kernel had run for 10 s"));
    }

    void charges_a_kernel_for_its_own_turns() {
        QCOMPARE(play({endless_kernel, many_kernels, many_kernels, many_kernels}).seconds, 40.5);
    }

    void lets_many_kernels_run_to_the_limit_of_the_run() {
        const Ending ending = play({many_kernels});
        QCOMPARE(ending.seconds, 600.0);
        QVERIFY(ending.reason.contains("held its device for 10 min"));
        QCOMPARE(play({calling}).seconds, 600.0);
    }

    void ends_an_idle_run() {
        const Ending ending = play({idle}, {.idle_s = 30});
        QCOMPARE(ending.seconds, 30.5);
        QVERIFY(ending.reason.contains("idle for 30 s"));
    }

    void can_have_no_limit() {
        const RunLimits none{.run_s = {}, .kernel_s = {}, .idle_s = {}};
        QVERIFY(play({endless_kernel}, none).reason.isEmpty());
        QVERIFY(play({idle}, none).reason.isEmpty());
    }

    void blames_the_lab_for_a_silent_worker() {
        RunClocks clocks;
        clocks.start(WorkerId{1}, {.idle_s = 1}, Time());
        QVERIFY(!clocks.verdict(WorkerId{1}, Time() + 5s));
        QCOMPARE(clocks.verdict(WorkerId{1}, Time() + 8s).value().outcome, Outcome::lab_failure);
        clocks.stop(WorkerId{1});
        QVERIFY(!clocks.verdict(WorkerId{1}, Time() + 8s));
    }
};

QTEST_APPLESS_MAIN(RunClocksTest)
#include "run_clocks_test.moc"

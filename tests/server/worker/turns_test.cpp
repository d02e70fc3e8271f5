#include "server/worker/open_spans.hpp"
#include "server/worker/turns.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

#include <future>
#include <thread>

using namespace warproom;
using namespace warproom::gpu;
using namespace std::chrono_literals;

namespace {

constexpr Turns::Bounds patient{1h, 1h, 1h};

} // namespace

class TurnsTest : public QObject {
    Q_OBJECT

private slots:
    void a_span_is_open_from_a_timing_event_until_it_is_read() {
        const EventId start{1};
        const EventId stop{2};
        OpenSpans spans;
        spans.created(start);
        spans.created(stop);
        spans.recorded(EventId{3});
        QVERIFY(!spans.is_open());
        spans.recorded(start);
        QVERIFY(spans.is_open());
        spans.recorded(stop);
        spans.asked(start, stop);
        QVERIFY(!spans.is_open());
        spans.recorded(stop);
        spans.asked(start, stop);
        QVERIFY(spans.is_open());
    }

    void untimed_runs_share_and_a_timed_one_waits_for_them_all() {
        TurnBoard board{};
        Turns first(board, 0, patient);
        Turns second(board, 1, patient);
        Turns timed(board, 2, patient);
        first.take(false);
        second.take(false);
        QVERIFY(!first.is_wanted());
        auto turn = std::async(std::launch::async, [&] { timed.take(true); });
        QVERIFY(eventually([&] { return first.is_wanted() && second.is_wanted(); }));
        first.release();
        QVERIFY(turn.wait_for(20ms) == std::future_status::timeout);
        auto behind = std::async(std::launch::async, [&] { first.take(false); });
        second.release();
        turn.get();
        QVERIFY(behind.wait_for(20ms) == std::future_status::timeout);
        timed.release();
        behind.get();
        QVERIFY(!timed.take_disturbance());
    }

    void nobody_is_beside_a_timed_turn() {
        TurnBoard board{};
        std::atomic<int> sharing = 0;
        std::atomic<int> alone = 0;
        std::atomic<int> clashes = 0;
        std::vector<std::jthread> workers;
        workers.reserve(6);
        for (std::uint32_t seat = 0; seat < 6; ++seat) {
            workers.emplace_back([&, seat] {
                Turns turns(board, seat, patient);
                for (std::uint32_t round = 0; round < 100; ++round) {
                    const bool is_timed = (round + seat) % 3 == 0;
                    turns.take(is_timed);
                    ++(is_timed ? alone : sharing);
                    std::this_thread::yield();
                    clashes += (is_timed ? alone > 1 || sharing > 0 : alone > 0) ? 1 : 0;
                    --(is_timed ? alone : sharing);
                    turns.release();
                }
            });
        }
        workers.clear();
        QCOMPARE(clashes.load(), 0);
    }

    void a_long_turn_is_not_awaited_and_both_sides_learn_of_it() {
        TurnBoard board{};
        Turns endless(board, 0, patient);
        Turns timed(board, 1, {1h, 1h, 10ms});
        endless.take(true);
        timed.take(true);
        QVERIFY(timed.take_disturbance());
        QVERIFY(endless.take_disturbance());
        endless.release();
        timed.take(true);
        QVERIFY(!timed.take_disturbance());
    }

    void a_timing_outwaits_a_turn_that_other_work_does_not() {
        TurnBoard board{};
        constexpr Turns::Bounds bounds{10ms, 1h, 1h};
        Turns endless(board, 0, bounds);
        Turns other(board, 1, bounds);
        endless.take(true);
        other.take(false);
        auto turn = std::async(std::launch::async, [&] { other.take(true); });
        QVERIFY(turn.wait_for(30ms) == std::future_status::timeout);
        endless.release();
        turn.get();
        QVERIFY(!other.take_disturbance());
    }

    void a_board_full_of_nonsense_costs_two_waits() {
        TurnBoard board{};
        board.seats[7].ticket = 1;
        Turns timed(board, 0, {1h, 10ms, 1h});
        for (int spell = 0; spell < 100'000; ++spell) { // a wait each would outlast the test's limit
            timed.take(true);
        }
        QVERIFY(timed.take_disturbance());
    }
};

QTEST_APPLESS_MAIN(TurnsTest)
#include "turns_test.moc"

#include "core/lab/fair_queue.hpp"

#include <QTest>

#include <random>

using namespace warproom;

namespace {

constexpr DeviceId first{1};
constexpr DeviceId second{2};

/// The queue with a clock, used as the hub uses it.
struct Day {
    explicit Day(std::vector<Capacity> devices) : capacities(std::move(devices)) {}

    RunId ask(int person, bool exclusive = false, bool borrowed = false, int devices = 1) {
        Claim claim{RunId{++last_run}, PersonId{person}, exclusive, now, {}, devices};
        for (const Capacity& capacity : capacities) {
            claim.choices.push_back({capacity.device, runs_per_person, borrowed});
        }
        if (const auto slot = queue.free_slot(claim, capacities, now, ranking)) {
            start(*slot);
        } else {
            queue.wait(claim);
        }
        pass(0);
        return claim.run;
    }
    void start(const Slot& slot) {
        queue.take(slot, now);
        running[slot.run] = slot;
        for (Slot& further : running[slot.run].further) {
            further.run = RunId{++last_run};
            queue.take(further, now);
        }
    }
    void pass(double seconds) {
        now += seconds;
        while (const auto slot = queue.next(capacities, now, ranking)) {
            start(*slot);
        }
    }
    void end(RunId run) {
        queue.leave(run, now);
        for (const Slot& further : running[run].further) {
            queue.leave(further.run, now);
        }
        running.erase(run);
        pass(0);
    }
    bool runs(RunId run) const { return running.contains(run); }
    Place place(RunId run) const {
        const std::vector<Place> places = queue.places(capacities, now);
        const auto found = std::ranges::find(places, run, &Place::run);
        return found != places.end() ? *found : Place{.place = 0};
    }

    std::vector<Capacity> capacities;
    int runs_per_person = 2;
    FairQueue queue;
    Ranking ranking;
    std::map<RunId, Slot> running;
    double now = 0;
    std::int64_t last_run = 0;
};

} // namespace

class FairQueueTest : public QObject {
    Q_OBJECT

private slots:
    void chooses_by_runs_then_load_and_ignores_noise() {
        Day day({{first, 8, 0.05}, {second, 8}});
        QCOMPARE(day.running.at(day.ask(1)).device, first);
        QCOMPARE(day.running.at(day.ask(2)).device, second);
        day.capacities[0].busy = 0.9;
        QCOMPARE(day.running.at(day.ask(3)).device, second);
    }

    void whoever_has_used_least_goes_first() {
        Day day({{first, 1}});
        day.queue.recall(PersonId{2}, 5, 0);
        const RunId long_one = day.ask(1);
        day.pass(20);
        const RunId heavy = day.ask(1);
        const RunId light = day.ask(2);
        const RunId fresh = day.ask(3);
        QCOMPARE(day.place(fresh).place, 1);
        QCOMPARE(day.place(light).place, 2);
        QCOMPARE(day.place(heavy).place, 3);
        day.end(long_one);
        QVERIFY(day.runs(fresh));
        day.end(fresh);
        QVERIFY(day.runs(light) && !day.runs(heavy));
    }

    void use_halves_every_half_hour_and_an_exclusive_run_pays_for_every_slot() {
        Day day({{first, 4}});
        const RunId run = day.ask(1, true);
        day.pass(10);
        QCOMPARE(day.queue.use(PersonId{1}, day.now), 40.0);
        day.end(run);
        QCOMPARE(day.queue.use(PersonId{1}, day.now + 1800), 20.0);
    }

    void a_persons_runs_are_limited_and_hold_nobody_up() {
        Day day({{first, 4}});
        const RunId one = day.ask(1);
        day.ask(1);
        const RunId third = day.ask(1);
        QVERIFY(day.place(third).behind_own_runs);
        QVERIFY(day.runs(day.ask(2)));
        day.end(one);
        QVERIFY(day.runs(third));
    }

    void one_persons_burst_is_interleaved_with_others() {
        Day day({{first, 1}});
        day.ask(9);
        day.ask(1);
        const RunId later = day.ask(1);
        QCOMPARE(day.place(day.ask(2)).place, 2);
        QCOMPARE(day.place(later).place, 3);
    }

    void a_heavy_user_is_not_passed_over_for_ever() {
        Day day({{first, 1}});
        day.queue.recall(PersonId{1}, 10'000, 0);
        RunId current = day.ask(2);
        const RunId heavy = day.ask(1);
        for (int newcomer = 3; !day.runs(heavy) && newcomer < 1000; ++newcomer) {
            const RunId next = day.ask(newcomer);
            day.pass(1);
            day.end(std::exchange(current, next));
        }
        QCOMPARE(day.now, FairQueue::overdue_seconds);
    }

    void a_device_empties_for_an_exclusive_run_while_the_other_serves() {
        Day day({{first, 2}, {second, 2}});
        const RunId on_first = day.ask(1);
        day.ask(2);
        const RunId alone = day.ask(3, true);
        QCOMPARE(day.running.at(day.ask(4)).device, second);
        const RunId behind = day.ask(5);
        day.end(on_first);
        QVERIFY(day.runs(alone) && !day.runs(behind));
        day.end(alone);
        QVERIFY(day.runs(behind));
    }

    void a_class_does_not_wait_out_a_long_run_for_an_exclusive_one() {
        Day day({{first, 8}});
        const RunId long_one = day.ask(1);
        const RunId alone = day.ask(2, true);
        const RunId meanwhile = day.ask(3);
        QVERIFY(!day.runs(meanwhile));
        day.pass(FairQueue::long_run_seconds + 1);
        QVERIFY(day.runs(meanwhile));
        day.end(long_one);
        day.pass(100);
        QVERIFY(!day.runs(day.ask(4)));
        day.end(meanwhile);
        QVERIFY(day.runs(alone));
    }

    void leaving_the_queue_frees_the_promised_device() {
        Day day({{first, 8}});
        day.ask(1);
        const RunId alone = day.ask(2, true);
        const RunId behind = day.ask(3);
        day.end(alone);
        QVERIFY(day.runs(behind));
    }

    void a_run_on_two_devices_gets_both_at_once_and_is_not_overtaken() {
        Day day({{first, 1}, {second, 1}});
        const RunId one = day.ask(1);
        const RunId other = day.ask(2);
        const RunId both = day.ask(3, false, false, 2);
        const RunId both_too = day.ask(4, false, false, 2);
        const RunId later = day.ask(5);
        day.end(one);
        QVERIFY(!day.runs(both) && !day.runs(both_too) && !day.runs(later));
        day.end(other);
        QCOMPARE(day.running.at(both).device, first);
        QCOMPARE(day.running.at(both).further.at(0).device, second);
        day.pass(10);
        QCOMPARE(day.queue.use(PersonId{3}, day.now), 20.0);
        day.end(both);
        QVERIFY(day.runs(both_too) && !day.runs(later));
    }

    void a_run_on_two_devices_counts_once_and_keeps_only_one_slot_of_each() {
        Day day({{first, 3}, {second, 1}});
        const RunId both = day.ask(1, false, false, 2);
        const RunId waiting = day.ask(2, false, false, 2);
        QVERIFY(day.runs(both) && !day.runs(waiting));
        QVERIFY(day.runs(day.ask(1)));
        const RunId third = day.ask(3);
        QVERIFY(!day.runs(third));
        // It would have to wait out a long run, so the slot is kept for it no longer.
        day.pass(FairQueue::long_run_seconds + 1);
        QVERIFY(day.runs(third));
    }

    void a_run_may_wait_for_the_device_that_it_wants_and_keeps_its_turn() {
        Day day({{first, 1}, {second, 1}});
        day.ranking = [](const Claim& claim, std::vector<Opening>& openings) {
            if (claim.person != PersonId{3}) {
                std::ranges::sort(openings, std::greater(), &Opening::device);
            }
        };
        const RunId holder = day.ask(1);
        const RunId choosy = day.ask(2);
        QCOMPARE(day.running.at(holder).device, second);
        QVERIFY(!day.runs(choosy));
        QCOMPARE(day.running.at(day.ask(3)).device, first);
        const RunId later = day.ask(4);
        day.end(holder);
        QVERIFY(day.runs(choosy) && !day.runs(later));
    }

    void half_of_a_reserved_device_is_lent_and_its_holders_go_first() {
        Day day({{first, 4}});
        day.queue.recall(PersonId{6}, 100, 0);
        const RunId lent = day.ask(1, false, true);
        QVERIFY(day.runs(day.ask(2, false, true)));
        const RunId borrower = day.ask(3, false, true);
        QVERIFY(!day.runs(borrower) && day.runs(day.ask(4)) && day.runs(day.ask(5)));
        const RunId holder = day.ask(6);
        QCOMPARE(day.place(holder).place, 1);
        day.end(lent);
        QVERIFY(day.runs(holder) && !day.runs(borrower));
        day.end(holder);
        QVERIFY(day.runs(borrower));
    }

    void the_likely_wait_is_unknown_at_first_and_then_near_the_truth() {
        Day day({{first, 2}});
        std::vector<RunId> runs;
        for (int person = 1; person <= 20; ++person) {
            runs.push_back(day.ask(person));
        }
        QVERIFY(!day.place(runs.back()).wait_s);
        const auto round = [&](std::size_t index) {
            day.pass(5);
            day.end(runs.at(index));
            day.end(runs.at(index + 1));
        };
        round(0);
        const double expected = day.now + day.place(runs.back()).wait_s.value();
        for (std::size_t index = 2; !day.runs(runs.back()); index += 2) {
            round(index);
        }
        QCOMPARE(day.now, expected);
    }

    void under_any_load_no_rule_is_broken_and_every_run_starts() {
        std::mt19937 random(7);
        Day day({{first, 3}, {second, 5}});
        std::map<RunId, double> asked;
        std::map<RunId, double> ends;
        double longest_wait = 0;
        for (int step = 0; step < 6000 || !asked.empty(); ++step) {
            QVERIFY(step < 7000);
            if (step < 6000 && random() % 3 != 0) {
                asked[day.ask(static_cast<int>(random() % 40), random() % 25 == 0)] = day.now;
            }
            std::map<DeviceId, int> weights;
            std::map<PersonId, int> counts;
            for (const auto& [run, slot] : std::map(day.running)) {
                weights[slot.device] += slot.weight;
                QVERIFY(weights[slot.device] <= (slot.device == first ? 3 : 5));
                ++counts[slot.person];
                QVERIFY(counts[slot.person] <= day.runs_per_person);
                if (const auto since = asked.extract(run)) {
                    longest_wait = std::max(longest_wait, day.now - since.mapped());
                    ends[run] = day.now + static_cast<double>(random() % 50 == 0 ? 60 : random() % 8);
                }
                if (ends.at(run) <= day.now) {
                    day.end(run);
                }
            }
            day.pass(1);
        }
        QVERIFY(longest_wait > 10);
    }
};

QTEST_APPLESS_MAIN(FairQueueTest)
#include "fair_queue_test.moc"

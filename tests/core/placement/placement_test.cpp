#include "core/lab/stated_needs.hpp"
#include "core/placement/fitness.hpp"
#include "core/placement/placer.hpp"
#include "core/placement/reasons.hpp"
#include "core/placement/replay.hpp"
#include "core/placement/transfer_rates.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <cmath>
#include <random>

using namespace warproom;
using namespace warproom::placement;

namespace {

constexpr std::uint64_t gib = std::uint64_t{1} << 30;

bool is_near(double value, double expected, double tolerance = 0.05) {
    return std::abs(value - expected) <= tolerance * expected;
}

Demand lasting(double seconds, double device_share = 1, bool exclusive = false) {
    return {{seconds, 0}, device_share, exclusive};
}

/// Two devices, the second calibrated as ten times slower.
struct TwoModels {
    TwoModels() {
        placer.describe_model("quick", 1, true);
        placer.describe_model("slow", 10, true);
    }
    void run(const Work& work, std::size_t model, double seconds) {
        placer.learn(work, model, {.device_s = seconds});
        placer.digest();
    }
    double predict(const Work& work, std::size_t model) const {
        return placer.outlook(work).models.at(model).device.median_s;
    }
    std::size_t choose(const Work& work) const {
        return static_cast<std::size_t>(rank(placer.outlook(work), options, false).front().device);
    }

    Placer placer{0.005};
    std::array<Backlog, 2> backlogs;
    std::array<Option, 2> options{Option{DeviceId{0}, 0, &backlogs.front()},
                                  Option{DeviceId{1}, 1, &backlogs.back()}};
};

Offer mixed_offer(DeviceKind kind) {
    const auto device = [](const char* label, std::uint64_t memory, int architecture, bool has_doubles) {
        return OfferedDevice{{.label = label,
                              .description = {.memory_bytes = memory,
                                              .architecture = architecture,
                                              .double_precision = has_doubles},
                              .runs_at_once = 4}};
    };
    return {.kind = kind,
            .devices = {device("new", 80 * gib, 90, true), device("small", 8 * gib, 86, false),
                        device("old", 16 * gib, 61, true)}};
}

QString left_for(DeviceKind kind, const Requirements& requirements) {
    Offer offer = mixed_offer(kind);
    const std::size_t dropped = drop_unfit(offer, requirements).size();
    QStringList labels;
    for (const OfferedDevice& offered : offer.devices) {
        labels << offered.device.label.c_str();
    }
    return labels.join(' ') + " -" + QString::number(dropped);
}

/// Two families of devices, each of which suits some kernels far better than the other does.
Trace made_up_trace(unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    std::vector<std::vector<double>> kernels(30);
    std::vector<double> sums(4);
    for (std::vector<double>& seconds : kernels) {
        const double size = 0.5 * normal(random);
        const double family = normal(random);
        for (std::size_t device = 0; device < 4; ++device) {
            seconds.push_back(std::exp(size + (device % 2 == 0 ? 0 : family + 1) + 0.3 * normal(random)));
            sums[device] += seconds.back();
        }
    }
    double rate = 0;
    for (const double sum : sums) {
        rate += 0.6 * 30 / sum;
    }
    Trace trace{{"a", "b", "c", "d"}};
    for (double now = 0; trace.jobs.size() < 2000; now += std::exponential_distribution(rate)(random)) {
        const std::size_t kernel = random() % kernels.size();
        trace.jobs.push_back({now, std::to_string(kernel), kernels[kernel]});
    }
    return trace;
}

} // namespace

class PlacementTest : public QObject {
    Q_OBJECT

private slots:
    void drops_by_architecture_memory_and_precision() {
        QCOMPARE(left_for(DeviceKind::cuda, {}), "new small -1");
        QCOMPARE(left_for(DeviceKind::cuda, {.brings_own_runtime = true}), "new small old -0");
        QCOMPARE(left_for(DeviceKind::opencl, {}), "new small old -0");
        QCOMPARE(left_for(DeviceKind::cuda, {{.architecture = 89}}), "new -2");
        QCOMPARE(left_for(DeviceKind::opencl, {{.double_precision = true}}), "new old -1");
        QCOMPARE(left_for(DeviceKind::opencl, {{.memory_bytes = 6 * gib}}), "new -2");
        QCOMPARE(left_for(DeviceKind::opencl, {{.memory_bytes = 6 * gib}, true}), "new small old -0");
        QCOMPARE(left_for(DeviceKind::opencl, {{.device = "small"}}), "small -0");
        VERIFY_REFUSED(no_device, "new gives a run at most 20 GiB",
                       left_for(DeviceKind::cuda, {{.memory_bytes = 30 * gib}}));
        VERIFY_REFUSED(no_device, "It can have new, small, old.",
                       left_for(DeviceKind::cuda, {{.device = "other"}}));
        VERIFY_REFUSED(no_device, "small has no double precision",
                       left_for(DeviceKind::opencl, {{.double_precision = true, .device = "small"}}));
    }

    void a_shortage_of_memory_moves_a_program_only_if_there_is_more() {
        QCOMPARE(left_for(DeviceKind::opencl, {.exceeded_bytes = 2 * gib}), "new old -1");
        QCOMPARE(left_for(DeviceKind::opencl, {.exceeded_bytes = 20 * gib}), "new small old -0");
    }

    void reads_needs_as_people_type_them() {
        const Needs needs = parse_needs(" Double , memory = 2 GiB,sm=8.6, device=North/gpu0,");
        QVERIFY(needs.double_precision && needs.memory_bytes == 2 * gib && needs.architecture == 86);
        QVERIFY(needs.device == "North/gpu0");
        QVERIFY(parse_needs("sm=sm_120").architecture == 120 && !parse_needs("").double_precision);
        for (const char* wrong : {"doubles", "sm=8", "sm=", "memory=lots", "device=", "double=no"}) {
            VERIFY_REFUSED(bad_input, std::string("WARPROOM_NEEDS holds '") + wrong, parse_needs(wrong));
        }
    }

    void a_wait_counts_slots_and_sharing_counts_turns() {
        Backlog backlog(2);
        backlog.add_running(lasting(10, 0.5), 4);
        QCOMPARE(backlog.wait_s(false), 0.0);
        QVERIFY(is_near(backlog.wait_s(true), 6));
        QVERIFY(is_near(backlog.sharing_s(1, 0, false), 1) && is_near(backlog.sharing_s(100, 0, false), 3));
        backlog.add_running(lasting(3), 1);
        QVERIFY(is_near(backlog.wait_s(false), 2));
        backlog.add_waiting(lasting(20));
        backlog.add_waiting(lasting(20));
        QVERIFY(is_near(backlog.wait_s(false), 24));

        Backlog held(8);
        held.add_running(lasting(1, 1, true), 31);
        QVERIFY(is_near(held.wait_s(false), 30)); // it has overrun by that much
    }

    void calibration_guides_until_history_knows_better() {
        TwoModels lab;
        QCOMPARE(lab.placer.outlook({"a"}).models[0].basis, Basis::calibration);
        QCOMPARE(lab.choose({"a"}), 0U);
        lab.run({"a"}, 0, 2);
        QVERIFY(is_near(lab.predict({"a"}, 0), 2) && is_near(lab.predict({"a"}, 1), 20));
        QCOMPARE(lab.placer.outlook({"a"}).models[1].basis, Basis::inference);
        lab.run({"a"}, 1, 1);
        QCOMPARE(lab.choose({"a"}), 1U);

        for (const char* other : {"b", "c", "d", "e", "f", "g", "h"}) {
            lab.run({other}, 0, 2);
            lab.run({other}, 1, 1);
        }
        QCOMPARE(lab.choose({"new"}), 1U);
        lab.placer.forget_work();
        QCOMPARE(lab.choose({"a"}), 0U);
    }

    void a_heavy_run_waits_for_the_quick_device_and_a_tiny_one_does_not() {
        TwoModels lab;
        lab.run({"heavy"}, 0, 5);
        lab.run({"tiny"}, 0, 0.01);
        lab.backlogs[0].add_running(lasting(8), 0);
        QCOMPARE(lab.choose({"heavy"}), 0U);
        QCOMPARE(lab.choose({"tiny"}), 1U);
    }

    void a_kept_worker_draws_only_work_that_is_known_to_be_small() {
        TwoModels lab;
        lab.run({"sort", "1", "small"}, 1, 0.001);
        lab.options[0].start_s = 0.05;
        QCOMPARE(lab.choose({"sort", "1", "small"}), 1U);
        QCOMPARE(lab.choose({"sort", "1", "other"}), 0U);
    }

    void a_slow_link_outweighs_a_quick_device() {
        TwoModels lab;
        lab.placer.learn({"copying"}, 0, {.device_s = 0.01, .bytes = 1e9});
        TransferRates rates;
        rates.learn(DeviceId{0}, 1e9, 8);
        rates.learn(DeviceId{1}, 1e9, 0.5);
        rates.learn(DeviceId{1}, 1e3, 30);
        for (Option& option : lab.options) {
            option.seconds_a_byte = rates.seconds_a_byte(option.device, 10);
        }
        QVERIFY(is_near(
            rank(lab.placer.outlook({"copying"}), lab.options, false).back().prediction.transfer_s, 8));
        QCOMPARE(lab.choose({"copying"}), 1U);
    }

    void an_edited_program_is_relearned_for_every_model() {
        TwoModels lab;
        lab.run({"a"}, 0, 0.01);
        lab.run({"a"}, 1, 0.1);
        lab.run({"a"}, 0, 10);
        QVERIFY(is_near(lab.predict({"a"}, 0), 10, 0.2));
        QVERIFY(lab.predict({"a"}, 1) > lab.predict({"a"}, 0));
    }

    void new_work_is_predicted_from_what_is_most_like_it() {
        TwoModels lab;
        lab.run({"sort", "1", "large"}, 0, 100);
        lab.run({"sort", "2", "small"}, 0, 1);
        lab.run({"sort", "3", "small"}, 0, 2);
        QVERIFY(is_near(lab.predict({"sort", "2", "small"}, 0), 1));
        QVERIFY(is_near(lab.predict({"sort", "2", "large"}, 0), 100));
        QVERIFY(is_near(lab.predict({"sort", "2", "other"}, 0), 1));
        QVERIFY(is_near(lab.predict({"sort", "4", "other"}, 0), 2));
    }

    void the_reason_follows_from_the_predictions() {
        const auto reason = [](Prediction chosen, Prediction other, const Circumstances& circumstances = {}) {
            PlacedRun placed{.device = "a", .candidates = {{"a", chosen}, {"b", other}}};
            explain(placed, circumstances);
            return placed.reason;
        };
        QCOMPARE(reason({.run_s = 1}, {.run_s = 2}), Reason::earliest);
        QCOMPARE(reason({.run_s = 2}, {.queue_s = 5, .run_s = 1}), Reason::others_busy);
        QCOMPARE(reason({.run_s = 1}, {.run_s = 9}, {.awaited = "a"}), Reason::waited);
        QCOMPARE(reason({.run_s = 1}, {.start_s = 0.05, .run_s = 1}), Reason::kept_worker);
        QCOMPARE(reason({.run_s = 0.28}, {.queue_s = 0.25, .start_s = 0.05, .run_s = 0.01}),
                 Reason::others_busy);
        QCOMPARE(reason({.run_s = 0.1}, {.queue_s = 0.02, .start_s = 0.05, .run_s = 0.04}),
                 Reason::kept_worker);
        QCOMPARE(reason({.run_s = 1.2, .basis = Basis::inference}, {.run_s = 1}), Reason::trial);
        QCOMPARE(reason({.run_s = 9}, {.run_s = 1}, {.is_assigned = true}), Reason::assigned);
    }

    void a_wait_that_was_given_up_is_not_put_down_to_the_device_that_was_free() {
        PlacedRun placed{
            .device = "a",
            .waited_s = 5,
            .candidates = {{"a", Prediction{.run_s = 3}}, {"b", Prediction{.queue_s = 4, .run_s = 1}}}};
        explain(placed, {.awaited = "b"});
        QCOMPARE(placed.reason, Reason::others_busy);
        QVERIFY2(
            placed.explanation.starts_with("It gave up waiting for b after 5.0 s. b is quicker but was busy"),
            placed.explanation.c_str());
    }

    void a_replay_comes_near_to_knowing_every_time() {
        double logarithms = 0;
        for (unsigned seed = 1; seed <= 5; ++seed) {
            const Trace trace = made_up_trace(seed);
            logarithms += std::log(mean_response_s(trace, replay(trace)) /
                                   mean_response_s(trace, choose_knowing_all(trace)));
        }
        QVERIFY2(std::exp(logarithms / 5) <= 1.25, std::to_string(std::exp(logarithms / 5)).c_str());
    }

    void a_replay_sees_only_the_times_of_jobs_that_have_ended_where_it_put_them() {
        Trace trace = made_up_trace(7);
        trace.jobs.resize(500);
        const Choices choices = replay(trace);
        std::vector<double> free_at(trace.devices.size());
        for (std::size_t index = 0; index < choices.size(); ++index) {
            TracedJob& job = trace.jobs[index];
            double& end_s = free_at[choices[index]];
            end_s = std::max(end_s, job.arrival_s) + job.seconds[choices[index]];
            for (std::size_t device = 0; device < job.seconds.size(); ++device) {
                const bool is_seen = device == choices[index] && end_s <= trace.jobs.back().arrival_s;
                job.seconds[device] *= is_seen ? 1 : 1000;
            }
        }
        QVERIFY(replay(trace) == choices);
    }
};

QTEST_GUILESS_MAIN(PlacementTest)
#include "placement_test.moc"

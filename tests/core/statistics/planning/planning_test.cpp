// Each expected figure is worked out by hand, or by queueing theory, in the comment beside it.

#include "core/statistics/planning/plan.hpp"
#include "core/statistics/planning/quantities.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <set>

using namespace warproom;
using namespace warproom::planning;

#define VERIFY_NEAR(actual, expected, share)                                                                 \
    QVERIFY2(std::abs((actual) - (expected)) <= (share) * std::abs(expected) + 1e-6,                         \
             qPrintable(QString("%1 is not %2").arg(actual).arg(expected)))
#define VERIFY_IS(actual, expected) VERIFY_NEAR(actual, expected, 0)

namespace {

Step on_gpu(double seconds, double pause_s = 0) {
    return {pause_s, {.local_s = seconds, .forwarded_s = seconds, .gpu_s = seconds}};
}

Step on_pc(double seconds, double pause_s = 0) {
    return {pause_s, {.local_s = seconds, .forwarded_s = seconds}};
}

Run run_of(const char* person, Timestamp started, double wall_s) {
    return {
        .person = person, .device = "north/gpu0", .started = started, .report = RunReport{.wall_s = wall_s}};
}

} // namespace

class PlanningTest : public QObject {
    Q_OBJECT

private slots:
    void alone_a_run_takes_what_it_took_alone() {
        const Step step{5, {.compile_s = 3, .local_s = 2, .forwarded_s = 1, .gpu_s = 0.5, .link_s = 0.25}};
        const Forecast lab = replay({{step, step}}, {}, 1);
        QCOMPARE(lab.runs, 2U);
        VERIFY_IS(lab.lesson_s, 18.0);
        VERIFY_IS(lab.mean_run_s, 1.0);
        VERIFY_IS(lab.slowdown, -0.5);
        VERIFY_IS(lab.slowdown_with_compiling, 4.0 / 5 - 1);
        VERIFY_IS(lab.gpu_busy, 1.0 / 18);
        VERIFY_IS(lab.longest_wait_s, 0.0);
    }

    void runs_share_a_gpu_and_a_link_but_not_their_pcs() {
        // Both go at half speed until the short one ends at 2; the other has 2 s left, and ends at 4.
        VERIFY_IS(replay({{on_gpu(1)}, {on_gpu(3)}}, {}, 1).mean_run_s, 3.0);
        VERIFY_IS(replay({{on_gpu(1)}, {on_gpu(3)}}, {}, 2).mean_run_s, 2.0);
        VERIFY_IS(replay({{on_pc(1)}, {on_pc(3)}}, {}, 1).mean_run_s, 2.0);
        // One copies while the other computes; then two copy at once.
        const Step copy{0, {.local_s = 1, .forwarded_s = 1, .link_s = 1}};
        VERIFY_IS(replay({{copy}, {on_gpu(1)}}, {}, 1).mean_run_s, 1.0);
        VERIFY_IS(replay({{copy}, {copy}}, {}, 1).mean_run_s, 2.0);
    }

    void whoever_has_used_least_gets_the_slot() {
        // The first runs from 0 to 4, and asks again at 5. The second holds the slot from 4.5 to 6.5. The
        // third asks only at 6, yet runs from 6.5 to 9.5. So the waits are 0, 0, 0.5 and 4.5.
        const Script script{{on_pc(4), on_pc(1, 1)}, {on_pc(2, 4.5)}, {on_pc(3, 6)}};
        const Forecast lab = replay(script, {.runs_at_once = 1}, 1);
        VERIFY_IS(lab.longest_wait_s, 4.5);
        VERIFY_IS(lab.mean_wait_s, 1.25);
        VERIFY_IS(lab.slowdown, 0.5);
    }

    void the_95th_percentile_is_by_rank() {
        // Forty queue for one slot, and wait 0, 1 ... 39 s. The 38th of them waits 37.
        VERIFY_IS(replay(Script(40, {on_pc(1)}), {.runs_at_once = 1}, 1).p95_wait_s, 37.0);
    }

    void those_beyond_the_warm_workers_wait_for_new_ones_in_turn() {
        // Two are warm. The third gets one after 1 s, and the fourth after 2.
        const Server server{.budget_bytes = 2 * Server().worker_bytes, .worker_start_s = 1};
        const Forecast lab = replay(Script(4, {on_pc(10)}), server, 1);
        VERIFY_IS(lab.mean_wait_s, 0.75);
        VERIFY_IS(lab.longest_wait_s, 2.0);
        // With room for a third, it is kept for its person, who needs no new one however soon they return.
        const Server roomier{.budget_bytes = 3 * Server().worker_bytes, .worker_start_s = 1};
        VERIFY_IS(replay({std::vector(20, on_pc(0.1))}, roomier, 1).longest_wait_s, 0.0);
    }

    void agrees_with_mean_value_analysis() {
        // For a processor that is shared, the analysis is exact whatever the pauses' distribution.
        constexpr double service_s = 1;
        constexpr double think_s = 6;
        for (const int students : {3, 6, 16}) {
            double response_s = 0;
            double queued = 0;
            for (int count = 1; count <= students; ++count) {
                response_s = service_s * (1 + queued);
                queued = count * response_s / (think_s + response_s);
            }
            const Demand demand = on_gpu(service_s).demand;
            const Server server{.runs_at_once = 16, .budget_bytes = 20 * Server().worker_bytes};
            const Script script = make_script({&demand, 1}, students, 600, think_s, 7);
            VERIFY_NEAR(replay(script, server, 1).mean_run_s, response_s, 0.04);
        }
    }

    void finds_the_fewest_gpus_and_their_price() {
        // Six start at once, and n on a GPU take n seconds each. Against 1.5 s, four GPUs give a mean of
        // 10/6 s, which is 11% slower, and five give 8/6.
        const Script script(6, {{0, {.local_s = 1.5, .forwarded_s = 1, .gpu_s = 1}}});
        const Plan plan = make_plan(script, {.gpus = 9, .pc_gpu_price = 400, .server_gpu_price = 450});
        QCOMPARE(plan.fewest->gpus, 5);
        VERIFY_IS(plan.fewest->slowdown, 8.0 / 9 - 1);
        VERIFY_IS(plan.costs->saving(), 150.0);
        VERIFY_IS(std::ranges::find(plan.forecasts, 4, &Forecast::gpus)->slowdown, 1.0 / 9);
        QCOMPARE(plan.forecasts.back().gpus, 9);
    }

    void says_when_the_link_is_to_blame() {
        // 144.8 MB is 100,000 frames of 1538 bytes, or 1.2304 s at 1 Gb/s.
        const Plan plan = make_plan(
            {.model = {.students = 2, .lesson_s = 600, .host_s = 0, .gpu_s = 0.79, .copied_bytes = 144.8e6},
             .pc_gpu_price = 1,
             .server_gpu_price = 1});
        QVERIFY(!plan.fewest && !plan.costs);
        VERIFY_IS(plan.least_slowdown, (0.02 + 0.79 + 1.2304) / (0.21 + 0.79) - 1);
    }

    void a_seed_gives_the_same_pauses_in_any_class() {
        const Demand demand;
        const Script small = make_script({&demand, 1}, 2, 5, 10, 1);
        QCOMPARE(small[1][4].pause_s, make_script({&demand, 1}, 9, 5, 10, 1)[1][4].pause_s);
        QVERIFY(small[1][4].pause_s != make_script({&demand, 1}, 2, 5, 10, 2)[1][4].pause_s);
    }

    void takes_the_busiest_lesson_from_peoples_own_gpu_runs() {
        std::vector<Run> runs{run_of("student1", 0, 7), run_of("student2", 1030, 3),
                              run_of("student1", 1000, 4), run_of("student1", 1010, 2)};
        runs[2].report = {.wall_s = 4, .queue_s = 1, .forwarding_s = 0.5, .gpu_s = 2, .bytes_in = 14'480'000};
        runs.push_back(run_of("student3", 1, 90));
        runs.back().purpose = Purpose::marking;
        runs.push_back(run_of("student3", 2, 90));
        runs.back().device = "north/cpu";
        runs.push_back({.person = "student3", .report = RunReport{.outcome = Outcome::compile_error}});

        // Less their waits, the three from 1000 on take 8 s.
        const RecordedLesson lesson = find_busiest_lesson(runs, 100, {}).value();
        QCOMPARE(lesson.from, 1000);
        QCOMPARE(lesson.script.size(), 2U);
        const Demand first = lesson.script[0][0].demand;
        VERIFY_IS(first.forwarded_s, 3.0);
        VERIFY_IS(first.local_s, 2.5 + 0.21);
        VERIFY_IS(first.link_s, 0.12304);
        VERIFY_IS(lesson.script[0][1].pause_s, 6.0);
        VERIFY_IS(lesson.script[1][0].pause_s, 30.0);
        QCOMPARE(find_busiest_lesson(runs, 20, {})->from, 0);
        QVERIFY(!find_busiest_lesson(std::span(runs).subspan(4), 100, {}));
    }

    void copies_of_a_student_do_not_keep_in_step() {
        const Script larger = resize_class({{on_gpu(1, 5)}, {on_gpu(2, 5)}}, 6, 1);
        std::set<double> starts;
        double gpu_s = 0;
        for (const std::vector<Step>& steps : larger) {
            starts.insert(steps.at(0).pause_s);
            gpu_s += steps.at(0).demand.gpu_s;
        }
        QCOMPARE(starts.size(), 5U);
        QCOMPARE(gpu_s, 9);
        QCOMPARE(resize_class(larger, 1, 1).size(), 1U);
        // A lesson that is too long to replay ends early for everyone.
        const Script cut = resize_class(Script(2, std::vector(most_steps, on_gpu(1, 5))), 2, 1);
        QCOMPARE(cut[0].size(), most_steps / 2);
        QCOMPARE(cut[1].size(), most_steps / 2);
    }

    void the_defaults_that_are_shown_are_those_in_force() {
        const auto figures = [](const Question& of) {
            return std::vector<double>{of.model.lesson_s,
                                       of.model.think_s,
                                       of.model.compile_s,
                                       of.model.host_s,
                                       of.model.gpu_s,
                                       of.model.copied_bytes,
                                       static_cast<double>(of.model.seed),
                                       static_cast<double>(of.days),
                                       of.overheads.link_bits_per_s,
                                       of.overheads.local_start_up_s,
                                       static_cast<double>(of.server.memory_bytes),
                                       static_cast<double>(of.server.runs_at_once),
                                       static_cast<double>(of.server.worker_bytes),
                                       of.server.worker_start_s};
        };
        Question typed;
        for (const Setting& setting : settings()) {
            if (*setting.usual != '\0') {
                setting.set(typed, setting.name, setting.usual);
            }
        }
        for (std::size_t index = 0; index < figures(typed).size(); ++index) {
            QCOMPARE(figures(typed)[index], figures({})[index]);
        }
    }

    void reads_figures_as_people_type_them() {
        for (const char* rate : {"2.5G", "2.5 Gb/s", "2.5gbit/s", "2500Mbps", "2.5GbE"}) {
            QCOMPARE(parse_rate("--link", rate), 2.5e9);
        }
        for (const char* rate : {"", "1", "G", "1GB/s", "-1G", "nanG", "1Gz"}) {
            VERIFY_REFUSED(bad_input, "--link takes a rate", parse_rate("--link", rate));
        }
        QCOMPARE(parse_time("--think", "0 ms"), 0);
        QCOMPARE(parse_bytes("--copied", "0"), 0);
        VERIFY_REFUSED(bad_input, "not '0 miles'", parse_time("--think", "0 miles"));
        VERIFY_REFUSED(bad_input, "thousands", parse_price("--pc-gpu-price", "1,299"));
        VERIFY_REFUSED(bad_input, "thousands", parse_price("--pc-gpu-price", "1.299"));
        VERIFY_REFUSED(bad_input, "takes any time", replay({{}}, {}, 1));
    }
};

QTEST_APPLESS_MAIN(PlanningTest)
#include "planning_test.moc"

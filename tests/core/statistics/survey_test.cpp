// Six runs on the night when Madrid's clocks go back. Every expected figure is worked out from the table
// below.

#include "core/statistics/catalogue.hpp"
#include "core/statistics/graph_table.hpp"
#include "core/statistics/metrics.hpp"
#include "core/statistics/survey.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <numeric>
#include <random>

using namespace warproom;

namespace {

constexpr Timestamp midnight = 1'792'886'400; // 2026-10-25 00:00 UTC; an hour later, 03:00 becomes 02:00
constexpr float none = unknown_figure;

/// A line for each place, with "-" for a gap.
QString rows_of(const Graph& graph) {
    QStringList rows;
    for (std::size_t place = 0; place < graph.places.size(); ++place) {
        rows << QString::fromStdString(graph.edges.empty() ? graph.places[place]
                                                           : graph.places[place].substr(11));
        for (const Series& series : graph.series) {
            rows.last() +=
                ' ' + (series.values.at(place) ? QString::number(*series.values[place], 'g', 4) : "-");
        }
    }
    return rows.join(" | ");
}

} // namespace

class SurveyTest : public QObject {
    Q_OBJECT

    /// By default, five hours from 01:00 on the wall.
    Survey survey(api::UseFilter filter = {}, int steps = 5) const {
        filter.from = filter.from.value_or(midnight - 3600);
        filter.to = filter.to.value_or(midnight + 4 * 3600);
        const auto readings = [](DeviceId device, Timestamp from, Timestamp to, double) {
            std::vector<Reading> all{{midnight - 1800, 1, 0.2, 100},
                                     {midnight + 100, 30, 0.4, 200},
                                     {midnight + 200, 10, 1.0, std::nullopt},
                                     {midnight + 7300, 1, 0.0, 300}};
            std::erase_if(all, [&](const Reading& one) {
                return number(device) != 1 || one.time < from || one.time >= to;
            });
            return all;
        };
        return {{history_, directory_, madrid_, readings, midnight + day_s}, filter, steps};
    }
    QString rows(Statistic statistic, const api::UseFilter& filter = {}) const {
        return rows_of(survey(filter).graph(statistic));
    }
    QString found(const api::FindRuns& request) const {
        QString ids;
        for (const RunId id : survey(request.filter).find(request)) {
            ids += QString::number(number(id));
        }
        return ids;
    }

    WallClock madrid_{"Europe/Madrid", midnight};
    RunHistory history_;
    Directory directory_;

private slots:
    void init() {
        directory_ = {.people = {{1, "student1"}, {2, "student2"}, {3, "teacher1"}, {4, "(marking)"}},
                      .machines = {{1, "north"}, {2, "pc-1"}, {3, "pc-2"}, {4, "south"}},
                      .devices = {{1, "north/gpu0", 1}, {2, "south/gpu0", 4}},
                      .pools = {{1, "lab"}, {2, "exam"}},
                      .courses = {{1, "GPU"}, {2, "HPC"}},
                      .pool_places = {{1, 1}, {2, 2}},
                      .course_places = {{1, 1, "A"}, {1, 2, "B"}, {2, 2, std::nullopt, midnight + 100}}};
        history_ = {};
        const int scan = history_.number_exercise("scan");
        const int matmul = history_.number_exercise("matmul");
        // start, person, PC, device, exercise; wall, queue, forwarding and GPU seconds
        history_.put(
            {{RunId{1}, midnight - 10, 1, 2, 1, scan, 30, 0, 3, 12},
             {RunId{2}, midnight + 5, 2, 3, 1, scan, 14, 4, 5, 2, Outcome::failed},
             {RunId{3}, midnight + 60, 1, 2, 0, scan, none, none, none, none, Outcome::compile_error},
             {RunId{4}, midnight + 260, 1, 2, 2, matmul, 4, 2, 0.8F, 1},
             {RunId{5}, midnight + 3900, 2, 3, 1, 0, 10.5, 10, 0.1F, 0.25},
             {RunId{6}, midnight + 3909, 4, 0, 1, scan, 6, 0, 1, 5, Outcome::ok, Purpose::marking}});
    }

    void the_repeated_hour_is_two_steps_and_a_step_without_readings_is_a_gap() {
        QCOMPARE(rows(Statistic::load), "01:00:00+02:00 0.2 | 02:00:00+02:00 0.55 | 02:00:00+01:00 - | "
                                        "03:00:00+01:00 0 | 04:00:00+01:00 -");
        QCOMPARE(survey().graph(Statistic::memory).series.at(0).values,
                 (std::vector<std::optional<double>>{100, 200, std::nullopt, 300, std::nullopt}));
        QCOMPARE(rows(Statistic::runs), "01:00:00+02:00 1 0 | 02:00:00+02:00 1 2 | 02:00:00+01:00 1 0 | "
                                        "03:00:00+01:00 0 0 | 04:00:00+01:00 - -");
    }

    void runs_are_at_once_only_while_they_hold_a_device() {
        // They hold it for 10, 20 + 10 + 2 and 0.5 + 6 seconds of an hour.
        QCOMPARE(rows(Statistic::runs_at_once),
                 "01:00:00+02:00 1 0.002778 | 02:00:00+02:00 2 0.008889 | "
                 "02:00:00+01:00 2 0.001806 | 03:00:00+01:00 0 0 | 04:00:00+01:00 - -");
        // Run 1 began before this period, and run 2 is still in the queue.
        QCOMPARE(rows(Statistic::runs_at_once, {midnight + 5, midnight + 9}), "02:00:05+02:00 1 1");
    }

    void waits_have_a_median_and_a_95th_percentile() {
        QCOMPARE(rows(Statistic::queue_wait),
                 "01:00:00+02:00 0 0 | 02:00:00+02:00 3 3.9 | 02:00:00+01:00 10 10 | "
                 "03:00:00+01:00 - - | 04:00:00+01:00 - -");
    }

    void lengths_pauses_and_outcomes_are_of_peoples_own_runs() {
        QCOMPARE(rows(Statistic::outcomes), "ok 3 | failed 1 | compile_error 1");
        // 0.5, 2, 10 and 30 s.
        QCOMPARE(rows(Statistic::run_length),
                 "< 30 ms 0 | 30–100 ms 0 | 0.1–0.3 s 0 | 0.3–1 s 1 | 1–3 s 1 | 3–10 s 0 | "
                 "10–30 s 1 | 30–60 s 1 | 1–5 min 0 | ≥ 5 min 0");
        // 40, 200 and 3881 s.
        QCOMPARE(rows(Statistic::pause),
                 "< 5 s 0 | 5–15 s 0 | 15–30 s 0 | 30–60 s 1 | 1–2 min 0 | 2–5 min 1 | "
                 "5–10 min 0 | 10–30 min 0 | 30–60 min 0 | ≥ 1 h 1");
    }

    void the_summary_keeps_the_labs_use_apart() {
        const api::UseSummary summary = survey().summary();
        QCOMPARE(summary.runs, 5);
        QCOMPARE(summary.people, 2);
        QCOMPARE(summary.ok_share, 0.6);
        QCOMPARE(summary.gpu_s, 15.25);
        QCOMPARE(summary.lab_gpu_s, 5.0);
        QCOMPARE(summary.median_queue_s, 3.0);
        QCOMPARE(summary.p95_queue_s, 9.1);
        QCOMPARE(summary.median_length_s, 6.0);
        QCOMPARE(summary.median_pause_s, 120.0);
        QVERIFY(!survey({.person = PersonId{3}}).summary().gpu_s);
    }

    void the_week_follows_the_clock_on_the_wall() {
        const Graph week = survey().graph(Statistic::week);
        QCOMPARE(week.series.at(6).name, "Sun");
        std::vector<std::optional<double>> sunday{std::nullopt, 1, 4, 0};
        sunday.resize(24);
        QCOMPARE(week.series[6].values, sunday);
        QCOMPARE(week.series[5].values, std::vector<std::optional<double>>(24));
    }

    void gpu_time_is_summed_by_group() {
        QCOMPARE(rows(Statistic::gpu_by_person), "student1 13 | student2 2.25");
        QCOMPARE(rows(Statistic::gpu_by_section), "GPU, A 13 | GPU, B 2.25 | HPC 2.25");
        QCOMPARE(rows(Statistic::gpu_by_exercise), "scan 14 5 | matmul 1 0 | (no exercise) 0.25 0");
        QCOMPARE(rows(Statistic::gpu_by_pool), "lab 14.25 5 | exam 1 0");
    }

    void the_forwarding_share_is_a_median_and_says_that_it_is_an_estimate() {
        // Runs 1, 2, 4 and 5: 3/30, 5/10, 0.8/2 and 0.1/0.5.
        QCOMPARE(rows(Statistic::forwarding_by_exercise), "matmul 0.4 | scan 0.3 | (no exercise) 0.2");
        QCOMPARE(rows(Statistic::forwarding_by_pc), "pc-2 0.35 | pc-1 0.25");
        const Graph graph = survey().graph(Statistic::forwarding_by_pc);
        QVERIFY(graph.title.ends_with("(estimate)") && graph.standing_out.empty());
        QCOMPARE(graph_csv(graph), "PC,Estimated median (share),runs\r\npc-2,0.35,2\r\npc-1,0.25,2\r\n");
    }

    void a_slow_pc_stands_out_and_one_with_a_heavy_exercise_does_not() {
        directory_.machines = {{1, "sound"}, {2, "also-sound"}, {3, "slow"}, {4, "heavy"}};
        history_ = {};
        const int light = history_.number_exercise("light");
        const int heavy = history_.number_exercise("heavy");
        for (int run = 0; run < 40; ++run) {
            const int pc = run % 4 + 1;
            const float forwarding_s = std::array{1.F, 1.F, 3.F, 8.F}.at(pc - 1);
            history_.put({{RunId{run + 1}, midnight + run, 1, pc, 1, pc == 4 ? heavy : light,
                           9 + forwarding_s, 0, forwarding_s, 1}});
        }
        QCOMPARE(survey().graph(Statistic::forwarding_by_pc).standing_out, std::vector<std::string>{"slow"});
    }

    void filters_and_reach_narrow_the_runs() {
        QCOMPARE(found({}), "123456");
        QCOMPARE(found({{.from = midnight + 5, .to = midnight + 260}}), "23");
        QCOMPARE(found({{.course = CourseId{1}}}), "12345");
        QCOMPARE(found({{.course = CourseId{2}}}), "5"); // since joining
        QCOMPARE(found({{.pool = PoolId{2}}}), "4");
        QCOMPARE(found({{.machine = MachineId{1}}}), "1256");
        QCOMPARE(found({{.machine = MachineId{2}, .exercise = "scan"}}), "13");
        QCOMPARE(found({{.exercise = "unheard-of"}}), "");
        QVERIFY(!has_values(survey({.pool = PoolId{2}}).graph(Statistic::load)));
        directory_.people = {{2, "student2", midnight + 100}};
        QCOMPARE(found({}), "5");
        QVERIFY(survey().exercises().empty());
        QCOMPARE(rows(Statistic::gpu_by_person), "student2 0.25");
        VERIFY_REFUSED(not_found, "within your reach", survey({.person = PersonId{1}}));
        VERIFY_REFUSED(bad_input, "must end after", survey({midnight, midnight}));
        VERIFY_REFUSED(bad_input, "'steps'", survey({}, 0));
    }

    void each_place_leads_to_its_runs() {
        QCOMPARE(found({{midnight, midnight + 3600}, Statistic::runs_at_once}), "124");
        QCOMPARE(found({{midnight, midnight + 3600}, Statistic::queue_wait}), "24");
        QCOMPARE(found({{}, Statistic::outcomes, "ok"}), "145");
        QCOMPARE(found({{}, Statistic::run_length, "10–30 s"}), "2");
        QCOMPARE(found({{}, Statistic::pause, "2–5 min"}), "4");
        QCOMPARE(found({{}, Statistic::week, "02:00", "Sun"}), "2345");
        QCOMPARE(found({{}, Statistic::gpu_by_section, "GPU, A"}), "14");
        QCOMPARE(found({{}, Statistic::gpu_by_exercise, "scan"}), "126");
        QCOMPARE(found({{}, Statistic::forwarding_by_pc, "pc-2"}), "25");
        QCOMPARE(found({{}, Statistic::gpu_by_person, "nobody"}), "");
    }

    void an_empty_lab_has_no_values() {
        history_ = {};
        directory_.devices.clear();
        directory_.pool_places.clear();
        for (const Statistic statistic : every_statistic()) {
            QVERIFY2(!has_values(survey().graph(statistic)), to_string(statistic).c_str());
        }
    }

    void days_have_23_and_25_hours() {
        for (const auto& [day, hours] : {std::pair("2026-03-29", 23.0), std::pair("2026-10-25", 25.0)}) {
            const Timestamp start = madrid_.parse(day).value();
            QCOMPARE(madrid_.parse(day, true), start + hours * 3600);
            const Steps steps = madrid_.cut(start - 3600, start + 40 * 3600, 2, 0);
            QCOMPARE(steps.edges,
                     (std::vector{start - 3600, start, start + hours * 3600, start + 40 * 3600}));
        }
        // The clock skips from 02:00 to 03:00.
        const Steps spring = madrid_.cut(1'774'738'800, 1'774'738'800 + 5 * 3600, 3, 0);
        QCOMPARE(spring.starts,
                 (std::vector<std::string>{"2026-03-29T00:00:00+01:00", "2026-03-29T03:00:00+02:00",
                                           "2026-03-29T04:00:00+02:00"}));
        QCOMPARE(madrid_.parse("2026-10-25 02:00"), midnight);
        QCOMPARE(madrid_.parse("2026-10-25T02:00:00+01:00"), midnight + 3600);
        QVERIFY(!madrid_.parse("2026-02-30") && !madrid_.parse("25/10/2026") && !madrid_.parse("26-10-25"));
        QCOMPARE(WallClock("America/St_Johns", midnight).format(midnight), "2026-10-24T21:30:00-02:30");
    }

    void runs_at_once_agree_with_counting_each_second_whatever_order_they_come_in() {
        std::mt19937 random(7);
        history_ = {};
        std::array<int, 900> held{};
        for (int batch = 0; batch < 40; ++batch) {
            std::vector<RunFact> facts;
            for (int run = 0; run < 10; ++run) {
                const auto start = random() % 800;
                const auto queue = random() % 20;
                const auto length = random() % 30;
                facts.push_back({RunId{batch * 10 + run}, midnight + static_cast<double>(start), 1, 2, 1, 0,
                                 static_cast<float>(queue + length), static_cast<float>(queue)});
                std::for_each_n(held.begin() + start + queue, length, [](int& count) { ++count; });
            }
            history_.put(facts);
            history_.put({facts.front()});
        }
        const Graph graph = survey({midnight + 60, midnight + 780}, 12).graph(Statistic::runs_at_once);
        QCOMPARE(graph.places.size(), 12U);
        for (std::size_t step = 0; step < 12; ++step) {
            const auto minute = std::span(held).subspan(60 * (step + 1), 60);
            QCOMPARE(graph.series[0].values[step], std::ranges::max(minute));
            QCOMPARE(std::lround(*graph.series[1].values[step] * 60),
                     std::reduce(minute.begin(), minute.end()));
        }
    }

    void percentiles_of_many_values_agree_with_sorting_them() {
        std::mt19937 random(11);
        std::lognormal_distribution<float> spread(0, 3);
        std::vector<float> values(10'000);
        std::generate_n(values.begin(), 5000, [&] { return spread(random); }); // the rest are 0
        std::vector<float> sorted = values;
        std::ranges::sort(sorted);
        for (const std::size_t rank : {0, 4998, 4999, 5000, 9499, 9998}) {
            const double share = (static_cast<double>(rank) + 0.5) / 9999;
            QCOMPARE(static_cast<float>(*percentile(values, share)), (sorted[rank] + sorted[rank + 1]) / 2);
        }
        QCOMPARE(percentile(values, 1), sorted.back());
    }

    void no_text_in_a_csv_file_becomes_a_formula() {
        const Graph graph{.place_title = "exercise",
                          .places = {"=1+1", "@x", "a,\"b\"", "-2"},
                          .series = {{"+n", {-1.5, std::nullopt, 1e7, 0}}}};
        QCOMPARE(graph_csv(graph),
                 "exercise,'+n\r\n'=1+1,-1.5\r\n'@x,\r\n\"a,\"\"b\"\"\",10000000\r\n'-2,0\r\n");
    }

    void a_second_report_adds_to_the_metrics_and_takes_nothing_back() {
        const RunFact first{.device = 1, .outcome = Outcome::crashed};
        const RunFact second{.device = 1, .queue_s = 1, .gpu_s = 2.5, .outcome = Outcome::gpu_fault};
        Metrics metrics;
        metrics.count(first, nullptr);
        metrics.count(second, &first);
        metrics.count(second, &second);
        const QString text =
            QString::fromStdString(metrics.text({.devices = {{.id = DeviceId{1}, .label = "a\"b"}}}));
        for (const char* line :
             {"runs_total{purpose=\"own\",outcome=\"crashed\"} 1",
              "runs_total{purpose=\"own\",outcome=\"gpu_fault\"} 0",
              "gpu_seconds_total{device=\"a\\\"b\"} 2.5", "queue_wait_seconds_bucket{le=\"0.5\"} 0",
              "queue_wait_seconds_bucket{le=\"1\"} 1", "queue_wait_seconds_count 1"}) {
            QVERIFY2(text.contains(QString("\nwarproom_%1\n").arg(line)), line);
        }
        QVERIFY(!text.contains("device_busy_ratio{"));
    }
};

QTEST_APPLESS_MAIN(SurveyTest)
#include "survey_test.moc"

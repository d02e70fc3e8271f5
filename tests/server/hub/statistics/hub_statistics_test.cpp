#include "../route_roles.hpp"
#include "core/protocol/statistics/json_fields.hpp"
#include "core/store/statistics/statistics_reader.hpp"
#include "core/store/statistics/statistics_store.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <sqlite3.h>

using namespace warproom;

namespace {

constexpr RouteRoles admitted[] = {{"POST /v1/statistics", "sia"},       {"POST /v1/statistics/runs", "sia"},
                                   {"POST /v1/metrics-token", "a"},      {"DELETE /v1/metrics-token", "a"},
                                   {"POST /v1/person-data/export", "a"}, {"POST /v1/person-data/erase", "a"}};

/// As the sqlite3 program prints it, with a space after each row.
std::string ask_sqlite(const Path& file, const std::string& sql) {
    std::string rows;
    sqlite3* connection = nullptr;
    sqlite3_open(file.c_str(), &connection);
    const auto keep = [](void* into, int count, char** values, char**) {
        for (int column = 0; column < count; ++column) {
            static_cast<std::string*>(into)
                ->append(values[column] != nullptr ? values[column] : "")
                .append(column + 1 < count ? "|" : " ");
        }
        return 0;
    };
    if (sqlite3_exec(connection, sql.c_str(), keep, &rows, nullptr) != SQLITE_OK) {
        rows = sqlite3_errmsg(connection);
    }
    sqlite3_close(connection);
    return rows;
}

} // namespace

class HubStatisticsTest : public QObject {
    Q_OBJECT

    HubClient& admin() { return lab_->admin(); }
    HubClient as(const std::string& login) { return TestLab::client(lab_->home(login)); }
    Path file() { return lab_->admin_home().service_folder("hub") / "hub.sqlite"; }
    Captured stats(const std::string& login, std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), "stats");
        return TestLab::warproom(login.empty() ? lab_->admin_home() : lab_->home(login), arguments);
    }

    /// With the launcher's report and then the node's.
    RunId run(const std::string& login, double gpu_s) {
        north_->beat();
        HubClient person = as(login);
        const RunId id = person.call(api::StartRun{login + ".cu"}).run;
        person.call(api::ReportRun{id, {.wall_s = 10, .forwarding_s = 2}});
        admin().call(api::GetStatistics{}); // so that the second report changes what is in memory
        north_->client.call(api::ReportRun{id, {.queue_s = 2, .gpu_s = gpu_s}});
        return id;
    }

    std::optional<TestLab> lab_;
    std::optional<PlayedMachine> north_;
    Course course_;
    Person student1_;

private slots:
    void init() {
        north_.reset();
        lab_.emplace();
        north_.emplace(*lab_, MachineKind::server, "north");
        const Person teacher = lab_->add_person("teacher1", lab_->home("teacher1"), Role::instructor);
        student1_ = lab_->add_person("student1", lab_->home("student1"));
        lab_->assign(student1_, "north/gpu0");
        lab_->assign(lab_->add_person("student2", lab_->home("student2")), "north/gpu0");
        course_ = admin().call(api::SaveCourse{"GPU", {teacher.id}});
        admin().call(api::PlaceStudent{course_.id, student1_.id, "A"});
    }

    void every_route_has_its_roles() {
        verify_roles(*lab_, {WARPROOM_STATISTICS_REQUESTS(WARPROOM_ROUTE_OF)}, admitted);
    }

    void each_person_sees_only_what_they_reach() {
        run("student1", 3);
        run("student2", 4);
        run("student1", 0.5);
        const auto table = [this](const std::string& login) {
            return stats(login, {"gpu_by_person", "--csv"}).output;
        };
        const std::string head = "person,Own runs (seconds),runs\r\n";
        QCOMPARE(table(""), head + "student2,4,1\r\nstudent1,3.5,2\r\n");
        QCOMPARE(table("teacher1"), head + "student1,3.5,2\r\n");
        QCOMPARE(table("student2"), head + "student2,4,1\r\n");
        QCOMPARE(as("student2").call(api::FindRuns{}).total, 1);
        QCOMPARE(as("student2").call(api::FindRuns{{}, Statistic::gpu_by_person, "student1"}).total, 0);
        QCOMPARE(as("teacher1").call(api::FindRuns{.last = 1}).runs.at(0).report->gpu_s, 0.5);
        VERIFY_REFUSED(not_found, "reach",
                       as("student2").call(api::GetStatistics{.filter = {.person = student1_.id}}));
        VERIFY_REFUSED(not_found, "reach", as("student2").call(api::FindRuns{{.course = course_.id}}));
        QCOMPARE(admin()
                     .call(api::GetStatistics{{Statistic::load}, {}, 1})
                     .graphs.at(0)
                     .series.at(0)
                     .values.back(),
                 0.5);
        QCOMPARE(ask_sqlite(file(), "SELECT person, section, sum(gpu_s), sum(queue_s) FROM stats_runs "
                                    "LEFT JOIN stats_students USING (person) GROUP BY 1"),
                 "student1|A|3.5|4.0 student2||4.0|2.0 ");
        lab_->hub().stop();
        lab_->hub().start();
        QCOMPARE(table("teacher1"), head + "student1,3.5,2\r\n");
    }

    void the_command_filters_by_name_and_explains_mistakes() {
        run("student1", 3);
        run("student2", 4);
        const Captured summary = stats("", {"--course", "gpu", "--machine=north", "--last", "1h", "--json"});
        QCOMPARE(from_json<api::Statistics>(summary.output).summary.value().gpu_s, 3.0);
        QVERIFY(mentions(stats("", {"forwarding-by-pc"}).output, "25%"));
        QVERIFY(mentions(stats("", {"outcomes", "--to", "2020-01-01"}).output, "No data"));
        QVERIFY(mentions(stats("", {"--course", "HPC"}).errors, "Give GPU."));
        for (const std::vector<std::string>& wrong : {std::vector<std::string>{"weak"},
                                                      {"--from", "1/2/2026"},
                                                      {"--last", "3"},
                                                      {"--csv"},
                                                      {"erase", "student1"}}) {
            QCOMPARE(stats("", wrong).status.code, 2);
        }
    }

    void a_run_bears_the_exercise_of_its_folder_or_of_the_environment() {
        const Path folder = lab_->folder() / "work";
        write_file(folder / "broken.cu", "not a program");
        write_file(folder / "exercise.toml",
                   "\xEF\xBB\xBF# mine\r\nidea = \"no\"\r\n  id='scan' # yes\r\n[[test]]\r\n");
        lab_->add_node("gpu1");
        lab_->assign(student1_, "gpu1/cpu");
        write_file(folder / "sound.cu", "int main() { return cudaFree(nullptr); }");
        const auto exercise_of = [&](const char* source, const std::optional<std::string>& named) {
            Command command = command_in(lab_->home("student1"), "warproom", {"run", source});
            command.folder = folder;
            command.environment["WARPROOM_EXERCISE"] = named;
            run_and_capture(command);
            return lab_->runs().back().exercise;
        };
        QCOMPARE(exercise_of("sound.cu", std::nullopt), "scan");
        QCOMPARE(exercise_of("sound.cu", "matmul"), "matmul");
        QCOMPARE(exercise_of("broken.cu", std::nullopt), "scan");
        remove(folder / "exercise.toml");
        QVERIFY(!exercise_of("sound.cu", std::nullopt));
    }

    void the_metrics_need_their_own_token() {
        const auto scrape = [this](const std::string& token) {
            return HubClient(lab_->address(), token).exchange({"GET", "/metrics"});
        };
        VERIFY_REFUSED(not_signed_in, "warproom stats token", scrape(""));
        const std::string old = admin().call(api::MakeMetricsToken{}).token;
        const std::string token = from_json<api::MetricsToken>(stats("", {"token", "--json"}).output).token;
        run("student1", 3);
        const std::string text = scrape(token);
        QVERIFY(mentions(text, "warproom_runs_total{purpose=\"own\",outcome=\"ok\"} 1\n"));
        QVERIFY(mentions(text, "warproom_gpu_seconds_total{device=\"north/gpu0\"} 3\n"));
        QVERIFY(mentions(text, "warproom_device_busy_ratio{device=\"north/gpu0\"} 0.5\n"));
        QVERIFY(!mentions(text, "student1"));
        VERIFY_REFUSED(not_signed_in, "token", scrape(old));
        VERIFY_REFUSED(not_signed_in, "token", admin().exchange({"GET", "/metrics"}));
        VERIFY_REFUSED(not_signed_in, "", HubClient(lab_->address(), token).call(api::GetLab{}));
        admin().call(api::RevokeMetricsToken{});
        VERIFY_REFUSED(not_signed_in, "token", scrape(token));
        VERIFY_REFUSED(not_signed_in, "token", scrape(""));
    }

    void a_persons_data_is_exported_and_then_erased_without_a_trace() {
        admin().call(api::ChangePerson{student1_.id, "First Student"});
        run("student2", 4);
        const RunId newest = run("student1", 3);
        const QJsonObject data =
            QJsonDocument::fromJson(stats("", {"export", "student1"}).output.c_str()).object();
        QCOMPARE(data["person"]["name"], "First Student");
        QCOMPARE(data["courses"][0]["section"], "A");
        QCOMPARE(data["runs"].toArray().size(), 1);
        QCOMPARE(data["runs"][0]["report"]["gpu_s"], 3);
        QVERIFY(data["coursework"].isObject());
        QCOMPARE(data["audit_log"][0]["action"], "person.add");

        const RunId open = as("student1").call(api::StartRun{"student1.cu"}).run;
        VERIFY_REFUSED(conflict, "has a run going", admin().call(api::ErasePersonData{"student1"}));
        as("student1").call(api::ReportRun{open, {}});
        VERIFY_REFUSED(conflict, "your own", admin().call(api::ErasePersonData{lab_->admin_person().login}));
        QVERIFY(mentions(stats("", {"erase", "student1", "--yes"}).output, "with 2 runs"));
        QCOMPARE(admin().call(api::GetStatistics{.summary = true}).summary->gpu_s, 4.0);
        VERIFY_REFUSED(not_signed_in, "", as("student1").call(api::WhoAmI{}));
        VERIFY_REFUSED(not_found, "no data", admin().call(api::ExportPersonData{"student1"}));
        const std::string bytes =
            read_file(file()).value() + read_file(file().string() + "-wal").value_or("");
        QVERIFY(mentions(bytes, "student2") && !mentions(bytes, "student1") &&
                !mentions(bytes, "First Student"));
        QVERIFY(number(run("student2", 1)) > number(open) && number(open) > number(newest));
    }

    void samples_are_rolled_up_and_keep_their_mean() {
        const Path own = lab_->folder() / "own.sqlite";
        Store store(own);
        const MachineId server = store.add_machine("north", MachineKind::server, {}).machine.id;
        const DeviceId gpu = store.save_device(server, {"GPU-a", DeviceKind::cuda, "H100"}).id;
        for (const auto& [time, busy] :
             {std::pair(900, 1.0), {902, 1.0}, {904, 1.0}, {1000, 0.0}, {1810, 0.5}}) {
            store.add_sample(gpu, time, {.busy = busy});
        }
        StatisticsReader reader(own);
        // The samples, minutes and quarter hours that are left at each time.
        for (const auto& [now, counts] :
             {std::pair(990.0, "5|1|0 "), {1805, "5|2|1 "}, {3 * day_s, "0|3|2 "}, {91 * day_s, "0|0|2 "}}) {
            StatisticsStore(store).roll_up(now);
            QCOMPARE(ask_sqlite(
                         own, "SELECT (SELECT count(*) FROM samples), (SELECT count(*) FROM minute_samples), "
                              "(SELECT count(*) FROM stats_load)"),
                     counts);
            const auto means = mean_readings(reader.readings(gpu, 0, 2700, 900), {0, 900, 1800, 2700});
            QVERIFY(!means[0].busy && !means[1].memory_used_bytes);
            QCOMPARE(means[1].busy, 0.75);
            QCOMPARE(means[2].busy, 0.5);
        }
    }

    void runs_from_an_old_schema_count_and_one_that_runs_again_does_not() {
        const Path own = lab_->folder() / "old.sqlite";
        ask_sqlite(own, read_file(QFINDTESTDATA("../../../core/store/schema_1.sql").toStdString()).value());
        Store store(own);
        const StatisticsStore migrated(store);
        QCOMPARE(ask_sqlite(own, "SELECT program, purpose FROM stats_runs"), "old.cu|own ");
        StatisticsReader reader(own);
        RunHistory history;
        const auto count = [&] {
            reader.catch_up(history);
            return history.between(0, for_ever).size();
        };
        const RunId lost =
            store.add_run({.person = store.people().at(0).id, .program = "lost.cu", .started = 9});
        store.add_report(lost, Witness::hub, {.outcome = Outcome::lab_failure});
        QCOMPARE(count(), 2U);
        QVERIFY(store.reopen_run(lost));
        QCOMPARE(count(), 1U);
    }
};

QTEST_APPLESS_MAIN(HubStatisticsTest)
#include "hub_statistics_test.moc"

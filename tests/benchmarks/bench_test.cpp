// That the benchmarks run and judge fairly. What they measure is not asserted on.

#include "app/bench/loopback_link.hpp"
#include "app/bench/same_results.hpp"
#include "core/home/installation.hpp"
#include "tests/support/test_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <future>
#include <random>

using namespace warproom;
using namespace std::chrono_literals;
using bench::find_difference;

class BenchTest : public QObject {
    Q_OBJECT

    QJsonObject bench_json(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"bench", "--json", "--repeats", "2"});
        const Captured run = TestLab::warproom(lab_->admin_home(), arguments);
        if (!run.status.succeeded()) {
            qWarning("%s", run.errors.c_str());
        }
        return QJsonDocument::fromJson(QByteArray::fromStdString(run.output)).object();
    }

private slots:
    void initTestCase() {
        lab_.emplace();
        lab_->add_node("server");
        lab_->assign(lab_->admin_person(), "server/cpu");
    }

    void forgives_timings_and_order_but_not_results() {
        const std::vector<std::string> local{"sum 42\ntook 1.5e-3 s\nPASS\n", "took 0.25 s\nsum 42\nPASS\n"};
        QVERIFY(!find_difference(local, "PASS\nsum 42\ntook 17 s\n"));
        QCOMPARE(find_difference(local, "sum 43\ntook 17 s\nPASS\n"), "missing: sum 42");
        QCOMPARE(find_difference(local, "sum 42\ntook nan s\nPASS\n"), "missing: took # s");
        QCOMPARE(find_difference(local, "sum 42\ntook 1 s\nPASS\nPASS\n"), "unexpected: PASS");
        QVERIFY(find_difference(local, ""));
    }

    // A busy machine can only make these slower.
    void a_relay_delays_and_its_clients_share_its_rate() {
        bench::Relay relay({.bits_per_s = 8e6, .round_trip_s = 0.04});
        const bench::Listener listener = bench::listen_on("127.0.0.1", 0);
        relay.forward(listener.port);
        const auto start = std::chrono::steady_clock::now();
        std::vector<std::future<bool>> arrivals;
        for (unsigned seed = 1; seed <= 3; ++seed) {
            Socket client = Socket::connect_tcp(bench::Relay::address, listener.port, 30s);
            arrivals.push_back(std::async(
                [seed, client = std::move(client), server = listener.socket.accept(30s).value()]() mutable {
                    Bytes sent(50'000);
                    std::ranges::generate(sent, [random = std::mt19937(seed)]() mutable {
                        return static_cast<std::byte>(random());
                    });
                    client.write_all(sent, 30s);
                    client = {}; // what is on its way must still arrive
                    Bytes received(sent.size());
                    server.read_all(received, 30s);
                    return received == sent;
                }));
        }
        for (std::future<bool>& arrival : arrivals) {
            QVERIFY(arrival.get());
        }
        // 150 kB at 1 MB/s, after a round trip to connect and half of one to arrive.
        QVERIFY(std::chrono::steady_clock::now() - start >= 210ms);
    }

    void times_programs_and_invents_no_local_figure() {
        const QJsonObject result = bench_json(
            {"programs", "--link", "10Gb/s", shared_data_folder() / "examples" / "vector-add.cu", "-O2"});
        QCOMPARE(result["link"]["set_bits_per_s"], 1e10);
        QVERIFY(result["link"]["round_trip_s"].toDouble() > 0);
        const QJsonValue program = result["programs"][0];
        QVERIFY(program["forwarded_s"].toDouble() > 0);
        QCOMPARE(program["bytes"].toInt(), 12'000'000);
        QVERIFY(program["local_s"].isNull() && program["same_results"].isNull());
        QVERIFY(result["geometric_mean"].isNull());
        QVERIFY(result["hardware"]["device"].toString().contains("CPU"));
    }

    void measures_forwarding() {
        const QJsonArray measures = bench_json({"forwarding"})["measures"].toArray();
        QCOMPARE(measures.size(), 11);
        for (const auto& element : measures) {
            const QJsonValue measure = element;
            QVERIFY2(measure["forwarded"].toDouble() > 0, qPrintable(measure["name"].toString()));
        }
    }

    void loads_a_hub_and_accounts_for_every_run() {
        const QJsonObject result = bench_json({"hub", "--agents", "20", "--seconds", "1"});
        QCOMPARE(result["runs_recorded"], 100);
        QCOMPARE(result["agents_online"], 20);
        QCOMPARE(result["failures"], 0);
        QVERIFY(result["ticket_p99_ms"].toDouble() > 0 && result["hub_memory_mb"].toDouble() > 0);
    }

    void refuses_wrong_usage() {
        for (const std::vector<std::string>& arguments : {std::vector<std::string>{"bench"},
                                                          {"bench", "programs"},
                                                          {"bench", "programs", "missing.cu"},
                                                          {"bench", "programs", "--course", "missing"},
                                                          {"bench", "forwarding", "--link", "1GB/s"},
                                                          {"bench", "classroom", "--only", "link,"},
                                                          {"bench", "forwarding", "--repeats", "x"}}) {
            const Captured run = TestLab::warproom(lab_->admin_home(), arguments);
            QCOMPARE(run.status.code, 2);
            QVERIFY2(mentions(run.errors, "bench --help"), run.errors.c_str());
        }
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    std::optional<TestLab> lab_;
};

QTEST_GUILESS_MAIN(BenchTest)
#include "bench_test.moc"

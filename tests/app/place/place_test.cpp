#include "../cli/expectations.hpp"
#include "core/protocol/placement/routes.hpp"

#include <sched.h>

using namespace warproom;

/// `warproom place`, and real programs on two real devices.
class PlaceTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Captured replay(const std::string& trace) {
        const Path file = folder_.path() / "trace.csv";
        write_file(file, trace);
        return place({"replay", file, "--json"});
    }
    Captured place(Words arguments) {
        arguments.insert(arguments.begin(), "place");
        return TestLab::warproom(Home(folder_.path() / "home"), std::move(arguments));
    }

    /// wide/cpu and narrow/cpu, which has one core. False on a machine with no more.
    static bool add_two_devices(TestLab& lab) {
        lab.add_node("wide");
        TestService& narrow = lab.prepare_node("narrow");
        Command& command = narrow.command();
        command.arguments.insert(command.arguments.begin(),
                                 {"-c", std::to_string(::sched_getcpu()), command.program});
        command.program = "taskset";
        narrow.start();
        return lab.device("wide/cpu").description.processors > 1;
    }

    TemporaryFolder folder_;

private slots:
    void replays_the_sample_trace_within_the_target() {
        if (!std::filesystem::exists(SAMPLE_TRACE)) {
            QSKIP("The sample trace is not beside the checkout.");
        }
        const QJsonValue result = json_of(place({"replay", SAMPLE_TRACE, "--json"}));
        QCOMPARE(result["choices"].toArray().size(), 4000);
        QVERIFY(result["choices"].toArray().contains("A100") && result["score"].toDouble(9) <= 1.25);
    }

    void reads_a_trace_as_spreadsheets_write_it() {
        const QJsonValue plain = json_of(replay("arrival_s,kernel,a_s,b c_s\n0,k,1.5,\n0.5,j,,2\n"));
        QCOMPARE(plain["choices"].toArray(), (QJsonArray{"a", "b c"}));
        QCOMPARE(plain["mean_s"].toDouble(), 1.75);
        QCOMPARE(json_of(replay(
                     "\xEF\xBB\xBFMonday\r\nKernel; Arrival_s ;a_s;b c_s;\r\nk;0;1,5;;\r\n\r\nj;0,5;;2\r\n")),
                 plain);
        QVERIFY(json_of(replay("arrival_s,kernel,a_s\n"))["score"].isNull());
    }

    void says_what_is_wrong_with_a_trace() {
        const std::string header = "arrival_s,kernel,a_s,b_s\n";
        EXPECT_EXIT(replay("time,kernel,a_s\n0,k,1\n"), 1, "no column 'arrival_s'");
        EXPECT_EXIT(replay("arrival_s,kernel,a_ms\n0,k,1\n"), 1, "'a_ms', which is not a device's time");
        EXPECT_EXIT(replay(header + "0,k,1,nan\n"), 1, "Row 2 has 'nan' under b_s");
        EXPECT_EXIT(replay(header + "0,k,1,0\n"), 1, "above 0");
        EXPECT_EXIT(replay(header + "0,k,1\n"), 1, "shorter than the header");
        EXPECT_EXIT(replay(header + "0,k,,\n"), 1, "no time on any device");
        EXPECT_EXIT(replay(header + "2,k,1,1\n1,k,1,1\n"), 1, "Sort the jobs");
        EXPECT_EXIT(place({"replay", "missing.csv"}), 1, "no file missing.csv");
        EXPECT_EXIT(place({"replay"}), 2, "Name the trace");
    }

    void a_run_goes_by_history_and_elsewhere_while_the_quick_device_is_held() {
        TestLab lab;
        if (!add_two_devices(lab)) {
            QSKIP("Two different CPU devices need two cores.");
        }
        const Home& home = lab.admin_home();
        EXPECT_EXIT(TestLab::warproom(home, {"pool", "set", "lab", "wide/cpu", "narrow/cpu"}), 0, "");
        lab.admin().call(api::Assign{.person = lab.admin_person().id,
                                     .pool = lab.admin().call(api::GetLab{}).pools.at(0).id});
        const auto command = [&](const std::string& needs, const Words& more = {}) {
            Command run = command_in(home, "warproom", {"run", UNEVEN_SOURCE});
            run.arguments.insert(run.arguments.end(), more.begin(), more.end());
            run.environment["WARPROOM_NEEDS"] = needs;
            return run;
        };
        const auto latest = [&] {
            return from_json<PlacedRun>(TestLab::warproom(home, {"place", "why", "--json"}).output);
        };
        for (const std::string device : {"wide/cpu", "narrow/cpu"}) {
            EXPECT_EXIT(run_and_capture(command("device=" + device)), 0, "");
            QVERIFY(latest().device == device && latest().reason == Reason::named);
        }

        // On a busy machine either may have been the quicker.
        EXPECT_EXIT(run_and_capture(command("")), 0, "");
        const PlacedRun placed = latest();
        const Prediction chosen = placed.candidates.at(0).prediction.value();
        const Prediction other = placed.candidates.at(1).prediction.value();
        QVERIFY(chosen.basis == Basis::history && other.basis == Basis::history);
        QVERIFY(placed.reason == Reason::earliest && chosen.finish_s() <= other.finish_s() &&
                placed.actual_s > 0);

        Command holding = command("device=" + placed.device, {"--exclusive", "--", "hold"});
        holding.input = holding.output = Redirect::pipe();
        Process holder(holding);
        QCOMPARE(read_line(holder), "cudaSuccess");
        EXPECT_EXIT(run_and_capture(command("")), 0, "");
        const PlacedRun moved = latest();
        QCOMPARE(moved.device, placed.candidates[1].device);
        QVERIFY(moved.candidates.at(1).prediction.value().queue_s > 0);
        const std::string why =
            TestLab::warproom(home, {"place", "why", std::to_string(number(moved.run))}).output;
        QVERIFY2(mentions(why, moved.explanation) && mentions(why, ", took "), why.c_str());
        if (moved.candidates[1].prediction->run_s * 1.1 < moved.candidates[0].prediction->run_s) {
            QVERIFY2(mentions(why, placed.device + " is quicker but was busy"), why.c_str());
        }
        holder.input() = {};
        QVERIFY(holder.wait().succeeded());
        QCOMPARE(json_of(TestLab::warproom(home, {"place", "list", "--json"}))["placements"].toArray().size(),
                 5);

        EXPECT_EXIT(run_and_capture(command("memory=9999GiB")), 125, "No device of yours can run this.");
        EXPECT_EXIT(run_and_capture(command("quick")), 125, "WARPROOM_NEEDS holds 'quick'");
    }

    void the_cpu_device_can_be_calibrated() {
        const Home home(folder_.path() / "home");
        const auto found =
            from_json<Calibration>(run_and_capture(command_in(home, "warproom-calibrate", {"cpu"})).output);
        QVERIFY(found.gflop_s > 0 && found.memory_gb_s > 0 && found.copy_gb_s > 0);
        QCOMPARE(run_and_capture(command_in(home, "warproom-calibrate", {"GPU-none"})).status.code, 1);
    }

    void a_node_calibrates_its_devices_by_itself() {
        if (!qEnvironmentVariableIsSet("WARPROOM_TEST_FULL")) {
            QSKIP("It waits for the nodes to have been idle for a while.");
        }
        TestLab lab;
        add_two_devices(lab);
        const auto is_done = [&] {
            return std::ranges::all_of(
                lab.admin().call(api::ListCalibrations{}).devices,
                [](const CalibratedDevice& device) { return device.calibration && !device.is_due; });
        };
        QVERIFY2(eventually(is_done), lab.logs().c_str());
        EXPECT_EXIT(TestLab::warproom(lab.admin_home(), {"place", "calibrate", "wide/cpu"}), 0, "");
        QVERIFY2(eventually(is_done), lab.logs().c_str());
        QVERIFY(mentions(TestLab::warproom(lab.admin_home(), {"place", "devices"}).output, "done"));
    }
};

QTEST_GUILESS_MAIN(PlaceTest)
#include "place_test.moc"

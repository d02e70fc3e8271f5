// `run --gpus` and `shell --gpus`, on two nodes: with their CPU devices, or both with this machine's GPU.

#include "../../../app/cli/expectations.hpp"

using namespace warproom;

class SeveralDevicesTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Captured warproom(Words words) { return TestLab::warproom(lab_->admin_home(), std::move(words)); }
    std::string program() const { return lab_->folder() / "several"; }
    Captured play(const std::string& scenario) {
        return warproom({"run", "--gpus", "2", program(), "--", scenario});
    }

    Process start(const std::string& scenario) {
        Command command =
            command_in(lab_->admin_home(), "warproom", {"run", "--gpus=2", program(), "--", scenario});
        command.input = Redirect::pipe();
        command.output = Redirect::pipe();
        command.errors = Redirect::file(lab_->folder() / "errors");
        return Process(command);
    }

    /// Those of this test function.
    std::vector<Run> runs() {
        std::vector<Run> all = lab_->runs();
        all.erase(all.begin(), all.begin() + runs_before_);
        std::ranges::sort(all, {}, &Run::id);
        return all;
    }

    std::optional<TestLab> lab_;
    std::ptrdiff_t runs_before_ = 0;

private slots:
    void initTestCase() {
        const bool wants_gpu = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
        if (wants_gpu && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        Words pool{"pool", "set", "lab", "--runs-at-once", "1"};
        for (const std::string node : {"one", "two"}) {
            lab_->add_node(node, {"--device", wants_gpu ? "gpu" : "cpu"});
            pool.push_back(node + (wants_gpu ? "/gpu0" : "/cpu"));
        }
        EXPECT_EXIT(warproom(pool), 0, "");
        EXPECT_EXIT(warproom({"assign", "--person", lab_->admin_person().login, "--pool", "lab"}), 0, "");
        std::string build = "nvcc '" FOLDER "/several.cu' -o '" + program() + "'";
#ifdef WITH_CUBLAS
        build += " -DWITH_CUBLAS -lcublas";
#endif
        const Captured built = warproom({"shell", "-c", build});
        QVERIFY2(built.status.succeeded(), built.errors.c_str());
    }

    void init() { runs_before_ = std::ssize(lab_->runs()); }

    void runs_a_program_on_both_data() {
        QTest::addColumn<QString>("scenario");
        for (const char* name : {"choice", "memory", "copies", "streams", "graphs", "threads"}) {
            QTest::newRow(name) << name;
        }
#ifdef WITH_CUBLAS
        QTest::newRow("library") << "library";
#endif
    }

    void runs_a_program_on_both() {
        QFETCH(const QString, scenario);
        const Captured run = play(scenario.toStdString());
        QVERIFY2(run.status.succeeded() && run.output == "done\n", (run.output + run.errors).c_str());
        const std::vector<Run> recorded = runs();
        QCOMPARE(recorded.size(), 2U);
        QVERIFY(recorded[0].device != recorded[1].device);
        for (const Run& each : recorded) {
            QCOMPARE(each.report->outcome, Outcome::ok);
            QVERIFY(each.report->exit_code == 0 && each.report->calls > 0U);
        }
    }

    void refuses_another_devices_managed_memory_by_name() {
        const Captured run = play("managed");
        QCOMPARE(run.output, "done\n");
        QVERIFY2(mentions(run.errors, "allocated on another device is not supported"), run.errors.c_str());
    }

    void a_fault_costs_one_device() {
        QCOMPARE(play("fault").output, "done\n");
        QCOMPARE(runs().at(0).report->outcome, Outcome::ok);
        QCOMPARE(runs().at(1).report->outcome, Outcome::gpu_fault);
    }

    void a_shell_gives_each_program_both() {
        const std::string twice = "for each in choice memory; do '" + program() + "' $each; done";
        QCOMPARE(warproom({"shell", "--gpus", "2", "-c", twice}).output, "done\ndone\n");
        QCOMPARE(runs().size(), 4U);
    }

    void each_device_has_a_timeline() {
        const Path trace = lab_->folder() / "run.json";
        QVERIFY(
            warproom({"run", "--gpus", "2", "--trace", trace, program(), "--", "graphs"}).status.succeeded());
        QVERIFY(!mentions(read_file(trace).value(), "add"));
        QVERIFY(mentions(read_file(lab_->folder() / "run.1.json").value(), "add"));
    }

    void two_such_runs_take_turns() {
        Process holder = start("hold");
        QCOMPARE(read_line(holder), "holding");
        Process second = start("choice");
        Process third = start("choice");
        QVERIFY(eventually([&] { return lab_->admin().call(api::GetLab{}).queue.size() == 2; }));
        holder.input() = {};
        for (Process* each : {&holder, &second, &third}) {
            QCOMPARE(read_line(*each), "done");
            QVERIFY(each->wait().succeeded());
        }
        QCOMPARE(runs().size(), 6U);
    }

    void ending_the_second_devices_run_ends_the_program() {
        Process holder = start("hold");
        QCOMPARE(read_line(holder), "holding");
        lab_->admin().call(
            api::EndRun{std::ranges::max(lab_->admin().call(api::GetLab{}).running, {}, &Run::id).id});
        QCOMPARE(holder.wait().code, 143);
        QCOMPARE(runs().at(1).report->outcome, Outcome::cancelled);
    }

    void refuses_what_cannot_be_had() {
        const Captured run = warproom({"run", "--gpus", "3", program(), "--", "choice"});
        QCOMPARE(run.status.code, 125);
        QVERIFY2(mentions(run.errors, "3 devices"), run.errors.c_str());
        for (const Words& wrong : {Words{"0"}, {"9"}, {"two"}, {"2", "--check"}, {"2", "--on-server"}}) {
            Words words{"run", program(), "--gpus"};
            words.insert(words.end(), wrong.begin(), wrong.end());
            const Captured refused = warproom(words);
            QCOMPARE(refused.status.code, 2);
            QVERIFY2(mentions(refused.errors, "--gpus"), refused.errors.c_str());
        }
    }

    void cleanupTestCase() { lab_.reset(); }
};

QTEST_GUILESS_MAIN(SeveralDevicesTest)
#include "several_devices_test.moc"

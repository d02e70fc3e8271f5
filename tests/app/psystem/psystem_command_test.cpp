// `warproom psystem` in a real lab. The CUDA engine runs on the CPU device, and again on a GPU if there is
// one.

#include "expectations.hpp"

#include "core/home/installation.hpp"

using namespace warproom;

class PsystemCommandTest : public QObject {
    Q_OBJECT

    Captured psystem(std::vector<std::string> arguments, const std::string& input = {}) {
        arguments.insert(arguments.begin(), "psystem");
        return TestLab::warproom(lab_->admin_home(), arguments, input);
    }

    Captured with_cuda_engine(std::vector<std::string> arguments) {
        if (on_gpu_) {
            return psystem(arguments);
        }
        arguments.insert(arguments.begin(), {"run", library_folder() / "programs" / "psystem-cpu", "--"});
        return TestLab::warproom(lab_->admin_home(), arguments);
    }

    Path file_with(const std::string& name, const std::string& text) {
        write_file(lab_->folder() / name, text);
        return lab_->folder() / name;
    }

    Path model_with(const std::string& body) {
        return file_with("model.pli", "@model<membrane_division>\ndef main() {\n" + body + "}");
    }

private slots:
    void initTestCase() {
        if (on_gpu_ && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        lab_->add_node("server", {"--device", on_gpu_ ? "gpu" : "cpu"});
        lab_->assign(lab_->admin_person(), on_gpu_ ? "server/gpu0" : "server/cpu");
    }

    void runs_a_model_and_says_where() {
        const Captured run = psystem({"run", "tutorial.pli", "--json"});
        EXPECT_EXIT(run, 0, on_gpu_ ? "running on server/gpu0" : "running on this machine's CPU");
        QVERIFY2(run.output.starts_with(
                     R"({"halted": true, "steps": 8, "membranes": 4, "environment": {"Yes": 1})"),
                 run.output.c_str());
        QCOMPARE(psystem({"run", "tutorial.pli", "--engine=plain", "--show", "9"}).output,
                 "[moss, rain*3]'garden\n    +[leaf*3]'pot\n    -[#]'pot\n        [seed*3]'pod\n"
                 "Halted after 8 steps, with 4 membranes.\nEnvironment: Yes\nAnswer: yes\n");
    }

    void decides_a_formula() {
        const Path formula = file_with("f.cnf", "p cnf 3 4\n1 0\n-2 0\n2 3 0\n");
        const Captured run = psystem({"sat", formula, "--json"});
        EXPECT_EXIT(run, 0, "f.cnf:1:1: The header declares 4 clauses");
        QCOMPARE(json_of(run)["satisfiable"], true);
        QCOMPARE(json_of(run)["membranes"], 9);
        QCOMPARE(json_of(run)["solutions"], 1);
        QCOMPARE(json_of(run)["assignment"], (QJsonArray{1, -2, 3}));
        QCOMPARE(json_of(psystem({"sat", "pigeons.cnf", "--json"}))["satisfiable"], false);
        QVERIFY(json_of(psystem({"sat", formula, "--json", "--max-steps=2"}))["satisfiable"].isNull());

        const Path emitted = file_with("emitted.pli", psystem({"sat", formula, "--emit"}).output);
        QCOMPARE(json_of(psystem({"run", emitted, "--json"}))["answer"], true);
        const Path utf16 = file_with("wide.cnf", {"\xFF\xFE"
                                                  "1\0 \0"
                                                  "0\0",
                                                  8});
        QCOMPARE(json_of(psystem({"sat", utf16, "--json"}))["satisfiable"], true);
    }

    void says_where_it_ran_out_of_steps() {
        const Path endless = model_with("@mu = [[a]'2]'1; [a --> a]'2;");
        const Captured limited = psystem({"run", endless, "--max-steps", "7", "--json"});
        EXPECT_EXIT(limited, 0, "had not halted at step 7, with 2 membranes");
        QCOMPARE(json_of(limited)["halted"], false);
        EXPECT_EXIT(psystem({"run", endless, "--device=cpu"}), 1, "had not halted at step 100,000");
    }

    void takes_a_step_for_each_line_when_paced() {
        const Captured run = psystem({"run", "tutorial.pli", "--paced", "--show=2"}, "\n\n\n");
        const QByteArrayList lines = QByteArray::fromStdString(run.output).trimmed().split('\n');
        QCOMPARE(lines.size(), 4);
        const QJsonValue last = QJsonDocument::fromJson(lines.back()).object();
        QCOMPARE(last["steps"], 3);
        QCOMPARE(last["objects"], 11);
        QCOMPARE(last["groups"][0]["example"], "sun");
        QCOMPARE(last["shown"][1]["charge"], "+");
    }

    void explains_mistakes() {
        EXPECT_EXIT(psystem({"run", model_with("[a => b]'1;")}), 1,
                    "model.pli:3:4: Expected ']', but found '='");
        EXPECT_EXIT(psystem({"run", "missing.pli"}), 1, "Could not read missing.pli");
        EXPECT_EXIT(psystem({"run", lab_->folder()}), 1, "Is a directory");
        EXPECT_EXIT(psystem({"run", "queens.cnf"}), 2, "psystem sat");
        EXPECT_EXIT(psystem({"run", "sat.pli", "--max-steps", "-1"}), 2, "--max-steps takes a whole number");
        EXPECT_EXIT(psystem({"run", "sat.pli", "--fast"}), 2, "no option '--fast'");
        EXPECT_EXIT(psystem({}), 2, "psystem --help");
        if (!on_gpu_) {
            EXPECT_EXIT(psystem({"run", "sat.pli", "--device", "gpu"}), 1, "GPU");
        }
    }

    void the_cuda_engine_agrees_on_random_systems_and_is_recorded() {
        const Captured run = with_cuda_engine({"check", "--systems", on_gpu_ ? "500" : "32", "--json"});
        EXPECT_EXIT(run, 0, "running on server/");
        QVERIFY(json_of(run)["steps"].toInt() > 500 && json_of(run)["overflows"].toInt() > 0);
        const Run recorded = lab_->runs().back();
        QVERIFY(recorded.program.starts_with("psystem") && recorded.report.value().outcome == Outcome::ok);
    }

    void the_cuda_engine_grows_until_memory_ends() {
        const Path growing = model_with("@mu = [[d]'2]'1; @ms(2) += o{i} : 1<=i<=200; [d]'2 --> [d][d];");
        EXPECT_EXIT(with_cuda_engine({"run", growing, "--memory", "3"}), 1,
                    "ran out of memory in step 12, with 2,049 membranes");
        const Captured run = with_cuda_engine(
            {"sat", shared_data_folder() / "psystem" / "pigeons.cnf", "--json", "--memory=4"});
        QCOMPARE(json_of(run)["membranes"], 4097);
        QCOMPARE(json_of(run)["satisfiable"], false);
    }

    void the_benchmark_invents_no_figure() {
        const Captured run = TestLab::warproom(lab_->admin_home(),
                                               {"bench", "psystem", "--json", "--repeats=2",
                                                shared_data_folder() / "psystem" / "sat.pli", "--pcuda=2"});
        const QJsonValue model = json_of(run)["models"][0];
        QVERIFY2(model["cpu_one_thread_s"].toDouble() > 0 && model["pcuda_over_cpu"].toDouble() > 0,
                 transcript(run).c_str());
        QCOMPARE(model["forwarded_s"].isNull(), !on_gpu_);
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    const bool on_gpu_ = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
    std::optional<TestLab> lab_;
};

QTEST_GUILESS_MAIN(PsystemCommandTest)
#include "psystem_command_test.moc"

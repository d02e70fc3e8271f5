#include "expectations.hpp"

#include <csignal>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;

/// `run` and `shell`, as a student at an enrolled PC of a real lab.
class RunTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Home pc() const { return lab_->home("pc-1"); }
    Path work() const { return lab_->folder() / "my work"; }

    Command command(Words arguments) const {
        Command made = command_in(pc(), "warproom", std::move(arguments));
        made.folder = work();
        return made;
    }
    Captured warproom(Words arguments, const std::string& input = {}) const {
        return run_and_capture(command(std::move(arguments)), input, 5min);
    }
    Process in_background(Words arguments) const {
        Command made = command(std::move(arguments));
        made.input = Redirect::pipe();
        made.output = Redirect::pipe();
        return Process(made);
    }
    QJsonArray runs() const { return json_of(warproom({"usage", "--json"}))["runs"].toArray(); }
    QJsonValue last_run() const {
        const QJsonArray all = runs();
        return all.isEmpty() ? QJsonValue() : all.last();
    }

    std::optional<TestLab> lab_;
    TestService* node_ = nullptr;

private slots:
    void initTestCase() {
        lab_.emplace();
        node_ = &lab_->add_node("server");
        lab_->add_agent("pc-1");
        lab_->add_person("student", pc());
        lab_->assign(lab_->machine("pc-1"), "server/cpu");
        write_file(work() / "the probe.cu", read_file(PROBE_SOURCE).value());
    }

    void runs_a_source_and_records_it() {
        const Captured result = warproom({"run", "the probe.cu"});
        EXPECT_EXIT(result, 0, "running on server/cpu (CPU device)");
        QCOMPARE(result.output, "cudaSuccess 42\n");

        const QJsonValue run = last_run();
        QCOMPARE(run["person"], "student");
        QCOMPARE(run["machine"], "pc-1");
        QCOMPARE(run["device"], "server/cpu");
        QCOMPARE(run["program"], "the probe.cu");
        QCOMPARE(run["outcome"], "ok");
        QCOMPARE(run["exit_code"], 0);
        QCOMPARE(run["bytes_out"], 4);
        const QDateTime started = QDateTime::fromString(run["started"].toString(), Qt::ISODateWithMs);
        QVERIFY(started.timeSpec() == Qt::UTC &&
                std::abs(started.secsTo(QDateTime::currentDateTime())) < 600);
        for (const char* key :
             {"id", "wall_s", "queue_s", "forwarding_s", "gpu_s", "calls", "round_trips", "bytes_in"}) {
            QVERIFY2(run[key].isDouble(), key);
        }
        QVERIFY(mentions(warproom({"usage"}).output, "the probe.cu"));
    }

    void passes_on_how_the_program_ended_data() {
        QTest::addColumn<Words>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("outcome");
        QTest::newRow("failure") << Words{"exit", "3"} << 3 << "failed";
        QTest::newRow("crash") << Words{"crash"} << 128 + SIGSEGV << "crashed";
        QTest::newRow("unchecked fault") << Words{"fault"} << 0 << "gpu_fault";
        QTest::newRow("no device") << Words{"no-device"} << 7 << "failed";
    }
    void passes_on_how_the_program_ended() {
        QFETCH(Words, arguments);
        QFETCH(int, status);
        QFETCH(QString, outcome);
        const auto before = runs().size();
        const bool uses_device = arguments.front() != "no-device";
        arguments.insert(arguments.begin(), {"run", "the probe.cu", "--"});
        const Captured result = warproom(arguments);
        EXPECT_EXIT(result, status, "");
        QVERIFY(!mentions(result.errors, "compiling"));
        QCOMPARE(runs().size(), before + 1);
        const QJsonValue run = last_run();
        QCOMPARE(run["outcome"], outcome);
        QCOMPARE(run["exit_code"], status);
        QCOMPARE(run["device"].isNull(), !uses_device);
        QCOMPARE(run["machine"], "pc-1");
    }

    void gives_the_program_its_input() {
        QCOMPARE(warproom({"run", "the probe.cu", "--", "echo"}, "typed\n").output,
                 "cudaSuccess 42\ntyped\ncudaSuccess\n");
    }

    void ends_the_program_and_its_children_at_the_time_limit() {
        Process run = in_background({"run", "--time-limit", "3", "the probe.cu", "--", "hang"});
        read_line(run);
        const std::string child = read_line(run);
        QCOMPARE(run.wait().code, 124);
        QCOMPARE(last_run()["outcome"], "time_limit");
        QVERIFY(child.empty() || !is_alive(std::stoi(child)));
    }

    void is_cancelled_by_a_signal() {
        for (const int signal : {SIGINT, SIGTERM}) {
            Process run = in_background({"run", "the probe.cu", "--", "hang"});
            QCOMPARE(read_line(run), "cudaSuccess 42");
            const pid_t child = std::stoi(read_line(run));
            run.signal(signal);
            QCOMPARE(run.wait().code, 128 + signal);
            QVERIFY(!is_alive(child));
            QCOMPARE(last_run()["outcome"], "cancelled");
        }
    }

    void records_a_compile_error() {
        write_file(work() / "broken.cu", "int main() { return undeclared; }\n");
        const Captured result = warproom({"run", "broken.cu"});
        EXPECT_EXIT(result, 125, "undeclared");
        QCOMPARE(result.output, "");
        const QJsonValue run = last_run();
        QCOMPARE(run["outcome"], "compile_error");
        QVERIFY(run["exit_code"].isNull() && run["device"].isNull() && run["gpu_s"].isNull());
    }

    void compiles_again_only_when_something_has_changed() {
        write_file(work() / "head ers/a value.h", "#define VALUE 10\n");
        write_file(work() / "first.c", "#include \"a value.h\"\nint value(void) { return VALUE + EXTRA; }\n");
        write_file(work() / "second.c", "int value(void);\nint main(void) { return value(); }\n");
        Words arguments{"run", "first.c", "second.c", "-I", "head ers", "-DEXTRA=1"};

        std::vector<Process> racing;
        racing.reserve(3);
        for (int count = 0; count < 3; ++count) {
            racing.push_back(in_background(arguments));
        }
        for (Process& run : racing) {
            QCOMPARE(run.wait().code, 11);
        }
        write_file(work() / "head ers/a value.h", "#define VALUE 10\n");
        QCOMPARE(warproom(arguments).errors, "");

        write_file(work() / "head ers/a value.h", "#define VALUE 20\n");
        EXPECT_EXIT(warproom(arguments), 21, "compiling");
        arguments.back() = "-DEXTRA=2";
        EXPECT_EXIT(warproom(arguments), 22, "compiling");

        for (const auto& entry : std::filesystem::directory_iterator(pc().cache_folder() / "programs")) {
            if (exists(entry.path() / "bin/first")) {
                write_file(entry.path() / "inputs", "damaged");
            }
        }
        EXPECT_EXIT(warproom(arguments), 22, "compiling");
    }

    void drops_the_programs_used_longest_ago() {
        const Path programs = pc().cache_folder() / "programs";
        for (const int age : {2, 1}) {
            const Path entry = programs / ("old" + std::to_string(age));
            write_file(entry / "bin/program", "");
            resize_file(entry / "bin/program", 200 << 20);
            last_write_time(entry, std::filesystem::file_time_type::clock::now() - age * 24h);
        }
        write_file(work() / "new.c", "int main(void) { return 0; }\n");
        EXPECT_EXIT(warproom({"run", "new.c"}), 0, "compiling");
        QVERIFY(exists(programs / "old1") && !exists(programs / "old2"));
    }

    void builds_and_runs_in_a_shell() {
        const Captured result =
            warproom({"shell", "-c", "nvcc -arch=sm_90 -O2 'the probe.cu' -o probe && ./probe"});
        EXPECT_EXIT(result, 0, "CPU device");
        QCOMPARE(result.output, "cudaSuccess 42\n");
        QCOMPARE(last_run()["program"], "probe");

        EXPECT_EXIT(warproom({"run", "probe", "--", "exit", "5"}), 5, "CPU device");
        QCOMPARE(warproom({"run", "--on-server", "probe"}).output, "cudaSuccess 42\n");
        EXPECT_EXIT(warproom({"shell"}, "./probe exit 6\n"), 6, "");
        QCOMPARE(last_run()["exit_code"], 6);
    }

    void builds_a_cmake_project_in_a_shell() {
        if (!find_program("cmake")) {
            QSKIP("It needs CMake.");
        }
        write_file(work() / "project/probe.cu", read_file(PROBE_SOURCE).value());
        write_file(work() / "project/CMakeLists.txt",
                   "cmake_minimum_required(VERSION 3.18)\nset(CMAKE_CUDA_ARCHITECTURES 52)\n"
                   "project(old CUDA)\nadd_executable(probe probe.cu)\n"
                   "set_target_properties(probe PROPERTIES CUDA_RUNTIME_LIBRARY Static)\n");
        const Captured result = warproom(
            {"shell", "-c", "cd project && cmake -B build >&2 && cmake --build build >&2 && build/probe"});
        EXPECT_EXIT(result, 0, "");
        QCOMPARE(result.output, "cudaSuccess 42\n");
    }

    void serves_many_programs_of_a_shell_at_once() {
        const auto before = runs().size();
        const Captured result = warproom({"shell", "-c", "for n in 1 2 3 4; do ./probe & done; wait"});
        QCOMPARE(QString::fromStdString(result.output), QString("cudaSuccess 42\n").repeated(4));
        QCOMPARE(runs().size(), before + 4);
    }

    void records_a_crash_in_a_shell() {
        EXPECT_EXIT(warproom({"shell", "-c", "./probe crash"}), 128 + SIGSEGV, "");
        const QJsonValue run = last_run();
        QCOMPARE(run["outcome"], "crashed");
        QVERIFY(run["exit_code"].isNull());
    }

    void explains_programs_that_cannot_run_here() {
        // Without that variable, the shell's nvcc is NVIDIA's.
        EXPECT_EXIT(
            warproom({"shell", "-c",
                      "unset WARPROOM_SHELL; nvcc -c 'the probe.cu' -o probe.o && nvcc probe.o -o for-gpu && "
                      "NVCC_APPEND_FLAGS= nvcc probe.o -o static"}),
            0, "");
        EXPECT_EXIT(warproom({"run", "static"}), 125, "linked statically");
        EXPECT_EXIT(warproom({"run", "--on-server", "static", "--", "no-device"}), 7, "was built for a GPU");
        EXPECT_EXIT(warproom({"run", "for-gpu"}), 125, "built by nvcc");
        QCOMPARE(last_run()["outcome"], "lab_failure");
        EXPECT_EXIT(warproom({"shell", "-c", "./for-gpu"}), 125, "built by nvcc");
        EXPECT_EXIT(warproom({"run", "--device", "gpu", "the probe.cu"}), 125, "GPU");
        EXPECT_EXIT(warproom({"run", "probe.o"}), 125, "neither a source");
        EXPECT_EXIT(warproom({"run", "absent.cu"}), 125, "absent.cu");
    }

    void gets_past_an_rpath_to_nvidias_runtime() {
        write_file(work() / "count.cu", "#include <cstdio>\nint main() { void* memory = nullptr; "
                                        "std::puts(cudaGetErrorName(cudaMalloc(&memory, 1))); }\n");
        write_file(work() / "decoy.c", "");
        // The decoy stands for NVIDIA's library: a program that loads it cannot even start.
        const char* build = "mkdir decoy && cc -shared decoy.c -o decoy/libcudart.so.13 && "
                            "cp decoy/libcudart.so.13 decoy/libcudart.so.12 && "
                            "unset WARPROOM_SHELL; NVCC_APPEND_FLAGS='-cudart shared' nvcc count.cu -o count "
                            "-Xlinker --disable-new-dtags -Xlinker -rpath=decoy";
        EXPECT_EXIT(warproom({"shell", "-c", build}), 0, "");
        EXPECT_EXIT(warproom({"shell", "-c", "./count"}), 127, "decoy");
        QCOMPARE(warproom({"run", "count"}).output, "cudaSuccess\n");
    }

    // The hub is told of two GPUs that are not there, so these programs make no CUDA call.
    void builds_with_nvcc_for_every_gpu_of_a_pool() {
        const Invitation invitation =
            parse_invitation(lab_->admin().call(api::MakeJoinCode{MachineKind::server}).code);
        HubClient server(lab_->address(),
                         HubClient(lab_->address(), "")
                             .call(api::Enrol{invitation.secret, "mixed", MachineKind::server})
                             .token);
        const api::Heartbeat heartbeat{.port = lab_->address().port,
                                       .devices = {{{"GPU-a", DeviceKind::cuda, "Older", 1 << 30, 75, 1}},
                                                   {{"GPU-b", DeviceKind::cuda, "Newer", 1 << 30, 90, 1}}}};
        server.call(heartbeat);
        const std::jthread beating([&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(500ms)) {
                server.call(heartbeat);
            }
        });
        const Home home = lab_->home("at home");
        const Person person = lab_->add_person("builder", home);
        const Pool pool = lab_->admin().call(
            api::SavePool{"both", {lab_->device("mixed/gpu0").id, lab_->device("mixed/gpu1").id}});
        lab_->admin().call(api::Assign{.person = person.id, .pool = pool.id});

        write_file(work() / "sum.h", "#define EXTRA 0\n");
        write_file(work() / "list.cu", "#include \"sum.h\"\nint extra() { return EXTRA; }\n");
        write_file(work() / "main.cu",
                   "#include <cstdio>\n#define TEXT_(...) #__VA_ARGS__\n"
                   "#define TEXT(...) TEXT_(__VA_ARGS__)\nint extra();\n"
                   "int main() { std::puts(TEXT(__CUDA_ARCH_LIST__)); return extra(); }\n");
        const Words run{"run", work() / "list.cu", work() / "main.cu", "-arch=sm_80"};
        const Captured first = TestLab::warproom(home, run);
        EXPECT_EXIT(first, 0, "compiling");
        QCOMPARE(first.output, "750,900\n");
        QCOMPARE(TestLab::warproom(home, run).errors, "");
        write_file(work() / "sum.h", "#define EXTRA 4\n");
        EXPECT_EXIT(TestLab::warproom(home, run), 4, "compiling");

        // Last year's Makefile: nvcc by its whole path, old architectures, and the static runtime by name.
        write_file(work() / "Makefile",
                   "NVCC = $(realpath $(shell which nvcc))\nold: main.cu\n"
                   "\t$(NVCC) -arch=sm_30 -gencode arch=compute_60,code=sm_60 -c main.cu\n"
                   "\tg++ -x c++ list.cu -x none main.o -L$(dir $(NVCC))../lib64 "
                   "-L$(dir $(NVCC))../lib -lcudart_static -o old\n");
        const Captured shell = TestLab::warproom(
            home, {"shell", "-c", "cd '" + work().string() + "' && make -s && ldd old && ./old"});
        EXPECT_EXIT(shell, 4, "no longer builds for sm_30 and sm_60");
        QVERIFY2(mentions(shell.output, "lib/warproom/libcudart.so") && shell.output.ends_with("\n750,900\n"),
                 transcript(shell).c_str());
    }

    void refuses_an_unassigned_person() {
        const Home elsewhere = lab_->home("elsewhere");
        lab_->add_person("newcomer", elsewhere);
        const Captured result = TestLab::warproom(elsewhere, {"run", work() / "probe"});
        EXPECT_EXIT(result, 125, "assign");
        QCOMPARE(result.output, "");
    }

    void keeps_the_record_while_the_hub_is_down() {
        Process run = in_background({"run", "the probe.cu", "--", "echo"});
        QCOMPARE(read_line(run), "cudaSuccess 42");
        Process script = in_background({"run", "/bin/sh", "--", "-c", "echo started; cat; exit 9"});
        QCOMPARE(read_line(script), "started");
        const auto before = runs().size();

        lab_->hub().kill();
        run.input() = {};
        script.input() = {};
        QCOMPARE(read_line(run), "cudaSuccess");
        QCOMPARE(run.wait().code, 0);
        QCOMPARE(script.wait().code, 9);
        EXPECT_EXIT(warproom({"run", "the probe.cu"}), 125, "cannot be reached");
        EXPECT_EXIT(warproom({"usage"}), 1, "cannot be reached");

        lab_->hub().start();
        const QJsonArray all = runs();
        QCOMPARE(all.size(), before + 2);
        QCOMPARE(all[before]["exit_code"], 0);
        QCOMPARE(all[before + 1]["exit_code"], 9);
        QCOMPARE(runs().size(), before + 2);
        QVERIFY(eventually([&] { return lab_->device("server/cpu").online; }));
    }

    void blames_the_lab_when_its_node_dies() {
        Process run = in_background({"run", "the probe.cu", "--", "echo"});
        QCOMPARE(read_line(run), "cudaSuccess 42");
        const std::vector<pid_t> workers = node_->children();
        node_->kill();
        QVERIFY(eventually([&] { return std::ranges::none_of(workers, is_alive); }));
        run.input() = {};
        QCOMPARE(run.wait().code, 125);
        QCOMPARE(last_run()["outcome"], "lab_failure");
    }

    void cleanupTestCase() { lab_.reset(); }
};

QTEST_APPLESS_MAIN(RunTest)
#include "run_test.moc"

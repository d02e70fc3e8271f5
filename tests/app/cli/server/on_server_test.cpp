#include "../expectations.hpp"

#include <fcntl.h>
#include <poll.h>

#include <csignal>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

bool is_on_gpu() {
    return qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
}

constexpr const char* overrun = R"(__global__ void fill(int* values) {
    values[threadIdx.x] = 1;
}
int main() {
    int* values = nullptr;
    cudaMalloc(&values, 30 * sizeof(int));
    fill<<<1, 32>>>(values);
    cudaDeviceSynchronize();
}
)";

} // namespace

/// `run --on-server`, and what a shell sends there, as a student of a real lab.
class OnServerTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Home home() const { return lab_->home("student1"); }
    Path work() const { return lab_->folder() / "course" / "my work"; }
    std::string content(const Path& name) const { return read_file(work() / name).value_or("(absent)"); }

    Command command(Words arguments) const {
        Command made = command_in(home(), "warproom", std::move(arguments));
        made.folder = work();
        return made;
    }
    Captured warproom(Words arguments, const std::string& input = {}) const {
        return run_and_capture(command(std::move(arguments)), input, 5min);
    }
    Captured script(const std::string& text) const { return warproom({"run", "--on-server", "-c", text}); }
    Process in_background(const std::string& text) const {
        Command made = command({"run", "--on-server", "-c", text});
        made.input = made.output = Redirect::pipe();
        made.errors = Redirect::null();
        return Process(made);
    }
    QJsonValue last_run() const { return json_of(warproom({"usage", "--json"}))["runs"].toArray().last(); }

    void set_rules(const PoolRules& rules) {
        const Pool pool = lab_->admin().call(api::SavePool{"lab", {device_}, rules});
        lab_->admin().call(api::Assign{.person = student_, .pool = pool.id});
    }

    std::optional<TestLab> lab_;
    DeviceId device_{};
    PersonId student_{};

private slots:
    void initTestCase() {
        if (is_on_gpu() && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("There is no GPU.");
        }
        lab_.emplace();
        lab_->add_node("server", {"--device", is_on_gpu() ? "gpu" : "cpu"});
        device_ = lab_->device(is_on_gpu() ? "server/gpu0" : "server/cpu").id;
        student_ = lab_->add_person("student1", home()).id;
        write_file(work() / "the probe.cu", read_file(PROBE_SOURCE).value());
    }

    void init() { set_rules({}); }

    void builds_and_runs_a_source_and_records_it() {
        const Captured result = warproom({"run", "--on-server", "the probe.cu", "--", "echo"}, "typed\n");
        EXPECT_EXIT(result, 0, "on the server itself");
        QCOMPARE(result.output, "cudaSuccess 42\ntyped\ncudaSuccess\n");
        const QJsonValue run = last_run();
        QCOMPARE(run["program"], "the probe.cu");
        QCOMPARE(run["outcome"], "ok");
        QVERIFY(run["wall_s"].isDouble() && run["queue_s"].isDouble());
        QCOMPARE(run["gpu_s"].isNull(), is_on_gpu());
        QCOMPARE(std::distance(std::filesystem::directory_iterator(work()), {}), 1);
    }

    void takes_along_what_is_named_outside_the_folder() {
        write_file(work() / "../shared/value.h", "#define VALUE 10\n");
        write_file(lab_->folder() / "far/main.c",
                   "#include <stdio.h>\n#include \"value.h\"\n"
                   "int main(int n, char** words) { return VALUE + fgetc(fopen(words[1], \"r\")) - '0'; }\n");
        write_file(lab_->folder() / "data/digit.txt", "7");
        EXPECT_EXIT(warproom({"run", "--on-server", lab_->folder() / "far/main.c", "-I../shared", "--",
                              lab_->folder() / "data/digit.txt"}),
                    17, "");
    }

    void records_a_compile_error() {
        write_file(work() / "broken.c", "int main(void) { return undeclared; }\n");
        EXPECT_EXIT(warproom({"run", "--on-server", "broken.c"}), 125, "broken.c:1");
        QCOMPARE(last_run()["outcome"], "compile_error");
        QVERIFY(last_run()["exit_code"].isNull());
    }

    void brings_back_files_and_loses_none() {
        write_file(work() / "result.txt", "old\n");
        write_file(work() / "notes.txt", "sent\n");
        write_file(lab_->folder() / "elsewhere/kept.txt", "mine\n");
        create_directory_symlink(lab_->folder() / "elsewhere", work() / "link");
        Process run = in_background("echo started; read line; mkdir out link .git; "
                                    "for file in result.txt notes.txt out/new.txt link/kept.txt .git/config; "
                                    "do echo new >$file; done");
        QCOMPARE(read_line(run), "started");
        write_file(work() / "notes.txt", "edited meanwhile\n");
        run.input() = {};
        QCOMPARE(run.wait().code, 0);

        QCOMPARE(content("out/new.txt"), "new\n");
        QCOMPARE(content("result.txt"), "new\n");
        const Path attic = *std::filesystem::directory_iterator(home().cache_folder() / "replaced");
        QCOMPARE(content(attic / "result.txt"), "old\n");
        QCOMPARE(content("notes.txt"), "edited meanwhile\n");
        QCOMPARE(content("notes.from-server.txt"), "new\n");
        QCOMPARE(content("link/kept.txt"), "mine\n");
        QCOMPARE(content(".git/config"), "(absent)");

        EXPECT_EXIT(warproom({"run", "--on-server", "-c", "echo new >$1", "--", "../shared/value.h"}), 0,
                    "outside the current folder");
        QCOMPARE(content("../shared/value.h"), "#define VALUE 10\n");
    }

    void refuses_files_that_are_too_large() {
        write_file(work() / "large.bin", "");
        resize_file(work() / "large.bin", 300 << 20);
        EXPECT_EXIT(script("test ! -e large.bin"), 0, "large.bin stays here");
        EXPECT_EXIT(warproom({"run", "--on-server", "-c", "true", "--", "large.bin"}), 125, "256 MiB");
        remove(work() / "large.bin");
    }

    void shows_a_prompt_on_a_terminal() {
        write_file(work() / "ask.c",
                   "#include <stdio.h>\n"
                   "int main(void) { int n = 0; printf(\"n? \"); scanf(\"%d\", &n); return n; }\n");
        const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY));
        QVERIFY(terminal.is_open() && ::unlockpt(terminal.get()) == 0);
        const Descriptor seat(::open(::ptsname(terminal.get()), O_RDWR | O_NOCTTY));
        Command made = command({"run", "--on-server", "ask.c"});
        made.input = made.output = Redirect::to(seat.get());
        made.errors = Redirect::null();
        Process run(made);
        std::string prompt(3, '\0');
        pollfd shown{terminal.get(), POLLIN, 0};
        QVERIFY(::poll(&shown, 1, 120'000) == 1 && ::read(terminal.get(), prompt.data(), prompt.size()) == 3);
        QCOMPARE(prompt, "n? ");
        QCOMPARE(::write(terminal.get(), "23\n", 3), 3);
        QCOMPARE(run.wait().code, 23);
    }

    void is_cancelled_by_a_signal() {
        Process run =
            in_background("trap 'echo caught; exit' INT; echo started; while :; do sleep 0.1; done");
        QCOMPARE(read_line(run), "started");
        run.signal(SIGINT);
        QCOMPARE(read_line(run), "caught");
        QCOMPARE(run.wait().code, 128 + SIGINT);
        QCOMPARE(last_run()["outcome"], "cancelled");
    }

    void keeps_to_the_time_limits() {
        EXPECT_EXIT(warproom({"run", "--on-server", "--time-limit", "0.2", "-c", "sleep 600"}), 124,
                    "time limit");
        set_rules({.limits = {.run_s = 1}});
        EXPECT_EXIT(script("sleep 600"), 124, "the lab's limit");
        QCOMPARE(last_run()["outcome"], "time_limit");
    }

    void waits_in_the_queue() {
        set_rules({.runs_at_once = 1});
        Process first = in_background("echo started; cat");
        QCOMPARE(read_line(first), "started");
        Command made = command({"run", "--on-server", "-c", "exit 5"});
        made.input = Redirect::null();
        made.output = Redirect::pipe();
        made.errors_join_output = true;
        Process impatient(made);
        QVERIFY(mentions(read_line(impatient), "waiting for a slot"));
        impatient.signal(SIGINT);
        QCOMPARE(impatient.wait().code, 128 + SIGINT);
        Process second(made);
        QVERIFY(mentions(read_line(second), "waiting for a slot"));
        first.input() = {};
        QCOMPARE(second.wait().code, 5);
    }

    void checks_a_program() {
        write_file(work() / "overrun.cu", overrun);
        const Captured result = warproom({"run", "--check", "--on-server", "overrun.cu"});
        EXPECT_EXIT(result, 1, "overrun.cu:2");
        QCOMPARE(result.output, "");
        QVERIFY(!mentions(result.errors, "brought back"));
    }

    void shows_the_device_in_a_shell() {
        const Captured result = warproom({"shell", "-c", "nvidia-smi -L"});
        EXPECT_EXIT(result, is_on_gpu() ? 0 : 125, is_on_gpu() ? "" : "needs a GPU");
        QCOMPARE(result.output.starts_with("GPU 0: "), is_on_gpu());
    }

    void holds_a_static_program_to_its_share_of_the_gpu() {
        if (!is_on_gpu()) {
            QSKIP("It needs a GPU.");
        }
        write_file(work() / "hog.cu", "#include <unistd.h>\nint main(int n, char**) { void* memory; "
                                      "if (cudaMalloc(&memory, n == 1 ? 1 : 4ULL << 30)) return 1; "
                                      "sleep(n == 1 ? 0 : 60); }\n");
        EXPECT_EXIT(
            run_and_capture({.program = "nvcc", .arguments = {"hog.cu", "-o", "hog"}, .folder = work()}), 0,
            "");
        set_rules({.limits = {.memory_bytes = std::uint64_t{1} << 30}});
        EXPECT_EXIT(warproom({"run", "--on-server", "hog"}), 0, "(GPU)");
        EXPECT_EXIT(warproom({"run", "--on-server", "hog", "--", "greedy"}), 128 + SIGKILL,
                    "a run may hold 1 GiB");
        QCOMPARE(last_run()["outcome"], "memory_limit");
    }

    void cleanupTestCase() { lab_.reset(); }
};

QTEST_APPLESS_MAIN(OnServerTest)
#include "on_server_test.moc"

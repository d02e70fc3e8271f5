// OpenCL programs in a real lab, on PoCL.

#include "gpu/client/opencl/includes.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

#include <thread>

using namespace warproom;

namespace {

constexpr RunLimits generous{.memory_bytes = std::uint64_t{4} << 30, .run_s = {}, .kernel_s = {}};

#ifdef __SANITIZE_ADDRESS__
#define SKIP_UNDER_SANITIZER() QSKIP("A program that was built without the sanitizer cannot load this ICD.")
#else
#define SKIP_UNDER_SANITIZER()
#endif

QStringList lines_of(const std::string& text) {
    return QString::fromStdString(text).split('\n');
}

} // namespace

class OpenclTest : public QObject {
    Q_OBJECT

    void give(const std::string& label, const RunLimits& limits = generous) {
        const Pool pool =
            lab_->admin().call(api::SavePool{"lab", {lab_->device(label).id}, PoolRules{.limits = limits}});
        lab_->admin().call(api::Assign{.person = lab_->admin_person().id, .pool = pool.id});
    }

    Captured warproom(std::vector<std::string> arguments) {
        Command command = command_in(lab_->admin_home(), "warproom", std::move(arguments));
        command.folder = lab_->folder();
        command.environment["XDG_CACHE_HOME"] = lab_->folder() / "cache";
        return run_and_capture(command);
    }
    Captured observe(const std::string& scenario) { return warproom({"run", OBSERVER, "--", scenario}); }

    bool is_recorded_as(Outcome outcome, const std::string& detail = {}) {
        return eventually([&] {
            const RunReport report = lab_->runs().back().report.value();
            return report.outcome == outcome && mentions(report.detail, detail);
        });
    }

    TestService& add_node(const std::string& name, const std::string& offer, EnvironmentChanges environment) {
        TestService& node = lab_->prepare_node(name, {"--opencl", "on", "--device", offer, "--warm", "0"});
        environment.try_emplace("OCL_ICD_VENDORS", "pocl.icd");
        node.command().environment.merge(environment);
        node.start();
        return node;
    }

private slots:
    void initTestCase() {
        lab_.emplace();
        add_node("gpu1", "cpu", {});
        if (!lab_->device("gpu1/cpu").description.opencl) {
            QSKIP("PoCL is not installed.");
        }
        write_file(lab_->folder() / "headers/step.h",
                   "#pragma once\n#include \"step.h\"\n#define STEP (BASE + 1)\n");
    }

    void init() { give("gpu1/cpu"); }

    void the_cpu_is_one_device_whichever_api_reaches_it() {
        const std::vector<Device> devices = lab_->admin().call(api::GetLab{}).devices;
        QCOMPARE(devices.size(), 1U);
        QVERIFY(devices[0].description.runs(DeviceKind::cpu) && devices[0].description.opencl->is_cpu);
    }

    void a_program_sees_what_it_sees_on_pocl_itself() {
        const Captured direct = run_and_capture({.program = OBSERVER,
                                                 .environment = {{"OCL_ICD_VENDORS", "pocl.icd"}},
                                                 .folder = lab_->folder()});
        QVERIFY2(direct.status.succeeded() && mentions(direct.output, "kernel says"), direct.errors.c_str());
        const Captured forwarded = observe("conform");
        QVERIFY2(forwarded.status.succeeded(), (forwarded.errors + lab_->logs()).c_str());
        QCOMPARE(lines_of(forwarded.output), lines_of(direct.output));

        const Run run = lab_->runs().back();
        QCOMPARE(run.device, "gpu1/cpu");
        QVERIFY(run.report->gpu_s > 0 && run.report->forwarding_s > 0);
        QVERIFY(run.report->bytes_in > 18'000'000U && run.report->bytes_out > 18'000'000U);
        QVERIFY(run.report->round_trips < *run.report->calls / 2);
    }

    void clinfo_finds_the_platform_in_a_shell() {
        SKIP_UNDER_SANITIZER();
        const Captured shell = warproom({"shell", "-c", "clinfo -l"});
        QCOMPARE(lines_of(shell.output).size(), 3);
        QVERIFY2(mentions(shell.output, "Platform #0: Warproom\n `-- Device #0: "), shell.output.c_str());
    }

    void a_run_has_its_share_and_is_told_what_is_not_supported() {
        give("gpu1/cpu", {.memory_bytes = std::uint64_t{128} << 20});
        const Captured run = observe("limits");
        QStringList results;
        for (const QString& line : lines_of(run.output)) {
            results << line.section(' ', -1);
        }
        QCOMPARE(results.join(' '), "128 -4 0 0 -59 ");
        QVERIFY2(mentions(run.errors, "clCreateSampler is not supported"), run.errors.c_str());
        QVERIFY(is_recorded_as(Outcome::memory_limit, "a run may hold 128 MiB"));
    }

    void an_endless_kernel_costs_one_run() {
        give("gpu1/cpu", {.kernel_s = 0.5});
        const Captured run = observe("while (*v) {}");
        QCOMPARE(run.status.code, 124);
        QVERIFY(is_recorded_as(Outcome::time_limit, "one kernel"));
    }

    void a_kernel_that_crashes_is_the_programs_fault() {
        const Captured run = observe("v[1L << 45] = 1;");
        QVERIFY2(mentions(run.errors, "A kernel crashed"), run.errors.c_str());
        QVERIFY(is_recorded_as(Outcome::gpu_fault));
    }

    void what_a_kernel_starts_counts_against_its_run() {
#ifdef __x86_64__
        if (!TestLab::uses_sandbox() || !qEnvironmentVariableIsSet("WARPROOM_TEST_FULL")) {
            QSKIP("Run by ./test.sh --full, where the sandbox can start.");
        }
        const Captured run = observe(R"(
            #define CALL(number) ({ long r = number; __asm__ volatile("syscall" : "+a"(r) :: "rcx", "r11"); r; })
            for (int child = 0; child < 70; ++child) if (CALL(57) == 0) for (;;) CALL(34); /* fork, pause */
            while (*v) CALL(34);)");
        QVERIFY2(is_recorded_as(Outcome::memory_limit), run.errors.c_str());
#endif
    }

    void the_compiler_reads_no_file_of_the_server() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("The sandbox cannot start here.");
        }
        // Named by a macro, the file is looked for on the server.
        const Path file = lab_->folder() / "headers/step.h";
        const Captured run = observe("\n#define FILE \"" + file.string() + "\"\n#include FILE\n");
        QVERIFY2(mentions(run.output, "nullptr) = -11"), run.output.c_str());
    }

    void the_type_that_a_program_asks_for_is_honoured() {
        QCOMPARE(observe("cpu").status.code, 0);
        const Captured run = observe("gpu");
        QCOMPARE(run.output.c_str(), "no device: -1\n");
        QVERIFY2(mentions(run.errors, "asked OpenCL for a GPU"), run.errors.c_str());
    }

    void further_devices_run_opencl_alone() {
        add_node("two", "opencl", {{"POCL_DEVICES", "basic pthread"}});
        for (const char* label : {"two/cpu", "two/cpu1"}) {
            give(label);
            const Captured run = observe("cpu");
            QCOMPARE(run.output, lab_->device(label).description.name + "\n");
        }
        QVERIFY(lab_->device("two/cpu").description.name != lab_->device("two/cpu1").description.name);
        write_file(lab_->folder() / "empty.cu", "int main() {}\n");
        QVERIFY(mentions(warproom({"run", "empty.cu"}).errors, "only OpenCL programs run"));
    }

    void a_lost_server_gives_errors_and_no_hang() {
        TestService& node = add_node("brief", "cpu", {});
        give("brief/cpu");
        const std::jthread killer([&] {
            eventually([&] { return !node.children().empty(); });
            std::this_thread::sleep_for(std::chrono::milliseconds(700));
            node.kill();
        });
        const Captured run = observe("while (*v) {}");
        QCOMPARE(run.status.code, 125);
        QVERIFY2(mentions(run.errors, "brief/cpu. "), run.errors.c_str());
    }

    void a_node_starts_without_opencl_and_says_so_to_its_programs() {
        add_node("bare", "cpu", {{"OCL_ICD_VENDORS", "libno-such-platform.so"}});
        give("bare/cpu");
        const Captured run = observe("conform");
        QCOMPARE(run.output.c_str(), "no device: -1\n");
        QVERIFY2(mentions(run.errors, "no device runs OpenCL"), run.errors.c_str());
    }

    void a_platform_that_the_environment_names_is_hidden_too() {
        Command shell =
            command_in(lab_->admin_home(), "warproom", {"shell", "-c", "echo ${OCL_ICD_FILENAMES-none}"});
        shell.environment["OCL_ICD_FILENAMES"] = "libpocl.so.2";
        QCOMPARE(run_and_capture(shell).output.c_str(), "none\n");
    }

    void included_files_take_the_place_of_their_lines() {
        using gpu::opencl::with_included_files;
        const Path folder = std::filesystem::canonical(lab_->folder()) / "with space";
        write_file(folder / "a.h", "int a;");
        const std::string file = '"' + (folder / "a.h").string() + '"';
        const auto [source, options] =
            with_included_files({"/*\n#include <a.h>\n*/\n # include <a.h> /* more\n*/\n#include <none.h>",
                                 "-DX=\"a b\" -I \"" + folder.string() + "\" -w"});
        QCOMPARE(options.c_str(), "-DX=\"a b\" -w");
        QCOMPARE(lines_of(source), lines_of("/*\n#include <a.h>\n*/\n#line 1 " + file +
                                            "\nint a;\n#line 5 \"<source>\"\n/**/\n#include <none.h>\n"));
        QCOMPARE(with_included_files({"#include " + file, ""}, {folder / "a.h"}).source, "#include " + file);
    }

    void debians_clients_work_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("expected");
        QTest::newRow("clinfo") << "clinfo" << "Preferred work group size multiple (kernel)";
        QTest::newRow("clpeak") << "clpeak" << "Kernel launch latency";
        QTest::newRow("PyOpenCL") << "/usr/bin/python3 " ARRAYS_SCRIPT << "all agree on Warproom";
        QTest::newRow("axpy") << "clblast_test_xaxpy" << "test(s) passed";
        QTest::newRow("gemm") << "clblast_test_xgemm" << "test(s) passed";
    }

    void debians_clients_work() {
        SKIP_UNDER_SANITIZER();
        if (!qEnvironmentVariableIsSet("WARPROOM_TEST_FULL")) {
            QSKIP("Run by ./test.sh --full.");
        }
        QFETCH(QString, command);
        QFETCH(QString, expected);
        const Captured shell = warproom({"shell", "-c", command.toStdString()});
        const std::string printed = shell.output + shell.errors;
        QVERIFY2(shell.status.succeeded() && mentions(shell.output, expected.toStdString()), printed.c_str());
        QVERIFY2(!mentions(printed, "is not supported") && !mentions(printed, "Tests skipped"),
                 printed.c_str());
        QCOMPARE(lab_->runs().back().device, "gpu1/cpu");
        QVERIFY(is_recorded_as(Outcome::ok));
    }

private:
    std::optional<TestLab> lab_;
};

QTEST_GUILESS_MAIN(OpenclTest)
#include "opencl_test.moc"

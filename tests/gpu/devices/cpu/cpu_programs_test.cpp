#include "tests/support/test_lab.hpp"

#include <QTest>

using namespace warproom;

namespace {

using Words = std::vector<std::string>;

const Path programs = Path(TEST_FOLDER) / "programs";

} // namespace

class CpuProgramsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        lab_.add_node("server");
        lab_.assign(lab_.admin_person(), "server/cpu");
    }

    void runs_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"threads", "language", "maths", "libraries", "textures", "thrust"}) {
            QTest::newRow(name) << name;
        }
    }

    void runs() {
        QFETCH(QString, name);
        const Path source = programs / (name.toStdString() + ".cu");
        verify_output(run({source}), Path(source).replace_extension(".out"));
    }

    void shares_memory_and_barriers_without_a_false_report() {
        verify_output(run({programs / "grids.cu"}), programs / "grids.out");
        verify_output(run({"--check", programs / "grids.cu"}), programs / "grids.out");
    }

    void runs_slow_programs_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"thrust_more", "cub"}) {
            QTest::newRow(name) << name;
        }
    }

    void runs_slow_programs() {
        if (!qEnvironmentVariableIsSet("WARPROOM_TEST_FULL")) {
            QSKIP("only with WARPROOM_TEST_FULL");
        }
        runs();
        QFETCH(QString, name);
        const Path source = programs / (name.toStdString() + ".cu");
        verify_output(run({"--check", source}), Path(source).replace_extension(".out"));
    }

    void reports_faults_as_a_gpu_does() {
        const Captured result = run({programs / "faults.cu"});
        verify_output(result, programs / "faults.out");
        QVERIFY2(mentions(result.errors,
                          ": void assert_small(int): block: [1,0,0], thread: [3,0,0] Assertion "
                          "`blockIdx.x * blockDim.x + threadIdx.x < limit` failed.\n"),
                 result.errors.c_str());
    }

    void links_several_files() {
        const Path folder = programs / "several_files";
        const Path program = lab_.folder() / "several files";
        const Path depfile = lab_.folder() / "depfile";
        const Words arguments = {folder / "plain.c",
                                 folder / "main.cu",
                                 folder / "host.cpp",
                                 folder / "other.cu",
                                 "-o",
                                 program,
                                 "--depfile",
                                 depfile,
                                 "-rdc=true",
                                 "-D",
                                 "RELOCATABLE"};
        const Captured compiled = compile(arguments);
        QVERIFY2(compiled.status.succeeded(), compiled.errors.c_str());
        QCOMPARE(compiled.errors, "");
        const std::string rule = read_file(depfile).value();
        QVERIFY2(mentions(rule, "several\\ files:") && mentions(rule, "parts.h") &&
                     mentions(rule, "check.cuh"),
                 rule.c_str());
        verify_output(run({program}), folder / "main.out");
    }

    void builds_as_makefiles_do() {
        const Path make = find_program("make").value_or("");
        if (make.empty()) {
            QSKIP("make is not installed");
        }
        const Path sources = programs / "several_files";
        const Path folder = make_private_folder(lab_.folder() / "made");
        const Captured made = run_and_capture(
            {.program = make,
             .arguments = {"-C", folder, "-f", sources / "Makefile", std::string("NVCC=") + COMPILER,
                           std::string("CUDA_LIBRARIES=") + RUNTIME_FOLDER}});
        QVERIFY2(made.status.succeeded(), made.errors.c_str());
        const std::string rules = read_file(folder / "main.d").value();
        QVERIFY2(rules.starts_with("main.o:") && mentions(rules, "parts.h:\n"), rules.c_str());
        for (const char* program : {"from_objects", "from_archive", "from_device_link"}) {
            verify_output(run({folder / program}), sources / "main.out");
        }
    }

    void refuses_by_name_and_line() {
        const Path source = Path(TEST_FOLDER) / "refused.cu";
        const Captured result = compile({source, "-o", lab_.folder() / "refused"});
        QCOMPARE(result.status.code, 1);
        QVERIFY(!exists(lab_.folder() / "refused"));
        const QStringList errors = QString::fromStdString(result.errors).split('\n', Qt::SkipEmptyParts);
        const QStringList lines = QString::fromStdString(read_file(source).value()).split('\n');
        for (int number = 1; number <= lines.size(); ++number) {
            const QString words = lines[number - 1].section("// refused: ", 1);
            const QStringList said = errors.filter(QString("refused.cu:%1: error: ").arg(number));
            QVERIFY2(words.isEmpty() ? said.isEmpty() : said.filter(words).size() == 1,
                     result.errors.c_str());
        }
        QCOMPARE(errors.size(), lines.filter("// refused: ").size());
    }

    void says_each_error_once() {
        const Path source = lab_.folder() / "wrong.cu";
        write_file(source, "__global__ void kernel() { missing(); }\n");
        const Captured result = compile({source, "-o", lab_.folder() / "wrong"});
        QCOMPARE(result.status.code, 1);
        const QString errors = QString::fromStdString(result.errors);
        QCOMPARE(errors.count("wrong.cu:1:28: error"), 1);
    }

    void refuses_host_code_by_name() {
        const Path source = lab_.folder() / "host.cu";
        write_file(source, "extern \"C\" int cufftPlan1d();\n__managed__ int total;\nint* place = &total;\n"
                           "int main() { return cufftPlan1d(); }\n");
        const Captured result = compile({source, "-o", lab_.folder() / "host"});
        QCOMPARE(result.status.code, 1);
        QVERIFY2(mentions(result.errors, "host.cu:4: error: the CPU device does not support cufftPlan1d") &&
                     mentions(result.errors, "__managed__ variable total"),
                 result.errors.c_str());
    }

    void explains_wrong_usage() {
        const Path source = programs / "faults.cu";
        const std::vector<std::pair<Words, std::string>> cases = {
            {{}, "nothing to compile"},
            {{"absent.cu"}, "no file 'absent.cu'"},
            {{source, "--fast"}, "no flag '--fast'"},
            {{source, "-rdc=maybe"}, "false or true"},
            {{"-c", source, source, "-o", "one.o"}, "several sources"},
            {{source, "-I"}, "needs a value"},
            {{source, "-o", source}, "would overwrite"}};
        for (const auto& [arguments, words] : cases) {
            const Captured result = compile(arguments);
            QCOMPARE(result.status.code, 2);
            QVERIFY2(mentions(result.errors, words), result.errors.c_str());
        }
    }

    void says_what_to_install() {
        const Words arguments = {programs / "faults.cu", "-o", lab_.folder() / "unmade"};
        const Captured no_toolkit = compile(arguments, {{"CUDA_HOME", lab_.folder()}});
        QCOMPARE(no_toolkit.status.code, 125);
        QVERIFY2(mentions(no_toolkit.errors, "cuda-toolkit-1"), no_toolkit.errors.c_str());
        const Captured no_clang = compile(arguments, {{"WARPROOM_CLANG", lab_.folder() / "clang"}});
        QCOMPARE(no_clang.status.code, 125);
        QVERIFY2(mentions(no_clang.errors, "apt install clang-19"), no_clang.errors.c_str());
    }

private:
    static Captured compile(const Words& arguments, const EnvironmentChanges& environment = {}) {
        return run_and_capture({.program = COMPILER, .arguments = arguments, .environment = environment});
    }

    Captured run(Words arguments) {
        arguments.insert(arguments.begin(), {"run", "--device", "cpu"});
        // Compiling CUB on a busy machine outlasts the usual patience.
        return run_and_capture(command_in(lab_.admin_home(), "warproom", arguments), {}, 5 * test_patience);
    }

    static void verify_output(const Captured& result, const Path& expected) {
        QVERIFY2(result.status.succeeded(), (result.output + result.errors).c_str());
        QCOMPARE(QString::fromStdString(result.output), QString::fromStdString(read_file(expected).value()));
    }

    TestLab lab_;
};

QTEST_GUILESS_MAIN(CpuProgramsTest)
#include "cpu_programs_test.moc"

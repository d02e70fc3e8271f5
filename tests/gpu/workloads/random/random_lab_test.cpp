// The library in kernels, through a real lab, and the commands.

#include "core/home/installation.hpp"
#include "questions.hpp"
#include "tests/support/test_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

using namespace warproom;

namespace {

/// A student's project, with a generator of their own.
constexpr const char* project = R"(cmake_minimum_required(VERSION 3.16)
project(dice CXX)
find_package(Warproom REQUIRED)
add_executable(dice dice.cpp)
target_link_libraries(dice Warproom::random)
)";
constexpr const char* dice = R"(#include <warproom/random.hpp>
struct Counting : warproom::random::GeneratorBase<Counting> {
    static constexpr const char* name = "counting";
    Counting(std::uint64_t seed, std::uint64_t stream) : state(seed + (stream << 32)) {}
    std::uint32_t next() { return state++; }
    void discard(std::uint64_t count) { state += count; }
    std::uint64_t state;
};
int main() {
    Counting own(0xF0000000, 0);
    std::printf("%d %u\n", between(own, 1, 6), warproom::random::Philox(1).next());
})";

} // namespace

class RandomLabTest : public QObject {
    Q_OBJECT

    Captured warproom(const QString& line, const std::string& input = {}) {
        std::vector<std::string> words;
        for (const QString& word : line.split(' ')) {
            words.push_back(word.toStdString());
        }
        return TestLab::warproom(lab_->admin_home(), words, input);
    }

    Captured on_device(const std::string& mode, const std::string& input = {}) {
        const std::string program = QCoreApplication::applicationDirPath().toStdString() +
                                    "/random-on-device" + (on_gpu_ ? "" : "-cpu");
        return TestLab::warproom(lab_->admin_home(), {"run", program, "--", mode}, input);
    }

    static QJsonObject json_of(const Captured& run) {
        return QJsonDocument::fromJson(run.output.c_str()).object();
    }

    const bool on_gpu_ = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
    std::optional<TestLab> lab_;
    random::Questions questions_;

private slots:
    void initTestCase() {
        if (on_gpu_ && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        lab_->add_node("server", {"--device", on_gpu_ ? "gpu" : "cpu"});
        lab_->assign(lab_->admin_person(), on_gpu_ ? "server/gpu0" : "server/cpu");
    }
    void cleanupTestCase() { lab_.reset(); }

    void kernels_give_the_same_answers() {
        const auto& asked = questions_.all();
        const Captured run = on_device(
            "answers", {reinterpret_cast<const char*>(asked.data()), asked.size() * sizeof(Question)});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        std::vector<Answer> answers(run.output.size() / sizeof(Answer));
        run.output.copy(reinterpret_cast<char*>(answers.data()), answers.size() * sizeof(Answer));
        QCOMPARE(questions_.fault_in(answers), "");
    }

    void a_kernel_refuses_a_degenerate_seed() {
        const Question asked{.generator = ask_mrg32k3a, .seed = 0xAAAAAAAA55555555};
        const Captured run = on_device("answers", {reinterpret_cast<const char*>(&asked), sizeof asked});
        QVERIFY(!run.status.succeeded());
        QVERIFY2(run.errors.find("This seed is degenerate") != std::string::npos, run.errors.c_str());
    }

    void fills_and_streams_are_those_of_the_host() {
        for (const char* mode : {"fills", "streams"}) {
            const Captured run = on_device(mode);
            QVERIFY2(run.status.succeeded(), run.errors.c_str());
            QCOMPARE(run.output, "");
        }
    }

    void a_students_kernel_needs_no_flags() {
        const Captured run =
            TestLab::warproom(lab_->admin_home(), {"run", shared_data_folder() / "examples/monte-carlo.cu"});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QVERIFY2(run.output.starts_with("pi is about 3.14"), run.output.c_str());
    }

    void a_shell_and_cmake_find_the_library() {
        write_file(lab_->folder() / "CMakeLists.txt", project);
        write_file(lab_->folder() / "dice.cpp", dice);
        const std::string script = "cd '" + lab_->folder().string() +
                                   "' && " CXX_COMPILER " -std=c++17 -fsyntax-only dice.cpp && "
                                   "unset CPATH && cmake -B dice >&2 && cmake --build dice >&2 && dice/dice";
        const Captured run = TestLab::warproom(lab_->admin_home(), {"shell", "-c", script});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QCOMPARE(run.output, "6 " + std::to_string(random::Philox(1).next()) + "\n");
    }

    void generate_prints_the_answers() {
        const char* names[]{"philox4x32-10", "threefry4x32-20", "mrg32k3a", "tinymt32", "randu"};
        for (std::size_t at = 0; at < questions_.known().size() + 10; ++at) {
            Question asked = questions_.all()[at];
            if (asked.has_words != 0) {
                continue;
            }
            asked.substream = asked.generator == ask_mrg32k3a ? asked.substream : 0;
            std::string expected;
            for (const std::uint32_t output : random::answer_to(asked).exact.outputs) {
                expected += std::to_string(output) + "\n";
            }
            const QString line = QString("random generate --generator %1 --seed %2 --stream %3 --substream "
                                         "%4 --offset %5 --count 16")
                                     .arg(names[asked.generator])
                                     .arg(asked.seed)
                                     .arg(asked.stream)
                                     .arg(asked.substream)
                                     .arg(asked.offset);
            QCOMPARE(warproom(line).output, expected);
        }
    }

    void generate_on_a_device_is_a_recorded_run() {
        const QString line = "random generate --generator mrg32k3a --seed 7 --streams 3 --count 5000 --json";
        const Captured here = warproom(line);
        QCOMPARE(json_of(here)["outputs"].toArray().size(), 5000);
        QCOMPARE(warproom(line + " --device auto").output, here.output);
        QVERIFY(lab_->runs().back().program.starts_with("random-numbers"));
    }

    void raw_goes_on_until_the_reader_closes() {
        constexpr std::size_t count = 1500000;
        const Captured run =
            TestLab::warproom(lab_->admin_home(),
                              {"shell", "-c",
                               "set -o pipefail; '" + installed_program("warproom").string() +
                                   "' random generate --generator tinymt32 --seed 3 --format raw | head -c " +
                                   std::to_string(4 * count)});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        std::vector<std::uint32_t> expected(count);
        std::ranges::generate(expected, random::TinyMt32(3));
        QVERIFY(run.output == std::string_view(reinterpret_cast<const char*>(expected.data()), 4 * count));
        QVERIFY(warproom("random generate --generator mrg32k3a --seed 3 --format raw --count 1")
                    .errors.find("--format bits") != std::string::npos);
    }

    void test_exits_with_its_verdict() {
        const Captured good = warproom("random test --generator threefry4x32-20 --streams 8 --json");
        QCOMPARE(good.status.code, 0);
        QCOMPARE(json_of(good)["tests"].toArray().size(), 7);
        QCOMPARE(warproom("random test --generator randu").status.code, 1);
        QCOMPARE(json_of(warproom("random test --shared-seed --json"))["passed"], false);
    }

    void mistakes_are_explained_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("words");
        QTest::newRow("name") << "generate --generator philox --seed 1" << 2 << "takes philox4x32-10, ";
        QTest::newRow("no seed") << "generate --generator randu" << 2 << "--seed";
        QTest::newRow("negative") << "generate --generator randu --seed -1" << 2 << "not '-1'";
        QTest::newRow("too large") << "test --offset 18446744073709551616" << 2 << "whole number";
        QTest::newRow("no value") << "test --seed" << 2 << "whole number";
        QTest::newRow("option") << "test --count 5" << 2 << "does not know '--count'";
        QTest::newRow("degenerate") << "generate --generator mrg32k3a --seed 0xAAAAAAAA55555555" << 1
                                    << "degenerate";
        QTest::newRow("substream") << "test --substream 1" << 1 << "Only mrg32k3a";
        QTest::newRow("wrap") << "test --stream 18446744073709551615 --streams 2" << 1 << "past the last";
    }

    void mistakes_are_explained() {
        QFETCH(const QString, line);
        QFETCH(const int, status);
        QFETCH(const QString, words);
        const Captured run = warproom("random " + line);
        QCOMPARE(run.status.code, status);
        QCOMPARE(run.output, "");
        QVERIFY2(QString::fromStdString(run.errors).contains(words), run.errors.c_str());
    }

    void the_benchmark_measures_what_the_machine_has() {
        const Captured run = warproom("bench random --repeats 2 --json");
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        const QJsonArray measures = json_of(run)["measures"].toArray();
        QVERIFY(measures.last()["ratio"].toDouble() > 0);
        QCOMPARE(measures.first()["ratio"].isNull(), json_of(run)["hardware"].toObject()["gpu"].isNull());
    }
};

QTEST_GUILESS_MAIN(RandomLabTest)
#include "random_lab_test.moc"

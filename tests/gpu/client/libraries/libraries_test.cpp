// cuBLAS, cuRAND and cuFFT, from a program's call to the worker's.

#include "core/home/installation.hpp"
#include "gpu/devices/cpu/cpu_device.hpp"
#include "server/worker/libraries/served_library.hpp"
#include "tests/support/test_lab.hpp"

#include <QRegularExpression>
#include <QTest>

#include <random>
#include <set>
#include <sstream>

using namespace warproom;
using namespace warproom::gpu::libraries;

namespace {

const std::array<std::string, 3> library_files{"libcublas.so", "libcurand.so", "libcufft.so"};

/// With their versions.
std::set<std::string> exported_symbols(const Path& library) {
    std::istringstream lines(
        run_and_capture(
            {.program = "nm", .arguments = {"--dynamic", "--defined-only", "--just-symbols", library}})
            .output);
    return {std::istream_iterator<std::string>(lines), {}};
}

std::vector<const Routine*> all_routines() {
    std::vector<const Routine*> routines;
    for (const std::string& file : library_files) {
        for (const std::string& symbol : exported_symbols(library_folder() / file)) {
            if (const Routine* routine = find_routine(symbol.substr(0, symbol.find('@')))) {
                routines.push_back(routine);
            }
        }
    }
    return routines;
}

qsizetype count_of(const std::string& text, const char* part) {
    return QString::fromStdString(text).count(part);
}

} // namespace

class LibrariesTest : public QObject {
    Q_OBJECT

    Captured play(const std::string& scenario) {
        return TestLab::warproom(lab_->admin_home(), {"run", PROMISES, "--", scenario});
    }
    RunReport last_report() { return lab_->runs().back().report.value(); }

private slots:
    void initTestCase() {
        if (is_on_gpu_ && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        lab_->add_node("server", {"--device", is_on_gpu_ ? "gpu" : "cpu"});
        lab_->assign(lab_->admin_person(), device_label());
    }

    void prints_what_a_local_gpu_does_data() {
        QTest::addColumn<QString>("program");
        QTest::addColumn<QString>("scenario");
        QTest::addColumn<QString>("expected");
        auto text = QString::fromStdString("\n" + read_file(PROGRAMS "/expected.txt").value());
        if (!is_on_gpu_) {
            text.remove(QRegularExpression(R"(\n \*\* On entry to [^\n]*)"));
        }
        for (const QString& section : text.chopped(1).split("\n== ", Qt::SkipEmptyParts)) {
            const QStringList title = section.section('\n', 0, 0).split(' ');
            if (is_on_gpu_ || title.at(0) == "blas" || title.at(0) == "random") {
                QTest::addRow("%s", qPrintable(title.join(' ')))
                    << title.at(0) << title.at(1) << section.section('\n', 1) + '\n';
            }
        }
    }

    void prints_what_a_local_gpu_does() {
        QFETCH(const QString, program);
        QFETCH(const QString, scenario);
        QFETCH(const QString, expected);
        const Captured run =
            TestLab::warproom(lab_->admin_home(), {"run", PROGRAMS "/" + program.toStdString() + ".cu", "--",
                                                   scenario.toStdString()});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QCOMPARE(QString::fromStdString(run.output).split('\n'), expected.split('\n'));
        QCOMPARE(last_report().outcome, scenario == "fault" ? Outcome::gpu_fault : Outcome::ok);
    }

    void exports_what_nvidias_libraries_do_and_no_more() {
        for (const std::string& file : library_files) {
            const Path nvidias = Path(NVIDIA_LIBRARIES) / file;
            const std::set<std::string> expected = exported_symbols(nvidias);
            QVERIFY2(expected.size() > 20, nvidias.c_str());
            QVERIFY2(exported_symbols(library_folder() / file) == expected, file.c_str());
        }
    }

    void batches_calls_and_counts_their_time() {
        QCOMPARE(play("often").output, "cudaSuccess\n");
        QVERIFY(last_report().round_trips < 10);
        QVERIFY(last_report().gpu_s > 0);
    }

    void names_what_is_lacking_once_and_goes_on() {
        const Captured run = play("lacking");
        QCOMPARE(run.output, is_on_gpu_ ? "15 0 0 0\n15 0 0 0\n" : "15 15 16 0\n15 15 16 0\n");
        QCOMPARE(count_of(run.errors, "cublasSetSmCountTarget is not supported"), 1);
        QCOMPARE(count_of(run.errors, "cublasSdgmm is not available on the CPU device"), is_on_gpu_ ? 0 : 1);
    }

    void faults_on_a_host_pointer_and_names_it() {
        const Captured run = play("host-pointer");
        QCOMPARE(run.output, "cudaErrorIllegalAddress\n");
        QCOMPARE(count_of(run.errors, "Argument 5 of cublasScopy does not point to device memory"), 1);
    }

    void fails_without_a_lab() {
        const Captured run = run_and_capture({.program = PROMISES, .arguments = {"often"}});
        QCOMPARE(run.output, std::to_string(cublas.unavailable) + '\n');
    }

    void names_a_library_that_the_server_lacks() {
        try {
            const SharedLibrary missing(cufft, "libcufft.so.0", "install it");
            QFAIL("It opened.");
        } catch (const Refused& refused) {
            QCOMPARE(refused.status, cufft.unavailable);
            QVERIFY(mentions(refused.complaint, "uses cuFFT, but the server has no libcufft.so.0"));
        }
    }

    void hands_no_library_a_pointer_of_the_programs_choosing() {
        const std::unique_ptr<gpu::Device> device = gpu::open_cpu_device();
        QCOMPARE(device->map(gpu::heap_start, gpu::heap_page), cudaSuccess);
        static const int secret = 0;
        const std::array<Word, 8> choices{
            0, 1, 2, 64, ~Word{0}, 0x7FFF'FFFF, gpu::heap_start, to_word(&secret)};
        std::mt19937 random(8);
        const std::vector<const Routine*> routines = all_routines();
        QVERIFY(routines.size() > 120);
        for (const Routine* routine : routines) {
            int accepted = 0;
            for (int round = 0; round < 60; ++round) {
                Request request{
                    std::vector<Word>(routine->signature.arity), Bytes(256), {.on_host = round % 2 == 0}};
                std::ranges::generate(request.words, [&] { return choices[random() % choices.size()]; });
                try {
                    const Invocation call(*routine, request, *device);
                    ++accepted;
                    for (std::size_t index = 0; index < call.words.size(); ++index) {
                        const Word word = call.words[index];
                        const bool is_pointer = (routine->signature.pointers >> index & 1) != 0;
                        QVERIFY2(!is_pointer || word == 0 || word == gpu::heap_start ||
                                     word != request.words[index],
                                 routine->name);
                    }
                } catch (const Failure&) { // NOLINT(bugprone-empty-catch): these two are safe outcomes too
                } catch (const Refused&) { // NOLINT(bugprone-empty-catch)
                }
            }
            QVERIFY2(accepted > 0, routine->name);
        }
    }

    void holds_generators_to_the_runs_share() {
        QCOMPARE(play("generators").output, "0\n");
        const Captured set = TestLab::warproom(
            lab_->admin_home(), {"pool", "set", "small", device_label(), "--memory", "128MiB"});
        QVERIFY2(set.status.succeeded(), set.errors.c_str());
        const Captured run = play("generators");
        QCOMPARE(run.output, std::to_string(curand.no_memory) + '\n');
        QCOMPARE(count_of(run.errors, "device memory for cuRAND"), 1);
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    std::string device_label() const { return is_on_gpu_ ? "server/gpu0" : "server/cpu"; }

    bool is_on_gpu_ = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
    std::optional<TestLab> lab_;
};

QTEST_GUILESS_MAIN(LibrariesTest)
#include "libraries_test.moc"

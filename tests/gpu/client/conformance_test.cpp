// Through the forwarder, programs print what they print on a local GPU.

#include "tests/support/test_lab.hpp"

#include <QRegularExpression>
#include <QTest>

using namespace warproom;

class ConformanceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        const bool wants_gpu = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
        if (wants_gpu && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        // The node allows lanes however few cores there are; each row says whether the program uses them.
        qputenv("WARPROOM_LANES", "2");
        lab_.emplace();
        lab_->add_node("server", {"--device", wants_gpu ? "gpu" : "cpu"});
        lab_->assign(lab_->admin_person(), wants_gpu ? "server/gpu0" : "server/cpu");
    }

    void prints_what_a_local_gpu_does_data() {
        QTest::addColumn<QString>("program");
        QTest::addColumn<QString>("scenario");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QByteArray>("lanes");
        auto text = QString::fromStdString("\n" + read_file(PROGRAMS "/expected.txt").value());
        if constexpr (CUDA_MAJOR == 12) {
            // It was recorded with CUDA 13, which has another error for an impossible grid or block.
            text.replace(QRegularExpression(
                             R"(\n((nothing<<<(?!1, 1, 48)|cudaLaunchKernelEx).*cudaError)InvalidValue)"),
                         "\n\\1InvalidConfiguration");
        }
        for (const QString& section : text.chopped(1).split("\n== ", Qt::SkipEmptyParts)) {
            const QStringList title = section.section('\n', 0, 0).split(' ');
            const QString expected = section.section('\n', 1) + '\n';
            QTest::addRow("%s", qPrintable(title.at(1)))
                << title.at(0) << title.at(1) << expected << QByteArray("0");
            if (title.at(1) == "copy-sizes" || title.at(1) == "pipeline") {
                QTest::addRow("%s on lanes", qPrintable(title.at(1)))
                    << title.at(0) << title.at(1) << expected << QByteArray("2");
            }
        }
    }

    void prints_what_a_local_gpu_does() {
        QFETCH(const QString, program);
        QFETCH(const QString, scenario);
        QFETCH(const QString, expected);
        QFETCH(const QByteArray, lanes);
        qputenv("WARPROOM_LANES", lanes);
        const Captured run =
            TestLab::warproom(lab_->admin_home(), {"run", PROGRAMS "/" + program.toStdString() + ".cu", "--",
                                                   scenario.toStdString()});
        QVERIFY2(run.status.succeeded(), run.errors.c_str());
        QCOMPARE(QString::fromStdString(run.output).split('\n'), expected.split('\n'));
        const bool faults = scenario.startsWith("fault") || scenario == "overrun" || scenario == "assertion";
        QCOMPARE(lab_->runs().back().report->outcome, faults ? Outcome::gpu_fault : Outcome::ok);
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    std::optional<TestLab> lab_;
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "conformance_test.moc"

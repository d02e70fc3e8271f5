// A small class on whatever device this machine has. What the benchmark times is not asserted on.

#include "tests/support/test_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>

using namespace warproom;

class ClassroomTest : public QObject {
    Q_OBJECT

private slots:
    void everyone_gets_the_right_outcome_beside_a_spin_a_fault_and_a_hog() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("Workers are not sandboxed here.");
        }
        const QTemporaryDir home;
        const Captured run =
            run_and_capture(command_in(Home(home.path().toStdString()), "warproom",
                                       {"bench", "classroom", "--people", "5", "--repeats", "2", "--json"}));
        QVERIFY2(run.status.succeeded(), (run.output + run.errors).c_str());
        const QJsonObject result = QJsonDocument::fromJson(run.output.c_str()).object();
        QCOMPARE(result["right"], 2);
        QCOMPARE(result["outcomes"].toArray(), (QJsonArray{"time_limit", "gpu_fault", "memory_limit"}));
    }
};

QTEST_APPLESS_MAIN(ClassroomTest)
#include "classroom_test.moc"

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
    void everyone_gets_the_right_results_in_lessons_and_beside_trouble() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("Workers are not sandboxed here.");
        }
        const QTemporaryDir home;
        const Captured run = run_and_capture(command_in(
            Home(home.path().toStdString()), "warproom",
            {"bench", "classroom", "--people", "5", "--repeats", "2", "--json", "--exercises", "2", "--think",
             "100ms", "--only", "loopback,link,server,rush", "--save", home.path().toStdString()}));
        QVERIFY2(run.status.succeeded(), (run.output + run.errors).c_str());
        const QJsonObject result = QJsonDocument::fromJson(run.output.c_str()).object();
        const QJsonArray lessons = result["lessons"].toArray();
        QCOMPARE(lessons.at(1)["part"], "link");
        for (const auto& lesson : lessons) {
            QCOMPARE(lesson.toObject()["runs"].toInt(), 10);
            QCOMPARE(lesson.toObject()["wrong"].toInt(-1), 0);
        }
        QCOMPARE(std::ranges::count(read_file(Path(home.path().toStdString()) / "5-link.csv").value(), '\n'),
                 11);
        QCOMPARE(result["right"], 2);
        QCOMPARE(result["outcomes"].toArray(), (QJsonArray{"time_limit", "gpu_fault", "memory_limit"}));
    }
};

QTEST_APPLESS_MAIN(ClassroomTest)
#include "classroom_test.moc"

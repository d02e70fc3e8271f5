#include "core/protocol/invitation.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

using namespace warproom;

namespace {

using Words = std::vector<std::string>;

const Path mistakes = Path(TEST_FOLDER) / "mistakes.cu";

/// The lines of the report that a window would link to the source, as "12: error: title".
QStringList headings(const Captured& result) {
    const QString prefix = QString::fromStdString(mistakes.string() + ":");
    QStringList found;
    for (const QString& line : QString::fromStdString(result.errors).split('\n')) {
        if (line.startsWith(prefix)) {
            found << line.mid(prefix.size());
        }
    }
    return found;
}

/// The source's comments of the form "// label: words", each with its line.
QList<std::pair<int, QString>> marks(const QString& label) {
    QList<std::pair<int, QString>> found;
    const QStringList lines = QString::fromStdString(read_file(mistakes).value()).split('\n');
    for (int number = 1; number <= lines.size(); ++number) {
        const QString words = lines[number - 1].section("// " + label + ": ", 1).section(" //", 0, 0);
        if (!words.isEmpty()) {
            found.append({number, words});
        }
    }
    return found;
}

/// Stderr without the breaks that wrapping puts in.
std::string unwrapped(const Captured& result) {
    return QString::fromStdString(result.errors).simplified().toStdString();
}

} // namespace

class CheckerTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        lab_.add_node("server");
        lab_.assign(lab_.admin_person(), "server/cpu");
    }

    void reports_each_mistake_once_at_its_line() {
        const Captured result = check({mistakes, "--", "wrong"});
        QVERIFY2(result.status.code == 1, result.errors.c_str());
        QCOMPARE(result.output, "cudaSuccess\n");
        QStringList unexplained = headings(result);
        for (const QString label : {"error", "advice", "note"}) {
            QVERIFY(!marks(label).isEmpty());
            for (const auto& [line, words] : marks(label)) {
                const QString start = QString("%1: %2: ").arg(line).arg(label);
                const auto times = unexplained.removeIf([&start, &text = words](const QString& each) {
                    return each.startsWith(start) && each.contains(text);
                });
                QVERIFY2(times == 1 || (times > 1 && label == "note"),
                         qPrintable(start + words + "\n" + result.errors.c_str()));
            }
        }
        QCOMPARE(unexplained, QStringList());

        for (const char* words :
             {"checking on the CPU device", "| values[i] = i;",
              "In kernel overrun, thread [36,0,0] of block [1,0,0] wrote bytes 400 to 403 of an allocation, "
              "which has "
              "400 bytes. In elements of 4 bytes, that is index 100, and the valid ones are 0 to 99.",
              "wrote byte 13 of an allocation, which has 13 bytes.", "read bytes -4 to -1 of 'second'",
              "thread [31,0,0] of block [0,0,0] read bytes 128 to 131 of 'tile', and thread [32,0,0] wrote "
              "there",
              "where 16 of the block's 64 threads waited", "takes 32 turns instead of 1",
              "touches 32 pieces of 32 bytes, where 4 would"}) {
            QVERIFY2(mentions(unwrapped(result), words), (words + ("\n" + result.errors)).c_str());
        }
    }

    void says_nothing_of_their_correct_twins() {
        const Captured result = check({mistakes, "--", "right"});
        QVERIFY2(result.status.succeeded() && mentions(result.errors, "found no mistakes."),
                 result.errors.c_str());
        QCOMPARE(headings(result), QStringList());
    }

    void advice_leaves_the_exit_status_alone() {
        const Captured result = check({mistakes, "--", "advised"});
        QVERIFY2(result.status.succeeded(), result.errors.c_str());
        QCOMPARE(headings(result).filter(": advice: ").size(), marks("advice").size());
        QCOMPARE(headings(result).filter(": error: "), QStringList());
        QCOMPARE(check({mistakes, "--", "failing"}).status.code, 7);
    }

    void reports_however_the_run_ends_data() {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<int>("status");
        QTest::newRow("a deadlock") << "stopped" << 1;
        QTest::newRow("a runaway index, and a crash") << "astray" << 1;
        QTest::newRow("the time limit") << "endless" << 124;
    }

    void reports_however_the_run_ends() {
        QFETCH(QString, mode);
        QFETCH(int, status);
        const auto [line, words] = marks(mode).at(0);
        Captured result;
        // A busy machine may not reach the kernel within a short limit.
        for (int limit = status == 124 ? 1 : 64; limit <= 64 && headings(result).isEmpty(); limit *= 4) {
            result = check({"--time-limit", std::to_string(limit), mistakes, "--", mode.toStdString()});
        }
        QVERIFY2(result.status.code == status && mentions(unwrapped(result), words.toStdString()) &&
                     headings(result).value(0).startsWith(QString("%1: error: ").arg(line)),
                 result.errors.c_str());
    }

    void finds_no_mistake_in_real_kernels_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("threads") << "threads";
        QTest::newRow("language") << "language";
    }

    void finds_no_mistake_in_real_kernels() {
        QFETCH(QString, name);
        const Path source = Path(TEST_FOLDER) / "programs" / (name.toStdString() + ".cu");
        const Captured result = check({source});
        QVERIFY2(result.status.succeeded() && mentions(result.errors, "found no mistakes"),
                 result.errors.c_str());
        QCOMPARE(result.output, read_file(Path(source).replace_extension(".out")).value());
    }

    void refuses_what_it_cannot_check() {
        const Captured on_gpu = check({"--device", "gpu", mistakes});
        QVERIFY2(on_gpu.status.code == 125 && mentions(on_gpu.errors, "GPU"), on_gpu.errors.c_str());
        const Captured built = check({"/bin/true"});
        QVERIFY2(built.status.code == 2 && mentions(built.errors, "needs the source"), built.errors.c_str());
    }

private:
    Captured check(Words arguments) {
        arguments.insert(arguments.begin(), {"run", "--check"});
        return run_and_capture(command_in(lab_.admin_home(), "warproom", arguments), {}, 5 * test_patience);
    }

    TestLab lab_;
};

QTEST_GUILESS_MAIN(CheckerTest)
#include "checker_test.moc"

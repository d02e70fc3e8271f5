// An exercise's files, and the judge that applies its tests.

#include "core/formats/exercise_files.hpp"
#include "core/lab/judge.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <random>

using namespace warproom;

namespace {

constexpr const char* settings = "id = \"double\"\n"
                                 "title = 'Twice \"as\" much, è'\n"
                                 "sources = \"main.cu\"\n"
                                 "flags = ['-DTEXT=\"a b\"', \"-Iinclude\"]\n"
                                 "tolerance = { relative = 1e-6 }\n"
                                 "\n"
                                 "[[test]]\n"
                                 "name = \"shown\"\n"
                                 "arguments = \"n=2  seed=1\"\n"
                                 "input = \"1 2\"\n"
                                 "expected = \"2 4\"\n"
                                 "\n"
                                 "# SECRET remark\n"
                                 "[[test]]\n"
                                 "name = \"unseen\"\n"
                                 "hidden = true\n"
                                 "arguments = [\"SECRET argument\", 7]\n"
                                 "tolerance = { absolute = 0.5 }\n"
                                 "points = 2.5\n"
                                 "time_limit = 3\n"
                                 "time_goal = 1.5\n";

Files sample() {
    return {{"exercise.toml", settings},         {"brief.md", "# Double"},
            {"given/main.cu", "main"},           {"starter/own.cu", "start"},
            {"starter/include/own.h", "header"}, {"solution/own.cu", "SECRET solution"},
            {"tests/unseen.in", "SECRET input"}, {"tests/unseen.out", "SECRET answer"}};
}

Files sample_with(const std::string& path, const std::string& content) {
    Files files = sample();
    files[path] = content;
    return files;
}

Files sample_without(const std::string& path) {
    Files files = sample();
    files.erase(path);
    return files;
}

} // namespace

class ExerciseFormatTest : public QObject {
    Q_OBJECT

private slots:
    void reads_a_folder() {
        const Exercise exercise = read_exercise(sample(), "");
        QCOMPARE(exercise.title, "Twice \"as\" much, è");
        const std::vector<ExerciseTest> tests{{"shown", false, {"n=2", "seed=1"}, "1 2", "2 4", {0, 1e-6}},
                                              {"unseen",
                                               true,
                                               {"SECRET argument", "7"},
                                               "SECRET input",
                                               "SECRET answer",
                                               {0.5, 0},
                                               2.5,
                                               3,
                                               1.5}};
        QVERIFY(exercise.tests == tests);
        const Files built{{"main.cu", "main"}, {"own.cu", "SECRET solution"}, {"include/own.h", "header"}};
        QVERIFY(program_files(exercise, reference_work(exercise)) == built);
        QCOMPARE(program_files(exercise, {{"main.cu", "the student's own"}}).at("main.cu"), "main");
    }

    void reads_what_windows_saves() {
        const QString text = QString(settings).replace("\n", "\r\n");
        const std::string utf16(reinterpret_cast<const char*>(text.utf16()), text.size() * 2);
        for (const std::string& bytes : {"\xEF\xBB\xBF" + text.toStdString(), "\xFF\xFE" + utf16}) {
            QVERIFY(read_exercise(sample_with("exercise.toml", bytes), "") == read_exercise(sample(), ""));
        }
    }

    void hands_out_no_secret() {
        const Exercise exercise = read_exercise(sample(), "");
        const Files files = handout_files(exercise);
        for (const auto& [path, content] : files) {
            QVERIFY2((path + content).find("SECRET") == std::string::npos, path.c_str());
            QVERIFY2((path + content).find("unseen") == std::string::npos, path.c_str());
        }
        QCOMPARE(files.at("own.cu"), "start");
        const Exercise back = read_handout(files, "");
        QVERIFY(back.tests == std::vector{exercise.tests.front()});
        QVERIFY(back.title == exercise.title && back.flags == exercise.flags);
    }

    void names_the_line_and_key_data() {
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* from, const char* to, const char* message) {
            QTest::newRow(message) << from << to << message;
        };
        row("title", "titel", "line 2: an exercise has no key 'titel'. The nearest known key is 'title'");
        row("arguments = \"", "args = \"",
            "line 9: a test has no key 'args'. The nearest known key is 'arguments'");
        row("time_goal", "Time-Goal",
            "line 21: a test has no key 'Time-Goal'. The nearest known key is 'time_goal'");
        row("absolute", "abs", "line 18: 'tolerance' has no key 'abs'. The nearest known key is 'absolute'");
        row("[[test]]", "[[tests]]",
            "line 7: an exercise has no key 'tests'. The nearest known key is 'test'");
        row("points = 2.5", "flags = []", "line 19: a test has no key 'flags'. Move it above");
        row("name = \"shown\"", "", "line 7: a test lacks the key 'name'");
        row("id = \"double\"", "", "line 1: an exercise lacks the key 'id'");
        row("\"double\"", "\"../double\"", "line 1: 'id' must be");
        row("\"unseen\"", "\"../unseen\"", "line 15: 'name' must be");
        row("\"unseen\"", "\"shown\"", "line 15: 'name' is 'shown' in an earlier test");
        row("true", "\"yes\"", "line 16: 'hidden' must be true or false");
        row("2.5", "-1", "line 19: 'points' must be a number from 0");
        row("2.5", "nan", "line 19: 'points' must be a number");
        row("2.5", "2,5", "line 19: 'points = 2,5' is not TOML");
        row("\"double\"", "“double”", "Type its curly quotes");
        row("{ absolute = 0.5 }", "0.5", "line 18: 'tolerance' must say of what kind");
        row("hidden = true", "", "line 21: 'time_goal' needs 'hidden = true'");
        row("input = \"1 2\"", "hidden = true", "line 7: every test is 'hidden'");
        row("\"main.cu\"", "\"../main.cu\"",
            "line 3: 'sources' has '../main.cu', but a path must stay inside");
        row("\"main.cu\"", "\"/tmp/main.cu\"", "line 3: 'sources' has '/tmp/main.cu', but");
        row("\"main.cu\"", "\"mian.cu\"", "line 3: 'sources' has 'mian.cu', which is in neither");
        row("\"main.cu\"", "\"main.py\"", "line 3: 'sources' has 'main.py', which is not a .cu");
        row("\"main.cu\"", "\"main.cu Own.java\"", "line 3: 'sources' makes no program. 'main.cu' cannot");
        row("-Iinclude", "-I../solution", "line 4: 'flags' cannot have '-I../solution'");
        row("-Iinclude", "-ccbin=cc", "line 4: 'flags' cannot have '-ccbin=cc'");
        row("n=2  seed=1", "'a b'", "line 9: 'arguments' is cut at every space");
        row("\"2 4\"", "\" \"", "line 11: the test 'shown' has no 'expected' output");
        row("points = 2.5", "expected = \"1\"", "line 19: 'expected' is also in tests/unseen.out");
    }

    void names_the_line_and_key() {
        QFETCH(const QString, from);
        QFETCH(const QString, to);
        QFETCH(const QString, message);
        const Files files = sample_with("exercise.toml", QString(settings).replace(from, to).toStdString());
        VERIFY_REFUSED(bad_input, message.toStdString(), read_exercise(files, "week1/"));
        VERIFY_REFUSED(bad_input, "week1/exercise.toml, line ", read_exercise(files, "week1/"));
    }

    void refuses_a_wrong_folder() {
        for (const char* path : {"starter/../../x", "/starter/x", "starter//x", "starter\\x"}) {
            VERIFY_REFUSED(bad_input, "leaves the exercise's folder",
                           read_exercise(sample_with(path, ""), ""));
        }
        VERIFY_REFUSED(bad_input, "nearest name is tests/shown.in",
                       read_exercise(sample_with("tests/shwon.in", ""), ""));
        VERIFY_REFUSED(bad_input, "is in given/ too", read_exercise(sample_with("solution/main.cu", ""), ""));
        VERIFY_REFUSED(bad_input, "for something else", read_exercise(sample_with("given/tests/a", ""), ""));
        VERIFY_REFUSED(bad_input, "solution/ has no files",
                       read_exercise(sample_without("solution/own.cu"), ""));
        VERIFY_REFUSED(bad_input, "brief.md is missing", read_exercise(sample_without("brief.md"), ""));
        VERIFY_REFUSED(bad_input, "exercise record", read_exercise(sample_without("tests/unseen.out"), ""));
        QVERIFY(read_exercise(sample_without("tests/unseen.out"), "", Answers::optional)
                    .tests[1]
                    .expected.empty());
    }

    void survives_damage() {
        std::mt19937 random(6);
        const std::string letters = "[]{}=\"'#.,\n -0e";
        for (int round = 0; round < 2000; ++round) {
            std::string text = settings;
            for (int change = 0; change < 2; ++change) {
                const std::size_t at = random() % text.size();
                text[at] = letters[random() % letters.size()];
            }
            const auto failure = failure_of([&] {
                const Exercise exercise = read_exercise(sample_with("exercise.toml", text), "");
                QVERIFY(read_handout(handout_files(exercise), "").tests == handout_of(exercise).tests);
            });
            QVERIFY2(!failure || failure->cause() == Cause::bad_input, text.c_str());
        }
    }

    void compares_words_and_numbers() {
        const auto same = [](const char* expected, const char* actual, Tolerance tolerance = {}) {
            return !first_difference(expected, actual, tolerance);
        };
        QVERIFY(same("a = 1\nb = 2\n", "\n  a=1.0 \r\n\r\nb = +2e0"));
        QVERIFY(same("0 nan inf", "-0 -nan inf"));
        QVERIFY(same("x=(1,100)", "x=(1.1,101)", {0.1, 0.01}));
        QVERIFY(!same("1", "1.11", {0.1, 0}));
        QVERIFY(!same("100", "98.9", {0, 0.01}));
        QVERIFY(!same("18446744073709551614", "18446744073709551615"));
        for (const char* wrong : {"nan", "inf", "1x", "", "1 1", "1\n1", "1e99999"}) {
            QVERIFY2(!same("1", wrong, {1e9, 1}), wrong);
        }
        QVERIFY(!same("inf", "1", {0, 1}));
        QVERIFY(!same("1 2", "1\n2"));
    }

    void shows_the_first_difference() {
        const ExerciseTest test{.expected = "a = 1\nb = 2 3 4\n"};
        const TestResult wrong = judge(test, {.output = "a = 1\n\nb = 2 30 40\n"});
        QCOMPARE(wrong.verdict, Verdict::wrong_output);
        QCOMPARE(wrong.detail, "Line 3 of the output: expected '3', but got '30'.");
        QCOMPARE(wrong.difference->expected.text, "b = 2 3 4");
        QCOMPARE(wrong.difference->actual.offset, 6U);
        QVERIFY(judge(test, {.output = "a = 1"}).detail.ends_with("but got the end of the output."));
        QVERIFY(judge(test, {.output = "a = 1 \x1b[2J"}).detail.find('\x1b') == std::string::npos);

        std::string start;
        for (int index = 0; index < 1000; ++index) {
            start += std::to_string(index) + " ";
        }
        const OutputPlace far = first_difference(start + "yes " + start, start + "no " + start, {})->actual;
        QVERIFY(far.text.size() < 200);
        QCOMPARE(far.text.substr(far.offset - 4, 8), "999 no 0");
    }

    void right_output_does_not_excuse_a_bad_ending() {
        const ExerciseTest test{.expected = "1"};
        for (const auto& [outcome, verdict] : {std::pair{Outcome::ok, Verdict::passed},
                                               {Outcome::failed, Verdict::ended_badly},
                                               {Outcome::gpu_fault, Verdict::ended_badly},
                                               {Outcome::time_limit, Verdict::time_limit},
                                               {Outcome::compile_error, Verdict::compile_error},
                                               {Outcome::lab_failure, Verdict::lab_failure}}) {
            QCOMPARE(judge(test, {.outcome = outcome, .output = "1"}).verdict, verdict);
        }
        QCOMPARE(judge(test, {.output = "1" + std::string(most_test_output, ' ')}).verdict,
                 Verdict::ended_badly);
    }

    void holds_a_program_to_its_time_goal() {
        const ExerciseTest test{.expected = "1", .time_goal = 1.5};
        QCOMPARE(judge(test, {.output = "1", .gpu_s = 3}, 2).verdict, Verdict::passed);
        QCOMPARE(judge(test, {.output = "1", .gpu_s = 3.1}, 2).verdict, Verdict::too_slow);
        QCOMPARE(judge(test, {.output = "2", .gpu_s = 0.1}, 2).verdict, Verdict::wrong_output);
        QCOMPARE(judge(test, {.output = "1"}, 2).verdict, Verdict::lab_failure);
    }

    void a_failure_of_the_lab_is_no_score() {
        const std::vector<ExerciseTest> tests{{.points = 1}, {.points = 2}, {.points = 4}};
        const auto score = score_of(tests, {{Verdict::passed}, {Verdict::too_slow}, {Verdict::skipped}});
        QVERIFY(score && score->points == 1 && score->possible == 3);
        QVERIFY(!score_of(tests, {{Verdict::passed}, {Verdict::passed}, {Verdict::lab_failure}}));
    }

    void a_constant_passes_no_hidden_test() {
        std::vector<ExerciseTest> tests{{.name = "a", .expected = "1"},
                                        {.name = "b", .expected = "1"},
                                        {.name = "c", .hidden = true, .expected = "1.2"}};
        check_hidden_answers_differ(tests);
        tests[2].tolerance.absolute = 0.5;
        VERIFY_REFUSED(bad_input, "answer to 'a' would pass the hidden test 'c'",
                       check_hidden_answers_differ(tests));
    }
};

QTEST_GUILESS_MAIN(ExerciseFormatTest)
#include "exercise_format_test.moc"

// `warproom exercise`, as a student and an instructor use it.

#include "../cli/expectations.hpp"
#include "core/home/installation.hpp"

using namespace warproom;
namespace fs = std::filesystem;

namespace {

constexpr const char* answering = "#include <stdio.h>\n"
                                  "int main(int argc, char** argv) {\n"
                                  "    int number = 0;\n"
                                  "    scanf(\"%d\", &number);\n"
                                  "    BODY\n"
                                  "    printf(\"%d\\n\", 2 * number);\n"
                                  "}\n";

/// Plain C compiles in a moment.
std::string program_that(const char* body) {
    return QString(answering).replace("BODY", body).toStdString();
}

} // namespace

class ExerciseCommandTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        lab_.add_node("server");
        lab_.assign(lab_.admin_person(), "server/cpu");
    }

    void init() {
        folder_ = lab_.folder() / QTest::currentTestFunction() / "my work";
        source_ = folder_.parent_path() / "double";
        write_file(source_ / "exercise.toml",
                   "id = 'double'\ntitle = 'Double'\nsources = 'main.c'\n"
                   "[[test]]\nname = 'one'\ninput = '1'\nexpected = '2'\n"
                   "[[test]]\nname = 'nine'\nhidden = true\ninput = '9'\npoints = 3\n");
        write_file(source_ / "tests/nine.out", "18\n");
        write_file(source_ / "brief.md", "Double it.");
        write_file(source_ / "starter/main.c", program_that("number = 0;"));
        write_file(source_ / "solution/main.c", program_that(""));
    }

    void a_student_fails_fixes_and_passes() {
        EXPECT_EXIT(exercise({"get", "vector-add", folder_}), 0, "");
        const Captured failed = exercise({"check", folder_, "--json"});
        EXPECT_EXIT(failed, 1, "running on server/cpu");
        const QJsonValue first = json_of(failed)["tests"][0];
        QCOMPARE(first["verdict"], "wrong_output");
        QCOMPARE(first["difference"]["actual"]["word"], "unwritten");
        QCOMPARE(first["command"], "warproom run main.cu -- n=8 seed=1");
        QCOMPARE(json_of(failed)["tests"].toArray().size(), 3);
        QVERIFY(mentions(exercise({"check", folder_}).output, "actual    sum[0..] = unwritten"));

        write_file(folder_ / "vector_add.cu",
                   *read_file(shared_data_folder() / "exercises/vector-add/solution/vector_add.cu"));
        const Captured passed = exercise({"check", folder_});
        EXPECT_EXIT(passed, 0, "");
        QVERIFY(mentions(passed.output, "3 of 3 tests passed"));
    }

    void get_keeps_work_and_secrets() {
        const Captured first = exercise({"get", source_, folder_, "--json"});
        QCOMPARE(json_of(first)["written"],
                 (QJsonArray{"brief.md", "exercise.toml", "main.c", "tests/one.in", "tests/one.out"}));
        QVERIFY(!mentions(*read_file(folder_ / "exercise.toml"), "nine"));

        write_file(folder_ / "main.c", "my afternoon");
        fs::remove(folder_ / "brief.md");
        const Captured again = exercise({"get", source_, folder_, "--json"});
        QCOMPARE(json_of(again)["written"], QJsonArray{"brief.md"});
        QCOMPARE(json_of(again)["kept"], QJsonArray{"main.c"});
        QCOMPARE(*read_file(folder_ / "main.c"), "my afternoon");

        EXPECT_EXIT(exercise({"get", "scan", folder_}), 1, "holds the exercise 'double'");
        EXPECT_EXIT(exercise({"get", source_, source_}), 1, "an instructor's folder");
        EXPECT_EXIT(exercise({"get", "vectoradd", folder_}), 1, "Choose vector-add, matmul");
    }

    void tells_how_a_program_went_wrong_data() {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("verdict");
        QTest::addColumn<QString>("words");
        const auto row = [](const char* name, const char* body, const char* verdict, const char* words) {
            QTest::newRow(name) << QByteArray(body) << verdict << words;
        };
        row("typo", "numbr = 1;", "compile_error", "main.c:5");
        row("crash", "puts(\"2\"); fflush(stdout); __builtin_trap();", "ended_badly", "killed by signal");
        row("own 125", "return 125;", "ended_badly", "status 125");
        row("flood", "for (;;) printf(\"%9999d\", 1);", "ended_badly", "more than 16 MiB");
        row("hang", "int pause(void); pause();", "time_limit", "limit of 1 s");
    }

    void tells_how_a_program_went_wrong() {
        QFETCH(const QByteArray, body);
        QFETCH(const QString, verdict);
        QFETCH(const QString, words);
        fs::remove_all(folder_);
        exercise({"get", source_, folder_});
        write_file(folder_ / "main.c", program_that(body.constData()));
        if (verdict == "time_limit") {
            edit(folder_ / "exercise.toml", "time_limit = 20", "time_limit = 1");
        }
        const Captured check = exercise({"check", folder_, "--json"});
        EXPECT_EXIT(check, 1, "");
        QCOMPARE(json_of(check)["tests"][0]["verdict"], verdict);
        QCOMPARE(json_of(check)["points"], 0);
        QVERIFY2(mentions(check.output, words.toStdString()), check.output.c_str());
    }

    void a_refusal_by_the_lab_is_no_zero() {
        exercise({"get", source_, folder_});
        const Captured check = exercise({"check", folder_, "--json", "--device", "gpu"});
        EXPECT_EXIT(check, 1, "");
        QCOMPARE(json_of(check)["tests"][0]["verdict"], "lab_failure");
        QVERIFY(json_of(check)["points"].isNull());
    }

    void a_constant_earns_only_visible_points() {
        exercise({"get", source_, folder_});
        write_file(folder_ / "main.c", program_that("number = 1;"));
        EXPECT_EXIT(exercise({"check", folder_}), 0, "");
        const Captured marked = exercise({"check", folder_, "--against", source_});
        QVERIFY2(marked.status.code == 1 && mentions(marked.output, "1 of 4 points"),
                 transcript(marked).c_str());
    }

    void verify_refuses_what_would_mislead() {
        EXPECT_EXIT(exercise({"verify", source_}), 0, "");
        write_file(source_ / "starter/main.c", program_that("number = 1;"));
        QVERIFY(mentions(problem(), "The starter passes every visible test"));
        write_file(source_ / "tests/nine.out", "19\n");
        QVERIFY(mentions(problem(), "The reference does not pass"));
        write_file(source_ / "tests/nine.out", "2\n");
        EXPECT_EXIT(exercise({"verify", source_}), 1, "always prints the answer to 'one'");
    }

    void record_writes_all_answers_or_none() {
        fs::remove(source_ / "tests/nine.out");
        EXPECT_EXIT(exercise({"verify", source_}), 1, "exercise.toml, line 9");
        QCOMPARE(json_of(exercise({"record", source_, "--json"}))["written"], QJsonArray{"tests/nine.out"});
        write_file(source_ / "solution/main.c", program_that("puts(\"half\"); return 1;"));
        EXPECT_EXIT(exercise({"record", source_}), 1, "nothing was recorded");
        QCOMPARE(*read_file(source_ / "tests/nine.out"), "18\n");
    }

    void a_new_exercise_works() {
        QCOMPARE(json_of(exercise({"new", folder_ / "", "--json"}))["id"], "my-work");
        EXPECT_EXIT(exercise({"verify", folder_}), 0, "");
        EXPECT_EXIT(exercise({"new", folder_}), 1, "is there already");
    }

    void refuses_links_that_leave() {
        fs::create_symlink("main.c", source_ / "starter/same.c");
        EXPECT_EXIT(exercise({"get", source_, folder_}), 0, "");
        write_file(source_.parent_path() / "outside", "text");
        for (const char* target : {"../../outside", "../solution/main.c", "nowhere"}) {
            fs::create_symlink(target, source_ / "starter/link.c");
            EXPECT_EXIT(exercise({"get", source_, folder_}), 1, "link.c is a link that leaves");
            fs::remove(source_ / "starter/link.c");
        }
        fs::create_directory_symlink("solution", source_ / "given");
        EXPECT_EXIT(exercise({"verify", source_}), 1, "given is a link that leaves");
        fs::remove(source_ / "given");
        fs::create_symlink(source_ / "solution/main.c", folder_ / "link.c");
        EXPECT_EXIT(exercise({"check", folder_, "--against", source_}), 1, "link.c is a link that leaves");
    }

    void explains_wrong_usage() {
        EXPECT_EXIT(exercise({"get"}), 2, "get ID [DIR]");
        EXPECT_EXIT(exercise({"chek"}), 2, "It has list, get, check");
        EXPECT_EXIT(exercise({"list", "--device", "cpu"}), 2, "does not take --device");
        EXPECT_EXIT(exercise({"check", "--device=tpu"}), 2, "not 'tpu'");
        EXPECT_EXIT(exercise({"check", lab_.folder()}), 1, "There is no");
    }

private:
    Captured exercise(std::vector<std::string> words) {
        words.insert(words.begin(), "exercise");
        return TestLab::warproom(lab_.admin_home(), words);
    }

    /// Why `verify` exits with 1, if it does.
    std::string problem() {
        const Captured verify = exercise({"verify", source_, "--json"});
        return verify.status.code == 1 ? json_of(verify)["problem"].toString().toStdString() : "";
    }

    static void edit(const Path& file, const char* from, const char* to) {
        write_file(file, QString::fromStdString(*read_file(file)).replace(from, to).toStdString());
    }

    TestLab lab_;
    Path folder_;
    Path source_;
};

QTEST_GUILESS_MAIN(ExerciseCommandTest)
#include "exercise_test.moc"

// Marking on a real node, and the commands around it. With WARPROOM_TEST_ON_GPU, the node has a GPU.

#include "../../../app/cli/expectations.hpp"
#include "core/home/installation.hpp"
#include "doubling.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <atomic>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

bool is_on_gpu() {
    return qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
}

bool is_full() {
    return is_on_gpu() || qEnvironmentVariableIsSet("WARPROOM_TEST_FULL");
}

void write_files(const Files& files, const Path& folder) {
    for (const auto& [path, content] : files) {
        write_file(folder / path, content);
    }
}

/// A kernel that counts to `rounds` times its argument.
std::string counting_program(int rounds) {
    return "#include <cstdio>\n#include <cstdlib>\n"
           "__global__ void count(volatile int* total, int n) { for (int i = 0; i < n; ++i) *total = *total "
           "+ 1; }\n"
           "int main(int, char** argv) {\n    int n = atoi(argv[1]), *total;\n    cudaMalloc(&total, 4);\n"
           "    for (int round = 0; round < " +
           std::to_string(rounds) +
           "; ++round) { cudaMemset(total, 0, 4); count<<<1, 1>>>(total, n); }\n"
           "    cudaMemcpy(&n, total, 4, cudaMemcpyDeviceToHost);\n    printf(\"%d\\n\", n);\n}\n";
}

} // namespace

class MarkingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (is_on_gpu() && !fs::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        node_ = &lab_.emplace().add_node("server", {"--device", is_on_gpu() ? "gpu" : "cpu"});
        device_ = lab_->device(is_on_gpu() ? "server/gpu0" : "server/cpu").id;
        course_.emplace(*lab_, "CUDA", 2);
        lab_->admin().call(api::Assign{.device = device_, .course = course_->id});
    }

    void a_week_on_the_command_line() {
        const Path source = lab_->folder() / "source";
        const Path work = lab_->folder() / "my work";
        Files files = doubling_exercise();
        files["solution/main.c"] = doubling_program("number = 1;");
        write_files(files, source);
        EXPECT_EXIT(teacher({"exercise", "release", source, "--due", "Friday"}), 1, "not a date");
        EXPECT_EXIT(teacher({"exercise", "release", source}), 1, "not released. The reference does not pass");
        write_files(doubling_exercise(), source);
        EXPECT_EXIT(
            teacher({"exercise", "release", source, "--due", "2020-02-05 17:00", "--late-penalty", "10"}), 0,
            "");
        QVERIFY(mentions(student({"exercise", "list"}).output, "Wed 5 Feb 2020 17:00 "));

        EXPECT_EXIT(student({"exercise", "get", "double", work}), 0, "");
        write_file(work / "main.c", doubling_program("numbr = 1;"));
        const Captured check = student({"exercise", "check", work, "--events"});
        EXPECT_EXIT(check, 1, "");
        QVERIFY(mentions(check.output, R"("diagnostics": [{"file": "main.c", "line": 5,)"));
        QVERIFY(mentions(teacher({"marks", "show", "double"}).output, "1  Does not compile: "));
        write_file(work / "main.c", doubling_program(""));
        fs::create_symlink(source / "solution/main.c", work / "link.c");
        EXPECT_EXIT(student({"exercise", "submit", work}), 1, "link.c is a link that leaves");
        fs::remove(work / "link.c");
        fs::copy_file(installed_program("warproom-hub"), work / "a.out");
        const Captured handed = student({"exercise", "submit", work, "--json"});
        QVERIFY2(json_of(handed)["points"] == 4, (transcript(handed) + lab_->logs()).c_str());

        QCOMPARE(json_of(student({"exercise", "results", work, "--json"}))["points"], 0);
        EXPECT_EXIT(teacher({"exercise", "release", "double", "--due", "2190-01-01"}), 0, "");
        EXPECT_EXIT(teacher({"marks", "override", "double", "student2", "1,5", "--comment", "=oral"}), 0, "");
        const std::string csv = teacher({"marks", "export"}).output;
        QVERIFY2(mentions(csv, ",A,double,4,4,marked,1,") && mentions(csv, ",1.5,4,overridden,0,,,,'=oral"),
                 csv.c_str());
        const Path book = lab_->folder() / "book.csv";
        write_file(book, "Username,Lab [Total Pts: 10 Score] |7\nstudent2,\nstudent1,\n");
        EXPECT_EXIT(teacher({"marks", "export", "double", "--into", book, "--output", book}), 0, "");
        QVERIFY(read_file(book)->ends_with("student2,3.75\nstudent1,10\n"));
        EXPECT_EXIT(teacher({"marks", "open", "double", "student1", lab_->folder() / "opened"}), 0, "");
        QCOMPARE(read_file(lab_->folder() / "opened/main.c"), doubling_program(""));
        EXPECT_EXIT(student({"marks", "export"}), 1, "only an instructor");
    }

    void work_follows_a_student_and_is_never_overwritten() {
        Files files = doubling_exercise("travel");
        course_->release(files);
        const Path here = lab_->folder() / "here";
        const Path there = lab_->folder() / "there";
        const auto save = [&](const Path& folder, const Files& changes) {
            write_files(changes, folder);
            return student({"exercise", "save", folder});
        };
        student({"exercise", "get", "travel", here});
        EXPECT_EXIT(save(here, {{"main.c", "Monday"}, {"more/mine.h", "kept"}}), 0, "");
        student({"exercise", "get", "travel", there});
        QCOMPARE(read_file(there / "more/mine.h"), "kept");
        save(there, {{"main.c", "Tuesday"}});
        save(here, {});
        QCOMPARE(read_file(here / "main.c"), "Tuesday");

        save(there, {{"main.c", "Wednesday there"}});
        EXPECT_EXIT(save(here, {{"main.c", "Wednesday here"}}), 0, "changed both here and elsewhere");
        save(there, {});
        for (const Path& folder : {here, there}) {
            QCOMPARE(read_file(folder / "main.c"), "Wednesday here");
            QCOMPARE(read_file(folder / "main.saved-3.c"), "Wednesday there");
        }

        files["starter/main.c"] = doubling_program("number = -1;");
        files["given/notes.txt"] = files["brief.md"] = "second";
        course_->release(files);
        EXPECT_EXIT(save(here, {{"notes.txt", "my notes"}}), 0, "now has version 2");
        QCOMPARE(read_file(here / "main.c"), "Wednesday here");
        QCOMPARE(read_file(here / "main.version-2.c"), files["starter/main.c"]);
        QCOMPARE(read_file(here / "notes.yours.txt"), "my notes");
        QCOMPARE(read_file(here / "brief.md"), "second");
        student({"exercise", "get", "travel", lab_->folder() / "monday", "--revision", "1"});
        QCOMPARE(read_file(lab_->folder() / "monday/main.c"), "Monday");
    }

    void a_hang_or_a_crash_fails_one_test_and_hidden_ones_tell_nothing() {
        Files files = doubling_exercise("rough");
        files["exercise.toml"] += "[[test]]\nname = 'hang'\ninput = '3'\nexpected = '6'\ntime_limit = 1\n"
                                  "[[test]]\nname = 'crash'\ninput = '4'\nexpected = '8'\n"
                                  "[[test]]\nname = 'last'\ninput = '5'\nexpected = '10'\n";
        const ReleaseId id = course_->release(files);
        const SubmissionId handed =
            submit(id, "int pause(void); if (number == 3) pause();"
                       "if (number == 4) __builtin_trap();"
                       "if (argc > 1) puts(argv[1]), fprintf(stderr, \"%s %d\", argv[1], number);");
        QVERIFY2(is_marked(id), lab_->logs().c_str());
        const api::OpenedSubmission own = course_->student(0).call(api::OpenSubmission{handed});
        QCOMPARE(verdicts_of(own), "passed wrong_output time_limit ended_badly passed ");
        const std::string seen = to_json(own.marking->tests[1]);
        const std::string whole = to_json(*course_->teacher().call(api::OpenSubmission{handed}).marking);
        for (const char* secret : {"xyzzy", "43219", "86438"}) {
            QVERIFY2(!mentions(seen, secret) && mentions(whole, secret), secret);
        }
        for (const Run& run : course_->student(0).call(api::ListRuns{}).runs) {
            QCOMPARE(run.purpose, Purpose::own);
        }
        QCOMPARE(lab_->runs().back().purpose, Purpose::marking);
    }

    void a_failure_of_the_lab_is_tried_again_and_a_new_version_marks_again() {
        Files files = doubling_exercise("again");
        const ReleaseId id = course_->release(files);
        const SubmissionId handed = submit(id, "int usleep(unsigned); usleep(200000);");
        const auto now = [&] { return course_->student(0).call(api::OpenSubmission{handed}).submission; };
        QVERIFY(eventually([&] { return now().state == MarkingState::marking; }));
        node_->kill();
        QVERIFY(eventually([&] { return now().delay.has_value(); }));
        QVERIFY(!now().points);
        node_->start();
        QVERIFY2(is_marked(id), lab_->logs().c_str());
        QCOMPARE(now().points, 4);

        files["brief.md"] = "Only the words change.";
        course_->release(files);
        QCOMPARE(now().state, MarkingState::marked);
        files["exercise.toml"] += "[[test]]\nname = 'odd'\ninput = '3'\nexpected = '7'\n";
        course_->release(files);
        QVERIFY(is_marked(id));
        QVERIFY(now().version == 3 && now().possible == 5 && now().times_marked == 2);
    }

    void students_own_runs_go_first() {
        const ReleaseId id = course_->release(doubling_exercise("patient"));
        const PoolId pool = lab_->admin().call(api::SavePool{"one", {device_}, PoolRules{1}}).id;
        HubClient running = course_->student(1);
        const api::QueueRun later{"later", "mine"};
        RunId first{};
        QVERIFY(eventually(
            [&] { return !failure_of([&] { first = running.call(api::StartRun{"mine"}).run; }); }));
        submit(id, "");
        QVERIFY(eventually([&] { return lab_->admin().call(api::GetLab{}).queue.size() == 1; }));
        const api::Turn turn = running.call(later);
        QCOMPARE(turn.place, 1);
        running.call(api::ReportRun{first});
        QVERIFY(running.call(later).admission);
        running.call(api::ReportRun{turn.run});
        QVERIFY(is_marked(id));
        lab_->admin().call(api::RemovePool{pool});
    }

    void a_time_goal_is_measured_against_the_reference() {
        const ReleaseId id = course_->release(
            {{"exercise.toml", "id = 'timed'\ntitle = 'Count'\nsources = 'main.cu'\n"
                               "[[test]]\nname = 'few'\narguments = '3'\nexpected = '3'\n"
                               "[[test]]\nname = 'many'\nhidden = true\narguments = '200000'\n"
                               "expected = '200000'\ntime_goal = 4\n"},
             {"brief.md", "Count."},
             {"starter/main.cu", counting_program(0)},
             {"solution/main.cu", counting_program(1)}});
        const auto verdicts = [&](int rounds) {
            HubClient client = course_->student(0);
            const api::Submit request{id, std::to_string(rounds), {{"main.cu", counting_program(rounds)}}};
            const SubmissionId handed = client.call(request).submission.id;
            return is_marked(id) ? verdicts_of(client.call(api::OpenSubmission{handed})) : lab_->logs();
        };
        QCOMPARE(verdicts(1), is_on_gpu() ? "passed passed " : "passed skipped ");
        QCOMPARE(course_->student(0).call(api::ListAttempts{id}).mark.points, 2);
        if (is_on_gpu()) {
            QCOMPARE(verdicts(20), "passed too_slow ");
        }
    }

    void the_embedded_lab_takes_the_bundled_course_at_once() {
        const Home home = lab_->home("alone");
        const auto stop = qScopeGuard([&] { TestLab::warproom(home, {"stop"}); });
        const QJsonArray course =
            json_of(TestLab::warproom(home, {"exercise", "list", "--json"}))["exercises"].toArray();
        QCOMPARE(course.size(), 14);
        std::vector<std::string> ids;
        for (int index = 0; index < (is_full() ? course.size() : 1); ++index) {
            const std::string id = ids.emplace_back(course[index]["id"].toString().toStdString());
            const Path work = lab_->folder() / id;
            EXPECT_EXIT(TestLab::warproom(home, {"exercise", "get", id, work}), 0, "");
            fs::copy(shared_data_folder() / "exercises" / id / "solution", work,
                     fs::copy_options::overwrite_existing | fs::copy_options::recursive);
            EXPECT_EXIT(TestLab::warproom(home, {"exercise", "submit", work, "--no-wait"}), 0, "");
        }
        for (const std::string& id : ids) {
            Captured results;
            eventually(
                [&] {
                    std::this_thread::sleep_for(100ms);
                    results = TestLab::warproom(home, {"exercise", "results", id, "--json"});
                    return !json_of(results)["points"].isNull();
                },
                3min);
            const QJsonValue marks = json_of(results);
            QVERIFY2(marks["points"].toDouble() > 0 && marks["points"] == marks["possible"],
                     transcript(results).c_str());
            QVERIFY2(!is_on_gpu() || marks["attempts"][0]["possible"] == marks["possible"],
                     "A timed test was skipped.");
        }
    }

    void a_rush_outlasts_the_hubs_death() {
        const int count = is_full() ? 120 : 8;
        const TestCourse crowd(*lab_, "Crowd", count, 100);
        const ReleaseId id = crowd.release(doubling_exercise());
        const auto work_of = [](int index) {
            return Files{{"main.c", doubling_program(index % 3 == 0 ? "number = 1;" : "")},
                         {"name", std::to_string(index)}};
        };
        std::vector<std::optional<Submission>> receipts(count);
        std::atomic<int> received = 0;
        QElapsedTimer clock;
        clock.start();
        {
            std::vector<std::jthread> students;
            students.reserve(count);
            for (int index = 0; index < count; ++index) {
                students.emplace_back([&, index] {
                    std::this_thread::sleep_for(index * 50ms);
                    const api::Submit request{id, "key", work_of(index)};
                    eventually([&] {
                        return !failure_of(
                            [&] { receipts[index] = crowd.student(index).call(request).submission; });
                    });
                    ++received;
                });
            }
            QVERIFY(eventually([&] { return received >= count / 2; }));
            lab_->hub().kill();
            lab_->hub().start();
        }
        const qint64 received_ms = clock.elapsed();
        QVERIFY2(is_marked(id, 10min), lab_->logs().c_str());
        qInfo("%d receipts in %lld ms, all marked in %lld ms", count, received_ms, clock.elapsed());

        for (int index = 0; index < count; ++index) {
            QVERIFY(receipts[index]);
            HubClient client = crowd.student(index);
            const api::OpenedSubmission kept = client.call(api::OpenSubmission{receipts[index]->id});
            QCOMPARE(kept.files, work_of(index));
            QCOMPARE(kept.submission.digest, receipts[index]->digest);
            QCOMPARE(kept.submission.times_marked, 1);
            QCOMPARE(kept.submission.points, index % 3 == 0 ? 1 : 4);
            QCOMPARE(client.call(api::ListAttempts{id}).submissions.size(), 1);
        }
        const api::Grid grid = crowd.teacher().call(api::GetGrid{id});
        QCOMPARE(grid.errors.at(0).text, "First fails 'secret': wrong output");
        QCOMPARE(std::ssize(grid.errors.at(0).logins), (count + 2) / 3);
    }

private:
    Captured teacher(const std::vector<std::string>& words) const {
        return TestLab::warproom(course_->teacher_home, words);
    }
    Captured student(const std::vector<std::string>& words) const {
        return TestLab::warproom(course_->homes[0], words);
    }

    SubmissionId submit(ReleaseId id, const std::string& body) const {
        return course_->student(0)
            .call(api::Submit{id, "key", {{"main.c", doubling_program(body)}}})
            .submission.id;
    }

    bool is_marked(ReleaseId id, std::chrono::milliseconds limit = test_patience) {
        return eventually(
            [&] {
                std::this_thread::sleep_for(50ms);
                const auto all = lab_->admin().call(api::ListReleases{}).releases;
                return std::ranges::find(all, id, &Release::id)->unmarked == 0;
            },
            limit);
    }

    static std::string verdicts_of(const api::OpenedSubmission& opened) {
        std::string verdicts;
        for (const MarkedTest& test : opened.marking.value().tests) {
            verdicts += to_string(test.verdict) + " ";
        }
        return verdicts;
    }

    std::optional<TestLab> lab_;
    TestService* node_ = nullptr;
    DeviceId device_{};
    std::optional<TestCourse> course_;
};

QTEST_GUILESS_MAIN(MarkingTest)
#include "marking_test.moc"

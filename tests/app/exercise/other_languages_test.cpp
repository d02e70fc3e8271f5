// OpenCL and Java programs, from `warproom run` to their marks, on a real node with PoCL.

#include "../../server/hub/coursework/doubling.hpp"
#include "../cli/expectations.hpp"
#include "core/home/installation.hpp"

#include <thread>

using namespace warproom;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

#define SKIP_WITHOUT_JAVA()                                                                                  \
    if (!exists(shared_data_folder() / "java/warproom.jar")) {                                               \
        QSKIP("Warproom was built without Java.");                                                           \
    }

namespace {

Path bundled(const std::string& path) {
    return shared_data_folder() / "exercises" / path;
}

/// A bundled exercise with only its first test, since each test has the device build its kernels anew.
Files shortened(const std::string& id) {
    Files files;
    for (const Path& file : fs::recursive_directory_iterator(bundled(id))) {
        if (is_regular_file(file)) {
            files[file.lexically_relative(bundled(id))] = read_file(file).value();
        }
    }
    std::string& settings = files.at("exercise.toml");
    settings.resize(settings.find("[[test]]", settings.find("[[test]]") + 1));
    std::erase_if(files, [&](const auto& file) {
        return file.first.starts_with("tests/") && !mentions(settings, Path(file.first).stem());
    });
    return files;
}

Files life_with(const std::string& body) {
    return {{"life.cl", "__kernel void next_generation(__global const uchar* now, __global uchar* next, int "
                        "width, int height) {\n" +
                            body + "\n}\n"}};
}

} // namespace

class OtherLanguagesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
#ifdef __SANITIZE_ADDRESS__
        QSKIP("A program that was built without the sanitizer cannot load this ICD.");
#endif
        if (!fs::exists("/etc/OpenCL/vendors/pocl.icd")) {
            QSKIP("PoCL is not installed.");
        }
        lab_.emplace().add_node("plain", {"--warm", "0"});
        course_.emplace(*lab_, "Languages", 1);
        lab_->admin().call(api::Assign{.device = lab_->device("plain/cpu").id, .course = course_->id});
        life_ = course_->release(shortened("opencl-life"));
    }

    void marking_waits_until_a_device_runs_opencl() {
        const SubmissionId handed =
            submit(life_, {{"life.cl", read_file(bundled("opencl-life/solution/life.cl")).value()}});
        QVERIFY(is_delayed(handed, "needs a device that runs OpenCL"));

        // As when Warproom is installed in /usr, the jar lies in a folder that the sandbox covers.
        const Path prefix = library_folder().parent_path().parent_path();
        TestService& node = lab_->prepare_node(
            "pocl", {"--opencl", "on", "--warm", "0", "--tools", tools().string() + ":" + prefix.string()});
        node.command().environment["OCL_ICD_VENDORS"] = "pocl.icd";
        node.command().environment["PATH"] = tools().string() + ":" + qgetenv("PATH").toStdString();
        node.start();
        const Marking marking = marking_of(handed);
        QCOMPARE(marking.device, "pocl/cpu");
        QVERIFY2(marking.tests.at(0).verdict == Verdict::passed, to_json(marking).c_str());
        QVERIFY(marking.tests.at(0).gpu_s > 0);
        lab_->assign(lab_->admin_person(), "pocl/cpu");
    }

    void a_kernels_mistakes_are_the_students() {
        const Marking refused = marking_of(submit(life_, life_with("next[0] = dead;")));
        QCOMPARE(refused.tests.at(0).verdict, Verdict::compile_error);
        QVERIFY2(mentions(refused.compiler_errors, "life.cl:2:11: error"), refused.compiler_errors.c_str());
        const Marking crashed = marking_of(submit(life_, life_with("next[(size_t)width << 44] = 1;")));
        QVERIFY2(crashed.tests.at(0).verdict == Verdict::ended_badly, to_json(crashed).c_str());
    }

    void a_check_names_the_kernels_line() {
        const Path work = lab_->folder() / "life";
        EXPECT_EXIT(warproom({"exercise", "get", "opencl-life", work, "--bundled"}), 0, "");
        write_file(work / "life.cl", life_with("next[0] = dead;").at("life.cl"));
        const QJsonValue error = json_of(warproom({"exercise", "check", work, "--json"}))["diagnostics"][0];
        QVERIFY(error["file"] == "life.cl" && error["line"] == 2);
        EXPECT_EXIT(warproom({"exercise", "check", work, "--explain"}), 1, "this exercise is in OpenCL");
    }

    void a_host_program_in_c_runs_here_and_on_the_server() {
        write_file(folder() / "word.h", "#define WORD \"first\"\n");
        write_file(folder() / "host.c", R"(#define CL_TARGET_OPENCL_VERSION 120
            #include <CL/cl.h>
            #include <stdio.h>
            #include "word.h"
            int main(void) {
                cl_device_id new;
                cl_uint gpus = 0;
                clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 0, NULL, &gpus);
                printf("%s %u %d\n", WORD, gpus, clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &new, NULL));
            })");
        QCOMPARE(warproom({"run", "host.c", "-lOpenCL"}).output, "first 0 0\n");
        QVERIFY(!mentions(warproom({"run", "host.c", "-lOpenCL"}).errors, "compiling"));
        write_file(folder() / "word.h", "#define WORD \"second\"\n");
        QCOMPARE(warproom({"run", "host.c", "-lOpenCL"}).output, "second 0 0\n");
        QCOMPARE(warproom({"run", "--on-server", "host.c", "-lOpenCL"}).output, "second 0 0\n");
        EXPECT_EXIT(warproom({"run", "host.c", "-lOpenCL", "-G"}), 125, "-G is a flag for CUDA");
        EXPECT_EXIT(warproom({"run", "host.c", "-lOpenCL", "--check"}), 2, "this one is in OpenCL");
        EXPECT_EXIT(warproom({"run", "host.c", "-lOpenCL"}, {{"PATH", tools()}}), 125, "ocl-icd-opencl-dev");
    }

    void a_java_program_is_compiled_once_and_keeps_its_streams() {
        SKIP_WITHOUT_JAVA();
        write_file(folder() / "Echo.java", R"(package course.one;
            public class Echo {
                public static void main(String[] words) {
                    System.out.println(Joiner.join(words) + " " + warproom.Backend.OPENCL);
                    System.exit(3);
                }
            })");
        write_file(folder() / "Joiner.java", "package course.one; class Joiner { static String "
                                             "join(String[] w) { return String.join(\"|\", w); } }");
        const std::vector<std::string> words{"run", "Echo.java", "Joiner.java", "--", "a b", "$c"};
        EXPECT_EXIT(warproom(words), 3, "compiling Echo.java");
        const Captured again = warproom(words);
        QCOMPARE(again.output, "a b|$c OPENCL\n");
        QVERIFY(!mentions(again.errors, "compiling"));
        EXPECT_EXIT(warproom({"run", "Echo.java"}), 125, "Echo.java:4: error: cannot find symbol");
        EXPECT_EXIT(warproom(words, {{"PATH", tools()}}), 125, "default-jdk-headless");
        const Captured shell =
            warproom({"shell", "-c", "javac -d . Echo.java Joiner.java && java course.one.Echo x"},
                     {{"CLASSPATH", std::nullopt}});
        QCOMPARE(shell.output, "x OPENCL\n");
    }

    void a_java_program_on_the_server_gets_the_build_that_it_asks_for() {
        SKIP_WITHOUT_JAVA();
        write_file(folder() / "Both.java", R"(import warproom.*;
            public class Both {
                public static void main(String[] words) {
                    for (Backend backend : new Backend[] {Backend.OPENCL, Backend.CUDA}) {
                        try (Device device = Device.best(backend)) {
                            int[] values = {3, 1, 2};
                            device.sort(values);
                            System.out.println(device.backend() + " " + java.util.Arrays.toString(values));
                        }
                    }
                }
            })");
        const Captured run = warproom({"run", "--on-server", "Both.java"});
        QVERIFY2(run.output == "OPENCL [1, 2, 3]\nCUDA [1, 2, 3]\n", transcript(run).c_str());
    }

    void a_job_sees_neither_answers_nor_the_jdks_passwords() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("The sandbox cannot start here.");
        }
        const Captured run =
            warproom({"run", "--on-server", "-c",
                      "ls '" + bundled("java-nearest").string() + "' /etc/java-*/management/*; echo done"});
        QVERIFY2(run.output == "done\n", transcript(run).c_str());
    }

    void a_refusal_by_the_lab_fails_no_java_test() {
        SKIP_WITHOUT_JAVA();
        const QJsonValue test = json_of(warproom({"exercise", "check", bundled("java-nearest"), "--json"},
                                                 {{"WARPROOM_NEEDS", "device=absent/gpu0"}}))["tests"][0];
        QCOMPARE(test["verdict"], "lab_failure");
        QVERIFY(test["detail"].toString().contains("absent/gpu0"));
    }

    void java_is_marked_once_the_node_has_a_jdk() {
        SKIP_WITHOUT_JAVA();
        // A JDK that cannot start exits as one that has found an error does.
        for (const char* tool : {"java", "javac", "jar"}) {
            write_file(tools() / tool, "#!/bin/sh\nexit 1\n");
            fs::permissions(tools() / tool, fs::perms::owner_all);
        }
        Files work;
        for (const std::string name : {"Nearest.java", "nearest.cl"}) {
            work[name] = read_file(bundled("java-nearest/solution/" + name)).value();
        }
        const SubmissionId handed = submit(course_->release(shortened("java-nearest")), work);
        QVERIFY2(is_delayed(handed, "must install a JDK"), lab_->logs().c_str());
        fs::remove(tools() / "javac");
        const Marking marking = marking_of(handed);
        QVERIFY2(marking.tests.at(0).verdict == Verdict::passed, to_json(marking).c_str());
        QVERIFY(marking.tests.at(0).gpu_s > 0);
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    Path folder() const { return make_private_folder(lab_->folder() / "work"); }
    /// First in the node's PATH.
    Path tools() const { return make_private_folder(lab_->folder() / "tools"); }

    Captured warproom(std::vector<std::string> words, EnvironmentChanges environment = {}) {
        Command command = command_in(lab_->admin_home(), "warproom", std::move(words));
        command.folder = folder();
        environment.merge(command.environment);
        command.environment = std::move(environment);
        return run_and_capture(command);
    }

    SubmissionId submit(ReleaseId release, const Files& work) {
        return course_->student(0)
            .call(api::Submit{release, std::to_string(++attempts_), work})
            .submission.id;
    }

    api::OpenedSubmission open(SubmissionId id) const {
        std::this_thread::sleep_for(50ms);
        return course_->student(0).call(api::OpenSubmission{id});
    }

    bool is_delayed(SubmissionId id, const std::string& reason) const {
        return eventually([&] {
            const Submission now = open(id).submission;
            return !now.points && mentions(now.delay.value_or(""), reason);
        });
    }

    Marking marking_of(SubmissionId id) const {
        if (!eventually([&] { return open(id).marking.has_value(); }, 2min)) {
            throw Failure(Cause::internal, "It was not marked.\n" + lab_->logs());
        }
        return open(id).marking.value();
    }

    std::optional<TestLab> lab_;
    std::optional<TestCourse> course_;
    ReleaseId life_{};
    int attempts_ = 0;
};

QTEST_GUILESS_MAIN(OtherLanguagesTest)
#include "other_languages_test.moc"

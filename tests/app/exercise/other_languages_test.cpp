// OpenCL and Java programs, from `warproom run` to their marks, on a real node with PoCL.

#include "../../server/hub/coursework/doubling.hpp"
#include "../cli/expectations.hpp"
#include "core/home/installation.hpp"

#include <thread>

using namespace warproom;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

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

        node_ = &lab_->prepare_node("pocl", {"--opencl", "on", "--warm", "0", "--tools", tools()});
        node_->command().environment["OCL_ICD_VENDORS"] = "pocl.icd";
        node_->command().environment["PATH"] = tools().string() + ":" + qgetenv("PATH").toStdString();
        node_->start();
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
    TestService* node_ = nullptr;
    std::optional<TestCourse> course_;
    ReleaseId life_{};
    int attempts_ = 0;
};

QTEST_GUILESS_MAIN(OtherLanguagesTest)
#include "other_languages_test.moc"

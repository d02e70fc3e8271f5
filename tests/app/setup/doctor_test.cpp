#include "app/bench/relay.hpp"
#include "core/home/installation.hpp"
#include "core/home/settings.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "tests/support/test_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace warproom;

namespace {

/// What `doctor --json` said.
class Report {
public:
    explicit Report(const Command& command) : run_(run_and_capture(command, {}, 3 * test_patience)) {
        const QJsonObject whole = QJsonDocument::fromJson(run_.output.c_str()).object();
        for (const auto& check : whole["checks"].toArray()) {
            checks_[check.toObject()["name"].toString()] = check.toObject();
        }
        is_sound_ = run_.status.code == (whole["passed"].toBool() ? 0 : 1) &&
                    whole["passed"].toBool() != mentions(run_.output, R"("state": "failed")");
    }

    /// Whether the check ended so, with these words in its detail and its remedy.
    bool says(const char* check, const QString& state, const char* detail = "",
              const char* remedy = "") const {
        const QJsonObject found = checks_.value(check);
        const bool needs_remedy = state == "failed" || state == "warning";
        return is_sound_ && found["state"] == state && found["detail"].toString().contains(detail) &&
               found["remedy"].toString().contains(remedy) && found["remedy"].isString() == needs_remedy;
    }
    double value(const char* check) const { return checks_.value(check)["value"].toDouble(); }
    const Captured& run() const { return run_; }

private:
    Captured run_;
    QMap<QString, QJsonObject> checks_;
    bool is_sound_ = false;
};

Command doctor(const Home& home, const std::string& only, const EnvironmentChanges& environment = {}) {
    Command command = command_in(home, "warproom", {"doctor", "--json"});
    if (!only.empty()) {
        command.arguments.insert(command.arguments.end(), {"--only", only});
    }
    command.environment.insert(environment.begin(), environment.end());
    return command;
}

} // namespace

#define EXPECT(report, ...)                                                                                  \
    if (const Report& seen = (report); true)                                                                 \
    QVERIFY2(seen.says(__VA_ARGS__), (seen.run().output + seen.run().errors).c_str())

class DoctorTest : public QObject {
    Q_OBJECT

    TestLab lab_;
    const Home pc_ = lab_.home("pc-1");
    const Home server_ = lab_.home("gpu1");
    const Path empty_ = make_private_folder(lab_.folder() / "empty");
    TestService* agent_ = nullptr;

    Home student_on(const std::string& login, const std::string& device) {
        lab_.assign(lab_.add_person(login, lab_.home(login)), device);
        return lab_.home(login);
    }

private slots:
    void initTestCase() {
        lab_.add_node("gpu1");
        agent_ = &lab_.add_agent("pc-1");
        lab_.assign(lab_.add_person("student1", pc_), "gpu1/cpu");
    }

    void a_sound_lab_passes_with_one_recorded_run() {
        const Report report(doctor(pc_, ""));
        QVERIFY2(report.run().status.succeeded(), report.run().output.c_str());
        for (const char* check :
             {"toolkit", "sandbox", "hub", "certificate", "sign-in", "agent", "clock", "device", "server"}) {
            EXPECT(report, check, "passed");
        }
        EXPECT(report, "driver", "skipped");
        EXPECT(report, "kernel", "passed", "8192 results are right");
        QVERIFY(report.value("round-trip") > 0 && report.value("bandwidth") > 0);
        QCOMPARE(lab_.runs().size(), 1);
        QCOMPARE(lab_.runs().front().report->outcome, Outcome::ok);
    }

    void wrong_usage_is_refused() {
        for (const char* list : {"", "clock,", "clocks"}) {
            QCOMPARE(TestLab::warproom(pc_, {"doctor", "--only", list}).status.code, 2);
        }
        QCOMPARE(TestLab::warproom(pc_, {"doctor", "--mend"}).status.code, 2);
    }

    void a_toolkit_that_is_old_or_has_no_host_compiler() {
        const Path old = lab_.folder() / "old/nvcc";
        write_file(old, "#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n");
        permissions(old, std::filesystem::perms::owner_all);
        EXPECT(Report(doctor(pc_, "toolkit", {{"PATH", old.parent_path()}})), "toolkit", "failed",
               "CUDA 11.8", "cuda-toolkit-1");
        EXPECT(Report(doctor(pc_, "toolkit", {{"PATH", empty_}})), "toolkit", "failed", "cannot compile",
               "g++");
    }

    void a_driver_that_is_old_or_broken() {
        const auto with = [this](const char* answers) {
            return Report(doctor(server_, "driver",
                                 {{"LD_LIBRARY_PATH", PLAYED_DRIVER_FOLDER}, {"PLAYED_DRIVER", answers}}));
        };
        EXPECT(with("13000 0 2"), "driver", "passed", "finds 2 GPUs");
        EXPECT(with("11080 0 2"), "driver", "failed", "CUDA 11.8", "or later");
        EXPECT(with("13000 803 0"), "driver", "failed", "different versions", "Restart");
        EXPECT(with("13000 100 0"), "driver", "failed", "no GPU", "nvidia-smi");
        EXPECT(with("-1"), "driver", "failed", "crashed", "dmesg");
    }

    void a_sandbox_without_bubblewrap_or_namespaces() {
        EXPECT(Report(doctor(server_, "sandbox", {{"PATH", empty_}})), "sandbox", "failed", "missing",
               "bubblewrap");
        if (!TestLab::uses_sandbox() ||
            !run_and_capture({"unshare", {"--map-root-user", "true"}}).status.succeeded()) {
            QSKIP("The rest needs user namespaces.");
        }
        EXPECT(Report(doctor(server_, "sandbox")), "sandbox", "passed");
        // Each user namespace has this limit of its own, so the machine's is left alone.
        Command limited = doctor(server_, "sandbox");
        limited.arguments.insert(limited.arguments.begin(),
                                 {"--map-root-user", "sh", "-c",
                                  R"(echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" "$@")",
                                  limited.program});
        limited.program = "unshare";
        EXPECT(Report(limited), "sandbox", "failed", "cannot start", "max_user_namespaces");
    }

    void a_pc_hears_of_a_servers_broken_sandbox() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("This needs a shared node.");
        }
        TestService& node = lab_.prepare_node("bare");
        node.command().environment["PATH"] = empty_;
        node.start();
        QVERIFY(eventually([this] { return lab_.device("bare/cpu").problem.has_value(); }));
        const Report report(doctor(student_on("student5", "bare/cpu"), "sandbox,device"));
        const Report bystander(doctor(pc_, "device"));
        node.stop();
        lab_.admin().call(api::RemoveMachine{lab_.machine("bare").id});
        EXPECT(report, "sandbox", "failed", "bare/cpu", "on that server");
        EXPECT(report, "device", "failed", "bubblewrap", "warproom doctor");
        EXPECT(bystander, "device", "warning", "bare/cpu refuses runs");
    }

    void a_wrong_certificate_a_broken_file_and_an_ended_sign_in() {
        const Home laptop = lab_.home("laptop");
        write_sign_in(laptop, {{lab_.address().host, lab_.address().port, std::string(64, 'a')}, "token"});
        const Report misled(doctor(laptop, "hub,certificate,kernel"));
        EXPECT(misled, "hub", "passed");
        EXPECT(misled, "certificate", "failed", "wrong certificate", "new code");
        EXPECT(misled, "kernel", "skipped");

        write_sign_in(laptop, {lab_.address(), "ended"});
        EXPECT(Report(doctor(laptop, "sign-in")), "sign-in", "failed", "ended", "warproom login");
        write_file(sign_in_file(laptop), "host = ");
        EXPECT(Report(doctor(laptop, "hub")), "hub", "failed", "sign-in.toml, line 1");

        const Report unsigned_server(doctor(server_, "certificate,sign-in"));
        EXPECT(unsigned_server, "certificate", "passed");
        EXPECT(unsigned_server, "sign-in", "warning", "not signed in");
    }

    void an_institutions_certificate_that_is_running_out() {
        const Captured made = run_and_capture(
            {.program = "openssl",
             .arguments = {"req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "5", "-subj", "/CN=hub",
                           "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem"},
             .folder = lab_.folder()});
        lab_.admin().call(api::UseCertificate{made.output, read_file(lab_.folder() / "key.pem").value()});
        EXPECT(Report(doctor(pc_, "certificate")), "certificate", "warning", "expires in 5.0 days",
               "certificate use");
    }

    void a_wrong_clock() {
        if (!std::filesystem::exists(FAKETIME_LIBRARY)) {
            QSKIP("This needs libfaketime, which does not work beside a sanitizer.");
        }
        const auto shifted = [this](const char* by) {
            return Report(doctor(
                pc_, "clock",
                {{"LD_PRELOAD", FAKETIME_LIBRARY}, {"FAKETIME", by}, {"FAKETIME_DONT_FAKE_MONOTONIC", "1"}}));
        };
        EXPECT(shifted("+1h"), "clock", "failed", "60 min ahead", "set-ntp");
        EXPECT(shifted("-2m"), "clock", "warning", "s behind", "set-ntp");
    }

    void no_assignment() {
        lab_.add_person("student2", lab_.home("student2"));
        const Report report(doctor(lab_.home("student2"), "device,server"));
        EXPECT(report, "device", "failed", "", "warproom assign");
        EXPECT(report, "server", "skipped");
    }

    void a_server_that_is_out_of_reach_and_then_far_away() {
        const std::string log = lab_.add_node("far", {"--advertise", bench::Relay::address}).log();
        const Home home = student_on("student3", "far/cpu");
        const Report cut(doctor(home, "server,kernel"));
        EXPECT(cut, "server", "failed", bench::Relay::address, "--advertise");
        EXPECT(cut, "kernel", "skipped");

        bench::Relay link({.bits_per_s = 200e6, .round_trip_s = 0.02});
        link.forward(std::stoi(log.substr(log.rfind("on port ") + 8)));
        const Report slow(doctor(home, "kernel,round-trip,bandwidth"));
        EXPECT(slow, "kernel", "passed");
        EXPECT(slow, "round-trip", "warning", "ms", "wired");
        EXPECT(slow, "bandwidth", "warning", "MB/s", "ethtool");
        QVERIFY(slow.value("round-trip") >= 0.019 && slow.value("bandwidth") <= 26e6);
    }

    void copies_that_the_pool_has_no_room_for() {
        lab_.add_node("small");
        const Home home = lab_.home("student4");
        const Pool pool = lab_.admin().call(api::SavePool{
            "small", {lab_.device("small/cpu").id}, PoolRules{.limits = {.memory_bytes = 4 << 20}}});
        lab_.admin().call(api::Assign{.person = lab_.add_person("student4", home).id, .pool = pool.id});
        const Report report(doctor(home, "kernel,bandwidth"));
        EXPECT(report, "kernel", "passed");
        EXPECT(report, "bandwidth", "failed", "did not get through", "memory");
    }

    // No device here miscounts, so in a copy of the installation a script plays the run.
    void a_kernel_that_faults_or_miscounts() {
        const Path copy = lab_.folder() / "copy";
        write_file(copy / "lib/warproom/programs/doctor-cpu", "");
        Command command = doctor(pc_, "server,kernel");
        command.program = make_private_folder(copy / "bin") / "warproom-setup";
        copy_file(installed_program("warproom-setup"), command.program);
        const auto playing = [&](const std::string& script) {
            write_file(copy / "bin/warproom", "#!/bin/sh\necho connected 1\n" + script);
            permissions(copy / "bin/warproom", std::filesystem::perms::owner_all);
            return Report(command);
        };
        EXPECT(playing("echo 'warproom: The device faulted.' >&2"), "kernel", "failed",
               "did not run: The device faulted.", "nvidia-smi");
        EXPECT(playing("echo values 8192 wrong 3"), "kernel", "failed", "3 of its 8192", "nvidia-smi");
    }

    void an_agent_and_then_a_hub_that_are_down() {
        agent_->kill();
        EXPECT(Report(doctor(pc_, "agent")), "agent", "failed", "does not answer", "warproom-agent");
        lab_.hub().kill();
        const Report report(doctor(pc_, "hub,certificate,clock,kernel"));
        EXPECT(report, "hub", "failed", "", std::to_string(lab_.address().port).c_str());
        EXPECT(report, "certificate", "skipped");

        const Captured text = TestLab::warproom(pc_, {"doctor", "--only", "hub"});
        QVERIFY2(text.output.starts_with("FAILED   hub") && mentions(text.output, "To mend it: "),
                 text.output.c_str());
    }
};

QTEST_APPLESS_MAIN(DoctorTest)
#include "doctor_test.moc"

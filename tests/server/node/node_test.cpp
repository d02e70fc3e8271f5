// A real node and its workers, with the test knocking at the port in a program's place.

#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"
#include "core/protocol/json.hpp"
#include "gpu/transport/socket.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

/// A lab whose admin may use the CPU device of its one node.
struct Scene {
    explicit Scene(std::vector<std::string> arguments = {})
        : node(lab.add_node("gpu1", std::move(arguments))) {
        lab.assign(lab.admin_person(), "gpu1/cpu");
    }

    Admission start_run() { return lab.admin().call(api::StartRun{.program = "test"}); }
    bool has_recorded(std::size_t runs) {
        return eventually([&] { return lab.runs().size() == runs; });
    }
    std::string problem() { return lab.device("gpu1/cpu").problem.value_or(""); }
    Path reports() const { return node.home().service_folder("node") / "reports"; }

    TestLab lab;
    TestService& node;
};

Socket connect_to(const Admission& admission) {
    return Socket::connect_tcp(admission.host, admission.port, test_patience);
}

/// "admitted", or the reason for the refusal.
std::string answer(const Socket& socket) {
    for (;;) {
        const auto reply = socket.receive<KnockReply>(test_patience);
        if (const auto* refusal = std::get_if<Refusal>(&reply)) {
            return refusal->reason;
        }
        if (std::holds_alternative<Admitted>(reply)) {
            return "admitted";
        }
    }
}

Socket knock(const Admission& admission, std::uint32_t version = data_path_version) {
    Socket socket = connect_to(admission);
    socket.send(Knock{version, admission.ticket});
    return socket;
}

SecretKey key_of(const TestService& node) {
    const std::string stored = read_file(node.home().service_folder("node") / "enrolment").value();
    return from_json<api::Enrolment>(stored.substr(stored.find('\n'))).key;
}

void write_script(const Path& file, const std::string& script) {
    write_file(file, "#!/bin/bash\n" + script + "\n");
    permissions(file, std::filesystem::perms::owner_all);
}

/// Restarts the node from a copy whose worker is a shell script.
void replace_worker(Scene& scene, const std::string& script) {
    const Path bin = scene.lab.folder() / "bin";
    write_script(bin / "warproom-worker", script);
    copy_file(installed_program("warproom-node"), bin / "warproom-node");
    scene.node.stop();
    scene.node.command().program = bin / "warproom-node";
    scene.node.start();
}

/// A shell command that sends the node these notices in one write.
std::string say(const std::vector<WorkerNotice>& notices) {
    std::string command = "printf '";
    for (const WorkerNotice& notice : notices) {
        for (const std::byte byte : wire::encode(wire::encode(notice))) {
            command += QString::asprintf("\\x%02x", static_cast<unsigned>(byte)).toStdString();
        }
    }
    return command + "' >&3\n";
}

} // namespace

class NodeTest : public QObject {
    Q_OBJECT

private slots:
    void reports_its_device_and_leaves_cleanly() {
        Scene scene;
        QVERIFY(scene.lab.device("gpu1/cpu").online);
        QVERIFY(eventually([&] { return scene.lab.device("gpu1/cpu").load.busy.has_value(); }));
        QVERIFY(eventually([&] { return scene.lab.device("gpu1/cpu").load.memory_used_bytes != 0U; }));
        QVERIFY(!scene.lab.device("gpu1/cpu").load.temperature_c);
        QVERIFY(mentions(run_and_capture(scene.node.command()).output, "already running"));

        QVERIFY(eventually([&] { return scene.node.children().size() == 1; }));
        const pid_t worker = scene.node.children().front();
        QVERIFY(scene.node.stop().succeeded());
        QVERIFY(!is_alive(worker));
        QVERIFY(!scene.lab.device("gpu1/cpu").online);
    }

    void reads_a_gpu_through_nvml() {
        TestLab lab;
        TestService& node = lab.prepare_node("gpu1", {"--device", "gpu"});
        node.launch();
        QVERIFY(eventually([&] { return mentions(node.log(), "ready:") || node.process().wait_for(0ms); }));
        if (mentions(node.log(), "There is no GPU to offer")) {
            QCOMPARE(node.process().wait().code, 1);
            QSKIP("There is no GPU.");
        }
        const DeviceLoad load = lab.device("gpu1/gpu0").load;
        QVERIFY(load.busy && load.memory_used_bytes > 0U && load.temperature_c > 0.0);
    }

    void refuses_wrong_flags() {
        const TestLab lab;
        for (const auto& [flag, value] : {std::pair("--device", "tpu"),
                                          {"--port", "65536"},
                                          {"--warm", "two"},
                                          {"--keep-seconds", "1.5"},
                                          {"--warm-budget", "15"},
                                          {"--warm-budget", "nan%"}}) {
            const Captured run =
                run_and_capture(command_in(lab.home("node"), "warproom-node", {flag, value}));
            QCOMPARE(run.status.code, 2);
            QVERIFY(mentions(run.errors, flag) && mentions(run.errors, value));
        }
    }

    void refuses_each_bad_knock_with_its_reason() {
        Scene scene;
        const Admission good = scene.start_run();
        QVERIFY(mentions(answer(knock(good, 99)),
                         "version 99 of Warproom's protocol, and the GPU server version " +
                             std::to_string(data_path_version)));
        const SecretKey key = key_of(scene.node);
        const Ticket ticket = open_ticket(good.ticket, key, 0);
        const auto answer_to = [&](const Ticket& other, const SecretKey& sealed_with) {
            return answer(
                knock({.host = good.host, .port = good.port, .ticket = seal_ticket(other, sealed_with)}));
        };
        QVERIFY(mentions(answer_to(ticket, SecretKey{}), "forged"));
        QVERIFY(
            mentions(answer_to({ticket.run, ticket.person, "cpu", ticket.expires - 3600}, key), "expired"));
        QVERIFY(mentions(answer_to({RunId{999}, ticket.person, "GPU-0", ticket.expires}, key),
                         "no longer offers"));

        const Socket browser = connect_to(good);
        browser.write_all(std::as_bytes(std::span("GET / HTTP/1.0\r\n\r\n")), test_patience);
        QVERIFY(mentions(answer(browser), "malformed"));

        QCOMPARE(answer(knock(good)), "admitted");
        QVERIFY(mentions(answer(knock(good)), "used already"));

        scene.node.kill();
        scene.node.start();
        Admission again = scene.start_run();
        QCOMPARE(answer(knock(again)), "admitted");
        again.ticket = good.ticket;
        QVERIFY(mentions(answer(knock(again)), "used already"));
    }

    void admits_while_slow_callers_wait() {
        Scene scene;
        const Admission slow_run = scene.start_run();
        const Bytes message = wire::encode(wire::encode(Knock{.ticket = slow_run.ticket}));
        const Socket silent = connect_to(slow_run);
        const Socket stalled = connect_to(slow_run);
        stalled.write_all(ByteView(message).first(9), test_patience);
        QCOMPARE(answer(knock(scene.start_run())), "admitted");
        QVERIFY(mentions(answer(silent), "in time"));
        QVERIFY(mentions(answer(stalled), "in time"));

        const Socket trickling = connect_to(slow_run);
        for (const std::byte& byte : message) {
            trickling.write_all({&byte, 1}, test_patience);
        }
        QCOMPARE(answer(trickling), "admitted");
    }

    void keeps_a_worker_for_one_person_only() {
        Scene scene({"--warm", "0"});
        // Workers of the CPU device serve one run each; this one serves many, as a GPU's does.
        const std::string order_size = std::to_string(wire::encode(wire::encode(WorkerOrder())).size() + 1);
        replace_worker(scene, say({WorkerReady{}}) + "while :; do got=0; while ((got < " + order_size +
                                  ")); do sleep 0.02; got=$((got + $(cat <&3 2>/dev/null | wc -c))); done\n" +
                                  say({RunEnded{}, WorkerReady{}}) + "done");
        for (std::size_t runs = 1; runs <= 2; ++runs) {
            QCOMPARE(answer(knock(scene.start_run())), "admitted");
            QVERIFY(scene.has_recorded(runs));
            QCOMPARE(scene.node.children().size(), 1U);
        }
        QVERIFY(scene.lab.runs().front().report->queue_s > 0.0);

        const Home home = scene.lab.home("ana");
        scene.lab.assign(scene.lab.add_person("ana", home), "gpu1/cpu");
        QCOMPARE(answer(knock(TestLab::client(home).call(api::StartRun{.program = "test"}))), "admitted");
        QCOMPARE(scene.node.children().size(), 2U);
    }

    void keeps_a_report_through_its_own_death_and_the_hubs() {
        Scene scene;
        const Admission admission = scene.start_run();
        scene.lab.hub().kill();
        QCOMPARE(answer(knock(admission)), "admitted");
        QVERIFY(eventually(
            [&] { return exists(scene.reports() / (std::to_string(number(admission.run)) + ".json")); }));
        scene.node.kill();
        scene.node.start();
        scene.lab.hub().start();
        QVERIFY(scene.has_recorded(1));
        QCOMPARE(scene.lab.runs().front().report->outcome, Outcome::crashed);
        QVERIFY(eventually([&] { return is_empty(scene.reports()); }));
    }

    void tells_the_program_why_no_worker_starts_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("reason");
        QTest::newRow("refuses") << say({Refusal{"The GPU is full."}}).c_str() << "The GPU is full.";
        QTest::newRow("exits") << "exit 3" << "exited with status 3";
        QTest::newRow("babbles") << "echo nonsense >&3; exec sleep 600" << "malformed";
    }
    void tells_the_program_why_no_worker_starts() {
        QFETCH(const QString, script);
        QFETCH(const QString, reason);
        Scene scene({"--warm", "0"});
        replace_worker(scene, script.toStdString());
        QVERIFY(mentions(answer(knock(scene.start_run())), reason.toStdString()));
        QVERIFY(scene.has_recorded(1));
        QCOMPARE(scene.lab.runs().front().report->outcome, Outcome::lab_failure);
        QVERIFY(eventually([&] { return mentions(scene.problem(), reason.toStdString()); }));
    }

    void shows_a_worker_nothing_of_the_server() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("Workers are not sandboxed here.");
        }
        Scene scene;
        const Path enrolment = scene.node.home().service_folder("node") / "enrolment";
        scene.node.command().environment["SECRET_OF_THE_NODE"] = "yes";
        std::string script = "echo";
        for (const std::string& look : std::vector<std::string>{
                 "cat " + enrolment.string() + " /etc/passwd", "ls /home /root /var /run",
                 "printenv SECRET_OF_THE_NODE", "echo $$", "grep -o '[a-z0-9]*:' /proc/net/dev",
                 "grep CapEff /proc/1/status | cut -f2",
                 "for folder in / /dev /usr/lib /tmp; do touch $folder/made && echo $folder; done"}) {
            script += " \"[$({ " + look + "; } 2>/dev/null)]\"";
        }
        replace_worker(scene, script);
        QVERIFY(eventually([&] { return mentions(scene.node.log(), "printed:"); }));
        QVERIFY2(mentions(scene.node.log(), "[] [] [] [1] [lo:] [0000000000000000] [/tmp]"),
                 scene.node.log().c_str());
    }

    void ends_a_worker_that_takes_the_servers_memory_data() {
        QTest::addColumn<bool>("has_cgroup");
        QTest::newRow("by watching") << false;
        QTest::newRow("by a cgroup") << true;
    }
    void ends_a_worker_that_takes_the_servers_memory() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("Workers are not sandboxed here.");
        }
        QFETCH(const bool, has_cgroup);
        const std::string cgroup = qgetenv("WARPROOM_TEST_CGROUP").toStdString();
        if (has_cgroup && cgroup.empty()) {
            QSKIP("WARPROOM_TEST_CGROUP names no empty cgroup with the memory controller.");
        }
        Scene scene({"--warm", "0"});
        scene.lab.admin().call(api::SavePool{
            "small", {scene.lab.device("gpu1/cpu").id}, PoolRules{.limits = {.memory_bytes = 64 << 20}}});
        replace_worker(scene, say({WorkerReady{}}) + "until read -t 0 <&3; do sleep 0.02; done\n" +
                                  "(while sleep 0.5; do " + say({Pulse{}}) + "done) &\n" +
                                  "exec dd if=/dev/zero of=/dev/null bs=1200M");
        if (has_cgroup) {
            scene.node.stop();
            Command& node = scene.node.command();
            node.arguments.insert(node.arguments.begin(),
                                  {"-c", "echo 0 >$0/cgroup.procs && exec \"$@\"", cgroup, node.program});
            node.program = "sh";
            scene.node.start();
        }
        QCOMPARE(mentions(scene.node.log(), "capped by cgroups"), has_cgroup);
        const Socket program = knock(scene.start_run());
        QVERIFY(scene.has_recorded(1));
        QCOMPARE(scene.lab.runs().front().report->outcome, Outcome::memory_limit);
        QVERIFY(eventually([&] { return scene.node.children().empty(); }));
    }

    void refuses_work_without_its_sandbox_data() {
        QTest::addColumn<bool>("is_installed");
        QTest::addColumn<QString>("remedy");
        QTest::newRow("missing") << false << "install the package 'bubblewrap'";
        QTest::newRow("forbidden") << true << "(bwrap: No permissions). The admin must allow";
    }
    void refuses_work_without_its_sandbox() {
        if (!TestLab::uses_sandbox()) {
            QSKIP("Workers are not sandboxed here.");
        }
        QFETCH(const bool, is_installed);
        QFETCH(const QString, remedy);
        Scene scene({"--warm", "0"});
        const Path bin = scene.lab.folder() / "bin";
        if (is_installed) {
            write_script(bin / "bwrap", "echo 'bwrap: No permissions' >&2; exit 1");
        }
        scene.node.stop();
        scene.node.command().environment["PATH"] = bin;
        scene.node.start();
        const std::string refusal = answer(knock(scene.start_run()));
        QVERIFY2(mentions(refusal, remedy.toStdString()), refusal.c_str());
        QVERIFY(eventually([&] { return mentions(scene.problem(), "without its sandbox"); }));

        scene.node.stop();
        scene.node.command().arguments.emplace_back("--unshared");
        scene.node.start();
        QCOMPARE(answer(knock(scene.start_run())), "admitted");
    }

    void offers_no_unshared_node_to_the_network() {
        const TestLab lab;
        const Captured run = run_and_capture(
            command_in(lab.home("node"), "warproom-node", {"--unshared", "--listen", "0.0.0.0"}));
        QCOMPARE(run.status.code, 1);
        QVERIFY(mentions(run.errors + run.output, "loopback alone"));
    }

    void waits_for_an_address_that_is_not_up_yet() {
        TestLab lab;
        TestService& node = lab.prepare_node("gpu1", {"--listen", "192.0.2.1"}); // reserved for examples
        std::erase(node.command().arguments, "--unshared");
        node.launch();
        QVERIFY2(eventually([&] { return mentions(node.log(), "The node waits"); }), node.log().c_str());
        QVERIFY(node.stop().succeeded());
    }

    void keeps_a_waiting_program_informed() {
        Scene scene;
        replace_worker(scene, "exec sleep 600");
        Socket leaving = knock(scene.start_run());
        const Socket staying = knock(scene.start_run());
        QVERIFY(std::holds_alternative<StillWaiting>(staying.receive<KnockReply>(test_patience)));
        leaving = {};
        QVERIFY(scene.has_recorded(1));
        QCOMPARE(scene.lab.runs().front().report->outcome, Outcome::cancelled);

        QVERIFY(scene.node.stop().succeeded());
        QVERIFY(mentions(answer(staying), "stopped"));
        QCOMPARE(scene.lab.runs().at(1).report->outcome, Outcome::lab_failure);
    }
};

QTEST_APPLESS_MAIN(NodeTest)
#include "node_test.moc"

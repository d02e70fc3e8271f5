// The hub as a process: starting, stopping, time passing, and the client's side of all that.

#include "core/home/settings.hpp"
#include "gpu/transport/socket.hpp"
#include "played_machines.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <poll.h>

#include <csignal>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

Captured run_hub(const Home& home, std::vector<std::string> arguments) {
    return run_and_capture(command_in(home, "warproom-hub", std::move(arguments)), "", test_patience);
}

const std::vector<std::string> on_loopback{"--listen", "127.0.0.1", "--port", "0"};

} // namespace

class HubProcessTest : public QObject {
    Q_OBJECT

private slots:
    void its_log_tells_how_to_enrol_and_later_holds_no_code() {
        TestLab lab;
        const std::string log = lab.hub().log();
        const std::size_t start = log.find("warproom:", log.find("warproom node --join "));
        const Invitation code = parse_invitation(log.substr(start, log.find('\n', start) - start));
        HubClient(code.hub, "").call(api::Enrol{code.secret, "north", MachineKind::server});
        QVERIFY(lab.hub().stop().succeeded());
        lab.hub().start();
        QVERIFY(!mentions(lab.hub().log(), "warproom:"));
        QVERIFY(mentions(lab.hub().log(), "machine join-code pc"));
    }

    void refuses_to_start_with_the_reason() {
        TestLab lab;
        const auto fails_with = [](const Captured& run, int status, const char* words) {
            return run.status.code == status && mentions(run.errors, words) && run.output.empty();
        };
        const Home other = lab.home("other");
        const std::string port = std::to_string(lab.address().port);
        QVERIFY(fails_with(run_hub(lab.admin_home(), on_loopback), 1, "already running"));
        QVERIFY(
            fails_with(run_hub(other, {"--listen", "127.0.0.1", "--port", port}), 1, "another with --port"));
        QVERIFY(fails_with(run_hub(other, {"--listen", "here"}), 1, "not an IP address"));
        QVERIFY(fails_with(run_hub(other, {"--advertise", "hub:7420"}), 1, "without a port"));
        QVERIFY(fails_with(run_hub(other, {"--port", "70000"}), 2, "--port"));
        lab.hub().stop();
        QVERIFY(fails_with(run_hub(lab.admin_home(), {"--embedded"}), 1, "real lab"));
        write_file(lab.admin_home().service_folder("hub") / "key.pem", "damaged");
        QVERIFY(fails_with(run_hub(lab.admin_home(), on_loopback), 1, "key.pem is damaged"));
    }

    void never_overwrites_a_sign_in_to_another_hub() {
        TestLab lab;
        const Home home = lab.home("ana");
        lab.add_person("ana", home);
        QCOMPARE(run_hub(home, {"--embedded"}).status.code, 1);
        TestService second("hub", home, on_loopback);
        second.start();
        QVERIFY(mentions(second.log(), "warproom login warproom:"));
        QCOMPARE(TestLab::client(home).call(api::WhoAmI{}).person.login, "ana");
    }

    void an_embedded_hub_gives_its_person_every_device() {
        const TestLab folders;
        TestService hub("hub", folders.home("embedded"), {"--embedded"});
        for (const char* key : {"GPU-a", "GPU-b"}) {
            hub.start();
            HubClient owner = TestLab::client(hub.home());
            QVERIFY(owner.call(api::WhoAmI{}).embedded);
            const Invitation code = parse_invitation(owner.call(api::MakeJoinCode{MachineKind::server}).code);
            HubClient nobody(code.hub, "");
            VERIFY_REFUSED(not_signed_in, "not signed in", nobody.call(api::GetLab{}));
            HubClient node(code.hub, nobody.call(api::Enrol{code.secret, "here", MachineKind::server}).token);
            node.call(api::Heartbeat{.port = 7000, .devices = {{{key, DeviceKind::cuda, key}}}});
            QCOMPARE(owner.call(api::GetBuildTarget{}).description, "pool local (" + std::string(key) + ")");
            QCOMPARE(owner.call(api::GetLab{}).machines.size(), 1U);
            QVERIFY(hub.stop().succeeded());
        }
    }

    void the_client_tells_a_wrong_certificate_from_an_absent_hub() {
        TestLab lab;
        const TestLab impostor;
        HubAddress address = impostor.address();
        address.fingerprint = lab.address().fingerprint;
        VERIFY_REFUSED(wrong_certificate, impostor.address().fingerprint,
                       HubClient(address, "").call(api::WhoAmI{}));
        VERIFY_REFUSED(wrong_certificate, "wrong certificate", HubClient(address, "").watch({}, {}));
        const auto kill_hub = [&](api::Change) { lab.hub().process().signal(SIGKILL); };
        VERIFY_REFUSED(unreachable, "cannot be reached", lab.admin().watch(kill_hub, {}));
        VERIFY_REFUSED(unreachable, "`warproom hub` is running", lab.admin_person());
    }

    void the_client_never_repeats_a_post() {
        TestLab lab;
        PlayedMachine north(lab, MachineKind::server, "north");
        lab.assign(lab.admin_person(), "north/gpu0");
        lab.hub().process().signal(SIGSTOP);
        lab.admin().set_patience(300ms);
        VERIFY_REFUSED(unreachable, "did not answer in time", lab.admin().call(api::StartRun{"once"}));
        lab.hub().process().signal(SIGCONT);
        lab.admin().set_patience(test_patience);
        QCOMPARE(number(lab.admin().call(api::StartRun{"next"}).run), 2);
    }

    void a_healthy_run_outlives_a_killed_hub() {
        TestLab lab;
        PlayedMachine north(lab, MachineKind::server, "north");
        lab.assign(lab.admin_person(), "north/gpu0");
        const RunId run = lab.admin().call(api::StartRun{"long.cu"}).run;
        north.client.call(api::Heartbeat{.leaving = true});
        lab.hub().kill();
        lab.hub().start();
        // The node is offline and has yet to find the hub again, for longer than a tick.
        std::this_thread::sleep_for(1500ms);
        QCOMPARE(lab.admin().call(api::GetLab{}).running.at(0).id, run);
        north.client.call(api::ReportRun{run, {Outcome::ok, 0}});
        QCOMPARE(lab.runs().at(0).report->outcome, Outcome::ok);
    }

    void a_quick_restart_refuses_no_run() {
        TestLab lab;
        PlayedMachine north(lab, MachineKind::server, "north");
        lab.assign(lab.admin_person(), "north/gpu0");
        north.beat();
        lab.hub().kill();
        lab.hub().start();
        QCOMPARE(lab.admin().call(api::StartRun{"a.cu"}).port, 7000);
    }

    // One test, because each of these waits for some ten seconds.
    void silence_ends_runs_and_connections_until_the_truth_arrives() {
        TestLab lab;
        lab.hub().stop();
        lab.hub().command().arguments.emplace_back("--ticket-seconds=1");
        lab.hub().start();
        const Socket mute = Socket::connect_tcp(lab.address().host, lab.address().port, test_patience);
        PlayedMachine north(lab, MachineKind::server, "north");
        PlayedMachine south(lab, MachineKind::server, "south");
        lab.assign(lab.admin_person(), "north/gpu0");
        const Admission unused = lab.admin().call(api::StartRun{"unused"});
        north.heartbeat.runs = {lab.admin().call(api::StartRun{"healthy"}).run};
        lab.assign(lab.add_person("student1", lab.home("student1")), "south/gpu0");
        south.heartbeat.runs = {TestLab::client(lab.home("student1")).call(api::StartRun{"cut off"}).run};
        south.beat();

        QVERIFY(eventually([&] { return north.beat() > 0 && lab.runs().size() >= 2; }));
        const std::vector<Run> lost = lab.runs();
        QCOMPARE(lost.size(), 2U);
        QCOMPARE(lost[0].report->outcome, Outcome::lab_failure);
        QVERIFY(mentions(lost[0].report->detail, "ticket expired unused"));
        QVERIFY(mentions(lost[1].report->detail, "'south' went offline"));
        QVERIFY(!lab.machine("south").online);
        VERIFY_REFUSED(bad_ticket, "expired", open_ticket(unused.ticket, north.enrolment.key, north.beat()));

        south.beat();
        QCOMPARE(lab.admin().call(api::GetLab{}).running.size(), 2U);
        lab.admin().call(api::ReportRun{unused.run, {Outcome::cancelled}});
        QCOMPARE(lab.runs().size(), 1U);
        QCOMPARE(lab.runs()[0].report->outcome, Outcome::cancelled);
        QVERIFY((mute.wait(POLLRDHUP, test_patience) & POLLRDHUP) != 0);
    }

    void curl_can_pin_it_and_use_it() {
        if (!find_program("curl")) {
            QSKIP("curl is not installed.");
        }
        TestLab lab;
        const auto curl = [&](const std::string& fingerprint, const char* body) {
            const std::string pin = QByteArray::fromHex(fingerprint.c_str()).toBase64().toStdString();
            return run_and_capture(
                {"curl",
                 {"-si", "--noproxy", "*", "--insecure", "--pinnedpubkey", "sha256//" + pin,
                  "--oauth2-bearer", read_sign_in(lab.admin_home())->token, "--data", body,
                  "https://127.0.0.1:" + std::to_string(lab.address().port) + "/v1/people"}});
        };
        const std::string& fingerprint = lab.address().fingerprint;
        QVERIFY(mentions(curl(fingerprint, "{\"login\": \"ana\"}").output, "\"role\":\"student\""));
        const std::string refused = curl(fingerprint, "{").output;
        QVERIFY(refused.starts_with("HTTP/1.1 400 "));
        QVERIFY(mentions(refused, "{\"error\":{\"cause\":\"bad_input\",\"message\":"));
        QVERIFY(!curl(std::string(64, '0'), "{}").status.succeeded());
    }
};

QTEST_APPLESS_MAIN(HubProcessTest)
#include "hub_process_test.moc"

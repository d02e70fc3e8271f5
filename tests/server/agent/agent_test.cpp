#include "core/home/settings.hpp"
#include "core/protocol/voucher.hpp"
#include "gpu/transport/socket.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

using namespace warproom;
using std::filesystem::perms;

namespace {

AgentGreeting greeting_of(const TestService& agent) {
    return Socket::connect_unix(agent.home().agent_socket()).receive<AgentGreeting>(test_patience);
}

Captured run_agent(const Home& home, std::vector<std::string> arguments) {
    return run_and_capture(command_in(home, "warproom-agent", std::move(arguments)), {}, test_patience);
}

std::size_t count_machines(TestLab& lab) {
    return lab.admin().call(api::GetLab{}).machines.size();
}

} // namespace

class AgentTest : public QObject {
    Q_OBJECT

private slots:
    void vouches_for_its_pc() {
        TestLab lab;
        const TestService& agent = lab.add_agent("pc1");
        QVERIFY(lab.machine("pc1").online);
        QCOMPARE(read_machine_hub(agent.home()).value().port, lab.address().port);
        QCOMPARE(status(agent.home().service_folder("agent") / "enrolment").permissions(),
                 perms::owner_read | perms::owner_write);

        Socket::connect_unix(agent.home().agent_socket()); // hangs up at once
        const AgentGreeting greeting = greeting_of(agent);
        QCOMPARE(greeting.hub.fingerprint, lab.address().fingerprint);
        lab.admin().call(api::RecordRun{.key = "once", .program = "a.out", .voucher = greeting.voucher});
        QCOMPARE(lab.runs().at(0).machine, "pc1");
    }

    void stays_one_machine_across_restarts_and_codes() {
        TestLab lab;
        TestService& agent = lab.add_agent("pc1");
        const std::string new_code = lab.admin().call(api::MakeJoinCode{MachineKind::pc}).code;
        for (const auto& arguments : {agent.command().arguments, {"--join", new_code}, {}}) {
            QVERIFY(agent.stop().succeeded());
            QVERIFY(!lab.machine("pc1").online);
            agent.command().arguments = arguments;
            agent.start();
            QVERIFY(lab.machine("pc1").online);
        }
        QCOMPARE(count_machines(lab), 1U);
    }

    void waits_for_a_hub_that_starts_later() {
        TestLab lab;
        TestService& enrolled = lab.add_agent("pc1");
        TestService& joining = lab.prepare_agent("pc2");
        TestService& impatient = lab.prepare_agent("pc3");
        enrolled.stop();
        lab.hub().stop();
        enrolled.start();
        for (TestService* agent : {&joining, &impatient}) {
            agent->launch();
            QVERIFY(eventually([&] { return mentions(agent->log(), "Waiting for the hub"); }));
        }
        QVERIFY(impatient.stop().succeeded());
        lab.hub().start();
        joining.await_ready();
        QVERIFY(eventually([&] { return lab.machine("pc1").online && lab.machine("pc2").online; }));
    }

    void follows_a_hub_that_has_moved() {
        TestLab lab;
        TestService& agent = lab.add_agent("pc1");
        const std::vector<std::string> with_old_code = agent.command().arguments;
        agent.stop();
        lab.hub().stop();
        lab.hub().command().arguments.back() = "0";
        lab.hub().start();
        HubClient admin = TestLab::client(lab.admin_home());
        const std::string code = admin.call(api::MakeJoinCode{MachineKind::pc}).code;
        for (const auto& arguments : {{"--join", code}, with_old_code}) {
            agent.command().arguments = arguments;
            agent.start();
            QCOMPARE(greeting_of(agent).hub.port, parse_invitation(code).hub.port);
            QCOMPARE(read_machine_hub(agent.home()).value().port, parse_invitation(code).hub.port);
        }
        QCOMPARE(admin.call(api::GetLab{}).machines.size(), 1U);
    }

    void keeps_its_enrolment_when_another_hub_refuses_it() {
        TestLab lab;
        const TestLab other;
        TestService& agent = lab.add_agent("pc1");
        agent.stop();
        const std::string bad_code = format_invitation({other.address(), std::string(32, '0')});
        QCOMPARE(run_agent(agent.home(), {"--join", bad_code}).status.code, 1);
        agent.command().arguments = {};
        agent.start();
        QVERIFY(lab.machine("pc1").online);
    }

    void says_why_it_cannot_start() {
        TestLab lab;
        const Home home = lab.home("new");
        const Captured unjoined = run_agent(home, {});
        QCOMPARE(unjoined.status.code, 1);
        QVERIFY(mentions(unjoined.errors, "--join CODE"));
        QCOMPARE(run_agent(home, {"--join", "nonsense"}).status.code, 2);

        Invitation invitation = parse_invitation(lab.admin().call(api::MakeJoinCode{MachineKind::pc}).code);
        invitation.hub.fingerprint = std::string(64, 'a');
        const Captured misled = run_agent(home, {"--join", format_invitation(invitation)});
        QCOMPARE(misled.status.code, 1);
        QVERIFY(mentions(misled.errors, "certificate"));

        write_file(home.service_folder("agent") / "enrolment", "{");
        QVERIFY(mentions(run_agent(home, {}).errors, "enrolment is damaged"));
        QCOMPARE(count_machines(lab), 0U);

        QVERIFY(mentions(run_agent(lab.add_agent("pc1").home(), {}).errors, "already running"));
    }
};

QTEST_APPLESS_MAIN(AgentTest)
#include "agent_test.moc"

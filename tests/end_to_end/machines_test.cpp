// Real machines through a lab's everyday upsets: cloned disks, new addresses, any order of booting, cut
// cables, and clocks that are wrong.

#include "core/home/installation.hpp"
#include "core/home/settings.hpp"
#include "tests/end_to_end/test_network.hpp"
#include "tests/support/test_lab.hpp"

#include <QTemporaryDir>
#include <QTest>

#include <set>

using namespace warproom;

namespace {

/// A copy of a service's disk, with nothing changed, in another home.
TestService clone(TestService& original, const std::string& kind, const Home& home) {
    std::filesystem::remove_all(home.root().value());
    std::filesystem::copy(original.home().root().value(), home.root().value(),
                          std::filesystem::copy_options::recursive);
    return {kind, home, original.command().arguments};
}

/// The hub on a network, with a GPU server and PCs that each have a network card of their own.
struct NetworkedLab {
    NetworkedLab() { start("hub", hub); }

    void start(const std::string& host, TestService& service) const {
        const auto there = network.visit(host);
        service.start();
    }
    Home home(const std::string& name) const { return Home(Path(folder.path().toStdString()) / name); }
    HubClient admin() const {
        const SignIn own = read_sign_in(home("hub")).value();
        return {own.hub, own.token};
    }
    TestService prepare(const std::string& kind, const std::string& name) const {
        const bool is_node = kind == "node";
        std::vector<std::string> arguments{
            "--name", name, "--join",
            admin().call(api::MakeJoinCode{is_node ? MachineKind::server : MachineKind::pc}).code};
        if (is_node) {
            arguments.insert(arguments.end(), {"--device", "cpu", "--warm", "0"});
        }
        return {kind, home(name), arguments};
    }
    /// Empty while none is online there.
    std::optional<Machine> machine_at(const std::string& host) const {
        for (const Machine& machine : admin().call(api::GetLab{}).machines) {
            if (machine.online && machine.address == network.address(host)) {
                return machine;
            }
        }
        return std::nullopt;
    }
    std::string name_at(const std::string& host) const { return machine_at(host).value_or(Machine()).name; }
    std::size_t count_machines() const { return admin().call(api::GetLab{}).machines.size(); }

    QTemporaryDir folder;
    TestNetwork network{{"switch", "hub", "gpu1", "a", "b", "c"}};
    TestNetwork::Visit at_hub = network.visit("hub");
    TestService hub{"hub", home("hub"), {}};
};

/// A wall clock that a test sets, for the programs that are started with it.
class Clock {
public:
    Clock(Path file, int offset_s) : file_(std::move(file)) { set(offset_s); }

    void set(int offset_s) const {
        write_file(file_, (offset_s < 0 ? "" : "+") + std::to_string(offset_s) + "\n");
    }
    void give_to(Command& command) const {
        command.environment["LD_PRELOAD"] = FAKETIME_LIBRARY;
        command.environment["FAKETIME_TIMESTAMP_FILE"] = file_;
        command.environment["FAKETIME_NO_CACHE"] = "1";
        command.environment["FAKETIME_DONT_FAKE_MONOTONIC"] = "1";
    }

private:
    Path file_;
};

/// The test's program, once it holds a worker and waits for its input to end.
class WaitingRun {
public:
    WaitingRun(Command command, const Path& output) {
        command.input = Redirect::pipe();
        command.output = Redirect::file(output);
        command.errors_join_output = true;
        process_.emplace(command);
        if (!eventually([&] { return mentions(read_file(output).value_or(""), " is running"); })) {
            throw Failure(Cause::internal, "The program did not start: " + read_file(output).value_or(""));
        }
    }

    int finish() {
        process_->input() = {};
        return process_->wait_for(test_patience).value().shell_status();
    }

private:
    std::optional<Process> process_;
};

} // namespace

#define REQUIRE_NETWORK()                                                                                    \
    if (const std::string obstacle = TestNetwork::obstacle(); !obstacle.empty()) {                           \
        QSKIP(("This needs the right to make network namespaces. " + obstacle).c_str());                     \
    }

#define VERIFY_RUNS(captured)                                                                                \
    do {                                                                                                     \
        const Captured result = (captured);                                                                  \
        QVERIFY2(result.status.succeeded() && mentions(result.output, "cudaSuccess, result 2"),              \
                 result.errors.c_str());                                                                     \
    } while (false)

class MachinesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    Path program_;

private slots:
    void initTestCase() {
        program_ = Path(folder_.path().toStdString()) / "fault_program";
        const Captured compiled = run_and_capture({.program = installed_program("warproom-cpu-compiler"),
                                                   .arguments = {FAULT_PROGRAM, "-o", program_}});
        QVERIFY2(compiled.status.succeeded(), compiled.errors.c_str());
    }

    void a_copy_on_the_same_computer_is_told_apart_data() {
        QTest::addColumn<bool>("original_is_last");
        QTest::newRow("beside the original") << false;
        QTest::newRow("before the original") << true;
    }
    void a_copy_on_the_same_computer_is_told_apart() {
        QFETCH(const bool, original_is_last);
        TestLab lab;
        TestService& original = lab.add_agent("pc");
        const MachineId id = lab.machine("pc").id;
        TestService copy = clone(original, "agent", lab.home("copy"));
        if (original_is_last) {
            original.stop();
        }
        copy.start();
        if (original_is_last) {
            original.start();
        }
        QVERIFY2(eventually([&] { return mentions(copy.log(), "It is now pc-2."); }), copy.log().c_str());
        for (TestService* agent : {&original, &copy}) {
            agent->kill();
            agent->start();
        }
        QVERIFY2(mentions(original.log(), "ready: agent pc\n"), original.log().c_str());
        QCOMPARE(lab.machine("pc").id, id);
        QCOMPARE(lab.admin().call(api::GetLab{}).machines.size(), 2U);
    }

    void a_computer_installed_afresh_gets_its_place_back() {
        TestLab lab;
        TestService& agent = lab.add_agent("pc");
        lab.admin().call(api::ArrangeSeats{{{lab.machine("pc").id, Seat{}}}});
        agent.stop();
        std::filesystem::remove_all(agent.home().state_folder());
        agent.start();
        QVERIFY(lab.machine("pc").online && lab.machine("pc").seat);
    }

    void clones_become_machines_and_the_original_keeps_its_place_data() {
        QTest::addColumn<bool>("original_is_last");
        QTest::newRow("all at once") << false;
        QTest::newRow("one after another, and the original last") << true;
    }
    void clones_become_machines_and_the_original_keeps_its_place() {
        REQUIRE_NETWORK();
        QFETCH(const bool, original_is_last);
        NetworkedLab lab;
        TestService original = lab.prepare("agent", "pc");
        lab.start("a", original);
        const MachineId id = lab.machine_at("a").value().id;
        lab.admin().call(api::ArrangeSeats{{{id, Seat{"B12", 1, 2}}}});
        lab.admin().call(api::Assign{.machine = id, .pool = lab.admin().call(api::SavePool{"lab-a"}).id});
        original.stop();
        TestService second = clone(original, "agent", lab.home("b"));
        TestService third = clone(original, "agent", lab.home("c"));
        const std::pair<const char*, TestService*> pcs[] = {{"b", &second}, {"c", &third}, {"a", &original}};
        for (const auto& [host, agent] : pcs) {
            const auto there = lab.network.visit(host);
            original_is_last ? agent->start() : agent->launch();
        }
        const auto names = [&] { return std::set{lab.name_at("a"), lab.name_at("b"), lab.name_at("c")}; };
        QVERIFY2(eventually([&] {
                     return lab.name_at("a") == "pc" &&
                            names() == std::set<std::string>{"pc", "pc-2", "pc-3"};
                 }),
                 lab.hub.log().c_str());
        QCOMPARE(lab.machine_at("a")->seat.value().column, 2);
        QCOMPARE(lab.admin().call(api::GetLab{}).assignments.at(0).machine, lab.machine_at("a")->id);
        QVERIFY(!lab.machine_at("b")->seat);

        // The image is put on a disk again, and the hub has forgotten all but what it wrote down.
        const std::string name = lab.name_at("b");
        for (TestService* service : {&original, &second, &lab.hub}) {
            service->stop();
        }
        lab.hub.start();
        TestService again = clone(original, "agent", lab.home("b"));
        lab.start("b", again);
        QCOMPARE(lab.name_at("b"), name);
        QCOMPARE(lab.count_machines(), 3U);
    }

    void a_cloned_server_that_starts_before_the_hub_serves_as_itself() {
        REQUIRE_NETWORK();
        NetworkedLab lab;
        TestService original = lab.prepare("node", "gpu1");
        lab.start("gpu1", original);
        lab.hub.stop();
        TestService copy = clone(original, "node", lab.home("b"));
        lab.start("b", copy);
        lab.hub.start();
        QVERIFY2(eventually([&] { return lab.name_at("gpu1") == "gpu1" && lab.name_at("b") == "gpu1-2"; }),
                 lab.hub.log().c_str());
        const api::Lab records = lab.admin().call(api::GetLab{});
        QCOMPARE(records.devices.size(), 2U);
        for (const Device& device : records.devices) {
            lab.admin().call(api::Assign{.person = records.people.at(0).id, .device = device.id});
            VERIFY_RUNS(TestLab::warproom(lab.home("hub"), {"run", program_}));
        }
    }

    void a_machine_stays_itself_with_a_new_address_or_a_new_card() {
        REQUIRE_NETWORK();
        NetworkedLab lab;
        TestService node = lab.prepare("node", "gpu1");
        TestService agent = lab.prepare("agent", "pc");
        lab.start("gpu1", node);
        lab.start("a", agent);
        const api::Lab records = lab.admin().call(api::GetLab{});
        lab.admin().call(
            api::Assign{.machine = lab.machine_at("a").value().id, .device = records.devices.at(0).id});
        const Person student = lab.admin().call(api::AddPerson{"student1"});
        const std::string code = lab.admin().call(api::MakeSignInCode{student.id}).code;
        QVERIFY(TestLab::warproom(agent.home(), {"login", code}).status.succeeded());
        const auto run_at = [&](const std::string& host) {
            const auto there = lab.network.visit(host);
            return TestLab::warproom(agent.home(), {"run", program_});
        };

        lab.network.change_address("gpu1");
        lab.network.change_address("a");
        QVERIFY(eventually([&] { return lab.name_at("gpu1") == "gpu1" && lab.name_at("a") == "pc"; }));
        VERIFY_RUNS(run_at("a"));

        agent.stop();
        lab.start("b", agent);
        VERIFY_RUNS(run_at("b"));
        QCOMPARE(lab.count_machines(), 2U);
    }

    void a_cut_cable_leaves_one_true_record_data() {
        QTest::addColumn<QString>("host");
        QTest::newRow("the hub's") << "hub";
        QTest::newRow("the PC's") << "a";
    }
    void a_cut_cable_leaves_one_true_record() {
        if (qEnvironmentVariableIsEmpty("WARPROOM_TEST_FULL")) {
            QSKIP("It is long: set WARPROOM_TEST_FULL.");
        }
        REQUIRE_NETWORK();
        QFETCH(const QString, host);
        NetworkedLab lab;
        TestService node = lab.prepare("node", "gpu1");
        lab.start("gpu1", node);
        const api::Lab records = lab.admin().call(api::GetLab{});
        const Person student = lab.admin().call(api::AddPerson{"student1"});
        lab.admin().call(api::Assign{.person = student.id, .device = records.devices.at(0).id});
        const Home pc = lab.home("a");
        QVERIFY(TestLab::warproom(pc, {"login", lab.admin().call(api::MakeSignInCode{student.id}).code})
                    .status.succeeded());
        const auto there = lab.network.visit("a");
        WaitingRun run(command_in(pc, "warproom", {"run", program_}), lab.home("output").root().value());
        const std::vector<pid_t> workers = node.children();
        const auto runs = [&] {
            const auto at_hub = lab.network.visit("hub");
            return lab.admin().call(api::ListRuns{}).runs;
        };

        // Whoever is cut off from the node gives the run up. Only the hub is wrong to.
        lab.network.set_plugged(host.toStdString(), false);
        QVERIFY(eventually([&] { return runs().size() == 1; }));
        QCOMPARE(runs()[0].report->outcome, Outcome::lab_failure);
        QCOMPARE(run.finish(), host == "hub" ? 0 : 125);
        QVERIFY(eventually([&] { return std::ranges::none_of(workers, is_alive); }));
        lab.network.set_plugged(host.toStdString(), true);
        QVERIFY(eventually([&] {
            return TestLab::warproom(pc, {"usage"}).status.succeeded() && runs().size() == 1 &&
                   runs()[0].report->exit_code;
        }));
        QCOMPARE(runs()[0].report->outcome, host == "hub" ? Outcome::ok : Outcome::lab_failure);
    }

    void the_lab_comes_back_in_any_order() {
        TestLab lab;
        std::vector<TestService*> order{&lab.hub(), &lab.add_node("gpu1", {"--warm", "0"}),
                                        &lab.add_agent("pc")};
        const Home pc = order.back()->home();
        lab.add_person("student1", pc);
        lab.assign(lab.machine("pc"), "gpu1/cpu");
        // Each of the three is first, second and last once.
        for (int round = 0; round < 3; ++round) {
            std::ranges::for_each(order, &TestService::kill);
            std::ranges::for_each(order, &TestService::start);
            QVERIFY(eventually([&] { return TestLab::warproom(pc, {"run", program_}).status.succeeded(); }));
            QCOMPARE(lab.runs().back().machine, "pc");
            std::ranges::rotate(order, order.begin() + 1);
        }
        QCOMPARE(lab.admin().call(api::GetLab{}).machines.size(), 2U);
    }

    void a_wrong_clock_changes_nothing_data() {
        QTest::addColumn<QString>("machine");
        QTest::addColumn<int>("offset_s");
        for (const char* machine : {"pc", "gpu1", "hub"}) {
            QTest::addRow("%s, ten minutes fast", machine) << QString(machine) << 600;
            QTest::addRow("%s, ten minutes slow", machine) << QString(machine) << -600;
        }
    }
    void a_wrong_clock_changes_nothing() {
        if (!std::filesystem::exists(FAKETIME_LIBRARY)) {
            QSKIP("This needs libfaketime, which does not work beside a sanitizer.");
        }
        QFETCH(const QString, machine);
        QFETCH(const int, offset_s);
        TestLab lab;
        const Clock clock(lab.folder() / "clock", offset_s);
        TestService& node = lab.prepare_node("gpu1", {"--warm", "0"});
        TestService& agent = lab.prepare_agent("pc");
        TestService& wrong = machine == "pc" ? agent : machine == "gpu1" ? node : lab.hub();
        clock.give_to(wrong.command());
        lab.hub().stop();
        for (TestService* service : {&lab.hub(), &node, &agent}) {
            service->start();
        }
        const auto hub_is_ahead_by = [&] {
            return std::lround(
                       (lab.admin().call(api::WhoAmI{}).now - static_cast<double>(std::time(nullptr))) /
                       600) *
                   600;
        };
        QCOMPARE(hub_is_ahead_by(), machine == "hub" ? offset_s : 0);
        lab.add_person("student1", agent.home());
        lab.assign(lab.machine("pc"), "gpu1/cpu");
        Command run = command_in(agent.home(), "warproom", {"run", program_});
        if (machine == "pc") {
            clock.give_to(run);
        }
        VERIFY_RUNS(run_and_capture(run, "", test_patience));

        // The clock jumps by twenty minutes under one run, and just before another.
        WaitingRun under_way(run, lab.folder() / "output");
        clock.set(-offset_s);
        VERIFY_RUNS(run_and_capture(run, "", test_patience));
        QCOMPARE(hub_is_ahead_by(), machine == "hub" ? -offset_s : 0);
        QCOMPARE(under_way.finish(), 0);

        const std::vector<Run> runs = lab.runs();
        QCOMPARE(runs.size(), 3U);
        for (const Run& recorded : runs) {
            QCOMPARE(recorded.report->outcome, Outcome::ok);
            QCOMPARE(recorded.machine, "pc");
            QVERIFY(recorded.report->wall_s > 0 && recorded.report->wall_s < 300);
            QVERIFY(machine == "hub" ||
                    std::abs(recorded.started - static_cast<double>(std::time(nullptr))) < 300);
        }
        QVERIFY(!mentions(lab.hub().log(), "offline"));
    }
};

QTEST_APPLESS_MAIN(MachinesTest)
#include "machines_test.moc"

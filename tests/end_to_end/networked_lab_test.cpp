// A whole lab on a network of its own: an instructor's desk, the hub, a GPU server and two lab PCs.

#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/end_to_end/test_network.hpp"
#include "tests/support/test_lab.hpp"

#include <QTemporaryDir>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;
using namespace std::chrono_literals;

#define VERIFY_SAYS(words, part) QVERIFY2(text(words).contains(part), (words).c_str())

namespace {

constexpr const char* endless = R"(#include <cstdio>
#include <unistd.h>
__global__ void nothing() {}
int main() {
    for (int round = 0;; ++round) {
        nothing<<<1, 1>>>();
        if (const cudaError_t status = cudaDeviceSynchronize(); status != cudaSuccess) {
            std::printf("the program saw %s\n", cudaGetErrorName(status));
            return 3;
        }
        if (round == 0) { std::printf("under way\n"); std::fflush(stdout); }
        usleep(20000);
    }
})";

std::string example() {
    return shared_data_folder() / "examples/vector-add.cu";
}

} // namespace

class NetworkedLabTest : public QObject {
    Q_OBJECT

    Path folder() const { return folder_.path().toStdString(); }
    Home home(const std::string& host) const { return Home(folder() / host); }
    HubClient admin() const {
        const SignIn own = read_sign_in(home("hub")).value();
        return {{network_->address("hub"), own.hub.port, own.hub.fingerprint}, own.token};
    }

    void start(const std::string& host, const std::string& kind, std::vector<std::string> arguments) {
        const auto there = network_->visit(host);
        TestService& service =
            services_.insert_or_assign(host, TestService(kind, home(host), std::move(arguments)))
                .first->second;
        service.start();
    }

    void restart_hub(std::vector<std::string> arguments = {}) {
        services_.at("hub").stop();
        start("hub", "hub", std::move(arguments));
        eventually([&] { return admin().call(api::GetLab{}).devices.at(0).online; });
    }

    void sign_in(const std::string& host, const std::string& login, Role role) {
        const Person person = admin().call(api::AddPerson{login, login, role});
        const std::string code = admin().call(api::MakeSignInCode{person.id}).code;
        const Captured result = warproom_on(host, {"login", code});
        QVERIFY2(result.status.succeeded(), result.errors.c_str());
    }

    Captured warproom_on(const std::string& host, std::vector<std::string> arguments) const {
        const auto there = network_->visit(host);
        return TestLab::warproom(home(host), std::move(arguments));
    }

    /// What `warproom run` on pc-1 would be given.
    Admission ask_for_ticket() const {
        const auto there = network_->visit("pc-1");
        const LabAccess access = LabAccess::open(home("pc-1"));
        return access.client().call(api::StartRun{.program = "knock", .voucher = access.voucher()});
    }

    /// The node's reason for refusing, or "admitted".
    std::string knock(const Admission& admission) const {
        const auto there = network_->visit("pc-1");
        const Socket node = Socket::connect_tcp(admission.host, admission.port, test_patience);
        node.send(Knock{.ticket = admission.ticket});
        const auto reply = node.receive<KnockReply>(test_patience);
        const auto* refusal = std::get_if<Refusal>(&reply);
        return refusal != nullptr ? refusal->reason : "admitted";
    }

    std::optional<Run> record_of(const std::string& program, const std::string& person) const {
        std::optional<Run> newest;
        for (const Run& run : admin().call(api::ListRuns{}).runs) {
            if (run.program == program && run.person == person) {
                newest = run;
            }
        }
        return newest;
    }

    void run_example_and_find_its_record(const std::string& pc, const std::string& person) {
        const Captured result = warproom_on(pc, {"run", example()});
        QVERIFY2(result.status.succeeded(), result.errors.c_str());
        VERIFY_SAYS(result.output, "PASSED");
        const Run run = record_of("vector-add.cu", person).value();
        QCOMPARE(text(run.machine.value()), text(pc));
        QCOMPARE(text(run.device.value()), "gpu1/cpu");
        QVERIFY(run.report->outcome == Outcome::ok);
        QCOMPARE(run.report->bytes_in.value(), 8'000'000);
        AWAIT(driver_->pc_cell(text(pc), PcModel::seated) == text(person));
    }

    QTemporaryDir folder_;
    std::optional<TestNetwork> network_;
    std::optional<TestNetwork::Visit> at_desk_; ///< where the test is, but for its visits
    std::map<std::string, TestService> services_;
    std::optional<WindowDriver> driver_;

private slots:
    void initTestCase() {
        if (const std::string obstacle = TestNetwork::obstacle(); !obstacle.empty()) {
            QSKIP(("This needs the right to make network namespaces. " + obstacle).c_str());
        }
        network_.emplace(std::vector<std::string>{"desk", "hub", "gpu1", "pc-1", "pc-2"});
        at_desk_.emplace(network_->visit("desk"));

        start("hub", "hub", {});
        const auto join_code = [&](MachineKind kind) { return admin().call(api::MakeJoinCode{kind}).code; };
        start("gpu1", "node",
              {"--join", join_code(MachineKind::server), "--name", "gpu1", "--device", "cpu"});
        for (const char* pc : {"pc-1", "pc-2"}) {
            start(pc, "agent", {"--join", join_code(MachineKind::pc), "--name", pc});
        }
        admin().call(api::SavePool{"lab-a", {admin().call(api::GetLab{}).devices.at(0).id}});
        sign_in("desk", "instructor1", Role::instructor);
        sign_in("pc-1", "student1", Role::student);
        sign_in("pc-2", "student2", Role::student);
        TestLab::client(home("desk"))
            .call(api::ImportRoster{"CUDA", {{.login = "student1"}, {.login = "student2"}}});

        driver_.emplace(home("desk"));
        driver_->click("go_lab");
    }

    void cleanup() {
        if (QTest::currentTestFailed()) {
            for (const auto& [host, service] : services_) {
                qInfo("== %s\n%s", host.c_str(), service.log().c_str());
            }
        }
    }

    void cleanupTestCase() {
        driver_.reset();
        services_.clear();
        at_desk_.reset();
    }

    void each_machine_has_an_address_of_its_own() {
        const std::vector<Machine> machines = admin().call(api::GetLab{}).machines;
        QCOMPARE(machines.size(), 3);
        for (const Machine& machine : machines) {
            QCOMPARE(text(machine.address), text(network_->address(machine.name)));
        }
    }

    void a_device_dropped_on_a_pc_takes_its_next_run() {
        driver_->drop_on_pc("gpu1/cpu", "pc-1");
        AWAIT(driver_->pc_cell("pc-1", PcModel::assigned) == "gpu1/cpu");
        run_example_and_find_its_record("pc-1", "student1");
    }

    void an_unassigned_pc_is_refused() {
        const Captured result = warproom_on("pc-2", {"run", example()});
        QCOMPARE(result.status.shell_status(), 125);
        QCOMPARE(text(result.output), "");
        VERIFY_SAYS(result.errors, "pc-2");
        VERIFY_SAYS(result.errors, "assign");
    }

    void a_pool_chosen_from_the_menu_takes_its_next_run() {
        driver_->choose_for_pc("pc-2", "Pool lab-a");
        AWAIT(driver_->pc_cell("pc-2", PcModel::assigned) == "Pool lab-a");
        run_example_and_find_its_record("pc-2", "student2");
    }

    void a_forged_ticket_is_refused() {
        const Admission real = ask_for_ticket();
        Admission forged = real;
        const Timestamp now = admin().call(api::WhoAmI{}).now;
        forged.ticket = seal_ticket({real.run, PersonId{1}, "cpu", now + 60}, SecretKey{});
        const std::string reason = knock(forged);
        VERIFY_SAYS(reason, "forged");
        QCOMPARE(text(knock(real)), "admitted");
    }

    void an_expired_ticket_is_refused() {
        restart_hub({"--ticket-seconds", "1"});
        const Admission admission = ask_for_ticket();
        QTest::qWait(3000);
        const std::string reason = knock(admission);
        restart_hub();
        VERIFY_SAYS(reason, "expired");
    }

    void a_hub_with_the_wrong_certificate_is_refused() {
        services_.at("hub").stop();
        TestService stranger("hub", home("another-hub"), {});
        {
            const auto there = network_->visit("hub");
            stranger.start(); // on the same address and port
        }
        const Captured result = warproom_on("pc-1", {"run", example()});
        const bool window_says_so =
            WindowDriver::eventually([&] { return driver_->words("away").contains("certificate"); });
        stranger.stop();
        restart_hub();

        QCOMPARE(result.status.shell_status(), 125);
        VERIFY_SAYS(result.errors, "certificate");
        QVERIFY(window_says_so);
        AWAIT(driver_->visible("away") == nullptr);
    }

    void a_cut_link_gives_the_program_an_error() {
        const Path source = folder() / "endless.cu";
        const Path log = folder() / "endless.log";
        write_file(source, endless);
        Command command = command_in(home("pc-1"), "warproom", {"run", source});
        command.output = Redirect::file(log);
        command.errors_join_output = true;
        Process program = [&] {
            const auto there = network_->visit("pc-1");
            return Process(command);
        }();
        AWAIT(text(read_file(log).value_or("")).contains("under way"));
        AWAIT(driver_->pc_cell("pc-1", PcModel::state) == "Running");

        network_->set_plugged("gpu1", false);
        const std::optional<ExitStatus> status = program.wait_for(test_patience);
        network_->set_plugged("gpu1", true);
        const std::string said = read_file(log).value();
        QVERIFY2(status.has_value(), said.c_str());
        QCOMPARE(status->shell_status(), 125);
        VERIFY_SAYS(said, "the program saw cudaError");
        VERIFY_SAYS(said, "gpu1/cpu");
        QVERIFY(record_of("endless.cu", "student1").value().report->outcome == Outcome::lab_failure);

        AWAIT(admin().call(api::GetLab{}).devices.at(0).online);
        run_example_and_find_its_record("pc-1", "student1");
    }
};

QTEST_MAIN(NetworkedLabTest)
#include "networked_lab_test.moc"

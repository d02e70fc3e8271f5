#include "expectations.hpp"

#include "core/home/settings.hpp"

#include <QTemporaryDir>

#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

/// The living processes of a home's embedded lab, by the names of their programs.
std::multimap<std::string, pid_t> processes_of(const Home& home) {
    const std::string mark = "WARPROOM_HOME=" + home.embedded_lab().root()->string() + '\0';
    std::multimap<std::string, pid_t> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        try {
            const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
            if (id > 0 && mentions(read_file(entry.path() / "environ").value_or(""), mark)) {
                found.emplace(read_symlink(entry.path() / "exe").filename(), id);
            }
        } catch (const std::exception&) {
            continue; // it has ended, or is someone else's
        }
    }
    return found;
}

Captured warproom_in(const Home& home, std::vector<std::string> arguments) {
    return TestLab::warproom(home, std::move(arguments));
}

QJsonValue status_of(const Home& home) {
    return json_of(warproom_in(home, {"status", "--json"}));
}

} // namespace

class EmbeddedLabTest : public QObject {
    Q_OBJECT

    Home home(const std::string& name = "home") const {
        return Home(Path(folder_->path().toStdString()) / name);
    }

    std::optional<QTemporaryDir> folder_;

private slots:
    void init() { folder_.emplace(); }
    void cleanup() { warproom_in(home(), {"stop"}); }

    void starts_once_for_racing_commands_and_stops() {
        std::vector<Process> racing;
        for (int count = 0; count < 5; ++count) {
            Command command = command_in(home(), "warproom", {"usage", "--json"});
            command.output = Redirect::pipe();
            racing.emplace_back(command);
        }
        for (Process& process : racing) {
            QCOMPARE(read_line(process), "{\"runs\": []}");
            QCOMPARE(read_line(process), ""); // the end of the pipe: the lab does not hold it open
            QCOMPARE(process.wait().code, 0);
        }
        const auto running = processes_of(home());
        for (const char* program : {"warproom", "warproom-hub", "warproom-node", "warproom-agent"}) {
            QCOMPARE(running.count(program), 1);
        }
        const QJsonValue status = status_of(home());
        QCOMPARE(status["embedded"], true);
        QVERIFY(status["target"].isString());
        const QJsonValue pool = json_of(warproom_in(home(), {"pool", "--json"}))["pools"][0];
        QVERIFY(pool["kernel_s"].isNull() && pool["runs_per_person"] == pool["runs_at_once"]);
        QVERIFY(pool["memory_bytes"].toDouble() >= status["devices"][0]["memory_bytes"].toDouble());

        QCOMPARE(json_of(warproom_in(home(), {"stop", "--json"}))["stopped"], true);
        QCOMPARE(processes_of(home()).size(), 0);
        QCOMPARE(json_of(warproom_in(home(), {"stop", "--json"}))["stopped"], false);
    }

    void keeps_two_homes_apart() {
        const Home other = home("with a space/" + std::string(200, 'x'));
        EXPECT_EXIT(warproom_in(other, {"run", "/bin/true"}), 0, "starting the embedded lab");
        QVERIFY(status_of(home())["hub"] != status_of(other)["hub"]);
        QCOMPARE(json_of(warproom_in(home(), {"usage", "--json"}))["runs"].toArray().size(), 0);
        EXPECT_EXIT(warproom_in(home(), {"stop"}), 0, "");
        const Captured usage = warproom_in(other, {"usage", "--json"});
        QCOMPARE(usage.errors, "");
        QCOMPARE(json_of(usage)["runs"].toArray().size(), 1);

        remove_all(*other.root());
        QVERIFY(eventually([&] { return processes_of(other).empty(); }));
    }

    void recovers_from_being_killed() {
        EXPECT_EXIT(warproom_in(home(), {"run", "/bin/true"}), 0, "");
        for (const char* program : {"warproom-hub", "warproom-node", "warproom"}) {
            const pid_t victim = processes_of(home()).find(program)->second;
            ::kill(victim, SIGKILL);
            // The supervisor replaces a service; the next command replaces the supervisor.
            const std::size_t replacements = program == std::string_view("warproom") ? 0 : 1;
            QVERIFY(eventually(
                [&] { return !is_alive(victim) && processes_of(home()).count(program) == replacements; }));
            EXPECT_EXIT(warproom_in(home(), {"run", "/bin/true"}), 0, "");
        }
        QCOMPARE(json_of(warproom_in(home(), {"usage", "--json"}))["runs"].toArray().size(), 4);
        QCOMPARE(processes_of(home()).count("warproom-hub"), 1);
    }

    void moves_when_its_port_is_taken() {
        const QJsonValue before = status_of(home());
        EXPECT_EXIT(warproom_in(home(), {"stop"}), 0, "");

        const Descriptor squatter(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        const int on = 1;
        ::setsockopt(squatter.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        const sockaddr_in address{
            AF_INET, htons(read_sign_in(home().embedded_lab())->hub.port), {htonl(INADDR_LOOPBACK)}};
        QCOMPARE(::bind(squatter.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
        QCOMPARE(::listen(squatter.get(), 1), 0);

        const QJsonValue after = status_of(home());
        QVERIFY(after["target"].isString() && after["hub"] != before["hub"]);
        QCOMPARE(after["machines"].toArray().size(), 2);
    }

    void ends_when_idle_but_not_under_a_shell() {
        Command command = command_in(home(), "warproom", {"shell", "-c", "echo open; cat"});
        command.environment["WARPROOM_IDLE_SECONDS"] = "1";
        command.input = Redirect::pipe();
        command.output = Redirect::pipe();
        Process shell(command);
        QCOMPARE(read_line(shell), "open");
        QVERIFY(!shell.wait_for(3s));
        QCOMPARE(processes_of(home()).count("warproom-hub"), 1);
        shell.input() = {};
        QCOMPARE(shell.wait().code, 0);
        QVERIFY(eventually([&] { return processes_of(home()).empty(); }));
    }

    void says_why_it_cannot_start() {
        const Path database = home().embedded_lab().service_folder("hub") / "hub.sqlite";
        write_file(database, std::string(4096, 'x'));
        const Captured result = warproom_in(home(), {"status"});
        EXPECT_EXIT(result, 1, "hub.sqlite");
        QVERIFY(mentions(result.errors, "lab.log"));
        QCOMPARE(read_file(database), std::string(4096, 'x'));
    }
};

QTEST_APPLESS_MAIN(EmbeddedLabTest)
#include "embedded_lab_test.moc"

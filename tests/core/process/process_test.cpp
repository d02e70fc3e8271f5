#include "core/failure/failure.hpp"
#include "core/process/capture.hpp"

#include <QTest>

#include <csignal>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

Command shell(const std::string& script) {
    return {.program = "sh", .arguments = {"-c", script}};
}

std::string read_to_end(const Descriptor& pipe) {
    std::string text;
    for (char letter = 0; ::read(pipe.get(), &letter, 1) == 1;) {
        text += letter;
    }
    return text;
}

} // namespace

class ProcessTest : public QObject {
    Q_OBJECT

private slots:
    void passes_on_the_exit_code_or_signal() {
        QCOMPARE(Process(shell("exit 7")).wait().shell_status(), 7);
        const ExitStatus killed = Process(shell("kill -9 $$")).wait();
        QVERIFY(!killed.code);
        QCOMPARE(killed.shell_status(), 137);
    }

    void names_a_program_that_cannot_start() {
        for (const std::string name : {"no-such-program", "/no/such/program", "/etc/passwd"}) {
            try {
                Process({.program = name}).wait();
                QFAIL("It started.");
            } catch (const Failure& failure) {
                QVERIFY(std::string(failure.what()).find(name) != std::string::npos);
            }
        }
    }

    void changes_environment_and_folder() {
        qputenv("REMOVED", "here");
        qputenv("REPLACED", "old");
        Command command = shell("echo \"${REMOVED-gone} $REPLACED $(pwd)\"");
        command.environment = {{"REMOVED", std::nullopt}, {"REPLACED", "new"}};
        command.folder = "/";
        QCOMPARE(run_and_capture(command).output, "gone new /\n");
    }

    void passes_a_descriptor_as_number_3() {
        Process reader({.program = "cat", .input = Redirect::pipe(), .output = Redirect::pipe()});
        Command command = shell("echo three >&3");
        command.descriptor_3 = reader.input().get();
        command.grouping = Grouping::own_session;
        QVERIFY(Process(command).wait().succeeded());
        reader.input() = {};
        QCOMPARE(read_to_end(reader.output()), "three\n");
    }

    void captures_more_than_a_pipe_holds() {
        const std::string input(1 << 20, 'x');
        const Captured captured = run_and_capture(shell("head -c 300000 /dev/zero >&2; cat"), input);
        QCOMPARE(captured.errors.size(), 300000U);
        QVERIFY(captured.output == input);
    }

    void capture_ends_at_its_limit() {
        const Captured captured = run_and_capture({.program = "sleep", .arguments = {"600"}}, {}, 50ms);
        QVERIFY(captured.timed_out);
        QCOMPARE(captured.status.signal, SIGKILL);
    }

    void capture_does_not_wait_for_a_grandchild() {
        const Captured captured = run_and_capture(shell("sleep 600 & echo $!"));
        QCOMPARE(::kill(std::stoi(captured.output), SIGKILL), 0);
    }

    void stop_reaches_the_whole_group() {
        Command command = shell("sleep 600 & echo; wait");
        command.output = Redirect::pipe();
        command.grouping = Grouping::own_group;
        Process process(command);
        char started = 0;
        QCOMPARE(::read(process.output().get(), &started, 1), 1);
        QVERIFY(!process.wait_for(10ms));
        QCOMPARE(process.stop(30s).signal, SIGTERM);
        QCOMPARE(read_to_end(process.output()), "");
    }

    void dies_with_the_thread_that_started_it() {
        std::optional<Process> process;
        std::thread([&] {
            process.emplace(
                Command{.program = "sleep", .arguments = {"600"}, .parent_death_signal = SIGKILL});
        }).join();
        QCOMPARE(process->wait().signal, SIGKILL);
    }
};

QTEST_APPLESS_MAIN(ProcessTest)
#include "process_test.moc"

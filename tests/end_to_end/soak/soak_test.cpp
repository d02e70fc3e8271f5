// Thirty students run programs for WARPROOM_SOAK_MINUTES (20), while programs, launchers, workers, the node
// and the hub are killed at random. WARPROOM_SOAK_SEED changes the draws.

#include "core/home/installation.hpp"
#include "core/protocol/names.hpp"
#include "footprint.hpp"
#include "tests/support/test_lab.hpp"

#include <QTest>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

constexpr int class_size = 30;

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double setting(const char* variable, double usual) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stod(text) : usual;
}

/// One `warproom run`, as the test saw it. Its program's name is its own, and so finds its record.
struct Launch {
    std::string name;
    bool was_killed = false;
    bool met_outage = false;
    int status = -1;
    std::string printed;

    bool had_worker() const { return mentions(printed, " is running\n"); }
    bool got_result() const { return mentions(printed, "cudaSuccess, result 2"); }
};

struct Student {
    Home home;
    std::optional<Process> launcher;
    std::size_t launch = 0;
    double next_step = 0; ///< when it starts a run, or lets its run finish

    Path output() const { return *home.root() / "output"; }
};

class Soak {
public:
    explicit Soak(unsigned seed) : node(lab.add_node("gpu1", {"--keep-seconds", "10"})), random_(seed) {
        const Captured compiled = run_and_capture({.program = installed_program("warproom-cpu-compiler"),
                                                   .arguments = {FAULT_PROGRAM, "-o", program_}});
        if (!compiled.status.succeeded()) {
            throw Failure(Cause::internal, compiled.errors);
        }
        // Few enough slots that runs often queue.
        const Pool pool = lab.admin().call(
            api::SavePool{"class", {lab.device("gpu1/cpu").id}, PoolRules{.runs_at_once = 4}});
        for (int number = 1; number <= class_size; ++number) {
            const std::string login = "student" + std::to_string(number);
            students_.push_back({lab.home(login)});
            lab.admin().call(
                api::Assign{.person = lab.add_person(login, lab.home(login)).id, .pool = pool.id});
        }
    }

    /// Every student also runs once after the last kill, which delivers the records that their home has kept.
    void play(double seconds, const std::vector<std::string>& victims) {
        for (Student& student : students_) {
            student.next_step = now() + between(0, 15);
        }
        const double end = now() + seconds;
        kill(victims.front());
        for (double next_kill = now(); now() < end; step(true)) {
            if (now() > next_kill) {
                kill(victims.at(random_() % victims.size()));
                next_kill = now() + between(1, 5);
            }
        }
        finish_runs();
        for (Student& student : students_) {
            start(student);
        }
        finish_runs();
    }

    /// Whether the hub has no open run, and the only processes are the hub, the node and its warm worker.
    bool comes_to_rest() {
        const std::size_t expected = TestLab::uses_sandbox() ? 4 : 3;
        const auto is_at_rest = [&] {
            std::this_thread::sleep_for(1s);
            reap_orphans();
            const api::Lab seen = lab.admin().call(api::GetLab{});
            return seen.running.empty() && seen.queue.empty() &&
                   descendants_of(::getpid()).size() == expected;
        };
        // A run that was killed on its way to the node is open until its ticket has expired.
        return eventually(is_at_rest, 60s + test_patience);
    }

    std::multimap<std::string, RunReport> records() {
        std::multimap<std::string, RunReport> all;
        for (api::ListRuns request;;) {
            const api::Runs page = lab.admin().call(request);
            for (const Run& run : page.runs) {
                all.emplace(run.program, run.report.value());
            }
            request.before = page.next;
            if (!page.next) {
                return all;
            }
        }
    }

    TestLab lab;
    TestService& node;
    std::vector<Launch> launches;
    std::map<std::string, int> kills;

private:
    double between(double least, double most) { return std::uniform_real_distribution(least, most)(random_); }

    void start(Student& student) {
        student.launch = launches.size();
        launches.push_back(
            {.name = "run" + std::to_string(student.launch), .met_outage = now() < calm_from_});
        const Path program = lab.folder() / launches.back().name;
        create_hard_link(program_, program);
        remove(student.output());
        Command command = command_in(student.home, "warproom", {"run", program});
        command.input = Redirect::pipe();
        command.output = Redirect::file(student.output());
        command.errors_join_output = true;
        student.launcher.emplace(command);
        student.next_step = now() + between(0, 3);
    }

    void step(bool starts_runs) {
        std::this_thread::sleep_for(100ms);
        for (Student& student : students_) {
            if (!student.launcher) {
                if (starts_runs && now() > student.next_step) {
                    start(student);
                }
            } else if (const auto status = student.launcher->wait_for(0ms)) {
                Launch& launch = launches.at(student.launch);
                launch.status = status->shell_status();
                launch.printed = read_file(student.output()).value_or("");
                remove(lab.folder() / launch.name);
                student.launcher.reset();
                student.next_step = now() + between(3, 12);
            } else if (now() > student.next_step) {
                student.launcher->input() = {};
            }
        }
    }

    void finish_runs() {
        const auto is_running = [](const Student& student) { return student.launcher.has_value(); };
        const auto have_ended = [&] {
            step(false);
            return std::ranges::none_of(students_, is_running);
        };
        if (!eventually(have_ended, 3 * test_patience)) {
            const Student& stuck = *std::ranges::find_if(students_, is_running);
            throw Failure(Cause::internal,
                          "A run hangs. It printed: " + read_file(stuck.output()).value_or(""));
        }
    }

    void kill(const std::string& victim) {
        const bool has_hit = victim == "hub"      ? restart(lab.hub())
                             : victim == "node"   ? restart(node)
                             : victim == "worker" ? kill_one_of(node.children())
                                                  : kill_in_run(victim == "launcher");
        kills[victim] += has_hit ? 1 : 0;
        reap_orphans();
    }

    bool kill_one_of(const std::vector<pid_t>& processes) {
        return !processes.empty() && ::kill(processes.at(random_() % processes.size()), SIGKILL) == 0;
    }

    bool kill_in_run(bool hits_launcher) {
        const std::size_t first = random_();
        for (std::size_t offset = 0; offset < students_.size(); ++offset) {
            if (Student& student = students_.at((first + offset) % students_.size()); student.launcher) {
                launches.at(student.launch).was_killed = true;
                const pid_t launcher = student.launcher->id();
                return kill_one_of(hits_launcher ? std::vector{launcher} : children_of(launcher));
            }
        }
        return false;
    }

    bool restart(TestService& service) {
        service.kill();
        for (const double back = now() + between(0, 4); now() < back;) {
            note_outage();
            step(true);
        }
        if (&service == &node) {
            kill_node_as_sandbox_starts();
        }
        service.start();
        note_outage();
        return true;
    }

    void kill_node_as_sandbox_starts() {
        for (int tries = 0; tries < 5; ++tries) {
            node.launch();
            for (const double limit = now() + 10; now() < limit && !mentions(node.log(), "ready: ");) {
                std::this_thread::sleep_for(200us);
            }
            std::this_thread::sleep_for(between(0, 8) * 1ms);
            node.kill();
        }
    }

    void note_outage() {
        calm_from_ = now() + 3 * api::heartbeat_seconds;
        for (const Student& student : students_) {
            if (student.launcher) {
                launches.at(student.launch).met_outage = true;
            }
        }
    }

    void reap_orphans() {
        for (const pid_t child : children_of(::getpid())) {
            const auto is_its = [child](const Student& one) {
                return one.launcher && one.launcher->id() == child;
            };
            if (child != lab.hub().process().id() && child != node.process().id() &&
                std::ranges::none_of(students_, is_its)) {
                ::waitpid(child, nullptr, WNOHANG);
            }
        }
    }

    std::mt19937 random_;
    Path program_ = lab.folder() / "program";
    std::vector<Student> students_;
    double calm_from_ = 0;
};

std::string list_leftovers(TestLab& lab) {
    std::string names = "Processes:";
    for (const pid_t process : descendants_of(::getpid())) {
        names += " " + name_of(process) + "(" + std::to_string(process) + ")";
    }
    const api::Lab seen = lab.admin().call(api::GetLab{});
    names += ". Queued: " + std::to_string(seen.queue.size()) + ". Running:";
    for (const Run& run : seen.running) {
        names += " " + std::to_string(number(run.id));
    }
    return names + "\n" + lab.logs();
}

/// What is wrong with the hub's records of this launch; empty if nothing.
std::string fault_in(const Launch& launch, const std::multimap<std::string, RunReport>& records) {
    const std::size_t count = records.count(launch.name);
    if (count > 1) {
        return "it is recorded twice";
    }
    if (count == 0) {
        const bool was_turned_away = launch.met_outage && launch.status != 0 && !launch.printed.empty();
        return launch.had_worker() || !(launch.was_killed || was_turned_away) ? "it is not recorded" : "";
    }
    const RunReport& report = records.find(launch.name)->second;
    // A killed launcher's program may print after the test has looked.
    if (report.outcome == Outcome::ok && !launch.got_result() && !launch.was_killed) {
        return "it is recorded as ok, without its result";
    }
    const bool blames_program = report.outcome != Outcome::ok && report.outcome != Outcome::lab_failure;
    if (blames_program && !launch.was_killed) {
        return "it is recorded as " + to_string(report.outcome) + " (" + report.detail + ")";
    }
    return {};
}

} // namespace

class SoakTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        // So that whatever a killed process leaves behind is still counted.
        QCOMPARE(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    }

    // A kill would hide a leak. So the hub is spared for two rounds, while the node is killed, and then the
    // node for two, while the hub is. The first of the two warms it up, and over the second it must be flat.
    void a_class_under_random_kills_leaves_nothing_behind() {
        const double began = now();
        const double seconds = 60 * setting("WARPROOM_SOAK_MINUTES", 20);
        Soak soak(static_cast<unsigned>(setting("WARPROOM_SOAK_SEED", 1)));
        const auto play = [&](double share, std::vector<std::string> victims) {
            for (int weight = 0; weight < 2; ++weight) {
                victims.insert(victims.end(), {"program", "launcher", "worker"});
            }
            soak.play(share * seconds, victims);
            return soak.comes_to_rest();
        };
        QVERIFY2(play(0.1, {"hub", "node"}), list_leftovers(soak.lab).c_str());
        for (const bool spares_hub : {true, false}) {
            const std::string killed = spares_hub ? "node" : "hub";
            const pid_t spared = (spares_hub ? soak.lab.hub() : soak.node).process().id();
            QVERIFY2(play(0.1, {killed}), list_leftovers(soak.lab).c_str());
            const Footprint before = footprint_of(spared);
            const std::size_t launched = soak.launches.size();
            QVERIFY2(play(0.35, {killed}), list_leftovers(soak.lab).c_str());
            Footprint after;
            eventually([&] { return (after = footprint_of(spared)).descriptors <= before.descriptors; });
            qInfo("%s, over %zu runs: %ld to %ld KiB, %ld to %ld descriptors, %ld to %ld threads",
                  spares_hub ? "hub" : "node", soak.launches.size() - launched, before.memory_kib,
                  after.memory_kib, before.descriptors, after.descriptors, before.threads, after.threads);
            QCOMPARE_LE(after.descriptors, before.descriptors);
            QCOMPARE_LE(after.threads, before.threads);
            // The hub's SQLite may fill a cache of 2000 KiB.
            QCOMPARE_LE(after.memory_kib, before.memory_kib + (spares_hub ? 2500 : 500));
        }
        QVERIFY(soak.node.stop().succeeded());
        account_for_runs(soak);
        QVERIFY(soak.lab.hub().stop().succeeded());
        qInfo("%.0f s, at %.2f of a core", now() - began, processor_seconds() / (now() - began));
    }

private:
    static void account_for_runs(Soak& soak) {
        const auto records = soak.records();
        std::map<std::string, int> counts;
        std::string faults;
        int undisturbed_failures = 0;
        for (const Launch& launch : soak.launches) {
            const auto record = records.find(launch.name);
            const bool is_ok = record != records.end() && record->second.outcome == Outcome::ok;
            ++counts[record != records.end() ? to_string(record->second.outcome)
                                             : "refused or killed before a run"];
            undisturbed_failures += !launch.was_killed && !launch.met_outage && !is_ok ? 1 : 0;
            if (const std::string fault = fault_in(launch, records); !fault.empty()) {
                faults += launch.name + " exited " + std::to_string(launch.status) + ", and " + fault +
                          ". It printed: " + launch.printed + "\n";
            }
        }
        qInfo("%zu launches, %zu records", soak.launches.size(), records.size());
        for (const auto& [outcome, count] : counts) {
            qInfo("%s: %d", outcome.c_str(), count);
        }
        for (const auto& [victim, count] : soak.kills) {
            qInfo("kills of the %s: %d", victim.c_str(), count);
        }
        QVERIFY2(faults.empty(), faults.c_str());
        // A worker's death costs one run at most.
        QCOMPARE_LE(undisturbed_failures, soak.kills["worker"]);
    }
};

int main(int argc, char** argv) {
    // Qt Test would end a function after five minutes.
    qputenv("QTEST_FUNCTION_TIMEOUT", "86400000");
    SoakTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "soak_test.moc"

#include "../../server/hub/played_machines.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace warproom;

class PlanCommandTest : public QObject {
    Q_OBJECT

    Captured plan(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), "plan");
        return TestLab::warproom(lab_.admin_home(), arguments);
    }

    QJsonValue plan_json(std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        return QJsonDocument::fromJson(plan(arguments).output.c_str()).object();
    }

    std::string script(const std::string& content) {
        write_file(lab_.folder() / "script.csv", content);
        return lab_.folder() / "script.csv";
    }

    TestLab lab_;

private slots:
    void answers_for_a_model_and_says_what_it_assumed() {
        const Captured run = plan({"--lesson", "5min", "--pc-gpu-price", "450", "--server-gpu-price=6000"});
        QVERIFY2(mentions(run.output, "pauses of 1 min") && mentions(run.output, "under 5%: 1\n") &&
                     mentions(run.output, "saves 7500.00"),
                 (run.output + run.errors).c_str());
        const QJsonValue heavy = plan_json({"--lesson", "5min", "--copied", "1GiB"});
        QVERIFY(heavy["fewest_gpus"].isNull() && heavy["saving"].isNull());
        QVERIFY(heavy["least_slowdown"].toDouble() > 1);
    }

    void replays_a_script() {
        // Sharing a GPU, they end after 2 and 4 s. With two, they take their 1 and 3.
        const QJsonValue result =
            plan_json({"--script", script("Student;pause_s;local_s;forwarded_s;GPU_s\r\n"
                                          "a;0,5;1;1;1\r\nb;0,5;3;3;3\r\n")});
        QCOMPARE(result["forecasts"][0]["mean_run_s"], 3);
        QCOMPARE(result["fewest_gpus"], 2);

        const std::string header = "student,pause_s,local_s,forwarded_s,gpu_s\n";
        for (const auto& [content, complaint] :
             {std::pair<std::string, std::string>(header + "a,0,1,soon,1\n", "Row 2 has 'soon'"),
              {header + "a,0,1,1,2\n", "parts"},
              {header, "no row"},
              {"student,pause_s,local_s,gpu_s\na,0,1,1\n", "no column 'forwarded_s'"}}) {
            const Captured run = plan({"--script", script(content)});
            QCOMPARE(run.status.code, 1);
            QVERIFY2(mentions(run.errors, complaint), run.errors.c_str());
        }
    }

    void replays_recorded_use_for_a_larger_class() {
        QVERIFY(mentions(plan({"--recorded"}).errors, "No run that you can see"));
        PlayedMachine north(lab_, MachineKind::server, "north");
        for (const char* login : {"student1", "student2"}) {
            lab_.assign(lab_.add_person(login, lab_.home(login)), "north/gpu0");
            north.beat();
            HubClient person = TestLab::client(lab_.home(login));
            const RunId id = person.call(api::QueueRun{.key = login, .program = "scan.cu", .age_s = 60}).run;
            person.call(api::ReportRun{id, {.wall_s = 10, .queue_s = 1, .forwarding_s = 0.21, .gpu_s = 0}});
        }
        const QJsonValue recorded = plan_json({"--recorded"});
        QCOMPARE(recorded["students"], 2);
        QCOMPARE(recorded["forecasts"][0]["mean_run_s"], 9);
        QCOMPARE(plan_json({"--recorded", "--students", "40"})["runs"], 40);
    }

    void refuses_wrong_usage() {
        for (const std::vector<std::string>& arguments : {std::vector<std::string>{"--students", "0"},
                                                          {"--think"},
                                                          {"--recorded", "--think", "1"},
                                                          {"--recorded", "--script", "a.csv"},
                                                          {"--days", "3"},
                                                          {"--pc-gpu-price", "3"},
                                                          {"30"}}) {
            const Captured run = plan(arguments);
            QCOMPARE(run.status.code, 2);
            QVERIFY2(mentions(run.errors, "plan --help"), run.errors.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(PlanCommandTest)
#include "plan_command_test.moc"

// In a WARPROOM_HOME the services run in the background. tests/end_to_end/packages has them under systemd.

#include "core/home/services.hpp"
#include "core/home/settings.hpp"
#include "tests/support/test_lab.hpp"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace warproom;

class SetupTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    TemporaryFolder folder_;
    const Home hub_{folder_.path() / "hub"};
    const Home server_{folder_.path() / "server"};
    const Home pc_{folder_.path() / "pc"};
    std::string server_code_;
    std::string pc_code_;

    static Captured attempt(const Home& home, Words words, const std::string& input = {}) {
        words.insert(words.begin(), "setup");
        return TestLab::warproom(home, std::move(words), input);
    }

    static QJsonObject step(const Home& home, Words words, const std::string& input = {}) {
        words.emplace_back("--json");
        const Captured done = attempt(home, std::move(words), input);
        if (!done.status.succeeded()) {
            throw Failure(Cause::internal, done.errors);
        }
        return QJsonDocument::fromJson(done.output.c_str()).object();
    }

    static std::string code_in(const QJsonValue& line) {
        return line.toString().section(' ', -1).toStdString();
    }
    static std::string process_of(const Home& home, const std::string& service) {
        return read_file(home.state_folder() / (service + ".pid")).value();
    }
    api::Lab lab() const { return TestLab::client(hub_).call(api::GetLab{}); }

private slots:
    void cleanupTestCase() {
        attempt(pc_, {"stop", "pc"});
        attempt(server_, {"stop", "server"});
        attempt(hub_, {"stop", "hub"});
    }

    void wrong_usage_changes_nothing() {
        for (const Words& words : {Words{"node"},
                                   {"server"},
                                   {"pc", "nonsense"},
                                   {"stop"},
                                   {"hub", "--colour"},
                                   {"hub", "now"},
                                   {"hub", "--embedded"},
                                   {"hub", "--advertise", "two words"}}) {
            const Captured done = attempt(hub_, words);
            QVERIFY2(done.status.code == 2 && !done.errors.empty(), words.back().c_str());
        }
        QVERIFY(!exists(*hub_.root()));
    }

    void the_first_step_twice_is_one_hub_with_the_same_lines() {
        const QJsonObject first = step(hub_, {"hub", "--listen", "127.0.0.1", "--port", "0"});
        QVERIFY(first["changed"].toBool() && !first["starts_at_boot"].toBool());
        // From now on it must keep the port that it has drawn.
        const QJsonObject settled = step(
            hub_, {"hub", "--listen", "127.0.0.1", "--port", std::to_string(read_sign_in(hub_)->hub.port)});
        QCOMPARE(settled["hub"], first["hub"]);
        QVERIFY(
            settled["server_line"].toString().startsWith("sudo warproom setup server warproom:127.0.0.1:"));
        server_code_ = code_in(settled["server_line"]);
        pc_code_ = code_in(settled["pc_line"]);

        const std::string process = process_of(hub_, "hub");
        QJsonObject again = step(hub_, {"hub"});
        QVERIFY(!again["changed"].toBool());
        again["changed"] = true;
        QCOMPARE(again, settled);
        QCOMPARE(process_of(hub_, "hub"), process);
    }

    void a_flag_that_the_hub_refuses_leaves_it_as_it_was() {
        const Captured done = attempt(hub_, {"hub", "--port", "70000"});
        QVERIFY2(done.status.code == 1 && mentions(done.errors, "70000"), done.errors.c_str());
        QVERIFY(!step(hub_, {"hub"})["changed"].toBool());
        QVERIFY(lab().machines.empty());
    }

    void a_code_for_another_kind_or_hub_joins_nothing() {
        const Captured mixed = attempt(pc_, {"pc", server_code_});
        QVERIFY2(mixed.status.code == 1 && mentions(mixed.errors, "is for GPU servers"),
                 mixed.errors.c_str());
        QVERIFY(!exists(left_code_file(pc_.state_folder() / "agent")));

        Invitation other = parse_invitation(pc_code_);
        other.hub.fingerprint = std::string(64, 'a');
        QVERIFY(mentions(attempt(pc_, {"pc", format_invitation(other)}).errors, "Nothing was changed"));
        QVERIFY(lab().machines.empty());
    }

    void a_server_joins_once_and_is_not_restarted() {
        const Words line{"server", server_code_, "--name", "gpu1", "--device",
                         "cpu",    "--unshared", "--port", "0"};
        QCOMPARE(step(server_, line)["name"], "gpu1");
        QVERIFY(lab().devices.at(0).online);
        const std::string process = process_of(server_, "node");
        QVERIFY(!step(server_, line)["changed"].toBool());
        QVERIFY(!step(server_, {"server", "-"}, server_code_ + "\n")["changed"].toBool());
        QCOMPARE(process_of(server_, "node"), process);
        QCOMPARE(lab().machines.size(), 1);

        const std::string arguments =
            read_file("/proc/" + std::to_string(std::stoi(process)) + "/cmdline").value();
        QVERIFY(mentions(arguments, "gpu1") && !mentions(arguments, "warproom:"));
    }

    void a_removed_server_joins_again() {
        TestLab::client(hub_).call(api::RemoveMachine{lab().machines.at(0).id});
        QVERIFY(step(server_, {"server", server_code_})["changed"].toBool());
        QCOMPARE(lab().devices.at(0).label, "gpu1/cpu");
    }

    void a_pc_that_is_set_up_before_the_hub_joins_when_it_comes() {
        QVERIFY(step(hub_, {"stop", "hub"})["stopped"].toBool());
        QVERIFY(!step(hub_, {"stop", "hub"})["stopped"].toBool());
        QVERIFY(!step(pc_, {"pc", pc_code_, "--name", "pc-1"})["joined"].toBool());
        step(hub_, {"hub"});
        QVERIFY(eventually([this] { return read_machine_hub(pc_).has_value(); }));
        QCOMPARE(step(pc_, {"pc", pc_code_})["name"], "pc-1");
        QCOMPARE(lab().machines.size(), 2);
    }

    void a_hub_that_has_moved_is_followed() {
        write_sign_in(pc_, read_sign_in(hub_).value());
        const QJsonObject moved = step(hub_, {"hub", "--listen", "127.0.0.2", "--port", "0"});
        QCOMPARE(step(pc_, {"pc", code_in(moved["pc_line"])})["name"], "pc-1");
        QVERIFY(eventually([this] { return read_machine_hub(pc_)->host == "127.0.0.2"; }));
        QVERIFY(TestLab::warproom(pc_, {"machine", "list"}).status.succeeded());

        // The old line leads nowhere now, and must not take the PC with it.
        QCOMPARE(attempt(pc_, {"pc", pc_code_}).status.code, 1);
        QCOMPARE(read_machine_hub(pc_)->host, "127.0.0.2");
    }

    void someone_of_another_lab_is_told_to_sign_out_first() {
        QVERIFY(mentions(attempt(pc_, {"hub", "--listen", "127.0.0.1", "--port", "0"}).errors,
                         "warproom logout"));
    }
};

QTEST_APPLESS_MAIN(SetupTest)
#include "setup_test.moc"

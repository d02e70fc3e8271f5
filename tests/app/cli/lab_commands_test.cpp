#include "expectations.hpp"

#include "core/home/settings.hpp"

using namespace warproom;

/// The commands that sign in to a real lab and administer it.
class LabCommandsTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Captured admin(Words arguments) { return TestLab::warproom(lab_->admin_home(), std::move(arguments)); }
    Captured at_pc(Words arguments, const std::string& input = {}) {
        return TestLab::warproom(lab_->home("pc-1"), std::move(arguments), input);
    }

    std::optional<TestLab> lab_;

private slots:
    void initTestCase() {
        lab_.emplace();
        lab_->add_node("server");
        lab_->add_agent("pc-1");
    }

    void refuses_wrong_usage_data() {
        QTest::addColumn<Words>("arguments");
        QTest::addColumn<QString>("complaint");
        QTest::newRow("nothing") << Words{} << "Usage";
        QTest::newRow("unknown command") << Words{"statsu"} << "status";
        QTest::newRow("unknown subcommand") << Words{"pool", "delete", "a"} << "remove";
        QTest::newRow("unknown flag") << Words{"usage", "--jsno"} << "--jsno";
        QTest::newRow("extra word") << Words{"stop", "now"} << "now";
        QTest::newRow("no number") << Words{"usage", "--last", "0"} << "--last";
        QTest::newRow("no login") << Words{"person", "add"} << "LOGIN";
        QTest::newRow("unknown role") << Words{"person", "add", "a", "--role", "dean"} << "instructor";
        QTest::newRow("unknown kind") << Words{"machine", "join-code", "laptop"} << "server";
        QTest::newRow("half an assignment") << Words{"assign", "--pool", "a"} << "--machine";
        QTest::newRow("no code") << Words{"login"} << "code";
        QTest::newRow("nothing to run") << Words{"run"} << "FILE.cu";
        QTest::newRow("unknown device") << Words{"run", "--device=tpu", "a.cu"} << "auto, gpu or cpu";
        QTest::newRow("no time") << Words{"run", "--time-limit", "0", "a.cu"} << "seconds";
        QTest::newRow("flag without value") << Words{"run", "a.cu", "-I"} << "-I needs";
        QTest::newRow("program's argument") << Words{"run", "a.cu", "100"} << "after '--'";
        QTest::newRow("command here") << Words{"run", "-c", "make"} << "goes with --on-server";
        QTest::newRow("unquoted command") << Words{"shell", "-c", "make", "all"} << "in quotes";
    }
    void refuses_wrong_usage() {
        QFETCH(Words, arguments);
        QFETCH(QString, complaint);
        const Home home = lab_->home("untouched");
        const Captured result = TestLab::warproom(home, arguments);
        EXPECT_EXIT(result, 2, complaint.toStdString());
        QCOMPARE(result.output, "");
        QVERIFY(!exists(*home.root()));
    }

    void gives_help_for_every_command() {
        for (const char* command : {"run", "shell", "login", "password", "course", "audit", "assign", "pool",
                                    "hub", "node", "agent"}) {
            const Captured result = admin({command, "--help"});
            EXPECT_EXIT(result, 0, "");
            QVERIFY2(mentions(result.output, std::string("warproom ") + command), command);
        }
    }

    void an_enrolled_pc_asks_for_a_sign_in() {
        EXPECT_EXIT(at_pc({"status"}), 1, "warproom login");
        EXPECT_EXIT(at_pc({"shell", "-c", "true"}), 125, "warproom login");
        QCOMPARE(json_of(at_pc({"stop", "--json"}))["stopped"], false);
    }

    void signs_in_with_a_code_once() {
        const QJsonValue added = json_of(admin({"person", "add", "zoe", "--name", "Zoë \"Z\"", "--json"}));
        QCOMPARE(added["person"]["name"], "Zoë \"Z\"");
        QCOMPARE(added["person"]["role"], "student");
        EXPECT_EXIT(admin({"person", "add", "zoe"}), 1, "zoe");
        QCOMPARE(json_of(admin({"person", "list", "--json"}))["people"].toArray().size(), 2);

        const std::string code = admin({"person", "code", "zoe"}).output;
        EXPECT_EXIT(at_pc({"login", code.substr(0, code.size() / 2)}), 1, "code");

        const Path settings = sign_in_file(lab_->home("pc-1"));
        write_file(settings, "host = oops\n");
        EXPECT_EXIT(at_pc({"login", code}), 1, "sign-in.toml, line 1");
        remove(settings);

        QCOMPARE(json_of(at_pc({"login", "--json"}, "\n " + code))["person"]["login"], "zoe");
        EXPECT_EXIT(at_pc({"login", code}), 1, "code");
        QCOMPARE(json_of(at_pc({"status", "--json"}))["person"]["login"], "zoe");
        EXPECT_EXIT(at_pc({"person", "add", "friend"}), 1, "");
    }

    void assigns_by_name() {
        QVERIFY(json_of(at_pc({"status", "--json"}))["target"].isNull());
        EXPECT_EXIT(admin({"pool", "set", "lab-a", "server/gpu9"}), 1, "server/cpu");
        EXPECT_EXIT(admin({"pool", "set", "lab-a", "server/cpu"}), 0, "");
        QCOMPARE(json_of(admin({"pool", "list", "--json"}))["pools"][0]["devices"][0], "server/cpu");
        EXPECT_EXIT(admin({"assign", "--machine", "pc-2", "--pool", "lab-a"}), 1, "pc-1");
        EXPECT_EXIT(admin({"assign", "--machine", "pc-1", "--pool", "lab-b"}), 1, "lab-a");

        EXPECT_EXIT(admin({"assign", "--machine", "pc-1", "--pool", "lab-a"}), 0, "");
        EXPECT_EXIT(admin({"assign", "--person", "zoe", "--device", "server/cpu"}), 0, "");
        const QJsonArray both = json_of(admin({"assign", "list", "--json"}))["assignments"].toArray();
        QCOMPARE(both.size(), 2);
        QCOMPARE(both[0]["machine"], "pc-1");
        QVERIFY(both[0]["device"].isNull());
        QCOMPARE(both[1]["device"], "server/cpu");
        QVERIFY(mentions(at_pc({"status"}).output, "pool lab-a"));

        EXPECT_EXIT(admin({"assign", "remove", "--person", "zoe"}), 0, "");
        EXPECT_EXIT(admin({"assign", "remove", "--person", "zoe"}), 1, "Nothing is assigned");
        EXPECT_EXIT(admin({"pool", "remove", "lab-a"}), 0, "");
        QCOMPARE(json_of(admin({"assign", "--json"}))["assignments"], QJsonArray());
    }

    void makes_a_join_code_that_works() {
        const std::string code =
            json_of(admin({"machine", "join-code", "pc", "--json"}))["code"].toString().toStdString();
        TestService agent("agent", lab_->home("pc-2"), {"--name", "pc-2", "--join", code});
        agent.start();
        QCOMPARE(json_of(admin({"machine", "list", "--json"}))["machines"].toArray().size(), 3);
        QVERIFY(mentions(admin({"machine"}).output, "pc-2"));
    }

    void signs_out() {
        HubClient copy = TestLab::client(lab_->home("pc-1"));
        QCOMPARE(json_of(at_pc({"logout", "--json"}))["signed_out"], true);
        QVERIFY_THROWS_EXCEPTION(Failure, copy.call(api::WhoAmI{}));
        EXPECT_EXIT(at_pc({"usage"}), 1, "warproom login");
        QCOMPARE(json_of(at_pc({"logout", "--json"}))["signed_out"], false);
        EXPECT_EXIT(admin({"logout"}), 1, "stays signed in");
    }

    void runs_a_course() {
        EXPECT_EXIT(admin({"person", "add", "ines", "--role", "instructor"}), 0, "");
        EXPECT_EXIT(admin({"course", "set", "GPU 1", "zoe"}), 1, "is a student");
        EXPECT_EXIT(admin({"course", "set", "GPU 1", "ines"}), 0, "");
        EXPECT_EXIT(admin({"course", "add", "GPU 2", "zoe"}), 1, "'GPU 1'");
        EXPECT_EXIT(admin({"course", "add", "gpu 1", "zoe", "--section", "A"}), 0, "");
        QCOMPARE(json_of(admin({"course", "list", "--json"}))["courses"][0]["sections"][0], "A");
        QVERIFY(mentions(admin({"course", "show", "GPU 1"}).output, "not yet"));
        EXPECT_EXIT(admin({"course", "codes", "GPU 1", "--section", "B"}), 1, "no section 'B'");
        QVERIFY(mentions(admin({"course", "codes", "GPU 1"}).output, "warproom login zoe --first-code"));
        EXPECT_EXIT(admin({"course", "codes", "GPU 1"}), 0, "--renew");
    }

    void chooses_uses_and_changes_a_password() {
        const QJsonValue sheet = json_of(admin({"course", "codes", "GPU 1", "--renew", "--json"}));
        const std::string code = sheet["codes"][0]["code"].toString().toStdString() + "\n";
        EXPECT_EXIT(at_pc({"login", "zoe", "--first-code"}, code), 2, "No new password");
        EXPECT_EXIT(at_pc({"login", "zoe", "--first-code"}, code + "short\n"), 1, "at least 8");
        EXPECT_EXIT(at_pc({"login", "zoe", "--first-code"}, code + " warp and weft\r\n"), 0, "");
        HubClient replaced = TestLab::client(lab_->home("pc-1"));
        EXPECT_EXIT(at_pc({"login", "zoe"}, "warp and weft"), 1, "is wrong");
        EXPECT_EXIT(at_pc({"login", "zoe", "--keep"}, " warp and weft"), 0, "");
        QVERIFY_THROWS_EXCEPTION(Failure, replaced.call(api::WhoAmI{}));

        EXPECT_EXIT(at_pc({"password"}, " warp and weft\nblocks and grids\n"), 0, "");
        EXPECT_EXIT(admin({"person", "sign-out", "zoe"}), 0, "");
        EXPECT_EXIT(at_pc({"status"}), 1, "warproom login");
        EXPECT_EXIT(at_pc({"login"}, "zoe\nblocks and grids\n"), 0, "");
        EXPECT_EXIT(TestLab::warproom(lab_->home("laptop"), {"login", "zoe"}), 1, "not a lab PC");
    }

    void signs_out_of_a_pc_while_the_hub_is_away() {
        lab_->hub().stop();
        EXPECT_EXIT(at_pc({"logout"}), 0, "could not be told");
        QVERIFY(!read_sign_in(lab_->home("pc-1")));
        lab_->hub().start();
    }

    void resets_drops_and_audits() {
        QVERIFY(mentions(admin({"person", "reset", "zoe"}).output, "First code:"));
        EXPECT_EXIT(at_pc({"login", "zoe"}, "blocks and grids\n"), 1, "is wrong");
        EXPECT_EXIT(admin({"course", "drop", "GPU 1", "zoe"}), 0, "");
        EXPECT_EXIT(admin({"course", "drop", "GPU 1", "zoe"}), 1, "is not in");
        EXPECT_EXIT(admin({"course", "remove", "GPU 1"}), 0, "");
        const QJsonValue entries = json_of(admin({"audit", "--last", "2", "--json"}))["entries"];
        QCOMPARE(entries[0]["subject"], "GPU 1: zoe");
        QCOMPARE(entries[1]["action"], "course.remove");
        QVERIFY(mentions(admin({"audit"}).output, "machine pc-1: pool lab-a"));
    }

    void cleanupTestCase() { lab_.reset(); }
};

QTEST_APPLESS_MAIN(LabCommandsTest)
#include "lab_commands_test.moc"

#include "expectations.hpp"

using namespace warproom;

class RosterImportTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Captured admin(Words arguments) { return TestLab::warproom(lab_->admin_home(), std::move(arguments)); }

    Captured import(const std::string& content, const Words& flags = {"--json"}) {
        const Path file = lab_->folder() / "class list.csv";
        write_file(file, content);
        Words arguments{"roster", "import", file, "--course", "cuda-101"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        return admin(arguments);
    }

    QJsonArray people() { return json_of(admin({"person", "list", "--json"}))["people"].toArray(); }

    /// "added: s1 s2; kept:; moved:; dropped:;"
    static std::string changes(const Captured& result) {
        std::string text;
        for (const char* key : {"added", "kept", "moved", "dropped"}) {
            text += (text.empty() ? "" : " ") + std::string(key) + ":";
            for (const QJsonValue change : json_of(result)[key].toArray()) {
                text += " " + change["login"].toString().toStdString();
            }
            text += ";";
        }
        return text + result.errors;
    }

    const std::string first_ = "Name,Login,Section\nStudent One,s1,A\nStudent Two,s2,A\nStudent Three,s3,B\n";
    const std::string second_ =
        "Name,Login,Section\nStudent One,s1,A\nStudent Two,s2,B\nStudent Four,s4,B\nTotal\n";
    std::optional<TestLab> lab_;

private slots:
    void init() { lab_.emplace(); }
    void cleanup() { lab_.reset(); }

    void a_dry_run_lists_the_people_and_changes_nothing() {
        const Captured result =
            import("Vorname;Name;E-Mail;Matrikelnummer\r\nGiv\xE9n;One;s1@example.test;007\r\n",
                   {"--dry-run", "--json"});
        EXPECT_EXIT(result, 0, "");
        const QJsonObject student{{"name", "Givén One"},
                                  {"login", QJsonValue::Null},
                                  {"email", "s1@example.test"},
                                  {"student_id", "007"},
                                  {"section", QJsonValue::Null}};
        QCOMPARE(json_of(result)["people"], QJsonArray{student});
        QCOMPARE(json_of(result)["new_course"], true);
        QCOMPARE(people().size(), 1);
    }

    void importing_again_adds_moves_and_drops() {
        QCOMPARE(changes(import(first_)), "added: s1 s2 s3; kept:; moved:; dropped:;");
        QCOMPARE(changes(import(first_)), "added:; kept: s1 s2 s3; moved:; dropped:;");

        const std::string preview = import(second_, {"--dry-run"}).output;
        for (const char* words : {"Read 3 students", "Skipped row 5: totals", "A -> B", "Student Three",
                                  "1 added, 1 kept, 1 moved, 1 dropped", "nothing was changed"}) {
            QVERIFY2(mentions(preview, words), preview.c_str());
        }
        QCOMPARE(changes(import(second_)), "added: s4; kept: s1; moved: s2; dropped: s3;");
        QCOMPARE(people().size(), 5);
    }

    void a_refused_file_changes_nothing() {
        EXPECT_EXIT(import(first_), 0, "");
        const Captured broken = import("Name,Login\nStudent Five,s5\n\"Student Six,s6\n");
        EXPECT_EXIT(broken, 1, "class list.csv: Row 3 has a quote");
        QCOMPARE(broken.output, "");
        EXPECT_EXIT(import("Name,Login\n"), 1, "no student follows");
        QCOMPARE(changes(import(first_)), "added:; kept: s1 s2 s3; moved:; dropped:;");
        QCOMPARE(people().size(), 4);
    }

    void the_hubs_refusal_names_the_row() {
        EXPECT_EXIT(import("Title\n\nLogin,Section\ns1,A\ns2," + std::string(500, 'B')), 1, "Row 5");
        QCOMPARE(people().size(), 1);
    }

    void a_class_too_large_for_the_hub_is_not_to_be_sent_in_parts() {
        std::string file = "Login\n";
        for (int number = 0; number < 5000; ++number) {
            file += "s" + std::to_string(number) + "\n";
        }
        EXPECT_EXIT(import(file), 1, "Divide them among courses");
    }

    void reads_stdin_and_explains_other_paths() {
        const Captured piped = TestLab::warproom(
            lab_->admin_home(), {"roster", "import", "-", "--course", "c", "--json"}, first_);
        QCOMPARE(changes(piped), "added: s1 s2 s3; kept:; moved:; dropped:;");
        EXPECT_EXIT(admin({"roster", "import", lab_->folder() / "none", "--course", "c"}), 1, "No such file");
        EXPECT_EXIT(admin({"roster", "import", lab_->folder(), "--course", "c"}), 1, "directory");
        EXPECT_EXIT(admin({"roster", "import", "/dev/zero", "--course", "c"}), 1, "larger than");
        EXPECT_EXIT(admin({"roster", "import", "class.csv"}), 2, "--course");
        EXPECT_EXIT(admin({"roster"}), 2, "roster import FILE");
    }

    void a_student_may_not_import() {
        const Home home = lab_->home("student");
        lab_->add_person("s9", home);
        EXPECT_EXIT(TestLab::warproom(home, {"roster", "import", "-", "--course", "c"}, first_), 1,
                    "instructor");
        QCOMPARE(people().size(), 2);
    }
};

QTEST_APPLESS_MAIN(RosterImportTest)
#include "roster_import_test.moc"

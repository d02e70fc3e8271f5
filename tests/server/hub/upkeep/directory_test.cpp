#include "test_directory.hpp"

#include "core/home/settings.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <future>

using namespace warproom;

class DirectoryTest : public QObject {
    Q_OBJECT

    Person sign_in(const std::string& login, const std::string& password) const {
        HubClient client(lab_->address(), "");
        client.set_patience(test_patience);
        return client.call(api::SignInWithPassword{login, password}).person;
    }

    void add_with_password(const std::string& login, Role role) {
        lab_->add_person(login, lab_->home(login), role);
        TestLab::client(lab_->home(login)).call(api::ChangePassword{.password = "chosen at the hub"});
    }

    void use(const DirectorySettings& settings) { lab_->admin().call(api::SetDirectory{settings}); }

    std::optional<TestLab> lab_;
    std::optional<TestDirectory> directory_;

private slots:
    void init() {
        if (!TestDirectory::is_installed()) {
            QSKIP("It needs slapd.");
        }
        lab_.emplace();
        directory_.emplace(lab_->folder() / "directory").start();
        lab_->admin().call(
            api::ImportRoster{"GPU 1", {{"One", "student1"}, {"Twin", "twin"}, {"Guest", "guest1"}}});
    }

    void cleanup() {
        directory_.reset();
        lab_.reset();
    }

    void a_listed_student_signs_in_with_the_universitys_password() {
        const Home& admin = lab_->admin_home();
        const Path maps = "/proc/" + std::to_string(lab_->hub().process().id()) + "/maps";
        QVERIFY(!mentions(*read_file(maps), "libldap"));
        VERIFY_SAYS("uses no directory", ask(admin, {"directory"}));
        for (const std::string& url : {directory_->url, directory_->start_tls_url}) {
            VERIFY_SAYS(url, ask(admin,
                                 {"directory", "use", url, "--base", TestDirectory::base, "--search-as",
                                  TestDirectory::reader, "--ca", directory_->authority_file()},
                                 "university-reader\n"));
            QCOMPARE(sign_in("STUDENT1", "university-student1").login, "student1");
        }
        QVERIFY(mentions(*read_file(maps), "libldap"));
        QCOMPARE(ask(admin, {"directory", "find", "student2"}), "cn=student2,dc=example,dc=edu\n");
        QVERIFY(!mentions(ask(admin, {"directory", "--json"}) + ask(admin, {"audit"}) + lab_->logs(),
                          "university-"));

        const Home pc = lab_->home("pc");
        write_machine_hub(pc, lab_->address());
        VERIFY_SAYS("as student1", ask(pc, {"login", "student1"}, "university-student1\n"));
        VERIFY_SAYS("Change it there", complaint(pc, {"password"}, "another password\n"));

        VERIFY_REFUSED(not_signed_in, "wrong", sign_in("student1", "university-student2"));
        VERIFY_REFUSED(not_signed_in, "wrong", sign_in("guest1", "university-guest1"));
        VERIFY_REFUSED(not_signed_in, "roster", sign_in("student3", "university-student3"));
        QVERIFY(!mentions(directory_->log(), "student3"));
        VERIFY_REFUSED(unreachable, "could not check", sign_in("twin", "university-twin"));
        VERIFY_SAYS("Several entries", lab_->logs());

        ask(admin, {"directory", "remove"});
        VERIFY_REFUSED(not_signed_in, "first code", sign_in("student1", "university-student1"));
    }

    void an_empty_password_is_never_sent_and_a_login_is_no_filter() {
        use(directory_->settings());
        VERIFY_REFUSED(not_signed_in, "wrong", sign_in("student1", ""));
        VERIFY_REFUSED(not_signed_in, "wrong", sign_in("student1", std::string(1, '\0')));
        QVERIFY(!mentions(directory_->log(), "BIND dn=\"cn=student1"));
        VERIFY_REFUSED(bad_input, "cannot be a login", sign_in("student1*", "university-student1"));
        for (const char* login : {"student1*", "student1)(cn=*", "student\\31"}) {
            VERIFY_REFUSED(not_found, "no entry fits", lab_->admin().call(api::FindInDirectory{login}));
        }
    }

    void guesses_are_slowed_before_they_reach_it() {
        use(directory_->settings());
        for (int guess = 0; guess < 5; ++guess) {
            VERIFY_REFUSED(not_signed_in, "wrong", sign_in("student1", "guess"));
        }
        VERIFY_REFUSED(forbidden, "too many wrong attempts", sign_in("student1", "university-student1"));
    }

    void settings_that_fail_are_not_saved() {
        const DirectorySettings good = directory_->settings();
        const auto use_with = [&](auto DirectorySettings::* field, const auto& value) {
            DirectorySettings settings = good;
            settings.*field = value;
            use(settings);
        };
        const Authority other(lab_->folder() / "other");
        VERIFY_REFUSED(unreachable, "in TLS",
                       use_with(&DirectorySettings::authorities, read_file(other.root())));
        VERIFY_REFUSED(unreachable, "in TLS", use_with(&DirectorySettings::authorities, std::nullopt));
        TestDirectory misnamed(lab_->folder() / "misnamed", "DNS:ldap.example.edu");
        misnamed.start();
        DirectorySettings settings = misnamed.settings();
        for (const std::string& url : {misnamed.url, misnamed.start_tls_url}) {
            settings.url = url;
            VERIFY_REFUSED(unreachable, "be for '127.0.0.1'", use(settings));
        }
        QVERIFY(!mentions(directory_->log() + misnamed.log(), "BIND"));

        VERIFY_REFUSED(unreachable, "refused 'cn=reader", use_with(&DirectorySettings::password, "wrong"));
        VERIFY_REFUSED(bad_input, "needs both", use_with(&DirectorySettings::password, ""));
        VERIFY_REFUSED(unreachable, "Check the base", use_with(&DirectorySettings::base, "dc=elsewhere"));
        VERIFY_REFUSED(bad_input, "must hold {login}",
                       use_with(&DirectorySettings::filter, "(uid=student1)"));
        VERIFY_REFUSED(bad_input, "whatever the login",
                       use_with(&DirectorySettings::filter, "(|(uid={login})(uid=student1))"));
        VERIFY_REFUSED(unreachable, "Bad search filter",
                       use_with(&DirectorySettings::filter, "(uid={login}"));
        VERIFY_REFUSED(bad_input, "must be ldaps://", use_with(&DirectorySettings::url, "127.0.0.1"));
        QVERIFY(!lab_->admin().call(api::GetDirectory{}).settings);
    }

    void passwords_at_the_hub_outlast_the_directory_until_it_is_adopted() {
        add_with_password("admin1", Role::admin);
        add_with_password("teacher1", Role::instructor);
        use(directory_->settings());
        VERIFY_REFUSED(not_signed_in, "wrong", sign_in("teacher1", "university-teacher1"));
        VERIFY_SAYS("an admin", complaint(lab_->admin_home(), {"directory", "adopt", "teacher1", "admin1"}));
        VERIFY_SAYS("adopt`: teacher1.", ask(lab_->admin_home(), {"directory"}));
        ask(lab_->admin_home(), {"directory", "adopt", "--all"});
        const Person teacher = sign_in("teacher1", "university-teacher1");
        lab_->admin().call(api::ChangePerson{.id = teacher.id, .role = Role::admin});
        VERIFY_REFUSED(not_signed_in, "wrong", sign_in("teacher1", "university-teacher1"));

        directory_->stop();
        for (int attempt = 0; attempt < 7; ++attempt) {
            VERIFY_REFUSED(unreachable, "could not check", sign_in("student1", "university-student1"));
        }
        QCOMPARE(sign_in("admin1", "chosen at the hub").role, Role::admin);
        directory_->start();
        QCOMPARE(sign_in("student1", "university-student1").login, "student1");
    }

    void a_silent_directory_holds_up_nobody_else() {
        add_with_password("admin1", Role::admin);
        use(directory_->settings());
        directory_->process().signal(SIGSTOP);
        auto student = std::async(std::launch::async, [this] {
            return failure_of([this] { sign_in("student1", "university-student1"); });
        });
        QCOMPARE(sign_in("admin1", "chosen at the hub").role, Role::admin);
        QVERIFY(lab_->hub().stop().succeeded());
        QVERIFY(student.get());
    }

    void a_silent_directory_is_given_up() {
        if (!qEnvironmentVariableIsSet("WARPROOM_TEST_FULL")) {
            QSKIP("It waits out the time limit: ./test.sh --full runs it.");
        }
        use(directory_->settings());
        directory_->process().signal(SIGSTOP);
        VERIFY_REFUSED(unreachable, "could not check", sign_in("student1", "university-student1"));
        VERIFY_SAYS("did not answer in time", lab_->logs());
        directory_->process().signal(SIGCONT);
        QVERIFY(eventually(
            [this] { return !failure_of([this] { sign_in("student1", "university-student1"); }); }));
    }
};

QTEST_GUILESS_MAIN(DirectoryTest)
#include "directory_test.moc"

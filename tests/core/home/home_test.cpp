#include "core/failure/failure.hpp"
#include "core/home/settings.hpp"

#include <QTemporaryDir>
#include <QTest>

using namespace warproom;
namespace fs = std::filesystem;

namespace {

constexpr const char* fingerprint = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

template <class Action>
QString complaint_of(Action action) {
    try {
        action();
    } catch (const Failure& failure) {
        return failure.what();
    }
    return "no failure";
}

QByteArray sign_in_text(const QByteArray& port = "7420") {
    return "host = \"hub.example\"\nport = " + port + "\nfingerprint = \"" + fingerprint +
           "\"\ntoken = \"t\"\n";
}

} // namespace

class HomeTest : public QObject {
    Q_OBJECT

    Path folder() const { return fs::canonical(folder_->path().toStdString()); }
    Home home() const { return Home(folder() / "home"); }

    std::optional<QTemporaryDir> folder_;

private slots:
    void init() { folder_.emplace(); }

    void follows_the_variable_and_else_the_xdg_folders() {
        qputenv("WARPROOM_HOME", (folder() / "own").c_str());
        QCOMPARE(Home::current().root(), folder() / "own");
        QVERIFY(Home::current().machine_folder().native().starts_with((folder() / "own").native()));

        qputenv("WARPROOM_HOME", "");
        qputenv("HOME", folder().c_str());
        qputenv("XDG_CONFIG_HOME", "relative, so ignored");
        qputenv("XDG_CACHE_HOME", "/elsewhere");
        qunsetenv("XDG_STATE_HOME");
        const Home usual = Home::current();
        QCOMPARE(usual.settings_folder(), folder() / ".config/warproom");
        QCOMPARE(usual.state_folder(), folder() / ".local/state/warproom");
        QCOMPARE(usual.cache_folder(), "/elsewhere/warproom");
        QCOMPARE(usual.machine_folder(), "/etc/warproom");
    }

    void names_sockets_briefly_and_by_the_folder_alone() {
        const Path deep = folder() / std::string(200, 'a') / std::string(200, 'b');
        const std::string name = Home(deep).agent_socket();
        QVERIFY(name.size() < 100);
        fs::create_directories(deep);
        fs::create_directory_symlink(deep, folder() / "link");
        QCOMPARE(Home(folder() / "link/").agent_socket(), name);
        QVERIFY(home().agent_socket() != name);
        QVERIFY(Home(deep).embedded_lab().agent_socket() != name);
    }

    void keeps_the_embedded_lab_apart() {
        write_sign_in(home().embedded_lab(), {{"127.0.0.1", 1, fingerprint}, "embedded"});
        QVERIFY(!read_sign_in(home()));
        QVERIFY(home().embedded_lab().service_folder("hub") != home().service_folder("hub"));
    }

    void keeps_the_token_private_and_the_machine_hub_public() {
        write_sign_in(home(), {{"fe80::1", 7420, fingerprint}, "a \"quoted\" \\ token"});
        write_machine_hub(home(), {"hub.example", 1, fingerprint});
        QCOMPARE(read_sign_in(home())->token, "a \"quoted\" \\ token");
        QCOMPARE(read_sign_in(home())->hub.host, "fe80::1");
        QCOMPARE(read_machine_hub(home())->host, "hub.example");
        QVERIFY(fs::status(sign_in_file(home())).permissions() == fs::perms(0600));
        QVERIFY(fs::status(machine_hub_file(home())).permissions() == fs::perms(0644));
        remove_sign_in(home());
        QVERIFY(!read_sign_in(home()));
    }

    void forgives_what_editors_do_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("byte order mark") << "\xEF\xBB\xBF" + sign_in_text();
        QTest::newRow("CRLF") << sign_in_text().replace("\n", "\r\n");
        QTest::newRow("spacing") << "\n\n\t" +
                                        sign_in_text().replace(" = ", "=").replace("\n", "  # note\n  ");
        QTest::newRow("no last newline") << sign_in_text().trimmed();
        QTest::newRow("pasted fingerprint") << sign_in_text().replace("abcdef", ":AB:CD:EF");
        QTest::newRow("non-breaking spaces") << sign_in_text().replace(" ", "\u00A0");
        QTest::newRow("quoted port") << sign_in_text("'7420'");
        QTest::newRow("later keys") << sign_in_text() + "colour = 'blue'\n";
    }
    void forgives_what_editors_do() {
        QFETCH(QByteArray, text);
        write_file(sign_in_file(home()), text.toStdString());
        const SignIn read = read_sign_in(home()).value();
        QCOMPARE(read.hub.host, "hub.example");
        QCOMPARE(read.hub.port, 7420);
        QCOMPARE(read.hub.fingerprint, fingerprint);
        QCOMPARE(read.token, "t");
    }

    void names_the_fault_and_keeps_a_broken_file_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("expected");
        QTest::newRow("syntax") << sign_in_text("= 1") << "line 2";
        QTest::newRow("port too large") << sign_in_text("70000") << "line 2: 'port' must be";
        QTest::newRow("short fingerprint") << sign_in_text().replace("abcdef", "") << "line 3: 'fingerprint'";
        QTest::newRow("key twice") << sign_in_text() + "port = 2\n" << "line 5";
        QTest::newRow("empty") << QByteArray() << "no line 'host";
        QTest::newRow("UTF-16") << QByteArray("\xFF\xFEh\0o\0", 6) << "not UTF-8";
    }
    void names_the_fault_and_keeps_a_broken_file() {
        QFETCH(QByteArray, text);
        QFETCH(QString, expected);
        write_file(sign_in_file(home()), text.toStdString());
        const QString complaint = complaint_of([&] { read_sign_in(home()); });
        QVERIFY2(complaint.contains(expected) && complaint.contains("sign-in.toml"), qPrintable(complaint));
        QCOMPARE(complaint_of([&] { write_sign_in(home(), {{"h", 1, fingerprint}, "t"}); }), complaint);
        QCOMPARE(complaint_of([&] { remove_sign_in(home()); }), complaint);
        QCOMPARE(read_file(sign_in_file(home())), text.toStdString());
    }

    void locks_until_released() {
        const Path file = folder() / "new folder" / "lock";
        std::optional<LockFile> held = LockFile::acquire(file, LockFile::Mode::shared);
        QVERIFY(LockFile::try_acquire(file, LockFile::Mode::shared));
        QVERIFY(!LockFile::try_acquire(file));
        held.reset();
        QVERIFY(LockFile::try_acquire(file));
    }
};

QTEST_APPLESS_MAIN(HomeTest)
#include "home_test.moc"

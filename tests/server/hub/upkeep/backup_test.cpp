#include "core/store/upkeep/backup.hpp"

#include "../coursework/doubling.hpp"
#include "../played_machines.hpp"
#include "commands.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "core/store/database.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <mutex>
#include <set>
#include <thread>

using namespace warproom;

namespace {

TestService hub_in(const Home& home, int port = 0) {
    return {"hub", home, {"--listen", "127.0.0.1", "--port", std::to_string(port)}};
}

/// Every file below the folder, with its content.
Files files_in(const Path& folder) {
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = read_file(entry).value();
        }
    }
    return files;
}

struct Acknowledged {
    std::map<SubmissionId, Files> submissions;
    std::set<std::string> programs;
};

/// Students who hand in work and record runs without a pause.
class Load {
public:
    Load(const TestCourse& course, ReleaseId release) {
        for (std::size_t index = 0; index < course.homes.size(); ++index) {
            threads_.emplace_back([=, this,
                                   client = course.student(index)](const std::stop_token& stop) mutable {
                for (int round = 0; !stop.stop_requested(); ++round) {
                    work(client, release, std::to_string(index) + "-" + std::to_string(round), round < 150);
                }
            });
        }
    }

    Acknowledged so_far() {
        const std::scoped_lock lock(mutex_);
        return acknowledged_;
    }

private:
    void work(HubClient& client, ReleaseId release, const std::string& key, bool submits) {
        client.call(api::RecordRun{.key = key, .program = key});
        const Files files{{"main.c", doubling_program("// " + key + std::string(40'000, '.'))}};
        const auto id =
            submits ? client.call(api::Submit{release, key, files}).submission.id : SubmissionId{};
        const std::scoped_lock lock(mutex_);
        acknowledged_.programs.insert(key);
        if (submits) {
            acknowledged_.submissions[id] = files;
        }
    }

    std::mutex mutex_;
    Acknowledged acknowledged_;
    std::vector<std::jthread> threads_;
};

} // namespace

class BackupTest : public QObject {
    Q_OBJECT

    std::string file() const { return lab_->folder() / "lab.backup"; }

    std::optional<TestLab> lab_;

private slots:
    void init() { lab_.emplace(); }

    void one_taken_under_load_restores_with_all_that_was_acknowledged() {
        const TestCourse course(*lab_, "GPU 1", 4);
        const ReleaseId release = course.release(doubling_exercise());
        lab_->add_person("admin1", lab_->home("laptop"), Role::admin);
        Acknowledged before;
        {
            Load load(course, release);
            QVERIFY(eventually([&] { return load.so_far().submissions.size() >= 60; }));
            before = load.so_far();
            ask(lab_->home("laptop"), {"backup", file()});
            QVERIFY(load.so_far().programs.size() > before.programs.size());
        }
        using std::filesystem::perms;
        QCOMPARE(status(Path(file())).permissions(), perms::owner_read | perms::owner_write);
        QVERIFY(file_size(Path(file())) > 2 << 20); // so it came in several parts
        QVERIFY(lab_->admin().call(api::GetLastBackup{}).time);
        QVERIFY(eventually([this] { return is_empty(lab_->admin_home().service_folder("hub") / "drafts"); }));
        course.student(0).call(api::RecordRun{.key = "late", .program = "late"});
        const RunId lost = lab_->runs().back().id;
        lab_->hub().kill();

        const Home elsewhere = lab_->home("elsewhere");
        VERIFY_SAYS("Restored the hub", ask(elsewhere, {"restore", file()}));
        TestService hub = hub_in(elsewhere, lab_->address().port);
        hub.start();
        HubClient teacher = course.teacher();
        for (const auto& [id, files] : before.submissions) {
            QVERIFY(teacher.call(api::OpenSubmission{id}).files == files);
        }
        for (const Run& run : teacher.call(api::ListRuns{}).runs) {
            before.programs.erase(run.program);
        }
        QVERIFY(before.programs.empty());
        course.student(0).call(api::RecordRun{.key = "new", .program = "new"});
        QVERIFY(teacher.call(api::ListRuns{.last = 1}).runs.at(0).id > lost);
    }

    void machines_come_back_at_the_same_address_and_at_another() {
        TestService& pc = lab_->add_agent("pc1");
        PlayedMachine server(*lab_, MachineKind::server, "north");
        const MachineId id = lab_->machine("pc1").id;
        lab_->add_person("student1", lab_->home("laptop"));
        ask(lab_->admin_home(), {"backup", file()});
        lab_->hub().kill();

        ask(lab_->home("same"), {"restore", file()});
        TestService same = hub_in(lab_->home("same"), lab_->address().port);
        same.start();
        const Timestamp started = server.beat();
        HubClient admin = TestLab::client(lab_->home("same"));
        const auto restored_pc = [&] {
            const std::vector<Machine> machines = admin.call(api::GetLab{}).machines;
            return *std::ranges::find(machines, id, &Machine::id);
        };
        QVERIFY(eventually([&] { return restored_pc().last_seen > started; }));

        const Home moved = lab_->home("moved");
        ask(moved, {"restore", file()});
        TestService hub = hub_in(moved);
        hub.start();
        same.kill();
        VERIFY_SAYS("used to be", hub.log());
        admin = TestLab::client(moved);
        pc.stop();
        pc.command().arguments.back() = admin.call(api::MakeJoinCode{MachineKind::pc}).code;
        pc.start();
        QCOMPARE(admin.call(api::GetLab{}).machines.size(), 2U);
        QVERIFY(restored_pc().online);
        const int port = read_sign_in(moved)->hub.port;
        QCOMPARE(read_machine_hub(pc.home())->port, port);
        VERIFY_SAYS("still signed in as student1",
                    ask(lab_->home("laptop"), {"login", "https://127.0.0.1:" + std::to_string(port)}));
        QCOMPARE(read_sign_in(lab_->home("laptop"))->hub.port, port);
    }

    void restoring_sets_aside_what_is_there() {
        lab_->add_person("student1", lab_->home("student1"));
        lab_->hub().kill();
        VERIFY_SAYS("the hub in", ask(lab_->admin_home(), {"backup", file()}));

        const Home other = lab_->home("other");
        TestService hub = hub_in(other);
        hub.start();
        VERIFY_SAYS("Stop it first", complaint(other, {"restore", file()}));
        hub.stop();
        Files before = files_in(other.service_folder("hub"));
        before["sign-in.toml"] = *read_file(sign_in_file(other));
        const std::string said = ask(other, {"restore", file()});
        const std::size_t path = said.find('/');
        QVERIFY2(files_in(said.substr(path, said.size() - path - 2)) == before, said.c_str());
        hub.start();
        VERIFY_SAYS("student1", ask(other, {"person", "list"}));
    }

    void a_damaged_foreign_or_newer_file_harms_nothing() {
        const Home& home = lab_->admin_home();
        ask(home, {"backup", file()});
        lab_->hub().stop();
        const std::string whole = *read_file(file());
        const Path database = home.service_folder("hub") / database_file;
        const Files before = files_in(*home.root());
        const auto restore = [&](const std::string& content) {
            write_file(file(), content);
            return complaint(home, {"restore", file()});
        };
        for (const std::string& foreign :
             {std::string(), std::string("notes"), whole.substr(0, whole.size() / 2), *read_file(database)}) {
            VERIFY_SAYS("not a Warproom backup", restore(foreign));
        }
        VERIFY_SAYS("checksum", restore(std::string(whole).replace(whole.size() / 2, 4, "oops")));
        VERIFY_SAYS("checksum", restore(std::string(whole).erase(5000, 1)));
        VERIFY_SAYS("No such file", complaint(home, {"restore", file() + "x"}));
        VERIFY_SAYS("Is a directory", complaint(home, {"restore", lab_->folder()}));

        const Path newer = lab_->folder() / "newer";
        copy(home.service_folder("hub"), newer);
        Database((newer / database_file).string()).run_script("PRAGMA user_version = 999");
        write_backup(newer / database_file, file());
        VERIFY_SAYS("newer Warproom (schema 999; this one knows", complaint(home, {"restore", file()}));
        QVERIFY(files_in(*home.root()) == before);
    }

    void a_backup_replaces_only_a_backup() {
        const Home& home = lab_->admin_home();
        write_file(file(), "my thesis");
        VERIFY_SAYS("left alone", complaint(home, {"backup", file()}));
        QCOMPARE(*read_file(file()), "my thesis");
        remove(Path(file()));
        ask(home, {"backup", file()});
        ask(home, {"backup", file()});
        const Path folder = make_private_folder(lab_->folder() / "backups");
        ask(home, {"backup", folder});
        QCOMPARE(files_in(folder).size(), 1U);
        VERIFY_SAYS("no folder", complaint(home, {"backup", folder / "missing" / "file"}));
        lab_->add_person("teacher1", lab_->home("teacher1"), Role::instructor);
        VERIFY_SAYS("only an admin", complaint(lab_->home("teacher1"), {"backup", folder}));
        VERIFY_SAYS("no lab here", complaint(lab_->home("nobody"), {"backup", folder}));
    }

    void a_database_is_backed_up_before_it_is_migrated_and_not_migrated_otherwise() {
        const Path folder = lab_->home("old").service_folder("hub");
        const auto version = [](const Path& in) {
            return Database((in / database_file).string()).one<int>("PRAGMA user_version");
        };
        Database((folder / database_file).string())
            .run_script(read_file(QFINDTESTDATA("../../../core/store/schema_1.sql").toStdString()).value());
        copy(lab_->admin_home().service_folder("hub") / key_file, folder);
        TestService hub = hub_in(lab_->home("old"));
        write_file(folder / "backups", "in the way");
        VERIFY_REFUSED(internal, "must be backed up first", hub.start());
        QCOMPARE(version(folder), 1);

        remove(folder / "backups");
        hub.start();
        hub.stop();
        QVERIFY(version(folder) > 1);
        VERIFY_SAYS("1 run", ask(lab_->home("old"), {"restore", folder / "backups" / "schema-1.backup"}));
        QCOMPARE(version(folder), 1);
        QVERIFY(!exists(lab_->admin_home().service_folder("hub") / "backups"));
    }
};

QTEST_GUILESS_MAIN(BackupTest)
#include "backup_test.moc"

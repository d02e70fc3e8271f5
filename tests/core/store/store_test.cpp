#include "core/protocol/secret.hpp"
#include "core/store/store.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTemporaryDir>
#include <QTest>

#include <sqlite3.h>

using namespace warproom;

class StoreTest : public QObject {
    Q_OBJECT

    Path file() const { return Path(folder_->path().toStdString()) / "hub.sqlite"; }

    /// As an admin with the sqlite3 program would. Gives the last value that it printed.
    std::string ask_sqlite(const char* sql) const {
        std::string last;
        sqlite3* connection = nullptr;
        sqlite3_open(file().c_str(), &connection);
        const auto keep = [](void* into, int, char** values, char**) {
            *static_cast<std::string*>(into) = values[0];
            return 0;
        };
        sqlite3_exec(connection, sql, keep, &last, nullptr);
        sqlite3_close(connection);
        return last;
    }

    RunId add_run(PersonId person, Timestamp started) {
        return store_->add_run({.person = person, .device = gpu_.id, .program = "a.cu", .started = started});
    }

    std::optional<QTemporaryDir> folder_;
    std::optional<Store> store_;
    Person ana_;
    MachineId server_{};
    Device gpu_;

private slots:
    void init() {
        store_.reset();
        folder_.emplace();
        store_.emplace(file());
        ana_ = store_->add_person("ana", "Ana O'Neill; DROP TABLE people", Role::student);
        server_ = store_->add_machine("north", MachineKind::server, random_key()).machine.id;
        gpu_ = store_->save_device(server_, {"GPU-a", DeviceKind::cuda, "H100", 80ULL << 30U, 90, 132});
    }

    void is_a_private_wal_file_that_keeps_everything() {
        const EnrolledMachine pc = store_->add_machine("pc", MachineKind::pc, random_key());
        store_.emplace(file());
        QCOMPARE(ask_sqlite("PRAGMA journal_mode"), "wal");
        QCOMPARE(ask_sqlite("PRAGMA user_version"), "12");
        using std::filesystem::perms;
        QCOMPARE(status(file()).permissions(), perms::owner_read | perms::owner_write);
        QCOMPARE(store_->people().at(0).name, ana_.name);
        QCOMPARE(store_->devices().at(0).description.memory_bytes, 80ULL << 30U);
        QVERIFY(store_->machines().at(1).key == pc.key);
        VERIFY_REFUSED(internal, "FOREIGN KEY", add_run(PersonId{99}, 0));
    }

    void refuses_a_file_that_it_cannot_own_and_leaves_it_untouched() {
        store_.reset();
        ask_sqlite("PRAGMA user_version = 99");
        const auto before = read_file(file());
        VERIFY_REFUSED(bad_input, "newer Warproom (schema 99", Store{file()});
        QVERIFY(read_file(file()) == before);

        ask_sqlite("PRAGMA application_id = 0");
        VERIFY_REFUSED(bad_input, "not a Warproom database", Store{file()});

        const Path text = file().parent_path() / "notes.txt";
        write_file(text, std::string(2000, 'x'));
        VERIFY_REFUSED(internal, "Restore it from a backup", Store{text});
        QVERIFY(read_file(text) == std::string(2000, 'x'));
    }

    void refuses_a_network_disk() {
        const Path remote = file().parent_path() / "remote.sqlite";
        VERIFY_REFUSED(bad_input, "Set WARPROOM_HOME", Store(remote, [](const Path&) { return true; }));
        QVERIFY(!exists(remote));
    }

    void keeps_secrets_only_as_hashes() {
        store_->add_token("secret-token", {.person = ana_.id}, 0);
        store_->add_sign_in_code("secret-sign-in", ana_.id, 10);
        store_->add_first_code("secret-first", ana_.id, 10);
        store_->add_join_code("secret-join", MachineKind::pc, 10);
        QCOMPARE(store_->token_holder("secret-token", 0)->person, ana_.id);
        QVERIFY(!store_->token_holder(sha256_hex("secret-token"), 0));
        store_.reset();
        const std::string content = *read_file(file());
        QCOMPARE(content.find("secret-"), std::string::npos);
        QVERIFY(content.find(sha256_hex("secret-join")) != std::string::npos);
    }

    void codes_expire_and_a_sign_in_code_works_once() {
        store_->add_sign_in_code("old", ana_.id, 10);
        store_->add_sign_in_code("new", ana_.id, 10);
        QVERIFY(!store_->spend_sign_in_code("old", 5));
        QVERIFY(!store_->spend_sign_in_code("new", 11));
        QCOMPARE(store_->spend_sign_in_code("new", 5), ana_.id);
        QVERIFY(!store_->spend_sign_in_code("new", 5));
        store_->add_join_code("join", MachineKind::server, 10);
        QCOMPARE(store_->join_code_kind("join", 5), MachineKind::server);
        QVERIFY(!store_->join_code_kind("join", 11));
    }

    void a_first_code_opens_one_account_once_before_it_expires() {
        const Person ben = store_->add_person("ben", "Ben", Role::student);
        store_->add_first_code("code", ana_.id, 10);
        QVERIFY(store_->has_first_code(ana_.id, 5) && !store_->has_first_code(ana_.id, 11));
        QVERIFY(!store_->spend_first_code("code", ben.id, 5));
        QVERIFY(!store_->spend_first_code("code", ana_.id, 11));
        QVERIFY(store_->spend_first_code("code", ana_.id, 5));
        QVERIFY(!store_->spend_first_code("code", ana_.id, 5));
    }

    void tokens_expire_and_are_revoked_but_for_the_homes() {
        for (const char* token : {"old home", "home", "laptop", "pc"}) {
            store_->add_token(token, {.person = ana_.id}, 0, 10);
        }
        store_->add_token("node", {.machine = server_}, 0);
        store_->make_home_token("old home");
        store_->make_home_token("home");
        QVERIFY(store_->token_holder("pc", 10) && !store_->token_holder("pc", 11));
        store_->revoke_access(ana_.id, "pc");
        QVERIFY(!store_->token_holder("laptop", 0) && !store_->token_holder("old home", 0));
        QVERIFY(store_->revoke_token("pc") && !store_->token_holder("pc", 0));
        QVERIFY(!store_->revoke_token("home"));
        QVERIFY(store_->token_holder("home", 1e12) && store_->token_holder("node", 1e12));
    }

    void migrates_a_lab_from_the_first_schema() {
        store_.reset();
        remove(file());
        ask_sqlite(read_file(QFINDTESTDATA("schema_1.sql").toStdString()).value().c_str());
        QCOMPARE(ask_sqlite("PRAGMA user_version"), "1");
        store_.emplace(file());
        QCOMPARE(ask_sqlite("PRAGMA user_version"), "12");
        const Person ana = store_->find_person("ANA").value();
        const auto now = static_cast<Timestamp>(std::time(nullptr));
        QVERIFY(!store_->password_hash(ana.id));
        QCOMPARE(store_->token_holder("person", now + 179 * 86400).value().person, ana.id);
        QVERIFY(!store_->token_holder("person", now + 181 * 86400));
        QVERIFY(store_->token_holder("machine", now * 2));
        QCOMPARE(store_->finished_runs({}).at(0).program, "old.cu");
        QCOMPARE(store_->join_code_kind("join", 5), MachineKind::server);
        QCOMPARE(number(store_->join_codes(5).at(0).id), 1);
        QCOMPARE(store_->machines().at(0).family, MachineId{1});
        store_->place_student(store_->save_course("GPU", {}).id, ana.id, "A", now);
        QCOMPARE(store_->courses().at(0).students.at(0).section, "A");
    }

    void an_old_lab_keeps_its_assignments_and_an_embedded_one_gets_no_limits() {
        store_.reset();
        remove(file());
        ask_sqlite(read_file(QFINDTESTDATA("schema_1.sql").toStdString()).value().c_str());
        ask_sqlite("INSERT INTO settings VALUES ('lab', 'embedded'); INSERT INTO pools VALUES (1, 'local'), "
                   "(2, 'lab');"
                   "INSERT INTO devices VALUES (1, 1, 'pc/cpu', 'cpu', 'cpu', 'CPU', 4096, 0, 2);"
                   "INSERT INTO assignments VALUES (7, 1, NULL, 1, NULL)");
        store_.emplace(file());
        QCOMPARE(number(store_->assignments_of(PersonId{1}, std::nullopt).at(0).id), 7);
        const PoolRules local = store_->pools().at(0).rules;
        QVERIFY(local.limits.memory_bytes == 4096U && !local.limits.kernel_s && local.runs_per_person == 8);
        QCOMPARE(store_->pools().at(1).rules.limits.kernel_s, 10.0);
    }

    void a_device_keeps_what_it_runs() {
        const DeviceDescription card{.key = "opencl-a",
                                     .kind = DeviceKind::opencl,
                                     .double_precision = false,
                                     .opencl = OpenclDescription{"rusticl"}};
        QCOMPARE(store_->save_device(server_, card).label, "north/gpu1");
        QVERIFY(store_->devices().back().description == card);
        QVERIFY(store_->devices().front().description == gpu_.description);
        DeviceDescription both = gpu_.description;
        both.opencl = {"NVIDIA CUDA"};
        store_->save_device(server_, both);
        QVERIFY(store_->devices().front().description == both);
    }

    void names_stay_unique_and_labels_stay_put() {
        VERIFY_REFUSED(conflict, "login 'ana'", store_->add_person("ANA", "Ana", Role::admin));
        QCOMPARE(store_->add_machine("North", MachineKind::server, {}).machine.name, "North-2");
        QCOMPARE(store_->add_machine("north", MachineKind::pc, {}).machine.name, "north");
        QCOMPARE(store_->save_device(server_, {"cpu", DeviceKind::cpu}).label, "north/cpu");
        QCOMPARE(store_->save_device(server_, {"GPU-b"}).label, "north/gpu1");
        const Device again = store_->save_device(server_, {"GPU-a", DeviceKind::cuda, "Renamed"});
        QCOMPARE(again.id, gpu_.id);
        QCOMPARE(again.label, "north/gpu0");
    }

    void a_refused_change_changes_nothing() {
        const Pool pool = store_->save_pool("lab", {gpu_.id, gpu_.id});
        store_->assign({.person = ana_.id, .pool = pool.id});
        VERIFY_REFUSED(not_found, "device with the id 99", store_->save_pool("lab", {DeviceId{99}}));
        VERIFY_REFUSED(not_found, "pool with the id 99",
                       store_->assign({.person = ana_.id, .pool = PoolId{99}}));
        QCOMPARE(store_->pools().at(0).devices, std::vector{gpu_.id});
        QCOMPARE(store_->assignments_of(ana_.id, std::nullopt).at(0).pool, pool.id);
    }

    void an_assignment_replaces_the_last_and_goes_with_its_pool() {
        const Assignment first = store_->assign({.person = ana_.id, .device = gpu_.id});
        const Pool pool = store_->save_pool("lab", {});
        store_->assign({.person = ana_.id, .pool = pool.id});
        VERIFY_REFUSED(not_found, "no assignment", store_->unassign(first.id));
        QCOMPARE(store_->save_pool("lab", {gpu_.id}).id, pool.id);
        QCOMPARE(store_->assignments().size(), 1U);
        store_->remove_pool(pool.id);
        QVERIFY(store_->assignments().empty());
    }

    void a_witness_counts_once_and_only_a_guess_is_taken_back() {
        const RunId run = add_run(ana_.id, 1);
        QCOMPARE(store_->unreported_runs().at(0).server, server_);
        store_->add_report(run, Witness::hub, {Outcome::lab_failure});
        QVERIFY(store_->unreported_runs().empty());
        QVERIFY(store_->reopen_run(run));
        QVERIFY(store_->finished_runs({}).empty());

        store_->add_report(run, Witness::hub, {Outcome::lab_failure});
        QVERIFY(store_->add_report(run, Witness::launcher, {Outcome::failed, 2}));
        QVERIFY(!store_->add_report(run, Witness::launcher, {Outcome::ok, 0}));
        QVERIFY(!store_->reopen_run(run));
        const RunReport report = *store_->finished_runs({}).at(0).report;
        QCOMPARE(report.exit_code, 2);
        QVERIFY(!report.gpu_s);
    }

    void lists_runs_oldest_first() {
        const PersonId ben = store_->add_person("ben", "Ben", Role::student).id;
        for (const auto& [person, started] : {std::pair(ana_.id, 30), {ben, 20}, {ana_.id, 10}}) {
            store_->add_report(add_run(person, started), Witness::node, {});
        }
        const auto times = [this](const RunFilter& filter) {
            std::vector<double> all;
            for (const Run& run : store_->finished_runs(filter)) {
                all.push_back(run.started);
            }
            return all;
        };
        QCOMPARE(times({}), (std::vector{10.0, 20.0, 30.0}));
        QCOMPARE(times({.last = 2}), (std::vector{20.0, 30.0}));
        QCOMPARE(times({.person = ana_.id, .since = 15}), std::vector{30.0});
    }

    void averages_samples_and_invents_none() {
        store_->add_sample(gpu_.id, 600, {.busy = 1, .memory_used_bytes = 100});
        store_->add_sample(gpu_.id, 604, {.busy = 0});
        store_->add_sample(gpu_.id, 900, {.busy = 0.25});
        for (const bool thinned : {false, true}) {
            const auto points = store_->usage(gpu_.id, 0, 1000, 60);
            QCOMPARE(points.size(), 2U);
            QCOMPARE(points[0].time, 602.0);
            QCOMPARE(points[0].load.busy, 0.5);
            QCOMPARE(points[0].load.memory_used_bytes, 100U);
            QVERIFY(!points[0].load.temperature_c);
            QCOMPARE(ask_sqlite("SELECT count(*) FROM samples"), thinned ? "1" : "3");
            store_->thin_samples(800);
        }
    }
};

QTEST_APPLESS_MAIN(StoreTest)
#include "store_test.moc"

// Every later Warproom must open the database of 0.1.0 whole. Never edit that fixture; add one for each
// release.

#include "commands.hpp"
#include "core/home/settings.hpp"
#include "core/protocol/overhead/routes.hpp"
#include "core/protocol/placement/routes.hpp"
#include "core/protocol/slurm/routes.hpp"
#include "core/protocol/statistics/routes.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "core/store/database.hpp"
#include "core/store/store.hpp"

using namespace warproom;

namespace {

std::vector<std::string> schema_of(Database& database) {
    return database.all<std::string>("SELECT sql FROM sqlite_schema WHERE sql NOTNULL ORDER BY name");
}

/// Of every table and view.
std::map<std::string, int> count_rows(Database& database) {
    std::map<std::string, int> counts;
    for (const std::string& name :
         database.all<std::string>("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")) {
        database.run_script("DROP TABLE IF EXISTS temp.counted; CREATE TEMP TABLE counted AS SELECT * FROM " +
                            name);
        counts[name] = *database.one<int>("SELECT count(*) FROM counted");
    }
    return counts;
}

} // namespace

class ReleasedDatabaseTest : public QObject {
    Q_OBJECT

    Home home() const { return Home(folder_->path()); }
    Path file() const { return home().service_folder("hub") / "hub.sqlite"; }

    std::optional<TemporaryFolder> folder_;

private slots:
    void init() {
        folder_.emplace();
        Database(file().string())
            .run_script(
                read_file(QFINDTESTDATA("../../../core/store/release_0.1.0.sql").toStdString()).value());
    }

    void it_is_migrated_to_a_new_labs_schema_and_loses_no_row() {
        Database released(file().string());
        const std::map<std::string, int> before = count_rows(released);
        Store store(file());
        const std::map<std::string, int> after = count_rows(store.database());
        for (const auto& [name, count] : before) {
            QVERIFY2(count > 0 && after.contains(name) && after.at(name) >= count, name.c_str());
        }
        QCOMPARE(store.database().one<std::string>("PRAGMA integrity_check"), "ok");
        QVERIFY(!store.database().one<std::string>("PRAGMA foreign_key_check"));

        Store fresh(folder_->path() / "fresh.sqlite");
        QVERIFY2(schema_of(store.database()) == schema_of(fresh.database()),
                 "A released migration was edited. Undo that, and add a new one.");
    }

    void a_hub_serves_all_that_it_holds() {
        TestService hub("hub", home(), {"--listen", "127.0.0.1", "--port", "0"});
        hub.command().environment["PATH"] = folder_->path(); // so that its Slurm pool reaches no real cluster
        hub.start();
        HubClient admin = TestLab::client(home());
        const api::Lab lab = admin.call(api::GetLab{});
        QCOMPARE(lab.people.size(), 4U);
        QCOMPARE(lab.assignments.size(), 2U);
        QCOMPARE(lab.machines.at(1).seat->row, 0);
        QVERIFY(lab.devices.at(0).draining);
        QCOMPARE(admin.call(api::ListCourses{}).courses.at(0).students.at(1).section, "B");
        QCOMPARE(admin.call(api::ListRuns{}).runs.back().program, "one.cu");
        QVERIFY(admin.call(api::GetStatistics{.filter = {.to = 2e9}, .summary = true}).summary->runs > 0);
        QVERIFY(admin.call(api::GetAuditLog{}).entries.size() > 20);
        QCOMPARE(admin.call(api::ListMeasurements{}).measurements.at(0).pairs.size(), 1U);
        QCOMPARE(admin.call(api::ListPlacements{}).placements.back().candidates.size(), 1U);
        QCOMPARE(admin.call(api::ListCalibrations{}).devices.size(), 1U);
        const api::SlurmStatus slurm = admin.call(api::GetSlurm{});
        QCOMPARE(slurm.pools.at(0).settings.partition, "gpu");
        QCOMPARE(slurm.jobs.at(0).state, SlurmState::released);
        QCOMPARE(admin.call(api::GetDirectory{}).settings->base, "dc=example,dc=edu");

        const Release present = admin.call(api::ListReleases{}).releases.at(0);
        QCOMPARE(present.extensions.size(), 1U);
        QCOMPARE(admin.call(api::GetGrid{present.id}).rows.at(1).mark.overridden->points, 2.5);
        const ArchivedTerm term = admin.call(api::ListTerms{}).terms.at(0);
        const Release archived = admin.call(api::ListArchivedReleases{term.id}).releases.at(0);
        const Submission shown = admin.call(api::GetGrid{archived.id}).rows.at(0).shown.value();
        QCOMPARE(shown.points, 4.0);
        const api::OpenedSubmission opened = admin.call(api::OpenSubmission{shown.id});
        QVERIFY(mentions(opened.files.at("main.c"), "2 * n") && opened.marking);

        const HubAddress address = read_sign_in(home())->hub;
        HubClient nobody(address, "");
        nobody.set_patience(test_patience);
        HubClient student(address, nobody.call(api::SignInWithPassword{"student3", "a long password"}).token);
        QVERIFY(student.call(api::GetHandout{present.id}).files.contains("main.c"));
        QVERIFY(student.call(api::GetWork{present.id}).files.contains("main.c"));
        VERIFY_SAYS("Ten minutes left", admin.call(api::ExportPersonData{"student3"}).document);
    }
};

QTEST_GUILESS_MAIN(ReleasedDatabaseTest)
#include "released_database_test.moc"

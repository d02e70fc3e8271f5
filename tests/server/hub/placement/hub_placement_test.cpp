#include "../route_roles.hpp"
#include "core/protocol/placement/json_fields.hpp"
#include "core/protocol/statistics/routes.hpp"
#include "mixed_lab.hpp"

using namespace warproom;

class HubPlacementTest : public QObject {
    Q_OBJECT

    /// On the small GPU, against all expectation, it takes far less time than on the large one.
    void teach_that_south_is_quicker(int student, const std::optional<std::string>& exercise = {}) {
        for (const auto& [device, seconds] : {std::pair("south/gpu0", 0.001), std::pair("north/gpu0", 0.2)}) {
            api::QueueRun request = MixedLab::on(device, "odd");
            request.exercise = exercise;
            QCOMPARE(mixed_->run(student, request, seconds).reason, Reason::named);
        }
    }

    std::optional<MixedLab> mixed_;

private slots:
    void init() { mixed_.emplace(); }

    void each_route_admits_its_roles() {
        constexpr RouteRoles admitted[]{
            {"GET /v1/placements", "sia"},     {"GET /v1/runs/{id}/placement", "sia"},
            {"GET /v1/calibrations", "sia"},   {"POST /v1/devices/{id}/calibrate", "a"},
            {"GET /v1/calibrations/due", "m"}, {"POST /v1/calibrations", "m"},
            {"POST /v1/own-devices", "sia"}};
        verify_roles(mixed_->lab, {WARPROOM_PLACEMENT_REQUESTS(WARPROOM_ROUTE_OF)}, admitted);
    }

    void calibration_places_a_new_program() {
        const PlacedRun guessed = mixed_->run(1, {.program = "first"});
        QVERIFY(guessed.device == "north/gpu0" && guessed.candidates.at(0).prediction->basis == Basis::guess);

        HubClient& south = mixed_->south.client;
        QVERIFY(south.call(api::ListDueDevices{}).keys == std::vector<std::string>{"GPU-a"});
        VERIFY_REFUSED(not_found, "GPU-x", south.call(api::ReportCalibration{"GPU-x", Calibration{1, 1, 1}}));
        VERIFY_REFUSED(bad_input, "0.001", south.call(api::ReportCalibration{"GPU-a", Calibration{0, 1, 1}}));
        south.call(api::ReportCalibration{"GPU-a", Calibration{9000, 900, 20}});
        mixed_->north.client.call(api::ReportCalibration{"GPU-a", Calibration{1000, 100, 20}});
        QVERIFY(south.call(api::ListDueDevices{}).keys.empty());
        const PlacedRun placed = mixed_->run(2, {.program = "second"});
        QVERIFY(placed.device == "south/gpu0" &&
                placed.candidates.at(0).prediction->basis == Basis::calibration);

        mixed_->lab.admin().call(api::Recalibrate{mixed_->lab.device("south/gpu0").id});
        QCOMPARE(south.call(api::ListDueDevices{}).keys.size(), 1U);
        south.call(api::ReportCalibration{.key = "GPU-a", .failure = "It broke."});
        const CalibratedDevice device = mixed_->as(1).call(api::ListCalibrations{}).devices.at(1);
        QVERIFY(!device.is_due && device.failure == "It broke." &&
                device.calibration.value().gflop_s == 9000);
    }

    void a_lab_of_one_device_is_not_calibrated() {
        mixed_->lab.admin().call(api::RemoveMachine{mixed_->south.enrolment.machine});
        QVERIFY(mixed_->north.client.call(api::ListDueDevices{}).keys.empty());
    }

    void an_exercises_history_serves_the_class_and_outlasts_a_restart() {
        teach_that_south_is_quicker(1, "scan");
        mixed_->lab.hub().stop();
        mixed_->lab.hub().start();
        QVERIFY(eventually([&] { return !failure_of([&] { mixed_->beat(); }); }));
        QVERIFY(eventually([&] { return !failure_of([&] { mixed_->lab.runs(); }); }));
        const PlacedRun placed = mixed_->run(2, {.program = "odd", .exercise = "scan"});
        QCOMPARE(placed.device, "south/gpu0");
        QCOMPARE(placed.reason, Reason::earliest);
        QVERIFY2(mentions(placed.explanation, "on north/gpu0. That rests on 1 run on this model."),
                 placed.explanation.c_str());
        QVERIFY(placed.actual_s > 0 && placed.predicted_s == placed.candidates.at(0).prediction->finish_s());
    }

    void an_assignment_wins_over_history() {
        teach_that_south_is_quicker(1);
        mixed_->lab.assign(mixed_->students[0], "north/gpu0");
        const PlacedRun placed = mixed_->run(1, {.program = "odd"});
        QVERIFY(placed.device == "north/gpu0" && placed.reason == Reason::assigned);
        VERIFY_REFUSED(no_device, "It can have north/gpu0.",
                       mixed_->ask(1, MixedLab::on("south/gpu0", "odd")));
    }

    void a_person_stays_with_their_kept_worker() {
        mixed_->run(1, MixedLab::on("south/gpu0", "small"));
        const PlacedRun placed = mixed_->run(1, {.program = "small"});
        QVERIFY(placed.device == "south/gpu0" && placed.reason == Reason::kept_worker);
        QCOMPARE(mixed_->run(2, {.program = "small"}).device, "north/gpu0");
    }

    void a_heavy_run_waits_for_the_quick_device_and_a_tiny_one_passes_it() {
        mixed_->south.client.call(api::ReportCalibration{"GPU-a", Calibration{1, 1, 1}});
        mixed_->run(1, {.program = "heavy"}, 0.1);
        mixed_->run(2, {.program = "tiny"}, 0.000001);
        const RunId holder = mixed_->ask(3, {.program = "holder", .exclusive = true}).run;
        QCOMPARE(mixed_->placed(holder).device, "north/gpu0");

        const api::QueueRun heavy{.key = "heavy", .program = "heavy"};
        const api::Turn waiting = mixed_->ask(1, heavy);
        QVERIFY(!waiting.admission && mentions(waiting.cause.value_or(""), "waits for a quicker one"));
        const PlacedRun tiny = mixed_->run(2, {.program = "tiny"});
        QVERIFY2(tiny.device == "south/gpu0" && tiny.reason == Reason::others_busy, tiny.explanation.c_str());

        mixed_->end(3, holder);
        QCOMPARE(mixed_->ask(1, heavy).admission.value().device, "north/gpu0");
        const PlacedRun placed = mixed_->placed(waiting.run);
        QVERIFY(placed.reason == Reason::waited && placed.waited_s > 0 && !placed.actual_s);
    }

    void unfit_devices_are_dropped_and_the_record_says_why() {
        const PlacedRun placed = mixed_->run(1, {.program = "a", .needs = Needs{.double_precision = true}});
        QVERIFY(placed.reason == Reason::only &&
                placed.candidates.at(1).obstacle == "has no double precision");
        VERIFY_REFUSED(no_device, "south/gpu0 is sm_86, and the run needs sm_100",
                       mixed_->ask(1, {.program = "a", .needs = Needs{.architecture = 100}}));

        mixed_->end(2, mixed_->ask(2, MixedLab::on("south/gpu0", "greedy")).run,
                    {.outcome = Outcome::memory_limit});
        const PlacedRun again = mixed_->run(2, {.program = "greedy"});
        QVERIFY(again.device == "north/gpu0" &&
                mentions(again.candidates.at(1).obstacle.value(), "ran out of"));
    }

    void a_run_on_two_devices_has_a_ticket_and_a_record_for_each() {
        const api::Turn turn = mixed_->ask(1, {.program = "both", .gpus = 2});
        QCOMPARE(turn.admission.value().device, "north/gpu0");
        QCOMPARE(open_ticket(turn.further.at(0).ticket, mixed_->south.enrolment.key, 0).run,
                 turn.further[0].run);
        QCOMPARE(mixed_->placed(turn.further[0].run).device, "south/gpu0");
        VERIFY_REFUSED(no_device, "asks for 3 devices", mixed_->ask(2, {.program = "three", .gpus = 3}));
        VERIFY_REFUSED(bad_input, "'gpus'", mixed_->ask(2, {.program = "none", .gpus = 0}));
    }

    void records_stay_within_reach() {
        const Person teacher =
            mixed_->lab.add_person("teacher1", mixed_->lab.home("teacher1"), Role::instructor);
        const CourseId course = mixed_->lab.admin().call(api::SaveCourse{"GPU", {teacher.id}}).id;
        mixed_->lab.admin().call(api::PlaceStudent{course, mixed_->students[0].id});
        mixed_->run(1, {.program = "one"});
        const RunId other = mixed_->run(2, {.program = "two"}).run;
        for (const char* login : {"student1", "teacher1"}) {
            HubClient client = TestLab::client(mixed_->lab.home(login));
            const auto seen = client.call(api::ListPlacements{}).placements;
            QVERIFY(seen.size() == 1 && seen[0].program == "one");
            VERIFY_REFUSED(not_found, "within your reach", client.call(api::GetPlacement{other}));
        }
        QCOMPARE(mixed_->lab.admin().call(api::ListPlacements{1}).placements.at(0).run, other);
    }

    void erasing_a_person_erases_their_records_and_what_they_taught() {
        teach_that_south_is_quicker(1, "scan");
        HubClient& admin = mixed_->lab.admin();
        QVERIFY(
            mentions(to_json(admin.call(api::ExportPersonData{"student1"})), "The run asked for south/gpu0"));
        admin.call(api::ErasePersonData{"student1"});
        QVERIFY(admin.call(api::ListPlacements{}).placements.empty());
        for (const auto& entry :
             std::filesystem::recursive_directory_iterator(mixed_->lab.folder() / "hub")) {
            QVERIFY(!entry.is_regular_file() || !mentions(read_file(entry).value_or(""), "scan/odd"));
        }
        const PlacedRun placed = mixed_->run(2, {.program = "odd", .exercise = "scan"});
        QVERIFY(placed.device == "north/gpu0" && placed.candidates.at(0).prediction->basis == Basis::guess);
    }
};

QTEST_GUILESS_MAIN(HubPlacementTest)
#include "hub_placement_test.moc"

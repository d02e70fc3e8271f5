// Who may use which device, when, and under which rules.

#include "core/lab/device_choice.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/lab/timetable.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <ctime>

using namespace warproom;

namespace {

constexpr CourseId gpu_course{1};
constexpr CourseId hpc_course{2};
constexpr WeeklyTime tuesday{2, 600, 720};

Device device(int id, const char* label, const char* model, int architecture) {
    const DeviceKind kind = architecture == 0 ? DeviceKind::cpu : DeviceKind::cuda;
    return {.id = DeviceId{id},
            .label = label,
            .description = {.kind = kind, .name = model, .architecture = architecture},
            .online = true};
}

/// A pool of two GPUs and a CPU device, a GPU beside it, and a student at a PC.
struct Room {
    std::vector<Device> devices{device(1, "north/gpu0", "H100", 90), device(2, "south/gpu0", "T4", 75),
                                device(3, "south/cpu", "CPU device", 0), device(4, "west/gpu0", "A100", 80)};
    std::vector<Pool> pools{
        {PoolId{1}, "lab-a", {DeviceId{1}, DeviceId{2}, DeviceId{3}}, {.runs_at_once = 4}}};
    Requester student{.login = "student1", .machine = "pc-7"};
    std::vector<Assignment> reservations;

    /// `taught` is the course of the instructor who made it.
    void give(Assignment assignment, std::optional<CourseId> taught = {}) {
        assignment.id = AssignmentId{std::ssize(student.entitlements) + 1};
        if (taught) {
            assignment.instructor = PersonId{10 + number(*taught)};
        }
        const auto course = taught ? taught : assignment.course;
        student.entitlements.push_back({assignment, course ? std::vector{*course} : std::vector<CourseId>()});
        if (assignment.weekly && assignment.active) {
            reservations.push_back(assignment);
        }
    }
    void give_pool() { give({.person = PersonId{1}, .pool = PoolId{1}}); }

    Offer offer(DevicePreference preference = DevicePreference::automatic) {
        student.preference = preference;
        return make_offer(student, reservations, pools, devices);
    }
    /// With a star for one that is borrowed.
    QString labels(DevicePreference preference = DevicePreference::automatic) {
        QStringList all;
        for (const OfferedDevice& offered : offer(preference).devices) {
            all += QString::fromStdString(offered.device.label + (offered.borrowed ? "*" : ""));
        }
        return all.join(' ');
    }
};

Timestamp utc(int year, int month, int day, int hour, int minute) {
    std::tm parts{
        .tm_min = minute, .tm_hour = hour, .tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900};
    return static_cast<Timestamp>(::timegm(&parts));
}

std::string written(const std::vector<WeeklyTime>& times) {
    std::string text;
    for (const WeeklyTime& time : times) {
        text += (text.empty() ? "" : ", ") + format_weekly(time);
    }
    return text;
}

} // namespace

class SharingTest : public QObject {
    Q_OBJECT

private slots:
    void offers_the_gpus_of_a_pool_and_builds_for_offline_ones_too() {
        Room room;
        room.give_pool();
        QCOMPARE(room.offer().description, "pool lab-a (H100, T4)");
        room.devices[1].online = false;
        QCOMPARE(room.labels(), "north/gpu0");
        QCOMPARE(room.offer().architectures, (std::vector{75, 90}));
    }

    void takes_the_cpu_device_when_asked_or_when_no_gpu_is_online() {
        Room room;
        room.give_pool();
        QCOMPARE(room.labels(DevicePreference::cpu), "south/cpu");
        room.devices[0].online = room.devices[1].online = false;
        QCOMPARE(room.labels(), "south/cpu");
        QVERIFY(room.offer().architectures.empty());
        VERIFY_REFUSED(no_device, "`warproom node` is running on north, south",
                       room.offer(DevicePreference::gpu));
    }

    void offers_an_opencl_run_every_device_that_speaks_it() {
        Room room;
        room.give_pool();
        room.student.builds = {DeviceKind::opencl};
        VERIFY_REFUSED(no_device, "no device runs OpenCL", room.offer());
        room.devices[1].description = {.kind = DeviceKind::opencl, .opencl = OpenclDescription{"AMD"}};
        room.devices[2].description.opencl = {"PoCL", true};
        QCOMPARE(room.labels(), "south/gpu0 south/cpu");
        QCOMPARE(room.labels(DevicePreference::gpu), "south/gpu0");
        room.student.builds = {};
        QCOMPARE(room.labels(), "north/gpu0");
    }

    void a_draining_or_troubled_device_gets_no_run() {
        Room room;
        room.give_pool();
        room.devices[0].draining = true;
        QCOMPARE(room.labels(), "south/gpu0");
        room.devices[1].problem = "The sandbox cannot start.";
        VERIFY_REFUSED(no_device, "north/gpu0 is being drained. south/gpu0 refuses runs: The sandbox",
                       room.offer(DevicePreference::gpu));
    }

    void the_narrowest_assignment_wins_even_while_offline() {
        Room room;
        room.give({.pool = PoolId{1}, .course = gpu_course});
        room.give({.device = DeviceId{2}, .course = gpu_course, .section = "A"});
        QCOMPARE(room.labels(), "south/gpu0");
        room.give({.device = DeviceId{1}, .course = gpu_course, .section = "A", .weekly = tuesday});
        QCOMPARE(room.labels(), "north/gpu0");
        room.give({.person = PersonId{1}, .device = DeviceId{3}}, gpu_course);
        QCOMPARE(room.labels(), "south/cpu");
        room.give({.machine = MachineId{7}, .device = DeviceId{4}}, gpu_course);
        QCOMPARE(room.labels(), "west/gpu0");
        VERIFY_REFUSED(no_device, "west/gpu0, which is not a CPU device", room.offer(DevicePreference::cpu));
        room.devices[3].online = false;
        VERIFY_REFUSED(no_device, "The PC 'pc-7' is assigned to west/gpu0, which is offline", room.offer());
    }

    void another_courses_assignment_adds_and_takes_nothing_away() {
        Room room;
        room.give({.device = DeviceId{1}, .course = gpu_course});
        room.give({.device = DeviceId{2}, .course = hpc_course, .section = "B"});
        QCOMPARE(room.labels(), "south/gpu0 north/gpu0");
        room.give({.machine = MachineId{7}, .device = DeviceId{4}}, hpc_course);
        QCOMPARE(room.labels(), "west/gpu0 north/gpu0");
    }

    void an_admins_assignment_sets_aside_all_but_the_timetable() {
        Room room;
        room.give({.device = DeviceId{1}, .course = gpu_course});
        room.give({.machine = MachineId{7}, .device = DeviceId{4}});
        QCOMPARE(room.labels(), "west/gpu0");
        room.give({.device = DeviceId{2}, .course = gpu_course, .weekly = tuesday});
        QCOMPARE(room.labels(), "west/gpu0 south/gpu0");
    }

    void what_is_reserved_for_others_is_borrowed() {
        Room room;
        room.give_pool();
        room.reservations = {{.id = AssignmentId{9}, .device = DeviceId{1}, .course = hpc_course}};
        QCOMPARE(room.labels(), "north/gpu0* south/gpu0");
        room.student.exclusive = true;
        QCOMPARE(room.labels(), "south/gpu0");
        room.reservations[0] = {.id = AssignmentId{9}, .pool = PoolId{1}, .course = hpc_course};
        VERIFY_REFUSED(no_device, "without --exclusive", room.offer());
        room.give({.device = DeviceId{2}, .course = gpu_course, .weekly = tuesday});
        QCOMPARE(room.labels(), "south/gpu0");
    }

    void refusals_name_who_lacks_what() {
        Room room;
        VERIFY_REFUSED(unassigned, "the PC 'pc-7' or to 'student1'. Ask your instructor", room.offer());
        room.student.machine.reset();
        VERIFY_REFUSED(unassigned, "no agent vouched", room.offer());
        room.give({.pool = PoolId{1}, .course = gpu_course, .weekly = tuesday, .active = false});
        VERIFY_REFUSED(unassigned, "only on Tue 10:00-12:00", room.offer());
        room.give_pool();
        room.pools[0].devices = {DeviceId{3}};
        VERIFY_REFUSED(no_device, "pool lab-a, which holds no GPU", room.offer(DevicePreference::gpu));
        room.pools[0].devices.clear();
        VERIFY_REFUSED(no_device, "holds no device", room.offer());
    }

    void a_device_has_its_fewest_slots_and_the_rules_of_the_pool_it_came_by() {
        Room room;
        room.pools.push_back({PoolId{2}, "exam", {DeviceId{1}}, {.runs_at_once = 2, .runs_per_person = 1}});
        QCOMPARE(slots_of(DeviceId{1}, room.pools), 2);
        QCOMPARE(slots_of(DeviceId{2}, room.pools), 4);
        QCOMPARE(slots_of(DeviceId{4}, room.pools), 8);
        room.give({.pool = PoolId{2}, .course = gpu_course});
        QCOMPARE(room.offer().devices.at(0).rules.runs_per_person, 1);
        room.give({.person = PersonId{1}, .device = DeviceId{1}});
        QCOMPARE(room.offer().devices.at(0).rules.runs_at_once, 4);
    }

    void the_timetable_follows_the_wall_clock_through_daylight_saving() {
        const auto is_class = [](Timestamp time) {
            return covers(tuesday, minute_of_week(time, "Europe/Madrid"));
        };
        QVERIFY(!is_class(utc(2026, 3, 24, 8, 59)) && is_class(utc(2026, 3, 24, 9, 0)));
        QVERIFY(!is_class(utc(2026, 3, 31, 7, 59)) && is_class(utc(2026, 3, 31, 8, 0)));
        QVERIFY(is_class(utc(2026, 3, 31, 9, 59)) && !is_class(utc(2026, 3, 31, 10, 0)));
        // One hour is skipped in March, and one comes twice in October.
        QCOMPARE(minute_of_week(utc(2026, 3, 29, 1, 0), "Europe/Madrid").minute, 180);
        QCOMPARE(minute_of_week(utc(2026, 10, 25, 0, 30), "Europe/Madrid").minute, 150);
        QCOMPARE(minute_of_week(utc(2026, 10, 25, 1, 30), "Europe/Madrid").minute, 150);
        QCOMPARE(minute_of_week(utc(2026, 3, 30, 2, 0), "America/New_York").weekday, 7);
    }

    void knows_time_zones_by_name_and_leaves_the_processs_alone() {
        check_time_zone("America/Argentina/Buenos_Aires");
        for (const char* name : {"", "Madrid", "Europe", "/etc/localtime", "../zoneinfo/UTC", "zone.tab"}) {
            VERIFY_REFUSED(bad_input, "such as Europe/Madrid", check_time_zone(name));
        }
        qputenv("TZ", ":Asia/Tokyo");
        QCOMPARE(minute_of_week(0, "UTC").minute, 0);
        QCOMPARE(machine_time_zone(), "Asia/Tokyo");
        qunsetenv("TZ");
    }

    void reads_weekly_times_as_people_type_them() {
        for (const char* text :
             {"tue 10:00-12:00", "Tuesday 10-12", " TUES 10.00 – 12.00", "tu,tue, 10-12"}) {
            QCOMPARE(written(parse_weekly(text)), "Tue 10:00-12:00");
        }
        QCOMPARE(written(parse_weekly("sun-mon, wed 9:05-0:00")),
                 "Mon 09:05-24:00, Wed 09:05-24:00, Sun 09:05-24:00");
        for (const char* text :
             {"", "tue", "10-12", "t 10-12", "tue 10", "tue 10:5-12", "tue 1pm-3pm", "tue 9-25"}) {
            VERIFY_REFUSED(bad_input, "is not a weekly time", parse_weekly(text));
        }
        VERIFY_REFUSED(bad_input, "passes midnight", parse_weekly("fri 22-2"));
        VERIFY_REFUSED(bad_input, "Monday", check_weekly({0, 0, 60}));
        QVERIFY(overlap(tuesday, {2, 719, 800}) && !overlap(tuesday, {2, 720, 800}));
    }

    void reads_and_writes_units() {
        for (const char* text : {"1.5GiB", "1.5 gb", "1536M", " 1.5g"}) {
            QCOMPARE(format_memory(parse_memory(text)), "1.5 GiB");
        }
        for (const char* text : {"600", "600s", "10 min", "10M", "600000ms"}) {
            QCOMPARE(format_duration(parse_duration(text)), "10 min");
        }
        QCOMPARE(format_duration(90), "90 s");
        for (const char* text : {"", "2", "GiB", "-1G", "0G", "1,5G", "infG", "1e9b", "2 GiBs"}) {
            VERIFY_REFUSED(bad_input, "not an amount of memory", parse_memory(text));
        }
        for (const char* text : {"", "0", "-5", "nan", "1h30m", "1:30"}) {
            VERIFY_REFUSED(bad_input, "not a length of time", parse_duration(text));
        }
        VERIFY_REFUSED(bad_input, "1 to 256", check_rules({.runs_at_once = 0}));
        VERIFY_REFUSED(bad_input, "2 MiB", check_rules({.limits = {.memory_bytes = 2}}));
        VERIFY_REFUSED(bad_input, "0.1 s", check_rules({.limits = {.kernel_s = -1}}));
    }
};

QTEST_APPLESS_MAIN(SharingTest)
#include "sharing_test.moc"

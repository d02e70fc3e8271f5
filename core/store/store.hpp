#pragma once

#include "core/failure/failure.hpp"
#include "core/home/home.hpp"
#include "core/lab/roster_match.hpp"
#include "core/lab/run_ending.hpp"
#include "core/protocol/hub_routes.hpp"

#include <functional>
#include <memory>

namespace warproom {

class Database;

/// A machine with what only the hub knows of it.
struct EnrolledMachine {
    Machine machine;
    std::optional<int> port; ///< of its node
    SecretKey key{};
    MachineId family{}; ///< the first machine of the disk image that it came from; often itself
    std::optional<Hardware> hardware;
    std::optional<Hardware> borrower; ///< see Relative
    bool removed = false;
};

struct Sample {
    DeviceId device{};
    Timestamp time = 0;
    DeviceLoad load;
};

/// Whose token it is: exactly one of the two.
struct TokenHolder {
    std::optional<PersonId> person;
    std::optional<MachineId> machine;
};

struct NewRun {
    PersonId person{};
    std::optional<MachineId> machine;
    std::optional<DeviceId> device;
    std::string program;
    Timestamp started = 0;
    std::optional<Timestamp> ticket_expires;
    std::optional<std::string> key; ///< chosen by the launcher, so that it can safely send a run twice
    bool exclusive = false;
    std::optional<Timestamp> queued; ///< when it joined the queue, if it had to
    std::optional<std::string> exercise;
    Purpose purpose = Purpose::own;
};

/// Who may report on a run, and what it needs to be watched.
struct RunParties {
    RunId id{};
    PersonId person{};
    std::optional<DeviceId> device;
    std::optional<MachineId> server;
    std::optional<Timestamp> ticket_expires;
    bool exclusive = false;
    std::optional<Timestamp> queued;
    std::optional<std::string> end_reason;
};

/// How long a finished run held its slot.
struct SlotUse {
    PersonId person{};
    double held_s = 0;
    Timestamp ended = 0;
};

struct RunFilter {
    std::optional<PersonId> person;
    std::optional<Timestamp> since;
    std::optional<int> last;
    std::optional<PersonId> instructor; ///< their own runs, and those within their reach
    std::optional<RunId> before;        ///< only those that are listed before this one
};

/// The hub's SQLite file. Tokens and the secrets of codes are kept only as hashes. What an admin changes is
/// on the disk when the call returns; runs and samples do not wait for the disk. For one thread at a time.
/// Throws Failure: not_found and conflict where a call says so, else internal.
class Store {
public:
    /// Makes or migrates the file. Refuses, untouched, one that is newer, foreign or on a network disk.
    explicit Store(const Path& file, const std::function<bool(const Path&)>& is_remote = is_on_network_disk);
    ~Store();

    /// For the classes beside this one that keep tables of their own.
    Database& database() { return *database_; }
    const Path& file() const { return file_; }

    /// Makes the changes in `work` all or nothing.
    void atomically(const std::function<void()>& work);

    std::optional<std::string> setting(const std::string& name);
    void save_setting(const std::string& name, const std::string& value);

    /// conflict if the login is taken, in any case of its letters.
    Person add_person(const std::string& login, const std::string& name, Role role);
    std::vector<Person> people();
    /// not_found
    Person person(PersonId id);
    std::optional<Person> find_person(const std::string& login);
    std::vector<KnownPerson> known_people();
    /// Takes the name, email and student id, of those that the entry has.
    void describe_person(PersonId id, const RosterEntry& entry);
    /// One who becomes a student teaches no more. If the hub's own home is theirs and they are no admin, it
    /// passes to one. conflict if no admin would be left.
    void change_role(PersonId id, Role role);
    /// Only their runs stay, and none of the calls here finds them again. As `change_role` for an admin.
    void remove_person(PersonId id);

    std::vector<Course> courses();
    /// not_found
    Course course(CourseId id);
    std::optional<Course> find_course(const std::string& name);
    /// Makes it, or replaces the instructors of the one with this name.
    Course save_course(const std::string& name, const std::vector<PersonId>& instructors);
    /// Its people and their runs stay.
    void remove_course(CourseId id);
    /// Adds them, or moves them to this section.
    void place_student(CourseId course, PersonId person, const std::optional<std::string>& section,
                       Timestamp now);
    /// False if they were not in it.
    bool drop_student(CourseId course, PersonId person);
    /// Notes that the account was made for this course, or given to it by one who held it. It outlasts a
    /// drop.
    void entrust(CourseId course, PersonId person);
    /// That person, and the students of the courses that they teach.
    std::vector<Person> people_in_reach(PersonId instructor);
    /// That person, their instructors and the admins.
    std::vector<PersonId> people_who_reach(PersonId person);
    /// Whether the student is entrusted to a course of this instructor, and takes nobody else's.
    bool holds_account(PersonId instructor, PersonId student);

    void add_audit_entry(const AuditEntry& entry);
    /// The newest that many, oldest first.
    std::vector<AuditEntry> audit_log(int last);

    void add_token(const std::string& token, const TokenHolder& holder, Timestamp now,
                   std::optional<Timestamp> expires = std::nullopt);
    /// Empty if it is unknown, expired or revoked.
    std::optional<TokenHolder> token_holder(const std::string& token, Timestamp now);
    /// Makes it the one person's token that neither expires nor can be revoked: that of the hub's own home.
    void make_home_token(const std::string& token);
    /// False for the home's.
    bool revoke_token(const std::string& token);
    /// Their codes, and their tokens but for this one and the home's.
    void revoke_access(PersonId person, const std::string& kept_token = {});
    void revoke_codes(PersonId person);
    std::optional<std::string> password_hash(PersonId person);
    void save_password_hash(PersonId person, const std::optional<std::string>& hash);
    /// Replaces that person's earlier first code.
    void add_first_code(const std::string& code, PersonId person, Timestamp expires);
    bool has_first_code(PersonId person, Timestamp now);
    /// False if it is wrong, expired or spent.
    bool spend_first_code(const std::string& code, PersonId person, Timestamp now);
    /// Replaces that person's earlier code.
    void add_sign_in_code(const std::string& secret, PersonId person, Timestamp expires);
    /// Empty if it is unknown, expired or spent.
    std::optional<PersonId> spend_sign_in_code(const std::string& secret, Timestamp now);
    void add_join_code(const std::string& secret, MachineKind kind, Timestamp expires);
    /// Empty if it is unknown or expired.
    std::optional<MachineKind> join_code_kind(const std::string& secret, Timestamp now);
    void count_join_code_use(const std::string& secret);
    /// Those that still work, oldest first.
    std::vector<api::JoinCode> join_codes(Timestamp now);
    void revoke_join_code(JoinCodeId id);

    /// A name that is taken gets a number.
    EnrolledMachine add_machine(const std::string& name, MachineKind kind, const SecretKey& key);
    /// Removed ones too.
    std::vector<EnrolledMachine> machines();
    /// With its devices' labels. conflict if the name is taken.
    void rename_machine(MachineId id, const std::string& name);
    /// Its tokens, seat and assignments go, and its devices leave their pools. Its runs stay.
    void remove_machine(MachineId id);
    /// Its family, hardware and borrower.
    void save_identity(const EnrolledMachine& enrolled);
    /// Their addresses and ports, who is seated, and when and how they were last seen; and these samples.
    void save_presence(const std::vector<const EnrolledMachine*>& machines,
                       const std::vector<Sample>& samples);
    /// Adds and labels it, or updates the one with this key.
    Device save_device(MachineId machine, const DeviceDescription& description);
    /// All offline and idle: that is not stored.
    std::vector<Device> devices();

    /// All or nothing. No two may end up on one seat.
    void save_seats(const std::vector<api::SeatChange>& changes);
    /// One that is up already keeps its time.
    void raise_hand(const RaisedHand& hand);
    /// False if it was not up.
    bool lower_hand(PersonId person);
    /// The longest raised first.
    std::vector<RaisedHand> hands();
    /// Gives it the next id, and drops those from before `keep_since`.
    void add_message(const Message& message, const std::vector<PersonId>& people, Timestamp keep_since);
    /// The newest that many, oldest first.
    std::vector<Message> messages(PersonId person, Timestamp since, int last);

    /// Makes it, or replaces the devices of the one with this name, and its rules if they are given.
    /// not_found for an unknown device.
    Pool save_pool(const std::string& name, const std::vector<DeviceId>& devices,
                   const std::optional<PoolRules>& rules = std::nullopt);
    /// With its assignments. not_found
    void remove_pool(PoolId id);
    std::vector<Pool> pools();
    /// not_found
    void set_draining(DeviceId device, bool draining);
    std::vector<DeviceId> draining_devices();

    // An assignment's `active` is not stored.

    /// Replaces what `replaced_by` gives. not_found for anything unknown in it.
    Assignment assign(const Assignment& assignment);
    /// The holder's standing assignment, or the timetable entry that is the same in all but its id.
    std::optional<Assignment> replaced_by(const Assignment& assignment);
    /// not_found
    void unassign(AssignmentId id);
    std::vector<Assignment> assignments();
    /// Those of the machine, the person, and their sections and courses. An instructor is in every section.
    std::vector<Assignment> assignments_of(PersonId person, std::optional<MachineId> machine);
    /// Those with a weekly time on that day.
    std::vector<Assignment> timetable(int weekday);
    std::vector<CourseId> courses_taught(PersonId instructor);

    /// With a key that the person has used before, gives that run's id and adds nothing.
    RunId add_run(const NewRun& run);
    std::optional<RunId> find_run(PersonId person, const std::string& key);
    void take_from_queue(RunId run, DeviceId device, Timestamp ticket_expires, Timestamp now);
    /// Takes back its device and the hub's report, if it has them.
    void return_to_queue(RunId run, Timestamp now);
    void save_end_reason(RunId run, const std::string& reason);
    Testimony testimony(RunId run);
    /// Of the runs that started after that time, in the order of their ends.
    std::vector<SlotUse> slot_use(Timestamp since);
    /// The run and its launcher's report together.
    void add_finished_run(const NewRun& run, const RunReport& report);
    /// False, changing nothing, if that witness has reported before.
    bool add_report(RunId run, Witness witness, const RunReport& report);
    /// Takes back the hub's report if it is the only one. True if the run is now unreported again.
    bool reopen_run(RunId run);
    std::optional<RunParties> parties(RunId run);
    std::vector<RunParties> unreported_runs();
    /// Without its report. not_found
    Run run(RunId id);
    /// With merged reports, oldest first.
    std::vector<Run> finished_runs(const RunFilter& filter);

    void add_sample(DeviceId device, Timestamp time, const DeviceLoad& load);
    /// The means of steps that start at multiples of `step_s`, each at the mean time of its samples.
    std::vector<api::UsagePoint> usage(DeviceId device, Timestamp from, Timestamp to, double step_s);
    /// Leaves one mean a minute of the samples before that time.
    void thin_samples(Timestamp before);

private:
    Path file_;
    std::unique_ptr<Database> database_;
};

} // namespace warproom

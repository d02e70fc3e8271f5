#include "app/cli/command_line.hpp"

#include "app/cli/exit_status.hpp"
#include "app/cli/lab/commands.hpp"
#include "app/cli/lab/room.hpp"
#include "app/cli/lab/roster_import.hpp"
#include "app/terminal/output.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace warproom::cli {
namespace {

/// What the commands' arguments are parsed into.
struct Arguments {
    bool json = false;
    std::string name;
    std::string full_name;
    std::string role = "student";
    std::string kind;
    std::vector<std::string> devices;
    std::optional<int> last;
    LoginOptions login;
    std::optional<std::string> new_name;
    std::optional<std::string> choice; ///< a role, or a kind of machine
    std::int64_t code_id = 0;
    SeatOptions seat;
    std::vector<std::string> words;
    std::vector<std::string> logins;
    bool all_hands = false;
    std::string course;
    std::vector<std::string> instructors;
    std::optional<std::string> section;
    bool renew = false;
    AssignmentNames assignment;
    RuleChanges rules;
    std::int64_t run = 0;
    RosterImport roster;

    Format format() const { return json ? Format::json : Format::text; }
};

template <class Enum>
Enum choose(const std::string& what, const std::string& word) {
    if (const auto value = from_string<Enum>(word)) {
        return *value;
    }
    throw WrongUsage("'" + word + "' is not a " + what + ". Use " + list_choices<Enum>() + ".");
}

template <class Enum>
std::optional<Enum> choose_if_given(const std::string& what, const std::optional<std::string>& word) {
    return word ? std::optional(choose<Enum>(what, *word)) : std::nullopt;
}

CLI::App& add_command(CLI::App& parent, Arguments& given, const char* name, const char* description,
                      std::function<void()> action) {
    CLI::App& command = *parent.add_subcommand(name, description);
    command.add_flag("--json", given.json, "Print one JSON object");
    command.require_subcommand(0, 1);
    command.callback([&command, action = std::move(action)] {
        if (command.get_subcommands().empty()) {
            action();
        }
    });
    return command;
}

void add_person_commands(CLI::App& app, Arguments& given) {
    const auto list = [&] { list_people(given.format()); };
    auto& person =
        add_command(app, given, "person", "Add, change and list people, and help them sign in", list);
    add_command(person, given, "list", "List the people", list);

    auto& add = add_command(person, given, "add", "Add a person", [&] {
        add_person(given.name, given.full_name, choose<Role>("role", given.role), given.format());
    });
    add.add_option("LOGIN", given.name, "A short, unique name")->required();
    add.add_option("--name", given.full_name, "The full name");
    add.add_option("--role", given.role, "admin, instructor or student (the default)");

    auto& set = add_command(person, given, "set", "Change a person's name or role", [&] {
        change_person(given.name, given.new_name, choose_if_given<Role>("role", given.choice),
                      given.format());
    });
    set.add_option("LOGIN", given.name, "Who")->required();
    set.add_option("--name", given.new_name, "The full name");
    set.add_option("--role", given.choice, "admin, instructor or student");
    add_command(person, given, "remove", "Remove a person, but not the record of their runs",
                [&] { remove_person(given.name, given.format()); })
        .add_option("LOGIN", given.name, "Who")
        ->required();

    add_command(person, given, "code", "Make a code with which a person signs in once",
                [&] { make_sign_in_code(given.name, given.format()); })
        .add_option("LOGIN", given.name, "Whose code it is")
        ->required();
    add_command(person, given, "reset", "Take a person's password and sign-ins away, and make a first code",
                [&] { reset_password(given.name, given.format()); })
        .add_option("LOGIN", given.name, "Who has no password, or forgot it")
        ->required();
    add_command(person, given, "sign-out", "Sign a person out everywhere",
                [&] { revoke_tokens(given.name, given.format()); })
        .add_option("LOGIN", given.name, "You, or one of your students")
        ->required();
}

void add_course_commands(CLI::App& app, Arguments& given) {
    const auto list = [&] { list_courses(given.format()); };
    auto& course = add_command(app, given, "course", "Manage courses, and print their first codes", list);
    add_command(course, given, "list", "List your courses", list);
    const auto add = [&](const char* name, const char* description, std::function<void()> action) -> auto& {
        auto& command = add_command(course, given, name, description, std::move(action));
        command.add_option("COURSE", given.course, "The course's name")->required();
        return command;
    };
    add("show", "List a course's students", [&] { show_course(given.course, given.format()); });
    add("set", "Make a course, or replace its instructors",
        [&] { set_course(given.course, given.instructors, given.format()); })
        .add_option("INSTRUCTOR", given.instructors, "Their logins")
        ->required();
    add("remove", "Remove a course, but not its people",
        [&] { remove_course(given.course, given.format()); });

    auto& place = add("add", "Add a person to a course, or move them to another section",
                      [&] { place_student(given.course, given.name, given.section, given.format()); });
    place.add_option("LOGIN", given.name, "The student")->required();
    place.add_option("--section", given.section, "Their section")->type_name("NAME");
    add("drop", "Take a student out of a course",
        [&] { drop_student(given.course, given.name, given.format()); })
        .add_option("LOGIN", given.name, "The student")
        ->required();

    auto& codes = add("codes", "Make a sheet of first codes for the students who have no password",
                      [&] { make_first_codes(given.course, given.section, given.renew, given.format()); });
    codes.add_option("--section", given.section, "Only for this section")->type_name("NAME");
    codes.add_flag("--renew", given.renew, "Also replace codes that are still unused");
}

void add_sign_in_commands(CLI::App& app, Arguments& given) {
    auto& login = add_command(app, given, "login", "Sign in to a lab",
                              [&] { log_in(given.name, given.login, given.format()); });
    login.add_option(
        "WHO", given.name,
        "Your login, a sign-in code, or the hub's https://HOST:PORT; read from stdin if left out");
    login.add_flag("--first-code", given.login.first_code, "Choose a password with the code from your slip");
    login.add_flag("--keep", given.login.keep, "Stay signed in for 30 days, not 12 hours");
    add_command(app, given, "logout", "Sign out, and revoke the token", [&] { log_out(given.format()); });
    add_command(app, given, "password", "Change your password", [&] { change_password(given.format()); });
}

void add_pool_commands(CLI::App& app, Arguments& given) {
    const auto list = [&] { list_pools(given.format()); };
    auto& pool = add_command(app, given, "pool", "Group devices into pools, and set their rules", list);
    add_command(pool, given, "list", "List the pools", list);

    RuleChanges& rules = given.rules;
    auto& set = add_command(pool, given, "set", "Make a pool, or change its devices or rules",
                            [&] { set_pool(given.name, given.devices, rules, given.format()); });
    set.add_option("NAME", given.name, "The pool")->required();
    set.add_option("DEVICE", given.devices, "All of its devices, as 'warproom status' names them");
    const auto add_rule = [&set](const char* flag, auto& value, const char* type, const char* description) {
        set.add_option(flag, value, description)->type_name(type);
    };
    add_rule("--runs-at-once,--slots", rules.runs_at_once, "N", "On each device (at first: 8)");
    add_rule("--runs-per-person", rules.runs_per_person, "N", "At once (at first: 2)");
    add_rule("--memory", rules.memory, "SIZE", "For each run, as 2GiB; 'share' is a slot's share (at first)");
    add_rule("--run-time", rules.run_time, "TIME", "For each run, as 90s or 'none' (at first: 10min)");
    add_rule("--kernel-time", rules.kernel_time, "TIME", "For each kernel (at first: 10s)");
    add_rule("--idle-time", rules.idle_time, "TIME", "In a slot without using it (at first: 2min)");

    add_command(pool, given, "drain", "Let a device finish its runs, and give it no more",
                [&] { drain_device(given.name, true, given.format()); })
        .add_option("DEVICE", given.name, "As 'warproom status' names it")
        ->required();
    add_command(pool, given, "resume", "Give a drained device runs again",
                [&] { drain_device(given.name, false, given.format()); })
        .add_option("DEVICE", given.name, "As 'warproom status' names it")
        ->required();
    add_command(pool, given, "remove", "Remove a pool and its assignments",
                [&] { remove_pool(given.name, given.format()); })
        .add_option("NAME", given.name, "The pool")
        ->required();
}

void add_machine_commands(CLI::App& app, Arguments& given) {
    const auto list = [&] { list_machines(given.format()); };
    auto& machine = add_command(app, given, "machine", "Administer machines and join codes", list);
    add_command(machine, given, "list", "List the GPU servers and lab PCs", list);
    add_command(machine, given, "join-code", "Make a code for 'setup server' or 'setup pc'",
                [&] { make_join_code(choose<MachineKind>("kind of machine", given.kind), given.format()); })
        .add_option("KIND", given.kind, "server or pc")
        ->required();
    add_command(machine, given, "join-codes", "List the join codes that still work",
                [&] { list_join_codes(given.format()); });
    add_command(machine, given, "revoke-code", "Make a join code stop working",
                [&] { revoke_join_code(JoinCodeId{given.code_id}, given.format()); })
        .add_option("ID", given.code_id, "As 'warproom machine join-codes' lists it")
        ->required();

    const auto kind = [&] { return choose_if_given<MachineKind>("kind of machine", given.choice); };
    auto& rename = add_command(machine, given, "rename", "Rename a machine, and so its devices", [&, kind] {
        rename_machine(given.name, kind(), *given.new_name, given.format());
    });
    auto& remove = add_command(machine, given, "remove", "Remove a machine, but not the record of its runs",
                               [&, kind] { remove_machine(given.name, kind(), given.format()); });
    for (CLI::App* command : {&rename, &remove}) {
        command->add_option("NAME", given.name, "The machine")->required();
        command->add_option("--kind", given.choice, "server or pc, if one of each has this name");
    }
    rename.add_option("NEW_NAME", given.new_name, "Its new name")->required();
}

void add_room_commands(CLI::App& app, Arguments& given) {
    SeatOptions& seat = given.seat;
    const CLI::Range on_the_map(1, 1000);
    auto& room = add_command(app, given, "room", "Show who sits where, and arrange the seat map",
                             [&] { show_room(seat.room, given.format()); });
    auto& arrange = add_command(room, given, "arrange", "Seat PCs in rows, from the front left",
                                [&] { arrange_room(seat, given.format()); });
    arrange.add_option("PC", seat.pcs, "In this order (default: the room's, then those with no seat)");
    arrange.add_option("--columns", seat.columns, "How many to a row")->check(on_the_map)->required();
    arrange.add_option("--row", seat.row, "The row to start in (default: 1)")->check(on_the_map);
    auto& place = add_command(room, given, "seat", "Put one PC on the map",
                              [&] { seat_pc(given.name, seat, given.format()); });
    place.add_option("PC", given.name, "The lab PC")->required();
    place.add_option("ROW", seat.row, "From the front")->check(on_the_map)->required();
    place.add_option("COLUMN", seat.column, "From the left")->check(on_the_map)->required();
    for (CLI::App* command : {&room, &arrange, &place}) {
        command->add_option("--room", seat.room, "The room, where the lab has several")->type_name("NAME");
    }
    add_command(room, given, "unseat", "Take PCs off the map", [&] { unseat_pcs(seat.pcs, given.format()); })
        .add_option("PC", seat.pcs, "The lab PCs")
        ->required();

    const auto hands = [&] { list_hands(given.format()); };
    auto& hand =
        add_command(app, given, "hand", "Raise your hand, or see and lower those that are raised", hands);
    add_command(hand, given, "list", "List the raised hands, the longest waiting first", hands);
    add_command(hand, given, "raise", "Ask your instructor to come", [&] {
        raise_hand(given.words, given.format());
    }).add_option("NOTE", given.words, "What it is about");
    auto& lower = add_command(hand, given, "lower", "Lower your hand, or your students'",
                              [&] { lower_hands(given.logins, given.all_hands, given.format()); });
    lower.add_option("LOGIN", given.logins, "Whose (default: yours)");
    lower.add_flag("--all", given.all_hands, "Every hand that you can see");

    const auto messages = [&] { list_messages(given.format()); };
    auto& message =
        add_command(app, given, "message", "Read your messages, or send one to the room", messages);
    add_command(message, given, "list", "List those sent to you in the last hour", messages);
    auto& send = add_command(message, given, "send", "Send one to all your students who are seated",
                             [&] { send_message(given.words, seat.pcs, given.logins, given.format()); });
    send.add_option("TEXT", given.words, "The message")->required();
    send.add_option("--machine", seat.pcs, "Only to who sits at this PC; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    send.add_option("--person", given.logins, "Only to this person, seated or not; may be repeated")
        ->type_name("LOGIN")
        ->allow_extra_args(false);
}

void add_assign_commands(CLI::App& app, Arguments& given) {
    AssignmentNames& names = given.assignment;
    const auto add_names = [&](CLI::App& command) {
        command.add_option("--machine", names.machine, "A lab PC")->type_name("NAME");
        command.add_option("--person", names.person, "A person")->type_name("LOGIN");
        command.add_option("--course", names.course, "A course")->type_name("NAME");
        command.add_option("--section", names.section, "Only this section of the course")->type_name("NAME");
        command.add_option("--pool", names.pool, "The pool that it may use")->type_name("NAME");
        command.add_option("--device", names.device, "The one device that it may use")->type_name("LABEL");
        command
            .add_option("--weekly", names.weekly,
                        "Only then, and reserved: 'tue 10:00-12:00', 'mon,wed 9-11'")
            ->type_name("WHEN");
    };
    auto& command =
        add_command(app, given, "assign", "Let a course, lab PC or person use a pool or a device", [&] {
            const bool names_nothing = !names.machine && !names.person && !names.course && !names.section &&
                                       !names.pool && !names.device && !names.weekly;
            names_nothing ? list_assignments(given.format()) : assign(names, given.format());
        });
    add_names(command);
    add_command(command, given, "list", "List the assignments", [&] { list_assignments(given.format()); });
    add_names(add_command(command, given, "remove", "Take an assignment away",
                          [&] { remove_assignment(names, given.format()); }));

    auto& timetable = add_command(app, given, "timetable", "Show the weekly timetable, or set its time zone",
                                  [&] { show_timetable(given.format()); });
    add_command(timetable, given, "zone", "Set the lab's time zone",
                [&] { set_time_zone(given.name, given.format()); })
        .add_option("ZONE", given.name, "Such as Europe/Madrid")
        ->required();
}

void add_roster_commands(CLI::App& app, Arguments& given) {
    auto& roster = add_command(app, given, "roster", "Import a class list",
                               [] { throw WrongUsage("Use 'warproom roster import FILE --course NAME'."); });
    auto& import = add_command(roster, given, "import", "Make a course's students those of a file",
                               [&] { import_roster(given.roster, given.format()); });
    import.add_option("FILE", given.roster.file, "A class list or gradebook as CSV; - is stdin")->required();
    import.add_option("--course", given.roster.course, "The course; made if there is none")
        ->type_name("NAME")
        ->required();
    import.add_flag("--dry-run", given.roster.dry_run, "Show what would change, and change nothing");
}

void add_commands(CLI::App& app, Arguments& given) {
    // `main` passes these on before they get here; they are named for the help text.
    app.add_subcommand("run", "Compile a CUDA program and run it on the lab's devices");
    app.add_subcommand("shell", "Open a shell in which nvcc, make, cmake and ./a.out use the lab");
    app.add_subcommand("exercise", "Get exercises, check your work, and write exercises");
    app.add_subcommand("desktop", "Open the application");
    app.add_subcommand("setup", "Set a lab up in three steps");
    app.add_subcommand("doctor", "Check this machine and its way to the lab");
    app.add_subcommand("marks", "See, change and export the marks of exercises");
    app.add_subcommand("stats", "Show how the lab is used, and export or erase a person's data");
    app.add_subcommand("overhead", "Measure what forwarding costs, from any lab PC");
    app.add_subcommand("place", "See why each run went to the device that it did");
    app.add_subcommand("plan", "Work out how many GPUs a class needs");
    app.add_subcommand("slurm", "Let a pool borrow GPUs from a Slurm cluster, and watch its jobs");
    app.add_subcommand("backup", "Save the hub's database, submissions and keys in one file");
    app.add_subcommand("restore", "Make this machine's hub the one in a backup");
    app.add_subcommand("term", "Archive a term and start the next");
    app.add_subcommand("certificate", "See and replace the hub's certificates");
    app.add_subcommand("directory", "Let people sign in with their university password");
    app.add_subcommand("psystem", "Simulate a P system with active membranes");

    add_sign_in_commands(app, given);
    add_command(app, given, "status", "Show the lab and where your runs go",
                [&] { show_status(given.format()); });
    add_command(app, given, "usage", "List finished runs", [&] { show_usage(given.last, given.format()); })
        .add_option("--last", given.last, "Only the newest N")
        ->type_name("N");
    add_command(app, given, "queue", "List the runs that are running or waiting",
                [&] { show_queue(given.format()); });
    add_command(app, given, "end", "End a run that is running or waiting",
                [&] { end_run(given.run, given.format()); })
        .add_option("RUN", given.run, "Its number in 'warproom queue'")
        ->required();
    add_command(app, given, "stop", "Stop the embedded lab", [&] { stop(given.format()); });
    add_assign_commands(app, given);
    add_room_commands(app, given);
    add_person_commands(app, given);
    add_course_commands(app, given);
    add_roster_commands(app, given);
    add_pool_commands(app, given);
    add_machine_commands(app, given);
    add_command(app, given, "audit", "List administrative acts",
                [&] { show_audit_log(given.last, given.format()); })
        .add_option("--last", given.last, "The newest N (default: 200)")
        ->type_name("N");

    app.add_subcommand("hub", "Serve as the lab's coordinator");
    app.add_subcommand("node", "Serve this machine's devices to the lab");
    app.add_subcommand("agent", "Serve as a lab PC");
    app.add_subcommand("random", "Generate random numbers, or test their quality");
    app.add_subcommand("kernels", "Time a sort or a matrix multiplication on the lab's devices");
    app.add_subcommand("bench", "Measure Warproom");
}

/// Says what was wrong with the innermost command that was recognised.
WrongUsage explain(const CLI::App& app, const CLI::ParseError& error) {
    const CLI::App* command = &app;
    std::string path = app.get_name();
    while (!command->get_subcommands().empty()) {
        command = command->get_subcommands().front();
        path += " " + command->get_name();
    }
    std::vector<std::string> known;
    for (const CLI::App* child : command->get_subcommands([](const CLI::App*) { return true; })) {
        known.push_back(child->get_name());
    }
    const std::vector<std::string> unexpected = command->remaining();
    if (!known.empty() && !unexpected.empty() && !unexpected.front().starts_with('-')) {
        return WrongUsage("'" + path + "' has no command '" + unexpected.front() + "'. It has " +
                          join(known) + ". See '" + path + " --help'.");
    }
    return WrongUsage(std::string(error.what()) + ". See '" + path + " --help'.");
}

} // namespace

int dispatch(std::vector<std::string> arguments) {
    CLI::App app("Warproom lets a CUDA class share a few GPUs.", "warproom");
    app.set_version_flag("--version", "Warproom " WARPROOM_VERSION);
    app.require_subcommand(0, 1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.group("Commands");
    Arguments given;
    add_commands(app, given);
    if (arguments.empty()) {
        std::fputs(app.help().c_str(), stderr);
        return exit_wrong_usage;
    }
    try {
        std::reverse(arguments.begin(), arguments.end());
        app.parse(arguments);
    } catch (const CLI::Success& asked_for_text) {
        return app.exit(asked_for_text);
    } catch (const CLI::ParseError& error) {
        throw explain(app, error);
    }
    return exit_success;
}

} // namespace warproom::cli

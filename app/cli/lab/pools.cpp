// Pools, assignments and the timetable.

#include "app/cli/exit_status.hpp"
#include "app/cli/lab/visit.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/lab/timetable.hpp"

#include <algorithm>

namespace warproom::cli {
namespace {

/// Turns a refusal of what was typed into wrong usage.
template <class Parse>
auto read_flag(const std::string& flag, const Parse& parse) {
    try {
        return parse();
    } catch (const Failure& failure) {
        throw WrongUsage(flag + failure.what());
    }
}

void change_time(const std::string& flag, const std::optional<std::string>& text,
                 std::optional<double>& limit) {
    if (text) {
        limit = folded(*text) == "none" ? std::nullopt
                                        : std::optional(read_flag(flag + " takes a time, or 'none'. ",
                                                                  [&] { return parse_duration(*text); }));
    }
}

PoolRules changed(PoolRules rules, const RuleChanges& changes) {
    rules.runs_at_once = changes.runs_at_once.value_or(rules.runs_at_once);
    rules.runs_per_person = changes.runs_per_person.value_or(rules.runs_per_person);
    if (const auto& text = changes.memory) {
        rules.limits.memory_bytes = folded(*text) == "share"
                                        ? std::nullopt
                                        : std::optional(read_flag("--memory takes a size, or 'share'. ",
                                                                  [&] { return parse_memory(*text); }));
    }
    change_time("--run-time", changes.run_time, rules.limits.run_s);
    change_time("--kernel-time", changes.kernel_time, rules.limits.kernel_s);
    change_time("--idle-time", changes.idle_time, rules.limits.idle_s);
    read_flag("", [&] { check_rules(rules); });
    return rules;
}

void print_pools(const LabView& lab, const std::vector<Pool>& pools) {
    const auto time = [](std::optional<double> seconds) {
        return seconds ? format_duration(*seconds) : "none";
    };
    std::vector<Row> rows;
    for (const Pool& pool : pools) {
        const RunLimits& limits = pool.rules.limits;
        rows.push_back({pool.name, join(lab.labels(pool), ", "), std::to_string(pool.rules.runs_at_once),
                        std::to_string(pool.rules.runs_per_person),
                        limits.memory_bytes ? format_memory(*limits.memory_bytes) : "share",
                        time(limits.run_s), time(limits.kernel_s), time(limits.idle_s)});
    }
    print_table({"POOL", "DEVICES", "AT ONCE", "A PERSON", "MEMORY", "RUN TIME", "KERNEL TIME", "IDLE TIME"},
                rows, "There are no pools. 'warproom pool set NAME DEVICE...' makes one.");
}

bool names_one_holder(const AssignmentNames& names) {
    return (names.machine ? 1 : 0) + (names.person ? 1 : 0) + (names.course ? 1 : 0) == 1 &&
           (names.course || !names.section);
}

/// One empty entry when there is no --weekly.
std::vector<std::optional<WeeklyTime>> times_of(const AssignmentNames& names) {
    if (!names.weekly) {
        return {std::nullopt};
    }
    const auto times = read_flag("", [&] { return parse_weekly(*names.weekly); });
    return {times.begin(), times.end()};
}

api::Assign find_names(Visit& visit, const AssignmentNames& names) {
    api::Assign found{.section = names.section};
    if (names.machine) {
        found.machine = visit.lab.find_pc(*names.machine).id;
    } else if (names.person) {
        found.person = visit.lab.find_person(*names.person).id;
    } else {
        found.course = find_course(visit, *names.course).id;
    }
    if (names.pool) {
        found.pool = visit.lab.find_pool(*names.pool).id;
    }
    if (names.device) {
        found.device = visit.lab.find_device(*names.device).id;
    }
    return found;
}

std::string when(const std::optional<WeeklyTime>& weekly) {
    return weekly ? format_weekly(*weekly) : "always";
}

std::string every_week(const LabView& lab, const Assignment& assignment) {
    return assignment.weekly ? " on " + when(assignment.weekly) + " (" + lab.records().time_zone + ")" : "";
}

} // namespace

void set_pool(const std::string& name, const std::vector<std::string>& devices, const RuleChanges& changes,
              Format format) {
    changed({}, changes); // a mistake is told without the hub
    Visit visit;
    const std::vector<Pool>& pools = visit.lab.records().pools;
    const auto known =
        std::ranges::find_if(pools, [&](const Pool& pool) { return folded(pool.name) == folded(name); });
    if (known == pools.end() && devices.empty()) {
        throw WrongUsage("There is no pool '" + name +
                         "' yet, so name its devices: 'warproom pool set NAME DEVICE...'.");
    }
    api::SavePool request{.name = name,
                          .devices = devices.empty() ? known->devices : std::vector<DeviceId>(),
                          .rules = changed(known != pools.end() ? known->rules : PoolRules{}, changes)};
    for (const std::string& label : devices) {
        request.devices.push_back(visit.lab.find_device(label).id);
    }
    const Pool pool = visit.hub.call(request);
    answer(format, JsonObject().add("pool", visit.lab.json(pool)),
           "Pool " + pool.name + " has " +
               (pool.devices.empty() ? "no device" : join(visit.lab.labels(pool))) + ".");
    if (format == Format::text) {
        print_pools(visit.lab, {pool});
    }
}

void list_pools(Format format) {
    const LabView lab = Visit().lab;
    if (format == Format::json) {
        print(JsonObject().add("pools", lab.json(lab.records().pools)).text());
    } else {
        print_pools(lab, lab.records().pools);
    }
}

void remove_pool(const std::string& name, Format format) {
    Visit visit;
    const Pool& pool = visit.lab.find_pool(name);
    visit.hub.call(api::RemovePool{pool.id});
    answer(format, JsonObject().add("removed", visit.lab.json(pool)), "Removed pool " + pool.name + ".");
}

void drain_device(const std::string& label, bool draining, Format format) {
    Visit visit;
    Device device = visit.lab.find_device(label);
    visit.hub.call(api::DrainDevice{device.id, draining});
    device.draining = draining;
    answer(format, JsonObject().add("device", LabView::json(device)),
           draining ? label + " gets no new run, and has " + std::to_string(device.running) +
                          " to finish. 'warproom pool resume " + label + "' undoes this."
                    : label + " takes runs again.");
}

void assign(const AssignmentNames& names, Format format) {
    if (!names_one_holder(names) || names.pool.has_value() == names.device.has_value()) {
        throw WrongUsage(
            "Give one of --machine, --person and --course, and one of --pool and --device, as in "
            "'warproom assign --course GPU --section A --pool lab-a'.");
    }
    const auto times = times_of(names);
    Visit visit;
    api::Assign request = find_names(visit, names);
    std::vector<Assignment> made;
    for (const auto& time : times) {
        request.weekly = time;
        const Assignment& assignment = made.emplace_back(visit.hub.call(request));
        if (format == Format::text) {
            print("Assigned " + visit.lab.target(assignment) + " to " + visit.lab.holder(assignment) +
                  every_week(visit.lab, assignment) + ".");
        }
    }
    if (format == Format::json) {
        print(JsonObject()
                  .add("assignment", visit.lab.json(made.front()))
                  .add("assignments", visit.lab.json(made))
                  .text());
    }
}

void list_assignments(Format format) {
    const LabView lab = Visit().lab;
    if (format == Format::json) {
        print(JsonObject().add("assignments", lab.json(lab.records().assignments)).text());
        return;
    }
    std::vector<Row> rows;
    for (const Assignment& assignment : lab.records().assignments) {
        rows.push_back({lab.holder(assignment), lab.target(assignment), when(assignment.weekly)});
    }
    print_table({"WHO", "MAY USE", "WHEN"}, rows, "Nothing is assigned. See 'warproom assign --help'.");
}

void remove_assignment(const AssignmentNames& names, Format format) {
    if (!names_one_holder(names)) {
        throw WrongUsage(
            "Give one of --machine, --person and --course, as in 'warproom assign remove --machine "
            "pc-07'. For an entry of the timetable, add its --weekly.");
    }
    const auto times = times_of(names);
    Visit visit;
    const api::Assign named = find_names(visit, names);
    std::vector<Assignment> found = visit.lab.records().assignments;
    std::erase_if(found, [&](const Assignment& one) {
        return one.machine != named.machine || one.person != named.person || one.course != named.course ||
               folded(one.section.value_or("")) != folded(named.section.value_or("")) ||
               (named.pool && one.pool != named.pool) || (named.device && one.device != named.device) ||
               std::ranges::count(times, when(one.weekly), when) == 0;
    });
    if (found.empty()) {
        const Assignment holder{.person = named.person,
                                .machine = named.machine,
                                .section = names.section,
                                .course_name = names.course};
        throw Failure(Cause::not_found, "Nothing is assigned to " + visit.lab.holder(holder) +
                                            (names.weekly ? " at that time" : " without --weekly") +
                                            ". 'warproom assign list' shows the assignments.");
    }
    for (const Assignment& assignment : found) {
        visit.hub.call(api::Unassign{assignment.id});
        if (format == Format::text) {
            print("Took " + visit.lab.target(assignment) + " from " + visit.lab.holder(assignment) +
                  every_week(visit.lab, assignment) + ".");
        }
    }
    if (format == Format::json) {
        print(JsonObject()
                  .add("removed", visit.lab.json(found.front()))
                  .add("assignments", visit.lab.json(found))
                  .text());
    }
}

void show_timetable(Format format) {
    const LabView lab = Visit().lab;
    std::vector<Assignment> entries = lab.records().assignments;
    std::erase_if(entries, [](const Assignment& assignment) { return !assignment.weekly; });
    std::ranges::sort(entries, {}, [](const Assignment& entry) {
        return std::tuple(entry.weekly->weekday, entry.weekly->from_minute, entry.id);
    });
    if (format == Format::json) {
        print(JsonObject()
                  .add("time_zone", lab.records().time_zone)
                  .add("timetable", lab.json(entries))
                  .text());
        return;
    }
    std::vector<Row> rows;
    rows.reserve(entries.size());
    for (const Assignment& entry : entries) {
        rows.push_back({when(entry.weekly), lab.holder(entry), lab.target(entry), entry.active ? "now" : ""});
    }
    print("Time zone: " + lab.records().time_zone + "\n");
    print_table({"WHEN", "WHO", "HAS", ""}, rows,
                "The timetable is empty. 'warproom assign --weekly' adds to it.");
}

void set_time_zone(const std::string& name, Format format) {
    open_lab().client().call(api::SetTimeZone{name});
    answer(format, JsonObject().add("time_zone", name), "The timetable now follows " + name + ".");
}

} // namespace warproom::cli

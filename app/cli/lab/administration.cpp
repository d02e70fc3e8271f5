#include "app/cli/exit_status.hpp"
#include "app/cli/lab/visit.hpp"

#include <algorithm>

namespace warproom::cli {
namespace {

void print_code(const Visit& visit, const std::string& code, const std::string& use, Format format) {
    answer(format, JsonObject().add("code", code), code);
    if (visit.access.is_embedded()) {
        say("This is a code for the embedded lab, which only this machine can reach. For a shared lab, start "
            "'warproom hub'.");
    } else if (format == Format::text) {
        say(use);
    }
}

api::Assign find_holder(const LabView& lab, const AssignmentNames& names) {
    if (names.machine) {
        return {.machine = lab.find_pc(*names.machine).id};
    }
    return {.person = lab.find_person(*names.person).id};
}

} // namespace

void add_person(const std::string& login, const std::string& name, Role role, Format format) {
    const Person person = Visit().hub.call(api::AddPerson{login, name, role});
    answer(format, JsonObject().add("person", LabView::json(person)),
           "Added " + person.login + " as " + to_string(person.role) + ". 'warproom person reset " +
               person.login + "' makes their first code, and 'warproom person code " + person.login +
               "' a sign-in code.");
}

void change_person(const std::string& login, const std::optional<std::string>& name, std::optional<Role> role,
                   Format format) {
    if (!name && !role) {
        throw WrongUsage("Give --name or --role, as in 'warproom person set teacher1 --role instructor'.");
    }
    Visit visit;
    const Person person = visit.hub.call(api::ChangePerson{visit.lab.find_person(login).id, name, role});
    answer(format, JsonObject().add("person", LabView::json(person)),
           person.login + " is " + person.name + ", " + to_string(person.role) + ".");
}

void remove_person(const std::string& login, Format format) {
    Visit visit;
    const Person& person = visit.lab.find_person(login);
    visit.hub.call(api::RemovePerson{person.id});
    answer(format, JsonObject().add("removed", LabView::json(person)),
           "Removed " + person.login + ". Their runs stay on record.");
}

void list_people(Format format) {
    const LabView lab = Visit().lab;
    if (format == Format::json) {
        print(JsonObject().add("people", lab.json(lab.records().people)).text());
        return;
    }
    std::vector<Row> rows;
    for (const Person& person : lab.records().people) {
        rows.push_back({person.login, person.name, to_string(person.role)});
    }
    print_table({"LOGIN", "NAME", "ROLE"}, rows, "There are no people.");
}

void make_sign_in_code(const std::string& login, Format format) {
    Visit visit;
    const api::Code made = visit.hub.call(api::MakeSignInCode{visit.lab.find_person(login).id});
    print_code(visit, made.code, login + " can use this code once, with 'warproom login CODE'.", format);
}

void set_pool(const std::string& name, const std::vector<std::string>& devices, Format format) {
    Visit visit;
    api::SavePool request{.name = name};
    for (const std::string& label : devices) {
        request.devices.push_back(visit.lab.find_device(label).id);
    }
    const Pool pool = visit.hub.call(request);
    answer(format, JsonObject().add("pool", visit.lab.json(pool)),
           "Pool " + pool.name + " has " + join(visit.lab.labels(pool)) + ".");
}

void list_pools(Format format) {
    const LabView lab = Visit().lab;
    if (format == Format::json) {
        print(JsonObject().add("pools", lab.json(lab.records().pools)).text());
        return;
    }
    std::vector<Row> rows;
    for (const Pool& pool : lab.records().pools) {
        rows.push_back({pool.name, join(lab.labels(pool), ", ")});
    }
    print_table({"POOL", "DEVICES"}, rows,
                "There are no pools. 'warproom pool set NAME DEVICE...' makes one.");
}

void remove_pool(const std::string& name, Format format) {
    Visit visit;
    const Pool& pool = visit.lab.find_pool(name);
    visit.hub.call(api::RemovePool{pool.id});
    answer(format, JsonObject().add("removed", visit.lab.json(pool)), "Removed pool " + pool.name + ".");
}

void list_machines(Format format) {
    const LabView lab = Visit().lab;
    if (format == Format::json) {
        print(JsonObject().add("machines", lab.json(lab.records().machines)).text());
        return;
    }
    std::vector<Row> rows;
    for (const Machine& machine : lab.records().machines) {
        rows.push_back({machine.name, to_string(machine.kind), machine.address,
                        machine.online ? "online" : "offline", machine.seated.value_or(""),
                        join(lab.labels(machine), ", "), machine.offline_reason.value_or("")});
    }
    print_table({"MACHINE", "KIND", "ADDRESS", "STATE", "SEATED", "DEVICES", "REMARKS"}, rows,
                "There are no machines. 'warproom machine join-code server' makes a code for the first.");
}

void rename_machine(const std::string& name, std::optional<MachineKind> kind, const std::string& new_name,
                    Format format) {
    Visit visit;
    const Machine machine =
        visit.hub.call(api::RenameMachine{visit.lab.find_machine(name, kind).id, new_name});
    answer(format, JsonObject().add("machine", LabView(visit.hub.call(api::GetLab{})).json(machine)),
           name + " is now called " + machine.name + ".");
}

void remove_machine(const std::string& name, std::optional<MachineKind> kind, Format format) {
    Visit visit;
    const Machine& machine = visit.lab.find_machine(name, kind);
    visit.hub.call(api::RemoveMachine{machine.id});
    answer(format, JsonObject().add("removed", visit.lab.json(machine)),
           "Removed " + machine.name + ". Its runs stay on record, and it needs a join code to come back.");
}

void list_join_codes(Format format) {
    std::vector<JsonObject> objects;
    std::vector<Row> rows;
    for (const auto& [id, kind, expires, uses] : open_lab().client().call(api::ListJoinCodes{}).codes) {
        objects.push_back(JsonObject()
                              .add("id", number(id))
                              .add("kind", to_string(kind))
                              .add("expires", format_utc(expires))
                              .add("uses", uses));
        rows.push_back({std::to_string(number(id)), to_string(kind), format_local(expires).substr(0, 16),
                        std::to_string(uses)});
    }
    format == Format::json
        ? print(JsonObject().add("codes", objects).text())
        : print_table({"ID", "KIND", "EXPIRES", "USES"}, rows,
                      "No join code works now. 'warproom machine join-code pc' makes one.");
}

void revoke_join_code(JoinCodeId id, Format format) {
    open_lab().client().call(api::RevokeJoinCode{id});
    answer(format, JsonObject().add("revoked", number(id)),
           "Revoked join code " + std::to_string(number(id)) + ". Machines that have used it stay.");
}

void make_join_code(MachineKind kind, Format format) {
    Visit visit;
    print_code(visit, visit.hub.call(api::MakeJoinCode{kind}).code,
               kind == MachineKind::server ? "On each GPU server, run 'warproom node --join CODE'."
                                           : "On each lab PC, run 'warproom agent --join CODE'.",
               format);
}

void assign(const AssignmentNames& names, Format format) {
    if (names.machine.has_value() == names.person.has_value() ||
        names.pool.has_value() == names.device.has_value()) {
        throw WrongUsage(
            "Give one of --machine and --person, and one of --pool and --device, as in 'warproom "
            "assign --machine pc-07 --pool lab-a'.");
    }
    Visit visit;
    api::Assign request = find_holder(visit.lab, names);
    if (names.pool) {
        request.pool = visit.lab.find_pool(*names.pool).id;
    } else {
        request.device = visit.lab.find_device(*names.device).id;
    }
    const Assignment assignment = visit.hub.call(request);
    answer(format, JsonObject().add("assignment", visit.lab.json(assignment)),
           "Assigned " + visit.lab.target(assignment) + " to " + visit.lab.holder(assignment) + ".");
}

void list_assignments(Format format) {
    const LabView lab = Visit().lab;
    if (format == Format::json) {
        print(JsonObject().add("assignments", lab.json(lab.records().assignments)).text());
        return;
    }
    std::vector<Row> rows;
    for (const Assignment& assignment : lab.records().assignments) {
        rows.push_back({lab.holder(assignment), lab.target(assignment)});
    }
    print_table({"WHO", "MAY USE"}, rows, "Nothing is assigned. See 'warproom assign --help'.");
}

void remove_assignment(const AssignmentNames& names, Format format) {
    if (names.machine.has_value() == names.person.has_value()) {
        throw WrongUsage(
            "Give one of --machine and --person, as in 'warproom assign remove --machine pc-07'.");
    }
    Visit visit;
    const api::Assign holder = find_holder(visit.lab, names);
    const auto& assignments = visit.lab.records().assignments;
    const auto found = std::ranges::find_if(assignments, [&](const Assignment& assignment) {
        return assignment.machine == holder.machine && assignment.person == holder.person;
    });
    if (found == assignments.end()) {
        throw Failure(Cause::not_found,
                      "Nothing is assigned to " +
                          visit.lab.holder({.person = holder.person, .machine = holder.machine}) +
                          ". 'warproom assign list' shows the assignments.");
    }
    visit.hub.call(api::Unassign{found->id});
    answer(format, JsonObject().add("removed", visit.lab.json(*found)),
           "Took " + visit.lab.target(*found) + " from " + visit.lab.holder(*found) + ".");
}

} // namespace warproom::cli

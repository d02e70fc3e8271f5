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
               kind == MachineKind::server ? "On each GPU server, run 'sudo warproom setup server CODE'."
                                           : "On each lab PC, run 'sudo warproom setup pc CODE'.",
               format);
}

} // namespace warproom::cli

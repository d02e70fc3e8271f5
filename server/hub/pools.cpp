#include "core/lab/naming.hpp"
#include "server/hub/hub.hpp"

#include <algorithm>

namespace warproom {
namespace {

void require(bool holds, const char* complaint) {
    if (!holds) {
        throw Failure(Cause::bad_input, complaint);
    }
}

template <class Record, class Id>
std::string name_of(const std::vector<Record>& records, Id id, std::string Record::* field) {
    const auto found = std::ranges::find(records, id, &Record::id);
    return found != records.end() ? (*found).*field : std::string();
}

} // namespace

void Hub::share_locally(const std::vector<DeviceId>& devices) {
    Pool local{.name = "local", .devices = devices};
    for (const Pool& pool : store_.pools()) {
        if (pool.name == local.name) {
            local.devices.insert(local.devices.end(), pool.devices.begin(), pool.devices.end());
        }
    }
    const PersonId owner = store_.people().at(0).id;
    store_.atomically([&] {
        local = store_.save_pool(local.name, local.devices);
        if (!store_.assignment_of(owner)) {
            store_.assign({.person = owner, .pool = local.id});
        }
    });
}

Pool Hub::handle(const api::SavePool& request, const Caller& caller) {
    check_pool_name(request.name);
    Pool pool;
    audited(store_, caller, "pool.set", [&] {
        pool = store_.save_pool(request.name, request.devices);
        std::string subject = pool.name + ":";
        for (const DeviceId device : pool.devices) {
            subject += " " + name_of(fleet_.devices(), device, &Device::label);
        }
        return subject;
    });
    announce_(api::Change::lab);
    return pool;
}

api::Done Hub::handle(const api::RemovePool& request, const Caller& caller) {
    audited(store_, caller, "pool.remove", [&] {
        std::string name = name_of(store_.pools(), request.id, &Pool::name);
        store_.remove_pool(request.id);
        return name;
    });
    announce_(api::Change::lab);
    return {};
}

std::string Hub::describe(const Assignment& assignment) {
    return (assignment.person ? "person " + store_.person(*assignment.person).login
                              : "machine " + fleet_.find(*assignment.machine)->machine.name) +
           (assignment.pool ? ": pool " + name_of(store_.pools(), *assignment.pool, &Pool::name)
                            : ": device " + name_of(fleet_.devices(), *assignment.device, &Device::label));
}

Assignment Hub::handle(const api::Assign& request, const Caller& caller) {
    require(request.person.has_value() != request.machine.has_value(),
            "Give exactly one of 'person' and 'machine'.");
    require(request.pool.has_value() != request.device.has_value(),
            "Give exactly one of 'pool' and 'device'.");
    const EnrolledMachine* holder = request.machine ? fleet_.find(*request.machine) : nullptr;
    if (holder != nullptr && holder->machine.kind == MachineKind::server) {
        throw Failure(Cause::bad_input, "'" + holder->machine.name +
                                            "' is a GPU server. Assign devices to a lab PC or to a person.");
    }
    if (request.person) {
        person_in_reach(store_, caller, *request.person);
    }
    Assignment assignment;
    audited(store_, caller, "assign", [&] {
        assignment = store_.assign({{}, request.person, request.machine, request.pool, request.device});
        return describe(assignment);
    });
    announce_(api::Change::lab);
    return assignment;
}

api::Done Hub::handle(const api::Unassign& request, const Caller& caller) {
    const std::vector<Assignment> reached = handle(api::GetLab{}, caller).assignments;
    const auto found = std::ranges::find(reached, request.id, &Assignment::id);
    if (found == reached.end()) {
        throw Failure(Cause::not_found, "There is no assignment with the id " +
                                            std::to_string(number(request.id)) +
                                            ". `warproom assign list` shows those within your reach.");
    }
    audited(store_, caller, "assign.remove", [&] {
        store_.unassign(request.id);
        return describe(*found);
    });
    announce_(api::Change::lab);
    return {};
}

} // namespace warproom

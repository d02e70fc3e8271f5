// Pools and assignments.

#include "core/store/database.hpp"
#include "core/store/store.hpp"

namespace warproom {
namespace {

template <class Id>
Failure no_such(const char* noun, Id id) {
    return {Cause::not_found, std::string("There is no ") + noun + " with the id " +
                                  std::to_string(number(id)) +
                                  ". It may have just been removed; look at the lab again."};
}

template <class Id>
void require(Database& database, const char* noun, const char* sql, const std::optional<Id>& id) {
    if (id && !database.one<int>(sql, id)) {
        throw no_such(noun, *id);
    }
}

void require_device(Database& database, std::optional<DeviceId> id) {
    require(
        database, "device",
        "SELECT 1 FROM devices JOIN machines ON machines.id = machine WHERE devices.id = ? AND NOT removed",
        id);
}

std::vector<DeviceId> members(Database& database, PoolId pool) {
    return database.all<DeviceId>("SELECT device FROM pool_devices WHERE pool = ? ORDER BY device", pool);
}

} // namespace

Pool Store::save_pool(const std::string& name, const std::vector<DeviceId>& devices) {
    Pool pool{.name = name};
    atomically([&] {
        const auto known =
            database_->one<PoolId>("UPDATE pools SET name = ?1 WHERE name = ?1 RETURNING id", name);
        pool.id = known ? *known
                        : *database_->one<PoolId>("INSERT INTO pools (name) VALUES (?) RETURNING id", name);
        database_->run("DELETE FROM pool_devices WHERE pool = ?", pool.id);
        for (const DeviceId device : devices) {
            require_device(*database_, device);
            database_->run("REPLACE INTO pool_devices VALUES (?, ?)", pool.id, device);
        }
    });
    pool.devices = members(*database_, pool.id);
    return pool;
}

void Store::remove_pool(PoolId id) {
    atomically([&] {
        if (database_->run("DELETE FROM pools WHERE id = ?", id) == 0) {
            throw no_such("pool", id);
        }
    });
}

std::vector<Pool> Store::pools() {
    std::vector<Pool> all;
    database_->each("SELECT id, name FROM pools ORDER BY id", [&](Query& row) {
        const auto id = row.read<PoolId>();
        all.push_back({id, row.read<std::string>(), members(*database_, id)});
    });
    return all;
}

Assignment Store::assign(Assignment assignment) {
    require(*database_, "person", "SELECT 1 FROM people WHERE id = ?", assignment.person);
    require(*database_, "lab PC", "SELECT 1 FROM machines WHERE NOT removed AND id = ? AND kind = 'pc'",
            assignment.machine);
    require(*database_, "pool", "SELECT 1 FROM pools WHERE id = ?", assignment.pool);
    require_device(*database_, assignment.device);
    atomically([&] {
        assignment.id = *database_->one<AssignmentId>(
            "REPLACE INTO assignments (person, machine, pool, device) VALUES (?, ?, ?, ?) RETURNING id",
            assignment.person, assignment.machine, assignment.pool, assignment.device);
    });
    return assignment;
}

void Store::unassign(AssignmentId id) {
    atomically([&] {
        if (database_->run("DELETE FROM assignments WHERE id = ?", id) == 0) {
            throw no_such("assignment", id);
        }
    });
}

std::vector<Assignment> Store::assignments() {
    return database_->all<Assignment>(
        "SELECT id, person, machine, pool, device FROM assignments ORDER BY id");
}

std::optional<Assignment> Store::assignment_of(PersonId person) {
    return database_->one<Assignment>(
        "SELECT id, person, machine, pool, device FROM assignments WHERE person = ?", person);
}

std::optional<Assignment> Store::assignment_of(MachineId machine) {
    return database_->one<Assignment>(
        "SELECT id, person, machine, pool, device FROM assignments WHERE machine = ?", machine);
}

} // namespace warproom

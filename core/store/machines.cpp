// Machines, their devices and the devices' samples.

#include "core/protocol/secret.hpp"
#include "core/store/database.hpp"
#include "core/store/store.hpp"

#include <cmath>

namespace warproom {

EnrolledMachine Store::add_machine(const std::string& name, MachineKind kind, const SecretKey& key) {
    Machine machine{.name = name, .kind = kind};
    for (int copy = 2;
         database_->one<MachineId>("SELECT id FROM machines WHERE kind = ? AND name = ?", kind, machine.name);
         ++copy) {
        machine.name = name + "-" + std::to_string(copy);
    }
    atomically([&] {
        machine.id =
            *database_->one<MachineId>("INSERT INTO machines (name, kind, key) VALUES (?, ?, ?) RETURNING id",
                                       machine.name, kind, to_hex(key));
    });
    return {.machine = machine, .key = key};
}

std::vector<EnrolledMachine> Store::machines() {
    std::vector<EnrolledMachine> all;
    database_->each(
        "SELECT id, name, kind, address, online, last_seen, seated, port, key FROM machines ORDER BY id",
        [&all](Query& row) {
            all.push_back({row.read<Machine>(), row.read<std::optional<int>>(),
                           wire::decode<SecretKey>(from_hex(row.read<std::string>()).value_or(Bytes{}))});
        });
    return all;
}

void Store::save_presence(const EnrolledMachine& enrolled) {
    const Machine& machine = enrolled.machine;
    database_->run(
        "UPDATE machines SET address = ?, online = ?, last_seen = ?, seated = ?, port = ? WHERE id = ?",
        machine.address, machine.online, machine.last_seen, machine.seated, enrolled.port, machine.id);
}

Device Store::save_device(MachineId machine, const DeviceDescription& description) {
    const int others =
        *database_->one<int>("SELECT count(*) FROM devices WHERE machine = ? AND kind = ? AND key <> ?",
                             machine, description.kind, description.key);
    const std::string suffix = description.kind == DeviceKind::cuda ? "/gpu" + std::to_string(others)
                               : others == 0                        ? "/cpu"
                                                                    : "/cpu" + std::to_string(others);
    Device device{.machine = machine, .description = description};
    const auto read = [&device](Query& row) {
        device.id = row.read<DeviceId>();
        device.label = row.read<std::string>();
        device.description.kind = row.read<DeviceKind>();
    };
    atomically([&] {
        const DeviceDescription& now = description;
        database_->each("UPDATE devices SET name = ?, memory_bytes = ?, architecture = ?, processors = ? "
                        "WHERE machine = ? AND key = ? RETURNING id, label, kind",
                        read, now.name, now.memory_bytes, now.architecture, now.processors, machine, now.key);
        if (device.label.empty()) {
            database_->each(
                "INSERT INTO devices (machine, label, key, kind, name, memory_bytes, architecture, "
                "processors) VALUES (?1, (SELECT name FROM machines WHERE id = ?1) || ?2, "
                "?3, ?4, ?5, ?6, ?7, ?8) RETURNING id, label, kind",
                read, machine, suffix, description);
        }
    });
    return device;
}

std::vector<Device> Store::devices() {
    std::vector<Device> all;
    database_->each("SELECT id, machine, label, key, kind, name, memory_bytes, architecture, processors "
                    "FROM devices ORDER BY id",
                    [&all](Query& row) {
                        all.push_back({row.read<DeviceId>(), row.read<MachineId>(), row.read<std::string>(),
                                       row.read<DeviceDescription>()});
                    });
    return all;
}

void Store::add_sample(DeviceId device, Timestamp time, const DeviceLoad& load) {
    database_->run("REPLACE INTO samples VALUES (?, ?, ?, ?, ?)", device, time, load);
}

std::vector<api::UsagePoint> Store::usage(DeviceId device, Timestamp from, Timestamp to, double step_s) {
    return database_->all<api::UsagePoint>(
        "SELECT avg(time), avg(busy), avg(memory_used_bytes), avg(temperature_c) FROM ("
        "  SELECT * FROM minute_samples WHERE device = ?1 AND time BETWEEN ?2 AND ?3 UNION ALL"
        "  SELECT * FROM samples WHERE device = ?1 AND time BETWEEN ?2 AND ?3"
        ") GROUP BY CAST(time / ?4 AS INTEGER) ORDER BY 1",
        device, from, to, step_s);
}

void Store::thin_samples(Timestamp before) {
    const Timestamp whole_minute = std::floor(before / 60) * 60;
    // Naming the devices lets SQLite use the primary key.
    database_->transact(Database::Commit::quick, [&] {
        database_->run("REPLACE INTO minute_samples "
                       "SELECT device, avg(time), avg(busy), avg(memory_used_bytes), avg(temperature_c) "
                       "FROM samples WHERE device IN (SELECT id FROM devices) AND time < ? "
                       "GROUP BY device, CAST(time / 60 AS INTEGER)",
                       whole_minute);
        database_->run("DELETE FROM samples WHERE device IN (SELECT id FROM devices) AND time < ?",
                       whole_minute);
    });
}

} // namespace warproom

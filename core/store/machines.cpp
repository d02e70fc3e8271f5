// Machines, their devices and the devices' samples.

#include "core/protocol/json.hpp"
#include "core/protocol/secret.hpp"
#include "core/store/database.hpp"
#include "core/store/migrations.hpp"
#include "core/store/store.hpp"

namespace warproom {
namespace {

using Text = std::optional<std::string>;

struct NameHolder {
    MachineId id{};
    bool removed = false;
};

void set_name(Database& database, MachineId id, const std::string& name) {
    database.run("UPDATE machines SET name = ? WHERE id = ?", name, id);
    database.run("UPDATE devices SET label = ? || substr(label, instr(label, '/')) WHERE machine = ?", name,
                 id);
}

/// The machine that has this name. A removed one gives it up.
std::optional<MachineId> claim_name(Database& database, MachineKind kind, const std::string& name) {
    const auto holder =
        database.one<NameHolder>("SELECT id, removed FROM machines WHERE kind = ? AND name = ?", kind, name);
    if (holder && holder->removed) {
        set_name(database, holder->id, name + " (removed " + std::to_string(number(holder->id)) + ")");
    }
    return holder && !holder->removed ? std::optional(holder->id) : std::nullopt;
}

Text text_of(const std::optional<Hardware>& hardware) {
    return hardware ? Text(to_json(*hardware)) : std::nullopt;
}

std::optional<Hardware> read_hardware(Query& row) {
    const Text text = row.read<Text>();
    return text ? std::optional(from_json<Hardware>(*text)) : std::nullopt;
}

} // namespace

const char* const opencl_migration = R"(
ALTER TABLE devices ADD COLUMN double_precision INTEGER NOT NULL DEFAULT 1;
ALTER TABLE devices ADD COLUMN opencl_platform TEXT;
ALTER TABLE devices ADD COLUMN opencl_is_cpu INTEGER;
)";

EnrolledMachine Store::add_machine(const std::string& name, MachineKind kind, const SecretKey& key) {
    Machine machine{.name = name, .kind = kind};
    atomically([&] {
        for (int copy = 2; claim_name(*database_, kind, machine.name); ++copy) {
            machine.name = name + "-" + std::to_string(copy);
        }
        machine.id =
            *database_->one<MachineId>("INSERT INTO machines (name, kind, key) VALUES (?, ?, ?) RETURNING id",
                                       machine.name, kind, to_hex(key));
    });
    return {.machine = machine, .key = key, .family = machine.id};
}

std::vector<EnrolledMachine> Store::machines() {
    std::vector<EnrolledMachine> all;
    database_->each("SELECT id, name, kind, address, online, last_seen, seated, offline_reason, port, key, "
                    "coalesce(family, id), hardware, borrower, removed, room, seat_row, seat_column "
                    "FROM machines LEFT JOIN seats ON machine = id ORDER BY id",
                    [&all](Query& row) {
                        all.push_back({.machine = {.id = row.read<MachineId>(),
                                                   .name = row.read<std::string>(),
                                                   .kind = row.read<MachineKind>(),
                                                   .address = row.read<std::string>(),
                                                   .online = row.read<bool>(),
                                                   .last_seen = row.read<std::optional<Timestamp>>(),
                                                   .seated = row.read<Text>(),
                                                   .offline_reason = row.read<Text>()},
                                       .port = row.read<std::optional<int>>(),
                                       .key = wire::decode<SecretKey>(
                                           from_hex(row.read<std::string>()).value_or(Bytes{})),
                                       .family = row.read<MachineId>(),
                                       .hardware = read_hardware(row),
                                       .borrower = read_hardware(row),
                                       .removed = row.read<bool>()});
                        all.back().machine.seat = row.read<std::optional<Seat>>();
                    });
    return all;
}

void Store::rename_machine(MachineId id, const std::string& name) {
    atomically([&] {
        const MachineKind kind =
            database_->one<MachineKind>("SELECT kind FROM machines WHERE id = ?", id).value();
        if (claim_name(*database_, kind, name).value_or(id) != id) {
            throw Failure(Cause::conflict, "There is already a machine called '" + name +
                                               "'. Choose another name, or rename or remove that one first.");
        }
        set_name(*database_, id, name);
    });
}

void Store::remove_machine(MachineId id) {
    atomically([&] {
        for (const char* sql :
             {"DELETE FROM tokens WHERE machine = ?", "DELETE FROM seats WHERE machine = ?",
              "UPDATE hands SET machine = NULL WHERE machine = ?",
              "DELETE FROM assignments WHERE machine = ?",
              "DELETE FROM assignments WHERE device IN (SELECT id FROM devices WHERE machine = ?)",
              "DELETE FROM pool_devices WHERE device IN (SELECT id FROM devices WHERE machine = ?)",
              "UPDATE machines SET removed = 1, online = 0, seated = NULL WHERE id = ?"}) {
            database_->run(sql, id);
        }
    });
}

void Store::save_identity(const EnrolledMachine& enrolled) {
    atomically([&] {
        database_->run("UPDATE machines SET family = ?, hardware = ?, borrower = ? WHERE id = ?",
                       enrolled.family, text_of(enrolled.hardware), text_of(enrolled.borrower),
                       enrolled.machine.id);
    });
}

void Store::save_presence(const std::vector<const EnrolledMachine*>& machines,
                          const std::vector<Sample>& samples) {
    database_->transact(Database::Commit::quick, [&] {
        for (const EnrolledMachine* enrolled : machines) {
            const Machine& machine = enrolled->machine;
            database_->run("UPDATE machines SET address = ?, online = ?, last_seen = ?, seated = ?, "
                           "offline_reason = ?, port = ? WHERE id = ?",
                           machine.address, machine.online, machine.last_seen, machine.seated,
                           machine.offline_reason, enrolled->port, machine.id);
        }
        for (const auto& [device, time, load] : samples) {
            add_sample(device, time, load);
        }
    });
}

Device Store::save_device(MachineId machine, const DeviceDescription& description) {
    const std::string stem = description.is_gpu() ? "/gpu" : "/cpu";
    const int others = *database_->one<int>(
        "SELECT count(*) FROM devices WHERE machine = ? AND instr(label, ?) AND key <> ?", machine, stem,
        description.key);
    const std::string suffix = stem + (description.is_gpu() || others > 0 ? std::to_string(others) : "");
    Device device{.machine = machine, .description = description};
    const auto read = [&device](Query& row) {
        device.id = row.read<DeviceId>();
        device.label = row.read<std::string>();
        device.description.kind = row.read<DeviceKind>();
    };
    atomically([&] {
        database_->each(
            "UPDATE devices SET name = ?4, memory_bytes = ?5, architecture = ?6, processors = ?7, "
            "double_precision = ?8, opencl_platform = ?9, opencl_is_cpu = ?10 "
            "WHERE machine = ?1 AND key = ?2 RETURNING id, label, kind",
            read, machine, description);
        if (device.label.empty()) {
            database_->each(
                "INSERT INTO devices (machine, label, key, kind, name, memory_bytes, architecture, "
                "processors, double_precision, opencl_platform, opencl_is_cpu) "
                "VALUES (?1, (SELECT name FROM machines WHERE id = ?1) || ?2, "
                "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) RETURNING id, label, kind",
                read, machine, suffix, description);
        }
    });
    return device;
}

std::vector<Device> Store::devices() {
    std::vector<Device> all;
    database_->each("SELECT id, machine, label, key, kind, name, memory_bytes, architecture, processors, "
                    "double_precision, opencl_platform, opencl_is_cpu "
                    "FROM devices WHERE machine IN (SELECT id FROM machines WHERE NOT removed) ORDER BY id",
                    [&all](Query& row) {
                        all.push_back({row.read<DeviceId>(), row.read<MachineId>(), row.read<std::string>(),
                                       row.read<DeviceDescription>()});
                    });
    return all;
}

} // namespace warproom

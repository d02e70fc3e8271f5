#include "server/hub/pools.hpp"

#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"

#include <algorithm>

namespace warproom {
namespace {

std::string describe(const PoolRules& rules) {
    const auto time = [](std::optional<double> seconds) {
        return seconds ? format_duration(*seconds) : "no limit";
    };
    const RunLimits& limits = rules.limits;
    return std::to_string(rules.runs_at_once) + " at once, " + std::to_string(rules.runs_per_person) +
           " a person, memory " + (limits.memory_bytes ? format_memory(*limits.memory_bytes) : "shared") +
           ", run " + time(limits.run_s) + ", kernel " + time(limits.kernel_s) + ", idle " +
           time(limits.idle_s);
}

} // namespace

Pool Pools::handle(const api::SavePool& request, const Caller& caller) {
    check_pool_name(request.name);
    check_rules(request.rules.value_or(PoolRules{}));
    Pool pool;
    audited(store_, caller, "pool.set", [&] {
        pool = store_.save_pool(request.name, request.devices, request.rules);
        std::string subject = pool.name + ":";
        for (const DeviceId device : pool.devices) {
            subject += " " + name_of(fleet_.devices(), device, &Device::label);
        }
        return request.rules ? subject + " (" + describe(pool.rules) + ")" : subject;
    });
    announce_(api::Change::lab);
    return pool;
}

api::Done Pools::handle(const api::RemovePool& request, const Caller& caller) {
    audited(store_, caller, "pool.remove", [&] {
        std::string name = name_of(store_.pools(), request.id, &Pool::name);
        store_.remove_pool(request.id);
        return name;
    });
    announce_(api::Change::lab);
    return {};
}

api::Done Pools::handle(const api::DrainDevice& request, const Caller& caller) {
    audited(store_, caller, request.draining ? "pool.drain" : "pool.resume", [&] {
        store_.set_draining(request.id, request.draining);
        return name_of(fleet_.devices(), request.id, &Device::label);
    });
    announce_(api::Change::lab);
    return {};
}

std::vector<Device> Pools::devices(const std::vector<Pool>& pools) const {
    const std::vector<DeviceId> draining = store_.draining_devices();
    std::vector<Device> all = fleet_.devices();
    for (Device& device : all) {
        device.runs_at_once = slots_of(device.id, pools);
        device.draining = std::ranges::count(draining, device.id) != 0;
    }
    return all;
}

std::uint64_t Pools::largest_memory(const std::vector<DeviceId>& devices) const {
    std::uint64_t largest = 0;
    for (const Device& device : fleet_.devices()) {
        if (std::ranges::count(devices, device.id) != 0) {
            largest = std::max(largest, device.description.memory_bytes);
        }
    }
    return largest;
}

// It is its owner's machine, so nothing is limited until they say so.
void Pools::share_locally(const std::vector<DeviceId>& devices) {
    Pool local{.name = "local"};
    local.rules.runs_per_person = local.rules.runs_at_once;
    local.rules.limits = {std::nullopt, std::nullopt, std::nullopt, std::nullopt};
    for (const Pool& pool : store_.pools()) {
        if (pool.name == local.name) {
            local = pool;
        }
    }
    std::optional<std::uint64_t>& memory = local.rules.limits.memory_bytes;
    const bool is_all_memory = memory.value_or(0) == largest_memory(local.devices);
    local.devices.insert(local.devices.end(), devices.begin(), devices.end());
    if (const std::uint64_t largest = largest_memory(local.devices); is_all_memory && largest > 0) {
        memory = largest;
    }
    const PersonId owner = store_.people().at(0).id;
    store_.atomically([&] {
        local = store_.save_pool(local.name, local.devices, local.rules);
        if (store_.assignments_of(owner, std::nullopt).empty()) {
            store_.assign({.person = owner, .pool = local.id});
        }
    });
}

} // namespace warproom

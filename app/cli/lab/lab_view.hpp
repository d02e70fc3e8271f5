#pragma once

#include "app/terminal/output.hpp"
#include "core/protocol/hub_routes.hpp"

namespace warproom::cli {

/// The hub's records under the names that people type and read.
class LabView {
public:
    explicit LabView(api::Lab lab) : lab_(std::move(lab)) {}

    const api::Lab& records() const { return lab_; }

    /// These throw Failure (not_found), listing the names that there are.
    const Person& find_person(const std::string& login) const;
    const Machine& find_pc(const std::string& name) const;
    /// Also throws if a server and a PC share the name, and no kind is given.
    const Machine& find_machine(const std::string& name, std::optional<MachineKind> kind) const;
    const Pool& find_pool(const std::string& name) const;
    const Device& find_device(const std::string& label) const;

    static JsonObject json(const Person& person);
    static JsonObject json(const Device& device);
    JsonObject json(const Machine& machine) const;
    JsonObject json(const Pool& pool) const;
    JsonObject json(const Assignment& assignment) const;
    template <class Record>
    std::vector<JsonObject> json(const std::vector<Record>& list) const {
        std::vector<JsonObject> objects;
        objects.reserve(list.size());
        for (const Record& record : list) {
            objects.push_back(json(record));
        }
        return objects;
    }

    /// "machine pc-07", "person ada", "course GPU, section A"
    std::string holder(const Assignment& assignment) const;
    /// "pool lab-a", "device gpu1/gpu0"
    std::string target(const Assignment& assignment) const;
    std::vector<std::string> labels(const Pool& pool) const;
    std::vector<std::string> labels(const Machine& machine) const;

private:
    api::Lab lab_;
};

/// ISO 8601 in UTC, to the millisecond.
std::string format_utc(Timestamp time);
/// In this machine's time zone, to the second.
std::string format_local(Timestamp time);

} // namespace warproom::cli

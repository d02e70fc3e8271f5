#pragma once

#include "core/home/settings.hpp"
#include "core/process/process.hpp"
#include "gpu/transport/hub/hub_client.hpp"

namespace warproom::bench {

/// A real hub on loopback for one benchmark, with a shared node and people if it wants them. It touches no
/// other lab, and is deleted with this object.
class PrivateLab {
public:
    PrivateLab();
    PrivateLab(const PrivateLab&) = delete;
    PrivateLab& operator=(const PrivateLab&) = delete;
    ~PrivateLab();

    const Path& folder() const { return folder_; }
    const HubAddress& address() const { return address_; }
    pid_t hub_id() const { return hub_->id(); }
    HubClient& admin() { return *admin_; }

    /// In place of the one that is running.
    void start_node(std::vector<std::string> flags);
    void stop_node();

    /// Signed in, in a home of their own.
    Person add_student(const std::string& login);
    /// `warproom ARGUMENTS` as that person.
    Command command_of(const std::string& login, std::vector<std::string> arguments) const;

private:
    Process start_service(const std::string& service, std::vector<std::string> flags) const;

    Path folder_;
    std::optional<Process> hub_;
    std::optional<Process> node_;
    HubAddress address_;
    std::optional<HubClient> admin_;
};

} // namespace warproom::bench

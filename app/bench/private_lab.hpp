#pragma once

#include "app/bench/relay.hpp"
#include "core/home/settings.hpp"
#include "core/process/process.hpp"
#include "gpu/transport/hub/hub_client.hpp"

namespace warproom::bench {

/// A real hub on loopback for one benchmark, with a shared node and people if it wants them. It touches no
/// other lab, and is deleted with this object.
class PrivateLab {
public:
    /// `prepare` gets the hub's home before the hub starts.
    explicit PrivateLab(const std::function<void(const Home&)>& prepare = {});
    PrivateLab(const PrivateLab&) = delete;
    PrivateLab& operator=(const PrivateLab&) = delete;
    ~PrivateLab();

    const Path& folder() const { return folder_.path(); }
    const HubAddress& address() const { return address_; }
    pid_t hub_id() const { return hub_->id(); }
    HubClient& admin() { return *admin_; }

    /// In place of the one that is running. With a relay, students reach the node and the hub through it.
    void start_node(std::vector<std::string> flags, Relay* relay = nullptr);
    void stop_node();
    /// The node's, whether starting, idle or serving.
    int count_workers() const;

    /// Signed in, in a home of their own.
    Person add_student(const std::string& login);
    /// `warproom ARGUMENTS` as that person.
    Command command_of(const std::string& login, std::vector<std::string> arguments) const;

private:
    Process start_service(const std::string& service, const char* advertised, int port,
                          std::vector<std::string> flags) const;
    void sign_in(const std::string& login) const;

    TemporaryFolder folder_;
    std::optional<Process> hub_;
    std::optional<Process> node_;
    HubAddress address_;
    HubAddress students_address_;
    std::map<std::string, std::string> tokens_; ///< by login
    std::optional<HubClient> admin_;
};

} // namespace warproom::bench

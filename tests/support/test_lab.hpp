#pragma once

#include "core/failure/failure.hpp"
#include "gpu/transport/hub/hub_client.hpp"
#include "tests/support/test_service.hpp"

#include <list>

namespace warproom {

/// A real hub on loopback, and whatever nodes and agents a test adds, each in a temporary home. Everything is
/// killed and deleted with it, and dies with the thread that made it. Its members throw Failure.
///
///     TestLab lab;
///     lab.add_node("gpu1");
///     lab.assign(lab.admin_person(), "gpu1/cpu");
///     const Captured run = lab.warproom(lab.admin_home(), {"run", source});
class TestLab {
public:
    TestLab();

    /// It comes back on the same port when started again.
    TestService& hub() { return services_.front(); }
    const HubAddress& address() const { return address_; }
    HubClient& admin() { return admin_.value(); }
    Person admin_person() { return admin().call(api::WhoAmI{}).person; }
    const Home& admin_home() { return hub().home(); }

    /// For a test's own files.
    const Path& folder() const { return folder_.path(); }
    /// The same one for the same name. A node's or agent's home has its name.
    Home home(const std::string& name) const { return Home(folder() / name); }

    /// Whether its nodes are shared ones. Not where the sandbox cannot start, as in most containers, nor
    /// under a sanitizer, whose findings could not leave it.
    static bool uses_sandbox();
    /// Joined, online and ready. Unless `arguments` has a --device, it offers the CPU device alone.
    TestService& add_node(const std::string& name, std::vector<std::string> arguments = {});
    /// Joined, online and ready. Commands in its home come from that PC.
    TestService& add_agent(const std::string& name);
    /// As those two, but not started.
    TestService& prepare_node(const std::string& name, std::vector<std::string> arguments = {});
    TestService& prepare_agent(const std::string& name);

    /// Adds a person, and signs `home` in as them.
    Person add_person(const std::string& login, const Home& home, Role role = Role::student);
    /// Signed in as `home` is.
    static HubClient client(const Home& home);

    Machine machine(const std::string& name);
    /// By label, such as "gpu1/cpu".
    Device device(const std::string& label);
    void assign(const Person& person, const std::string& device_label);
    void assign(const Machine& machine, const std::string& device_label);
    /// Finished runs, oldest first.
    std::vector<Run> runs() { return admin().call(api::ListRuns{}).runs; }

    /// Runs `warproom ARGUMENTS` to its end. For one in the background, give `command_in` to a Process.
    static Captured warproom(const Home& home, std::vector<std::string> arguments,
                             const std::string& input = {});

    /// Every service's, to show when a test fails.
    std::string logs() const;

private:
    TemporaryFolder folder_;
    std::list<TestService> services_;
    HubAddress address_;
    std::optional<HubClient> admin_;
};

} // namespace warproom

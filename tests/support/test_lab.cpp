#include "tests/support/test_lab.hpp"

#include "core/home/settings.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr const char* loopback = "127.0.0.1";

template <class Record>
Record find_named(const std::vector<Record>& records, std::string Record::* field, const std::string& name) {
    const auto found = std::ranges::find(records, name, field);
    if (found == records.end()) {
        throw Failure(Cause::not_found, "The lab has no '" + name + "'.");
    }
    return *found;
}

void add_unless_given(std::vector<std::string>& arguments, const std::string& flag,
                      const std::string& value) {
    if (std::ranges::count(arguments, flag) == 0) {
        arguments.insert(arguments.end(), {flag, value});
    }
}

} // namespace

TestLab::TestLab() {
    services_.push_back({"hub", home("hub"), {"--listen", loopback, "--advertise", loopback, "--port", "0"}});
    hub().start();
    address_ = read_sign_in(admin_home()).value().hub;
    hub().command().arguments.back() = std::to_string(address_.port);
    admin_ = client(admin_home());
}

bool TestLab::uses_sandbox() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return false;
#else
    static const bool can_start =
        find_program("bwrap") &&
        run_and_capture({"bwrap", {"--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"}})
            .status.succeeded();
    return can_start;
#endif
}

TestService& TestLab::prepare_node(const std::string& name, std::vector<std::string> arguments) {
    if (!uses_sandbox()) {
        arguments.insert(arguments.begin(), "--unshared");
    }
    add_unless_given(arguments, "--name", name);
    add_unless_given(arguments, "--device", "cpu");
    add_unless_given(arguments, "--opencl", "off");
    add_unless_given(arguments, "--listen", loopback);
    add_unless_given(arguments, "--port", "0");
    add_unless_given(arguments, "--join", admin().call(api::MakeJoinCode{MachineKind::server}).code);
    return services_.emplace_back("node", home(name), std::move(arguments));
}

TestService& TestLab::prepare_agent(const std::string& name) {
    const std::string code = admin().call(api::MakeJoinCode{MachineKind::pc}).code;
    return services_.emplace_back("agent", home(name),
                                  std::vector<std::string>{"--name", name, "--join", code});
}

TestService& TestLab::add_node(const std::string& name, std::vector<std::string> arguments) {
    TestService& node = prepare_node(name, std::move(arguments));
    node.start();
    return node;
}

TestService& TestLab::add_agent(const std::string& name) {
    TestService& agent = prepare_agent(name);
    agent.start();
    return agent;
}

Person TestLab::add_person(const std::string& login, const Home& home, Role role) {
    Person person = admin().call(api::AddPerson{login, login, role});
    const Invitation invitation = parse_invitation(admin().call(api::MakeSignInCode{person.id}).code);
    write_sign_in(home, {address_, HubClient(address_, "").call(api::SignIn{invitation.secret}).token});
    return person;
}

HubClient TestLab::client(const Home& home) {
    const SignIn sign_in = read_sign_in(home).value();
    HubClient client(sign_in.hub, sign_in.token);
    client.set_patience(test_patience);
    return client;
}

Machine TestLab::machine(const std::string& name) {
    return find_named(admin().call(api::GetLab{}).machines, &Machine::name, name);
}

Device TestLab::device(const std::string& label) {
    return find_named(admin().call(api::GetLab{}).devices, &Device::label, label);
}

void TestLab::assign(const Person& person, const std::string& device_label) {
    admin().call(api::Assign{.person = person.id, .device = device(device_label).id});
}

void TestLab::assign(const Machine& machine, const std::string& device_label) {
    admin().call(api::Assign{.machine = machine.id, .device = device(device_label).id});
}

Captured TestLab::warproom(const Home& home, std::vector<std::string> arguments, const std::string& input) {
    // It may have to compile.
    return run_and_capture(command_in(home, "warproom", std::move(arguments)), input, 3 * test_patience);
}

std::string TestLab::logs() const {
    std::string all;
    for (const TestService& service : services_) {
        all += "== " + service.home().root().value().filename().string() + "\n" + service.log();
    }
    return all;
}

} // namespace warproom

#include "tests/end_to_end/test_network.hpp"

#include "core/failure/failure.hpp"
#include "core/process/capture.hpp"

#include <fcntl.h>
#include <sched.h>

#include <random>

namespace warproom {
namespace {

void ip(std::vector<std::string> arguments) {
    const Captured result = run_and_capture({.program = "ip", .arguments = std::move(arguments)});
    if (!result.status.succeeded()) {
        throw Failure(Cause::internal, "ip " + result.status.describe() + ": " + result.errors);
    }
}

Descriptor open_namespace(const std::string& path) {
    Descriptor space(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!space.is_open()) {
        throw system_failure(Cause::internal, "Could not open " + path);
    }
    return space;
}

/// A namespace needs its name only while it is being wired. After that the test's descriptor and processes
/// alone keep it, so the kernel removes it however the test ends.
class NamedNamespace {
public:
    explicit NamedNamespace(const std::string& host)
        : name_("warproom-" + std::to_string(::getpid()) + "-" + std::to_string(std::random_device()()) +
                "-" + host) {
        ip({"netns", "add", name_});
    }
    NamedNamespace(const NamedNamespace&) = delete;
    NamedNamespace& operator=(const NamedNamespace&) = delete;
    ~NamedNamespace() {
        try {
            ip({"netns", "delete", name_});
        } catch (const std::exception& failure) {
            std::fprintf(stderr, "The namespace %s was left behind. %s\n", name_.c_str(), failure.what());
        }
    }

    const std::string& name() const { return name_; }
    Descriptor open() const { return open_namespace("/var/run/netns/" + name_); }

private:
    std::string name_;
};

} // namespace

TestNetwork::Visit::Visit(const Descriptor& host) : before_(open_namespace("/proc/thread-self/ns/net")) {
    if (::setns(host.get(), CLONE_NEWNET) != 0) {
        throw system_failure(Cause::internal, "Could not enter a network namespace");
    }
}

TestNetwork::Visit::~Visit() {
    if (before_.is_open()) {
        ::setns(before_.get(), CLONE_NEWNET);
    }
}

std::string TestNetwork::obstacle() {
    try {
        const TestNetwork trial({"a", "b"});
        return {};
    } catch (const Failure& failure) {
        return failure.what();
    }
}

TestNetwork::TestNetwork(const std::vector<std::string>& hosts) : switch_(hosts.front()) {
    for (const std::string& host : hosts) {
        const NamedNamespace space(host);
        // From the range that is set aside for documentation.
        const std::string address = "192.0.2." + std::to_string(hosts_.size() + 1);
        hosts_.emplace(host, Host{space.open(), address});
        if (const Visit at_switch = visit(switch_); host == switch_) {
            ip({"link", "add", "lan", "type", "bridge"});
        } else {
            ip({"link", "add", "to-" + host, "type", "veth", "peer", "name", "lan", "netns", space.name()});
            ip({"link", "set", "to-" + host, "master", "lan", "up"});
        }
        const Visit at_host = visit(host);
        ip({"link", "set", "lo", "up"});
        ip({"address", "add", address + "/24", "dev", "lan"});
        ip({"link", "set", "lan", "up"});
    }
}

void TestNetwork::change_address(const std::string& host) {
    const Visit at_host = visit(host);
    std::string& address = hosts_.at(host).address;
    ip({"address", "delete", address + "/24", "dev", "lan"});
    address = "192.0.2." + std::to_string(100 + ++leases_);
    ip({"address", "add", address + "/24", "dev", "lan"});
}

void TestNetwork::set_plugged(const std::string& host, bool plugged) const {
    const Visit at_switch = visit(switch_);
    ip({"link", "set", "to-" + host, plugged ? "up" : "down"});
}

} // namespace warproom

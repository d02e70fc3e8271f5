#include "app/lab_access/embedded_services.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "gpu/transport/hub/hub_client.hpp"

#include <poll.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <thread>

namespace warproom {
namespace {

using namespace std::chrono_literals;

constexpr const char* loopback = "127.0.0.1";
constexpr int longest_start_ms = 60'000;

void forget_if_ended(std::optional<Process>& process, const char* service) {
    if (const auto status = process ? process->wait_for(0ms) : std::nullopt) {
        std::fprintf(stderr, "The %s %s; starting it again.\n", service, status->describe().c_str());
        process.reset();
    }
}

} // namespace

void await_ready(Process& process, const std::string& service) {
    std::string printed = "\n";
    while (printed.find("\nready") == std::string::npos || !printed.ends_with('\n')) {
        pollfd output{process.output().get(), POLLIN, 0};
        if (::poll(&output, 1, longest_start_ms) == 0) {
            throw Failure(Cause::internal, "Its " + service + " was not ready within a minute.");
        }
        char block[512];
        const ssize_t size = ::read(output.fd, block, sizeof block);
        if (size <= 0) {
            throw Failure(Cause::internal, "Its " + service + " " + process.wait().describe() + ".");
        }
        printed.append(block, static_cast<std::size_t>(size));
    }
}

EmbeddedServices::~EmbeddedServices() {
    // The hub goes last, so that it hears the others leave and gets their last reports.
    for (auto* process : {&agent_, &node_, &hub_}) {
        if (*process) {
            (*process)->stop(10s);
        }
    }
}

void EmbeddedServices::start_missing() {
    forget_if_ended(hub_, "hub");
    forget_if_ended(node_, "node");
    forget_if_ended(agent_, "agent");
    if (!hub_) {
        start_hub();
        if (node_) {
            await_devices();
        }
    }
    start_machines();
}

std::vector<int> EmbeddedServices::exit_descriptors() const {
    return {hub_->exit_descriptor(), node_->exit_descriptor(), agent_->exit_descriptor()};
}

bool EmbeddedServices::is_busy() const {
    try {
        const SignIn admin = sign_in();
        return !HubClient(admin.hub, admin.token).call(api::GetLab{}).running.empty();
    } catch (const Failure&) {
        return false;
    }
}

Process EmbeddedServices::start(const std::string& service, std::vector<std::string> arguments) const {
    // Killed with the supervisor, so that the next one finds nothing in its way.
    return Process({.program = installed_program("warproom-" + service),
                    .arguments = std::move(arguments),
                    .environment = {{home_variable, lab_.root()->string()}},
                    .output = Redirect::pipe(),
                    .parent_death_signal = SIGKILL});
}

void EmbeddedServices::start_hub() {
    const auto start_on = [this](int port) {
        hub_ = start("hub", {"--embedded", "--listen", loopback, "--advertise", loopback, "--port",
                             std::to_string(port)});
        await_ready(*hub_, "hub");
    };
    // The node, the agent and any open shell know the last port, so keep it unless something else has it now.
    if (const auto last = read_sign_in(lab_)) {
        try {
            start_on(last->hub.port);
            return;
        } catch (const Failure&) {
            node_.reset();
            agent_.reset();
        }
    }
    start_on(0);
}

/// A hub that has started again takes a running node for offline until its next heartbeat.
void EmbeddedServices::await_devices() const {
    const SignIn admin = sign_in();
    HubClient hub(admin.hub, admin.token);
    const auto deadline = std::chrono::steady_clock::now() + 5s * api::heartbeat_seconds;
    while (std::ranges::none_of(hub.call(api::GetLab{}).devices, &Device::online) &&
           std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(50ms);
    }
}

void EmbeddedServices::start_machines() {
    const SignIn admin = sign_in();
    const Path joined_file = lab_.state_folder() / "joined";
    const std::string hub_identity = std::to_string(admin.hub.port) + " " + admin.hub.fingerprint + "\n";
    const bool must_join = read_file(joined_file) != hub_identity;
    HubClient hub(admin.hub, admin.token);

    std::vector<std::pair<Process*, std::string>> starting;
    const auto start_if_missing = [&](std::optional<Process>& process, const std::string& service,
                                      MachineKind kind, std::vector<std::string> arguments) {
        if (process) {
            return;
        }
        if (must_join) {
            arguments.insert(arguments.end(), {"--join", hub.call(api::MakeJoinCode{kind}).code});
        }
        process = start(service, std::move(arguments));
        starting.emplace_back(&*process, service);
    };
    start_if_missing(
        node_, "node", MachineKind::server,
        {"--unshared", "--device", "all", "--listen", loopback, "--advertise", loopback, "--port", "0"});
    start_if_missing(agent_, "agent", MachineKind::pc, {});
    for (const auto& [process, service] : starting) {
        await_ready(*process, service);
    }
    if (must_join) {
        write_file(joined_file, hub_identity);
    }
}

SignIn EmbeddedServices::sign_in() const {
    if (const auto admin = read_sign_in(lab_)) {
        return *admin;
    }
    throw Failure(Cause::internal, "Its hub left no sign-in in " + sign_in_file(lab_).string() + ".");
}

} // namespace warproom

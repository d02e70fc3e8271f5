#include "app/lab_access/lab_access.hpp"

#include "app/lab_access/supervisor_link.hpp"
#include "core/protocol/voucher.hpp"

#include <poll.h>

namespace warproom {
namespace {

/// The agent follows a hub that has moved, and the people at its PC follow the agent.
HubAddress present_address(const Home& home, const HubAddress& hub) {
    try {
        const auto known = read_machine_hub(home);
        return known && known->fingerprint == hub.fingerprint ? *known : hub;
    } catch (const Failure&) {
        return hub; // `warproom doctor` tells of a broken file
    }
}

} // namespace

LabAccess::LabAccess(SignIn sign_in, std::string agent_socket, Socket supervisor)
    : sign_in_(std::move(sign_in)), agent_socket_(std::move(agent_socket)),
      supervisor_(std::move(supervisor)) {}

LabAccess LabAccess::open(const Home& home, const std::function<void()>& on_start) {
    if (auto configured = find_configured(home)) {
        return std::move(*configured);
    }
    const Home lab = home.embedded_lab();
    return embedded(lab, join_or_start_lab(lab, on_start));
}

std::optional<LabAccess> LabAccess::find(const Home& home) {
    if (auto configured = find_configured(home)) {
        return configured;
    }
    const Home lab = home.embedded_lab();
    if (auto supervisor = join_running_lab(lab)) {
        return embedded(lab, std::move(*supervisor));
    }
    return std::nullopt;
}

std::optional<LabAccess> LabAccess::find_configured(const Home& home) {
    if (auto sign_in = read_sign_in(home)) {
        sign_in->hub = present_address(home, sign_in->hub);
        return LabAccess(std::move(*sign_in), home.agent_socket(), {});
    }
    if (const auto hub = read_machine_hub(home)) {
        throw Failure(Cause::not_signed_in, "This PC belongs to the lab at " + hub->host + ":" +
                                                std::to_string(hub->port) +
                                                ", and you are not signed in. Run 'warproom login NAME', "
                                                "adding --first-code if you have no password yet.");
    }
    return std::nullopt;
}

LabAccess LabAccess::embedded(const Home& lab, Socket supervisor) {
    auto sign_in = read_sign_in(lab);
    if (!sign_in) {
        throw Failure(Cause::internal, sign_in_file(lab).string() + " has just been deleted. Try again.");
    }
    return {std::move(*sign_in), lab.agent_socket(), std::move(supervisor)};
}

bool LabAccess::has_stopped() const {
    return is_embedded() && supervisor_.wait(POLLIN, std::chrono::microseconds(0)) != 0;
}

std::optional<std::string> LabAccess::voucher() const {
    return fetch_voucher(agent_socket_, sign_in_.hub);
}

std::optional<std::string> fetch_voucher(const std::string& agent_socket, const HubAddress& hub) {
    try {
        auto greeting = Socket::connect_unix(agent_socket).receive<AgentGreeting>(std::chrono::seconds(5));
        if (greeting.hub.fingerprint == hub.fingerprint) {
            return std::move(greeting.voucher);
        }
        return std::nullopt;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

bool stop_embedded_lab(const Home& home) {
    return stop_lab(home.embedded_lab());
}

} // namespace warproom

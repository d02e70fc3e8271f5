// The agent of a lab PC: it keeps the PC online at the hub, and vouches for requests made from it.

#include "core/home/settings.hpp"
#include "core/protocol/json.hpp"
#include "core/protocol/voucher.hpp"
#include "gpu/transport/socket.hpp"
#include "server/agent/errand_runner.hpp"
#include "server/machine/membership.hpp"

#include <poll.h>

namespace warproom {
namespace {

using namespace std::chrono_literals;

Socket listen_for_users(const Home& home) {
    try {
        return Socket::listen_unix(home.agent_socket());
    } catch (const Failure& failure) {
        throw Failure(Cause::conflict,
                      failure.what() + std::string(" A PC has one agent; stop the other one first."));
    }
}

/// Tells the command line of every user here which hub this PC belongs to.
void publish_hub(const Home& home, const HubAddress& hub) {
    try {
        if (const auto known = read_machine_hub(home); !known || to_json(*known) != to_json(hub)) {
            write_machine_hub(home, hub);
        }
    } catch (const Failure& failure) {
        log_warning(failure.what() +
                    std::string(" Until the agent can write that file (it takes root), people "
                                "who have not signed in get a lab of their own on this PC."));
    }
}

void greet(const Socket& user, Membership& membership) {
    membership.await_contact();
    const api::Enrolment enrolment = membership.enrolment();
    const Voucher voucher{enrolment.machine, membership.hub_now() + voucher_seconds};
    try {
        user.send(AgentGreeting{membership.hub(), seal_voucher(voucher, enrolment.key)}, 0ms);
    } catch (const Failure&) {
        return; // it has hung up, and needs no voucher
    }
}

void serve(const Service& service, const JoinOptions& options) {
    // Before joining, so that a second agent adds no machine to the lab.
    const Socket listener = listen_for_users(service.home());
    const auto membership =
        Membership::join(service, MachineKind::pc, options, [] { return api::Heartbeat{}; });
    if (!membership) {
        return;
    }
    HubAddress published = membership->hub();
    publish_hub(service.home(), published);
    service.announce_ready(membership->enrolment().name);

    ErrandRunner errands;
    pollfd watched[] = {{service.stop_descriptor(), POLLIN, 0}, {listener.descriptor(), POLLIN, 0}};
    while (watched[0].revents == 0) {
        ::poll(watched, std::size(watched), api::heartbeat_seconds * 1000);
        if (const HubAddress hub = membership->hub();
            hub.host != published.host || hub.port != published.port) {
            published = hub;
            publish_hub(service.home(), published);
        }
        errands.follow(published, membership->errand());
        if (const auto user = listener.accept(0ms)) {
            greet(*user, *membership);
        }
    }
}

} // namespace
} // namespace warproom

int main(int argc, char** argv) {
    using namespace warproom;
    JoinOptions options;
    if (const auto status = parse_flags("warproom agent", "Makes this PC one of a lab's machines.",
                                        options.flags(), std::span(argv, static_cast<std::size_t>(argc)))) {
        return *status;
    }
    return Service::run("agent", [&](const Service& service) { serve(service, options); });
}

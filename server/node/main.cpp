// The node of a GPU server: it offers the devices to the hub, and joins each admitted program to a worker.

#include "core/home/installation.hpp"
#include "server/calibration/calibrator.hpp"
#include "server/node/dispatcher.hpp"
#include "server/node/load_meter.hpp"
#include "server/node/options.hpp"

#include <sys/resource.h>

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

/// A program that has just ended is not to be blamed on a node that stops before its worker has said so.
constexpr Duration stopping_grace = 250ms;

std::optional<Confinement> choose_confinement(const Service& service, const Options& options) {
    if (!options.is_shared) {
        return std::nullopt;
    }
    Confinement confinement{service.folder().parent_path(), ControlGroup::prepare_delegated(), options.tools};
    log_info(confinement.groups
                 ? "Workers are capped by cgroups under " + confinement.groups->string() + "."
                 : "The node has no cgroup of its own to divide, so it watches its workers instead.");
    return confinement;
}

std::string choose_address(const Options& options) {
    if (options.is_shared || options.listen == "::1") {
        return options.listen;
    }
    if (!options.listen.empty() && options.listen != "127.0.0.1") {
        throw Failure(Cause::bad_input,
                      "An unshared node has no sandbox, so it listens on loopback alone. Leave "
                      "out either --unshared or --listen.");
    }
    return "127.0.0.1";
}

/// At boot the network may come up after the node. Empty if the node is stopped meanwhile.
std::optional<Port> await_port(const Service& service, const std::string& address,
                               std::optional<int> number) {
    for (bool has_logged = false;; has_logged = true) {
        try {
            return open_port(address, number);
        } catch (const Failure& failure) {
            if (failure.cause() != Cause::unreachable) {
                throw;
            }
            if (!has_logged) {
                log_warning(std::string(failure.what()) +
                            " The node waits, in case the network is not up yet.");
            }
        }
        if (service.wait_for_stop(1s)) {
            return std::nullopt;
        }
    }
}

/// Each worker takes three descriptors, and each waiting program one.
void raise_descriptor_limit() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 16384));
        ::setrlimit(RLIMIT_NOFILE, &limit);
    }
}

using Dispatchers = std::map<std::string, Dispatcher>;

void dispatch_until_stopped(const Service& service, Entrance& entrance, WorkerStarter& starter,
                            Dispatchers& dispatchers) {
    const auto is_serving = [](const auto& entry) { return entry.second.is_serving(); };
    std::optional<Time> stop_by;
    while (!stop_by || (Clock::now() < *stop_by && std::ranges::any_of(dispatchers, is_serving))) {
        PollRound round;
        for (auto& [key, dispatcher] : dispatchers) {
            dispatcher.prepare(round);
        }
        round.watch(starter.descriptor(), POLLIN, [&] {
            for (WorkerStarter::Started& started : starter.collect()) {
                Dispatcher& dispatcher = dispatchers.at(started.device.key);
                dispatcher.adopt(std::move(started));
            }
        });
        if (stop_by) {
            round.wake_by(*stop_by);
        } else {
            entrance.prepare(round);
            round.watch(service.stop_descriptor(), POLLIN, [&] { stop_by = Clock::now() + stopping_grace; });
        }
        round.wait();
    }
    for (auto& [key, dispatcher] : dispatchers) {
        dispatcher.close();
    }
}

void serve(const Service& service, const Options& options) {
    raise_descriptor_limit();
    WorkerStarter starter(installed_program("warproom-worker"), choose_confinement(service, options));
    const std::string address = choose_address(options);
    std::optional<Port> port = await_port(service, address, options.port);
    if (!port) {
        return;
    }
    const std::vector<OwnDevice> devices = find_devices(options.offer, options.uses_opencl);
    DeviceBoards boards;
    for (const DeviceDescription& device : devices) {
        boards.try_emplace(device.key);
    }
    LoadMeter meter({devices.begin(), devices.end()}, boards);
    Outbox outbox(service.folder() / "reports");

    const auto host = options.advertise || port->is_on_every_address ? options.advertise : address;
    const auto describe = [&] { return api::Heartbeat{host, port->number, meter.read(), outbox.runs()}; };
    const auto obey = [&](const api::EndOrder& order) {
        for (auto& [key, board] : boards) {
            board.with([&](DeviceBoard::Notes& notes) { notes.orders.push_back(order); });
        }
    };
    const auto membership = Membership::join(service, MachineKind::server, options.join, describe, obey);
    if (!membership) {
        return;
    }
    if (membership->is_new()) {
        outbox.discard();
    }
    const std::jthread courier([&](const std::stop_token& stop) { outbox.deliver(*membership, stop); });
    const std::jthread calibrator([&](const std::stop_token& stop) {
        calibrate_when_idle(*membership, [&] { return outbox.runs().empty(); }, stop);
    });

    Dispatchers dispatchers;
    for (const OwnDevice& device : devices) {
        dispatchers.try_emplace(device.key, device, options.rules_for(device, devices.size()), starter,
                                outbox, boards.at(device.key));
    }
    UsedTickets used(service.folder() / "used-tickets");
    Entrance entrance(std::move(port->listener), *membership, std::move(used), [&](Arrival arrival) {
        if (const auto found = dispatchers.find(arrival.ticket.device_key);
            found != dispatchers.end() && found->second.can_serve(arrival)) {
            found->second.admit(std::move(arrival));
            return;
        }
        const std::string reason = "The GPU server no longer offers that device. Run the program again.";
        refuse(arrival.socket, reason);
        outbox.finish(arrival.ticket.run, {.outcome = Outcome::lab_failure, .detail = reason});
    });
    service.announce_ready(membership->enrolment().name + " on port " + std::to_string(port->number));
    dispatch_until_stopped(service, entrance, starter, dispatchers);
}

} // namespace
} // namespace warproom::node

int main(int argc, char** argv) {
    using namespace warproom;
    node::Options options;
    if (const auto status = parse_flags("warproom node", "Offers this server's devices to a lab.",
                                        options.flags(), std::span(argv, static_cast<std::size_t>(argc)))) {
        return *status;
    }
    return Service::run("node", [&](const Service& service) { node::serve(service, options); });
}

#include "server/node/entrance.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t largest_knock = 2048;
constexpr Duration knock_limit = 3s;
constexpr std::size_t most_callers = 256;

/// Empty, with errno set, if the address cannot be had.
std::optional<Port> try_listen(const addrinfo& address) {
    const int descriptor = ::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return std::nullopt;
    }
    Socket listener(descriptor);
    const int on = 1;
    const int off = 0;
    ::setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    ::setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    union {
        sockaddr any;
        sockaddr_in v4;
        sockaddr_in6 v6;
    } bound{};
    socklen_t size = sizeof bound;
    if (::bind(descriptor, address.ai_addr, address.ai_addrlen) != 0 ||
        ::listen(descriptor, SOMAXCONN) != 0 || ::getsockname(descriptor, &bound.any, &size) != 0) {
        return std::nullopt;
    }
    if (address.ai_family == AF_INET) {
        return Port{std::move(listener), ntohs(bound.v4.sin_port), bound.v4.sin_addr.s_addr == INADDR_ANY};
    }
    return Port{std::move(listener), ntohs(bound.v6.sin6_port), IN6_IS_ADDR_UNSPECIFIED(&bound.v6.sin6_addr)};
}

std::optional<Port> try_listen(const std::string& address, int number, int& error) {
    if (address.empty()) {
        auto port = try_listen("::", number, error);
        return port || error == EADDRINUSE ? std::move(port) : try_listen("0.0.0.0", number, error);
    }
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int problem = ::getaddrinfo(address.c_str(), std::to_string(number).c_str(), &hints, &found)) {
        throw Failure(problem == EAI_AGAIN ? Cause::unreachable : Cause::bad_input,
                      "Could not look up '" + address + "': " + ::gai_strerror(problem) +
                          ". Give --listen one of this machine's addresses.");
    }
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owned(found, ::freeaddrinfo);
    for (const addrinfo* candidate = found; candidate != nullptr; candidate = candidate->ai_next) {
        if (auto port = try_listen(*candidate)) {
            return port;
        }
        error = errno;
    }
    return std::nullopt;
}

} // namespace

Port open_port(const std::string& address, std::optional<int> number) {
    int error = 0;
    auto port = try_listen(address, number.value_or(usual_port), error);
    if (!port && !number && error == EADDRINUSE) {
        log_warning("Port " + std::to_string(usual_port) + " is in use, so the node takes a free one.");
        port = try_listen(address, 0, error);
    }
    if (!port) {
        throw Failure(error == EADDRNOTAVAIL ? Cause::unreachable : Cause::bad_input,
                      "Could not listen on port " + std::to_string(number.value_or(usual_port)) +
                          (address.empty() ? "" : " of " + address) + ": " +
                          std::generic_category().message(error) +
                          ". Choose another --port or --listen address.");
    }
    return std::move(*port);
}

void refuse(const Socket& socket, const std::string& reason) {
    try {
        socket.send(KnockReply(Refusal{reason}), 0ms);
        // Closing with bytes unread would reset the connection, and might lose the reason.
        std::array<std::byte, 4096> unread;
        socket.read_some(unread);
    } catch (const Failure&) {
        return;
    }
}

Entrance::Entrance(Socket listener, const Membership& membership, UsedTickets used_tickets,
                   std::function<void(Arrival)> on_arrival)
    : listener_(std::move(listener)), membership_(membership), on_arrival_(std::move(on_arrival)),
      used_tickets_(std::move(used_tickets)) {
    // OpenSSL sets itself up on first use, which the first run should not have to wait for.
    derive_run_key({}, {});
}

void Entrance::prepare(PollRound& round) {
    const Time now = Clock::now();
    callers_.remove_if([](const Caller& caller) { return !caller.socket.is_open(); });
    while (!callers_.empty() &&
           (callers_.size() > most_callers || callers_.front().since + knock_limit <= now)) {
        refuse(callers_.front().socket, "The ticket did not reach the GPU server in time. Check the network, "
                                        "and run the program again.");
        callers_.pop_front();
    }
    for (Caller& caller : callers_) {
        round.watch(caller.socket.descriptor(), POLLIN, [this, &caller] { listen_to(caller); });
        round.wake_by(caller.since + knock_limit);
    }
    if (now < accept_again_at_) {
        round.wake_by(accept_again_at_);
    } else {
        round.watch(listener_.descriptor(), POLLIN, [this] { accept(); });
    }
}

void Entrance::accept() {
    std::optional<Socket> socket;
    try {
        socket = listener_.accept(0ms);
    } catch (const Failure& failure) {
        log_refusal(failure.what());
        accept_again_at_ = Clock::now() + 100ms;
    }
    if (socket) {
        socket->send_at_once();
        callers_.push_back({std::move(*socket), MessageReader(largest_knock), Clock::now()});
        listen_to(callers_.back());
    }
}

void Entrance::listen_to(Caller& caller) {
    Arrival arrival;
    try {
        const auto message = caller.reader.read(caller.socket);
        if (!message) {
            return;
        }
        arrival = check_knock(*message);
    } catch (const Failure& failure) {
        if (failure.cause() != Cause::unreachable) {
            refuse(caller.socket, failure.what());
            log_refusal(failure.what());
        }
        caller.socket = {};
        return;
    }
    arrival.socket = std::move(caller.socket);
    on_arrival_(std::move(arrival));
}

Arrival Entrance::check_knock(ByteView message) {
    // The version comes first, and is read alone: what follows it may differ in another version.
    const auto version = wire::Reader(message).read<std::uint32_t>();
    if (version != data_path_version) {
        throw Failure(Cause::protocol, "This PC speaks version " + std::to_string(version) +
                                           " of Warproom's protocol, and the GPU server version " +
                                           std::to_string(data_path_version) +
                                           ". Ask the admin to install the same Warproom on both.");
    }
    const auto knock = wire::decode<Knock>(message);
    const std::string& sealed = knock.ticket;
    const SecretKey& key = membership_.enrolment().key;
    if (knock.is_lane) {
        // A run outlasts its ticket. The dispatcher takes lanes only while the run is being served.
        return {.ticket = open_ticket(sealed, key, 0), .is_lane = true};
    }
    const Timestamp now = membership_.hub_now();
    Ticket ticket = open_ticket(sealed, key, now);
    if (!used_tickets_.use(ticket, now)) {
        throw Failure(Cause::bad_ticket,
                      "The ticket has been used already. Run the program again for a new one.");
    }
    return {.ticket = std::move(ticket),
            .run_key = derive_run_key(sealed, key),
            .since = Clock::now(),
            .need = knock.is_job ? Claim::Need::slot : Claim::Need::slot_and_worker};
}

/// At most one a second, as anyone on the network can cause them.
void Entrance::log_refusal(const std::string& reason) {
    if (const Time now = Clock::now(); now >= log_again_at_) {
        log_again_at_ = now + 1s;
        log_warning("Refused a connection. " + reason);
    }
}

} // namespace warproom::node

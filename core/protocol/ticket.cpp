#include "core/protocol/ticket.hpp"

#include "core/protocol/secret.hpp"

#include <cmath>

namespace warproom {

std::string seal_ticket(const Ticket& ticket, const SecretKey& node_key) {
    return seal("ticket", wire::encode(ticket), node_key);
}

Ticket open_ticket(const std::string& sealed, const SecretKey& node_key, Timestamp now) {
    if (!is_sealed_with("ticket", sealed, node_key)) {
        throw Failure(Cause::bad_ticket, "The ticket is forged, or was issued for another GPU server. "
                                         "Start the program with `warproom run` or in `warproom shell`.");
    }
    auto ticket = wire::decode<Ticket>(*sealed_content(sealed));
    if (now > ticket.expires) {
        const auto late = std::llround(std::ceil(now - ticket.expires));
        throw Failure(Cause::bad_ticket,
                      "The ticket expired " + std::to_string(late) + " s ago. Run the program again.");
    }
    return ticket;
}

SecretKey derive_run_key(const std::string& sealed, const SecretKey& node_key) {
    return keyed_hash("run key", std::as_bytes(std::span(sealed)), node_key);
}

} // namespace warproom

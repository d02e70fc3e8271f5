#pragma once

#include "core/home/files.hpp"
#include "core/protocol/ticket.hpp"

#include <set>

namespace warproom::node {

/// The tickets that the node has admitted, in a file that outlasts its restart. No run waits for the disk,
/// and none is refused because the disk is full.
class UsedTickets {
public:
    explicit UsedTickets(Path file);

    /// False if it has been used before. `now` is by the hub's clock.
    bool use(const Ticket& ticket, Timestamp now);

private:
    void rewrite();

    Path file_;
    std::set<std::pair<Timestamp, RunId>> used_; ///< by expiry
    std::size_t entries_in_file_ = 0;
};

} // namespace warproom::node

#include "server/node/used_tickets.hpp"

#include "core/failure/failure.hpp"
#include "server/machine/service.hpp"

#include <fstream>
#include <limits>
#include <sstream>

namespace warproom::node {
namespace {

/// A used ticket is remembered for this long past its expiry, in case the hub's clock is set back.
constexpr double clock_margin_s = 3600;
constexpr std::size_t most_stale_entries = 10'000;

void write_entry(std::ostream& out, Timestamp expires, RunId run) {
    out.precision(std::numeric_limits<Timestamp>::max_digits10);
    out << expires << ' ' << number(run) << '\n';
}

} // namespace

UsedTickets::UsedTickets(Path file) : file_(std::move(file)) {
    std::ifstream stored(file_);
    Timestamp expires = 0;
    for (std::int64_t run = 0; stored >> expires >> run;) {
        used_.emplace(expires, RunId{run});
    }
    rewrite(); // its last line may be torn
}

bool UsedTickets::use(const Ticket& ticket, Timestamp now) {
    used_.erase(used_.begin(), used_.lower_bound({now - clock_margin_s, RunId{}}));
    if (!used_.emplace(ticket.expires, ticket.run).second) {
        return false;
    }
    if (++entries_in_file_ > used_.size() + most_stale_entries) {
        rewrite();
    } else {
        std::ofstream tail(file_, std::ios::app);
        write_entry(tail, ticket.expires, ticket.run);
    }
    return true;
}

void UsedTickets::rewrite() {
    std::ostringstream all;
    for (const auto& [expires, run] : used_) {
        write_entry(all, expires, run);
    }
    try {
        write_file(file_, all.str());
    } catch (const Failure& failure) {
        log_warning(failure.what());
    }
    entries_in_file_ = used_.size();
}

} // namespace warproom::node

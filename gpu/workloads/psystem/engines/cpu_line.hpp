#pragma once

// What the CPU engine's two halves share: cpu_selection.cpp chooses a step's rules, and cpu_engine.cpp writes
// the next line from this one.

#include "gpu/workloads/psystem/engines/packed_rows.hpp"
#include "gpu/workloads/psystem/engines/rule_table.hpp"

namespace warproom::psystem {

struct CpuMembrane {
    Row row;
    Position parent = 0;
    State state = 0;
    std::uint16_t height = 0;
    Bid bid = no_bid;     ///< for the coming step
    bool evolves = false; ///< whether any of its objects will
};

using CpuLine = std::vector<CpuMembrane>;

class CpuSelection {
public:
    CpuSelection(const RuleTable& table, const Settings& settings);

    Chance chance(std::uint64_t step, Position position) const {
        return {seed_.has_value(), seed_.value_or(0), step, position};
    }

    /// The bid of the membrane's own objects. Any thread may call this.
    void bid_own(CpuMembrane& membrane, const Chance& chance) const;

    /// Once every membrane has made that bid: whether any rule applies.
    bool can_step(const CpuLine& line);
    /// Settles the send-ins, and takes their objects from the parents' rows.
    void send_in(CpuLine& line, std::uint64_t step);

private:
    struct Offer {
        SendIn rule;
        std::uint32_t* entry = nullptr; ///< in the parent's row
    };

    /// The send-ins of one state whose objects one parent holds. Siblings are mostly neighbours in the line.
    struct Offers {
        std::optional<Position> parent;
        std::vector<Offer> all;
    };

    const std::vector<Offer>& offers_to(const CpuMembrane& membrane, const CpuLine& line);
    void forget_offers();
    void choose_send_in(CpuMembrane& membrane, const CpuLine& line, const Chance& chance);

    const Rules rules_;
    const RowFormat format_;
    const std::optional<std::uint64_t> seed_;
    std::vector<Offers> offers_;
};

} // namespace warproom::psystem

#include "gpu/workloads/psystem/engines/cpu_line.hpp"

#include <algorithm>

namespace warproom::psystem {

CpuSelection::CpuSelection(const RuleTable& table, const Settings& settings)
    : rules_(table.view()), format_(table.object_bits), seed_(settings.seed), offers_(table.states()) {}

void CpuSelection::bid_own(CpuMembrane& membrane, const Chance& chance) const {
    const Move* moves = rules_.moves_of(membrane.state);
    Move any{0};
    Bid best = no_bid;
    format_.for_each(membrane.row, [&](const std::uint32_t*, Entry entry) {
        const Move move = moves[entry.object];
        any.bits |= move.bits;
        if (move.is_special() && entry.count > 0) [[unlikely]] {
            best = lower(best, rules_.bid(move, chance));
        }
    });
    membrane.bid = best;
    membrane.evolves = any.evolves();
}

const std::vector<CpuSelection::Offer>& CpuSelection::offers_to(const CpuMembrane& membrane,
                                                                const CpuLine& line) {
    Offers& offers = offers_[membrane.state];
    const Span span = rules_.send_ins_of[membrane.state];
    if (offers.parent != membrane.parent && span.begin != span.end) {
        offers.parent = membrane.parent;
        offers.all.clear();
        const std::span send_ins(rules_.send_ins + span.begin, rules_.send_ins + span.end);
        format_.for_each(line[membrane.parent].row, [&](std::uint32_t* word, Entry entry) {
            for (const SendIn& rule : std::ranges::equal_range(send_ins, entry.object, {}, &SendIn::object)) {
                offers.all.push_back({rule, word});
            }
        });
    }
    return offers.all;
}

void CpuSelection::forget_offers() {
    for (Offers& offers : offers_) {
        offers.parent.reset();
    }
}

bool CpuSelection::can_step(const CpuLine& line) {
    forget_offers();
    return std::ranges::any_of(line, [&](const CpuMembrane& membrane) {
        return membrane.bid != no_bid || membrane.evolves || !offers_to(membrane, line).empty();
    });
}

void CpuSelection::choose_send_in(CpuMembrane& membrane, const CpuLine& line, const Chance& chance) {
    std::uint32_t* taken = nullptr;
    for (const Offer& offer : offers_to(membrane, line)) {
        const Bid bid = make_bid(chance.rank(offer.rule.number), offer.rule.listed);
        if (bid < membrane.bid && format_.count_at(offer.entry) > 0) {
            membrane.bid = bid;
            taken = offer.entry;
        }
    }
    if (taken != nullptr) {
        format_.take_one(taken);
    }
}

void CpuSelection::send_in(CpuLine& line, std::uint64_t step) {
    forget_offers();
    // A parent bids again once its children have taken their share.
    for (unsigned height = 1; height <= line.front().height; ++height) {
        for (Position position = 1; position < line.size(); ++position) {
            CpuMembrane& membrane = line[position];
            if (line[membrane.parent].height == height) {
                if (membrane.height > 0) {
                    bid_own(membrane, chance(step, position));
                }
                choose_send_in(membrane, line, chance(step, position));
            }
        }
    }
    bid_own(line.front(), chance(step, 0));
}

} // namespace warproom::psystem

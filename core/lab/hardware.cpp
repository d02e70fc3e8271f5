#include "core/lab/hardware.hpp"

#include <algorithm>

namespace warproom {
namespace {

using Use = Relative::Use;
using Verdict = Recognition::Verdict;

bool says_little(const Hardware& hardware) {
    return hardware.is_virtual || hardware.cards.empty();
}

/// The one machine that the newcomer may be with other cards, or null.
const Relative* find_lender(const Hardware& newcomer, const std::vector<Relative>& family) {
    std::vector<const Relative*> alike;
    for (const Relative& relative : family) {
        if (relative.borrower && compare(newcomer, *relative.borrower) == Likeness::same) {
            return &relative;
        }
        if (relative.hardware && compare(newcomer, *relative.hardware) == Likeness::perhaps) {
            alike.push_back(&relative);
        }
    }
    if (alike.empty()) {
        return nullptr;
    }
    if (says_little(newcomer)) {
        return alike.front() == family.data() ? alike.front() : nullptr;
    }
    // A board that several machines share tells nothing.
    return alike.size() == 1 ? alike.front() : nullptr;
}

} // namespace

Likeness compare(const Hardware& one, const Hardware& other) {
    const bool boards_known = one.board && other.board;
    const bool boards_differ = boards_known && one.board != other.board;
    if (std::ranges::find_first_of(one.cards, other.cards) != one.cards.end() || one == other) {
        return boards_differ || one.folder != other.folder ? Likeness::perhaps : Likeness::same;
    }
    if (boards_differ) {
        return Likeness::different;
    }
    if (says_little(one) || says_little(other)) {
        return one.name == other.name ? Likeness::perhaps : Likeness::different;
    }
    return boards_known ? Likeness::perhaps : Likeness::different;
}

Recognition recognise(const Hardware& newcomer, const std::vector<Relative>& family) {
    for (const Relative& relative : family) {
        const bool is_same = relative.hardware ? compare(newcomer, *relative.hardware) == Likeness::same
                                               : &relative == family.data();
        // A borrower has to give way, even while it is running.
        if (is_same && (relative.use == Use::free || relative.borrower)) {
            return {Verdict::same, relative.id};
        }
        if (is_same && relative.use == Use::unsure) {
            return {Verdict::wait, relative.id};
        }
    }
    const Relative* lender = find_lender(newcomer, family);
    if (lender == nullptr || lender->use == Use::taken) {
        return {Verdict::clone};
    }
    return {lender->use == Use::free ? Verdict::borrows : Verdict::wait, lender->id};
}

} // namespace warproom

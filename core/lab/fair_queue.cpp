#include "core/lab/fair_queue.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace warproom {
namespace {

constexpr double half_life_seconds = 1800;

double faded(double use, double seconds) {
    return use * std::exp2(-seconds / half_life_seconds);
}

const Capacity* capacity_of(DeviceId device, FairQueue::Capacities capacities) {
    const auto found = std::ranges::find(capacities, device, &Capacity::device);
    return found != capacities.end() ? &*found : nullptr;
}

template <class Key, class Value>
Value entry(const std::map<Key, Value>& map, Key key) {
    const auto found = map.find(key);
    return found != map.end() ? found->second : Value{};
}

} // namespace

/// The slots that are held, added up.
struct FairQueue::Load {
    struct OnDevice {
        int runs = 0;
        int borrowed = 0;
        double ages_s = 0;
        bool exclusive = false;
        bool emptying = false;
    };
    struct OfPerson {
        int runs = 0;
        double use = 0;
    };

    bool allows(const Claim& claim, const Choice& choice) const {
        return entry(people, claim.person).runs < choice.runs_per_person;
    }

    std::map<DeviceId, OnDevice> devices;
    std::map<PersonId, OfPerson> people;
};

FairQueue::Load FairQueue::measure(double now) const {
    Load load;
    for (const auto& [device, promise] : promises_) {
        load.devices[device].emptying = true;
    }
    for (const auto& [run, held] : held_) {
        const double age_s = now - held.since;
        Load::OnDevice& device = load.devices[held.slot.device];
        ++device.runs;
        device.borrowed += held.slot.borrowed ? 1 : 0;
        device.ages_s += age_s;
        device.exclusive |= held.slot.exclusive;
        // Only runs from before the promise put it off, so it is kept in the end.
        if (device.emptying && age_s > long_run_seconds &&
            held.since <= promises_.at(held.slot.device).since) {
            device.emptying = false;
        }
        Load::OfPerson& person = load.people[held.slot.person];
        ++person.runs;
        person.use += age_s * held.slot.weight;
    }
    return load;
}

std::vector<const Claim*> FairQueue::in_order(const Load& load, double now) const {
    using Key = std::tuple<bool, bool, double, double, RunId>;
    std::vector<std::pair<Key, const Claim*>> keyed;
    std::map<PersonId, int> earlier;
    for (const auto& [run, claim] : waiting_) {
        const Account account = entry(accounts_, claim.person);
        const Load::OfPerson holding = entry(load.people, claim.person);
        const int before = earlier[claim.person]++;
        const double unserved_since = std::max(claim.since, account.last_served.value_or(claim.since));
        const bool overdue = before == 0 && now - unserved_since >= overdue_seconds;
        // Runs that have yet to use anything count too, or one person's burst would go in as a block.
        const double use = faded(account.use, now - account.as_of) + holding.use +
                           (holding.runs + before) * typical_s_.value_or(1);
        const bool only_borrows = std::ranges::all_of(claim.choices, &Choice::borrowed);
        keyed.emplace_back(Key{only_borrows, !overdue, overdue ? unserved_since : use, claim.since, run},
                           &claim);
    }
    std::ranges::sort(keyed);
    std::vector<const Claim*> order;
    order.reserve(keyed.size());
    for (const auto& [key, claim] : keyed) {
        order.push_back(claim);
    }
    return order;
}

std::optional<Slot> FairQueue::find_slot(const Claim& claim, bool borrowing, Capacities capacities,
                                         const Load& load) const {
    std::optional<Slot> best;
    std::tuple<int, long, DeviceId> least;
    for (const Choice& choice : claim.choices) {
        const Capacity* capacity = capacity_of(choice.device, capacities);
        if (capacity == nullptr || choice.borrowed != borrowing || !load.allows(claim, choice)) {
            continue;
        }
        const Load::OnDevice device = entry(load.devices, choice.device);
        const bool is_promised_away = device.emptying && promises_.at(choice.device).run != claim.run;
        // The other half is kept free, as a class must not wait for borrowers' long runs.
        const bool is_lent_out = borrowing && 2 * device.borrowed >= capacity->slots;
        if (device.exclusive || device.runs >= (claim.exclusive ? 1 : capacity->slots) || is_promised_away ||
            is_lent_out) {
            continue;
        }
        // Load counts in quarters. Noise would send a person from GPU to GPU, away from their kept worker.
        const std::tuple key(device.runs, std::lround(capacity->busy * 4), choice.device);
        if (!best || key < least) {
            least = key;
            best = Slot{claim.run,       claim.person, choice.device,
                        claim.exclusive, borrowing,    claim.exclusive ? capacity->slots : 1};
        }
    }
    return best;
}

/// When its turn has come, as it has if an ordinary run in its place would start.
void FairQueue::promise_device(const Claim& claim, Capacities capacities, Load& load, double now) {
    if (std::ranges::any_of(promises_,
                            [&](const auto& promise) { return promise.second.run == claim.run; })) {
        return;
    }
    Claim ordinary = claim;
    ordinary.exclusive = false;
    std::erase_if(ordinary.choices,
                  [this](const Choice& choice) { return promises_.contains(choice.device); });
    if (const auto slot = find_slot(ordinary, false, capacities, load)) {
        promises_[slot->device] = {claim.run, now};
        load = measure(now);
    }
}

void FairQueue::wait(const Claim& claim) {
    waiting_.try_emplace(claim.run, claim).first->second.choices = claim.choices;
}

std::optional<Slot> FairQueue::next(Capacities capacities, double now) {
    if (waiting_.empty()) {
        return std::nullopt;
    }
    Load load = measure(now);
    const auto is_void = [&](const auto& promise) {
        const Claim& claim = waiting_.at(promise.second.run);
        const auto choice = std::ranges::find(claim.choices, promise.first, &Choice::device);
        return choice == claim.choices.end() || capacity_of(promise.first, capacities) == nullptr ||
               !load.allows(claim, *choice);
    };
    if (std::erase_if(promises_, is_void) != 0) {
        load = measure(now);
    }
    const std::vector<const Claim*> order = in_order(load, now);
    for (const bool borrowing : {false, true}) {
        for (const Claim* claim : order) {
            if (const auto slot = find_slot(*claim, borrowing, capacities, load)) {
                return slot;
            }
            if (claim->exclusive) {
                promise_device(*claim, capacities, load, now);
            }
        }
    }
    return std::nullopt;
}

std::optional<Slot> FairQueue::free_slot(const Claim& claim, Capacities capacities, double now) const {
    const Load load = measure(now);
    const auto own = find_slot(claim, false, capacities, load);
    return own ? own : find_slot(claim, true, capacities, load);
}

void FairQueue::take(const Slot& slot, double now) {
    leave(slot.run, now);
    held_[slot.run] = {slot, now};
    accounts_[slot.person].last_served = now;
}

void FairQueue::leave(RunId run, double now) {
    waiting_.erase(run);
    std::erase_if(promises_, [run](const auto& promise) { return promise.second.run == run; });
    if (const auto held = held_.extract(run)) {
        const Slot& slot = held.mapped().slot;
        charge(slot.person, now - held.mapped().since, slot.weight, now);
    }
}

void FairQueue::recall(PersonId person, double held_s, double ended) {
    charge(person, held_s, 1, ended);
}

void FairQueue::charge(PersonId person, double held_s, int weight, double now) {
    Account& account = accounts_[person];
    account.use = (account.use > 0 ? faded(account.use, now - account.as_of) : 0) + held_s * weight;
    account.as_of = now;
    typical_s_ = std::lerp(typical_s_.value_or(held_s), held_s, 0.1);
}

double FairQueue::use(PersonId person, double now) const {
    const Account account = entry(accounts_, person);
    return faded(account.use, now - account.as_of) + entry(measure(now).people, person).use;
}

std::vector<Place> FairQueue::places(Capacities capacities, double now) const {
    const Load load = measure(now);
    std::vector<Place> places;
    std::map<DeviceId, int> ahead;
    std::map<PersonId, int> own_ahead;
    for (const Claim* claim : in_order(load, now)) {
        std::optional<int> nearest;
        double starts_a_second = 0;
        int own_limit = 0;
        for (const Choice& choice : claim->choices) {
            const int place = ++ahead[choice.device];
            nearest = std::min(nearest.value_or(place), place);
            own_limit = std::max(own_limit, choice.runs_per_person);
            if (const Capacity* capacity = capacity_of(choice.device, capacities)) {
                // Runs that have outlasted the typical one are likely to go on as long again.
                const Load::OnDevice device = entry(load.devices, choice.device);
                const double run_s =
                    std::max({typical_s_.value_or(0), device.ages_s / std::max(device.runs, 1), 0.001});
                starts_a_second += (claim->exclusive || device.exclusive ? 1 : capacity->slots) / run_s;
            }
        }
        const Load::OfPerson own = entry(load.people, claim->person);
        const int own_to_end = own.runs + ++own_ahead[claim->person] - own_limit;
        Place place{.run = claim->run,
                    .place = nearest.value_or(1),
                    .behind_own_runs = own_limit > 0 && own.runs >= own_limit};
        if (typical_s_ && starts_a_second > 0) {
            const double own_run_s = std::max(*typical_s_, own.use / std::max(own.runs, 1));
            place.wait_s = std::max(place.place / starts_a_second, own_to_end * own_run_s / own_limit);
        }
        places.push_back(place);
    }
    return places;
}

} // namespace warproom

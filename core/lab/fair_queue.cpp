#include "core/lab/fair_queue.hpp"

#include <algorithm>
#include <cmath>
#include <set>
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
        int long_slots = 0;   ///< of long runs from before its promise
        bool is_kept = false; ///< for the run to which it is promised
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

/// A device that a claim might take.
struct FairQueue::Wish {
    Choice choice;
    int slots = 1;
    bool is_free = false;
    bool has_room = false;    ///< for an ordinary run
    bool is_promised = false; ///< to this claim
    std::tuple<bool, bool, bool, int, long, DeviceId> order;
};

FairQueue::Load FairQueue::measure(double now) const {
    Load load;
    for (const auto& [run, held] : held_) {
        const double age_s = now - held.since;
        Load::OnDevice& device = load.devices[held.slot.device];
        ++device.runs;
        device.borrowed += held.slot.borrowed ? 1 : 0;
        device.ages_s += age_s;
        device.exclusive |= held.slot.exclusive;
        // Only runs from before the promise put it off, so it is kept in the end.
        if (const auto promise = promises_.find(held.slot.device);
            promise != promises_.end() && age_s > long_run_seconds && held.since <= promise->second.since) {
            device.long_slots += held.slot.weight;
        }
        Load::OfPerson& person = load.people[held.slot.person];
        person.runs += held.slot.is_further ? 0 : 1;
        person.use += age_s * held.slot.weight;
    }
    std::set<RunId> put_off;
    for (const auto& [device, promise] : promises_) {
        if (load.devices[device].long_slots > promise.others) {
            put_off.insert(promise.run);
        }
    }
    for (const auto& [device, promise] : promises_) {
        load.devices[device].is_kept = !put_off.contains(promise.run);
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

std::vector<FairQueue::Wish> FairQueue::wishes(const Claim& claim, bool borrowing, Capacities capacities,
                                               const Load& load, const Ranking& ranking) const {
    if (borrowing && std::ranges::none_of(claim.choices, &Choice::borrowed)) {
        return {};
    }
    std::vector<Wish> all;
    for (const Choice& choice : claim.choices) {
        const Capacity* capacity = capacity_of(choice.device, capacities);
        if (capacity == nullptr || (choice.borrowed && !borrowing) || !load.allows(claim, choice)) {
            continue;
        }
        const Load::OnDevice device = entry(load.devices, choice.device);
        const auto promise = promises_.find(choice.device);
        const bool is_anothers = promise != promises_.end() && promise->second.run != claim.run;
        const bool is_kept = is_anothers && device.is_kept;
        // The other half is kept free, as a class must not wait for borrowers' long runs.
        const bool is_lent_out = choice.borrowed && 2 * device.borrowed >= capacity->slots;
        const bool has_room = !device.exclusive && !is_lent_out &&
                              device.runs < (is_kept ? promise->second.others : capacity->slots);
        const bool is_free = has_room && !(claim.exclusive && (device.runs > 0 || is_kept));
        // Load counts in quarters. Noise would send a person from GPU to GPU, away from their kept worker.
        all.push_back({choice,
                       capacity->slots,
                       is_free,
                       has_room,
                       promise != promises_.end() && !is_anothers,
                       {!is_free, !is_free && is_anothers, !has_room, device.runs,
                        std::lround(capacity->busy * 4), choice.device}});
    }
    if (std::ssize(all) < claim.devices) {
        return {};
    }
    std::ranges::sort(all, {}, &Wish::order);
    if (ranking) {
        std::vector<Opening> openings;
        openings.reserve(all.size());
        for (const Wish& wish : all) {
            openings.push_back({wish.choice.device, wish.is_free});
        }
        ranking(claim, openings);
        std::ranges::sort(all, {}, [&](const Wish& wish) {
            return std::ranges::find(openings, wish.choice.device, &Opening::device);
        });
    }
    // Others have been kept waiting for these, so it takes them even if it would now prefer something else.
    const auto is_ready = [](const Wish& wish) { return wish.is_promised && wish.is_free; };
    if (std::ranges::count_if(all, is_ready) == claim.devices) {
        std::erase_if(all, std::not_fn(is_ready));
    }
    all.resize(static_cast<std::size_t>(claim.devices));
    return all;
}

std::optional<Slot> FairQueue::slot_for(const Claim& claim, const std::vector<Wish>& wanted) {
    if (!std::ranges::all_of(wanted, &Wish::is_free)) {
        return std::nullopt;
    }
    std::optional<Slot> first;
    for (const Wish& wish : wanted) {
        Slot slot{claim.run,        claim.person,         wish.choice.device,
                  claim.exclusive,  wish.choice.borrowed, claim.exclusive ? wish.slots : 1,
                  first.has_value()};
        if (first) {
            first->further.push_back(std::move(slot));
        } else {
            first = std::move(slot);
        }
    }
    return first;
}

/// When its turn has come, as it has if an ordinary run in its place would start. It is promised all of its
/// devices or none, so two claims never wait for each other.
bool FairQueue::promise_devices(const Claim& claim, const std::vector<Wish>& wanted, double now) {
    const auto is_own = [&](const auto& promise) { return promise.second.run == claim.run; };
    const auto is_promised = [this](const Wish& wish) { return promises_.contains(wish.choice.device); };
    if (std::ranges::none_of(wanted, &Wish::has_room) || std::ranges::any_of(promises_, is_own) ||
        std::ranges::any_of(wanted, is_promised)) {
        return false;
    }
    for (const Wish& wish : wanted) {
        promises_[wish.choice.device] = {claim.run, now, claim.exclusive ? 0 : wish.slots - 1};
    }
    return true;
}

bool FairQueue::drop_void_promises(Capacities capacities, const Load& load) {
    std::set<RunId> runs;
    for (const auto& [device, promise] : promises_) {
        const Claim& claim = waiting_.at(promise.run);
        const auto choice = std::ranges::find(claim.choices, device, &Choice::device);
        if (choice == claim.choices.end() || capacity_of(device, capacities) == nullptr ||
            !load.allows(claim, *choice)) {
            runs.insert(promise.run);
        }
    }
    return std::erase_if(promises_, [&](const auto& promise) { return runs.contains(promise.second.run); }) !=
           0;
}

void FairQueue::wait(const Claim& claim) {
    waiting_.try_emplace(claim.run, claim).first->second.choices = claim.choices;
}

std::optional<Slot> FairQueue::next(Capacities capacities, double now, const Ranking& ranking) {
    if (waiting_.empty()) {
        return std::nullopt;
    }
    Load load = measure(now);
    if (drop_void_promises(capacities, load)) {
        load = measure(now);
    }
    const auto is_full = [&](const Capacity& capacity) {
        const Load::OnDevice device = entry(load.devices, capacity.device);
        return device.exclusive || device.runs >= capacity.slots;
    };
    if (std::ranges::all_of(capacities, is_full)) {
        return std::nullopt;
    }
    const std::vector<const Claim*> order = in_order(load, now);
    for (const bool borrowing : {false, true}) {
        for (const Claim* claim : order) {
            const std::vector<Wish> wanted = wishes(*claim, borrowing, capacities, load, ranking);
            if (auto slot = slot_for(*claim, wanted)) {
                return slot;
            }
            if (!borrowing && (claim->exclusive || claim->devices > 1) &&
                promise_devices(*claim, wanted, now)) {
                load = measure(now);
            }
        }
    }
    return std::nullopt;
}

std::optional<Slot> FairQueue::free_slot(const Claim& claim, Capacities capacities, double now,
                                         const Ranking& ranking) const {
    const Load load = measure(now);
    const auto own = slot_for(claim, wishes(claim, false, capacities, load, ranking));
    return own ? own : slot_for(claim, wishes(claim, true, capacities, load, ranking));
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

#pragma once

#include "core/lab/ids.hpp"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace warproom {

/// A device that a run may take.
struct Choice {
    DeviceId device{};
    int runs_per_person = 1;
    bool borrowed = false; ///< the timetable reserves it for others
};

/// A run's request for a slot.
struct Claim {
    RunId run{};
    PersonId person{};
    bool exclusive = false;
    double since = 0;
    std::vector<Choice> choices;
    int devices = 1; ///< it takes a slot on each of this many, all at once
};

/// A device that takes runs now.
struct Capacity {
    DeviceId device{};
    int slots = 1;
    double busy = 0; ///< 0 to 1
};

struct Slot {
    RunId run{};
    PersonId person{};
    DeviceId device{};
    bool exclusive = false;
    bool borrowed = false;
    int weight = 1; ///< how many of the device's slots it takes
    bool is_further =
        false; ///< on the second or a later device of a claim: not one more of its person's runs
    std::vector<Slot> further; ///< to be taken with this one, each under a run of its own
};

/// One of a claim's choices, as things stand.
struct Opening {
    DeviceId device{};
    bool is_free = false; ///< the claim could start there now
};

/// Puts a claim's openings in the order in which it wants them. It waits unless the first are free. They
/// arrive with the free and the least loaded first, and claims arrive in their turn.
using Ranking = std::function<void(const Claim&, std::vector<Opening>&)>;

struct Place {
    RunId run{};
    int place = 1;
    std::optional<double> wait_s; ///< empty until some run has ended
    bool behind_own_runs = false; ///< its person has as many going as they may
};

/// Who gets the next slot. It does no I/O, and times are seconds on any steady clock, so a recorded day can
/// be replayed through it.
///
/// Whoever has used least goes first. Use is time in a slot, and half of it is forgotten every half hour.
class FairQueue {
public:
    using Capacities = std::span<const Capacity>;

    /// One who has had no slot for this long goes first, however much they have used.
    static constexpr double overdue_seconds = 300;
    /// A device is not kept empty for an exclusive run while it would have to wait out a run this old.
    static constexpr double long_run_seconds = 30;

    /// Adds it, or replaces the choices of the one that waits.
    void wait(const Claim& claim);
    /// The waiting run whose turn it is. Call `take`, and ask again until there is none.
    std::optional<Slot> next(Capacities capacities, double now, const Ranking& ranking = {});
    /// A slot that none of those who wait can use, once `next` has no more.
    std::optional<Slot> free_slot(const Claim& claim, Capacities capacities, double now,
                                  const Ranking& ranking = {}) const;
    void take(const Slot& slot, double now);
    /// Whether it waits, holds a slot, or neither.
    void leave(RunId run, double now);
    /// A run that ended before this queue was made.
    void recall(PersonId person, double held_s, double ended);

    /// In order.
    std::vector<Place> places(Capacities capacities, double now) const;
    /// In seconds of one slot.
    double use(PersonId person, double now) const;

private:
    struct Held {
        Slot slot;
        double since = 0;
    };
    struct Account {
        double use = 0;
        double as_of = 0;
        std::optional<double> last_served;
    };
    /// A device that is emptying for an exclusive run, or keeps a slot for a run on several devices.
    struct Promise {
        RunId run{};
        double since = 0;
        int others = 0; ///< how many slots may be taken meanwhile
    };
    struct Load;
    struct Wish;

    Load measure(double now) const;
    std::vector<const Claim*> in_order(const Load& load, double now) const;
    /// The devices that it wants; none if it has too few to choose from.
    std::vector<Wish> wishes(const Claim& claim, bool borrowing, Capacities capacities, const Load& load,
                             const Ranking& ranking) const;
    static std::optional<Slot> slot_for(const Claim& claim, const std::vector<Wish>& wanted);
    bool promise_devices(const Claim& claim, const std::vector<Wish>& wanted, double now);
    bool drop_void_promises(Capacities capacities, const Load& load);
    void charge(PersonId person, double held_s, int weight, double now);

    std::map<RunId, Claim> waiting_;
    std::map<RunId, Held> held_;
    std::map<PersonId, Account> accounts_;
    std::map<DeviceId, Promise> promises_;
    std::optional<double> typical_s_;
};

} // namespace warproom

#pragma once

#include "core/placement/run_times.hpp"

namespace warproom::placement {

/// What a run takes of one device.
struct Demand {
    Span whole;              ///< how long it holds its slot
    double device_share = 1; ///< the part of that in which the device works for it
    bool exclusive = false;
};

/// The runs that have a device now, and those that are ahead in its queue.
class Backlog {
public:
    explicit Backlog(int slot_count = 1) : slot_count_(slot_count) {}

    void add_running(const Demand& demand, double age_s);
    void add_waiting(const Demand& demand);
    void remove_waiting(const Demand& demand);

    /// Until one more run would have its slot.
    double wait_s(bool exclusive) const;
    /// What that run would lose to others' turns, if it starts after `start_s` and needs the device for
    /// `device_s`.
    double sharing_s(double device_s, double start_s, bool exclusive) const;

private:
    struct Running {
        double rest_s = 0;
        double device_share = 1;
        int weight = 1;
    };

    int weight_of(const Demand& demand) const { return demand.exclusive ? slot_count_ : 1; }
    void count_waiting(const Demand& demand, int sign);

    int slot_count_;
    std::vector<Running> running_; ///< the soonest to end first
    int waiting_slots_ = 0;
    double waiting_slot_s_ = 0;
    double waiting_device_s_ = 0;
};

} // namespace warproom::placement

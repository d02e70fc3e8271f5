#include "core/placement/backlog.hpp"

#include <algorithm>

namespace warproom::placement {

void Backlog::add_running(const Demand& demand, double age_s) {
    const Running run{demand.whole.rest_s(age_s), demand.device_share, weight_of(demand)};
    running_.insert(std::ranges::upper_bound(running_, run.rest_s, {}, &Running::rest_s), run);
}

void Backlog::add_waiting(const Demand& demand) {
    count_waiting(demand, 1);
}

void Backlog::remove_waiting(const Demand& demand) {
    count_waiting(demand, -1);
}

void Backlog::count_waiting(const Demand& demand, int sign) {
    waiting_slots_ += sign * weight_of(demand);
    waiting_slot_s_ += sign * weight_of(demand) * demand.whole.mean_s();
    waiting_device_s_ += sign * demand.device_share * demand.whole.mean_s();
    if (waiting_slots_ == 0) {
        waiting_slot_s_ = waiting_device_s_ = 0; // rounding leaves nothing behind
    }
}

double Backlog::wait_s(bool exclusive) const {
    const double longest_s = running_.empty() ? 0 : running_.back().rest_s;
    if (exclusive) {
        return longest_s + waiting_slot_s_ / slot_count_;
    }
    int to_end = waiting_slots_ + 1 - slot_count_;
    double slot_s = waiting_slot_s_;
    for (const Running& run : running_) {
        to_end += run.weight;
        slot_s += run.weight * run.rest_s;
    }
    if (to_end <= 0) {
        return 0;
    }
    // The slots cannot all be busy for longer than this.
    const double at_most_s = slot_s / slot_count_;
    for (const Running& run : running_) {
        to_end -= run.weight;
        if (to_end <= 0) {
            return std::min(run.rest_s, at_most_s);
        }
    }
    return at_most_s;
}

// Taking turns, another run delays this one by the shorter of the two's work.
double Backlog::sharing_s(double device_s, double start_s, bool exclusive) const {
    int company = exclusive ? 0 : slot_count_ - 1;
    double lost_s = 0;
    for (const Running& run : running_) {
        if (company > 0 && run.rest_s > start_s) {
            lost_s += std::min((run.rest_s - start_s) * run.device_share, device_s);
            --company;
        }
    }
    if (waiting_slots_ > 0) {
        lost_s += std::min(company, waiting_slots_) * std::min(waiting_device_s_ / waiting_slots_, device_s);
    }
    return lost_s;
}

} // namespace warproom::placement

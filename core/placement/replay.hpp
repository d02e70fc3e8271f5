#pragma once

// Placement on a recorded trace, in which every job's time on every device is known.

#include <string>
#include <vector>

namespace warproom::placement {

struct TracedJob {
    double arrival_s = 0;
    std::string kernel;
    std::vector<double> seconds; ///< for each device: above 0, or infinite where it cannot run
};

/// Jobs are in the order of their arrival, and each can run somewhere. A device runs its jobs in order.
struct Trace {
    std::vector<std::string> devices;
    std::vector<TracedJob> jobs;
};

/// A device's number for each job.
using Choices = std::vector<std::size_t>;

/// As the hub would place them. The placer is told a job's kernel and where it cannot run, and its time on
/// the chosen device once it has ended.
Choices replay(const Trace& trace);
/// The earliest finish, given every true time.
Choices choose_knowing_all(const Trace& trace);
/// From arrival to completion.
double mean_response_s(const Trace& trace, const Choices& choices);

} // namespace warproom::placement

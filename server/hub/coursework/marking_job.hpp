#pragma once

// The hub as the client of a node's job service. The node gets the program's files, arguments and input, and
// the hub judges what comes back, so that no expected answer is ever where a student's code runs.

#include "core/lab/coursework/records.hpp"
#include "core/protocol/ticket.hpp"

#include <memory>
#include <stop_token>

namespace warproom {

/// The reference's device time, by test.
using ReferenceTimes = std::map<std::string, double>;

/// The marking of one submission. It takes one turn on a device, and for timed tests a second one alone.
struct MarkingJob {
    std::shared_ptr<const Exercise> exercise;
    Marking marking; ///< so far
    bool awaits_timing = false;
    ReferenceTimes reference; ///< on the device of its turn; those that are missing are measured

    /// Blocks until the turn is over. Throws Failure if the lab fails, and then nothing of the turn counts.
    void take_turn(const Files& work, const Admission& admission, const std::stop_token& stop);
    /// Longer than any turn can take.
    double most_seconds() const;
};

} // namespace warproom

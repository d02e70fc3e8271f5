#pragma once

#include "app/cli/launch/hub_link.hpp"

#include <atomic>
#include <thread>

namespace warproom::cli {

/// One program's request for a slot, through the queue if need be. Report the run before destroying this:
/// the report is what makes the hub let go of it.
class SlotRequest {
public:
    /// Throws Failure when the program was not built for the device that is asked for.
    SlotRequest(HubLink& hub, api::QueueRun request, std::optional<DeviceKind> built_for);

    /// A turn with an admission or an end; empty as soon as the program hangs up. Says its place meanwhile.
    /// Throws the hub's refusal.
    std::optional<api::Turn> await(const Socket& program);

    /// Empty until the hub has answered.
    std::optional<RunId> run() const;
    /// Empty if it was never queued.
    std::optional<double> waited_s() const;

private:
    /// Empty when the hub is away, but worth waiting for.
    std::optional<api::Turn> ask();
    void explain(const Failure& refusal) const;
    void tell(const api::Turn& turn);
    void keep_asking(const std::stop_token& stop);

    using Clock = std::chrono::steady_clock;

    HubLink& hub_;
    api::QueueRun request_;
    std::optional<DeviceKind> built_for_;
    Clock::time_point began_ = Clock::now();
    Clock::time_point answered_ = began_;
    std::atomic<RunId> run_{};
    std::atomic<bool> was_queued_ = false;
    // The asker's, until it closes its end of the pair.
    api::Turn told_;
    bool has_told_of_absence_ = false;
    std::optional<api::Turn> last_;
    std::exception_ptr failure_;
    std::jthread asker_;
};

/// "place 3, about 12 s" or "place 3, wait unknown"
std::string describe_place(int place, std::optional<double> wait_s);

} // namespace warproom::cli

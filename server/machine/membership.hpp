#pragma once

#include "gpu/transport/hub/hub_client.hpp"
#include "server/machine/flags.hpp"
#include "server/machine/service.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace warproom {

struct JoinOptions {
    std::optional<Invitation> invitation;
    std::string name;                   ///< empty for the host name
    std::optional<int> give_up_seconds; ///< of the hub's silence, after which the service stops

    /// The flags that fill this in.
    std::vector<Flag> flags();
};

/// This machine's place in a lab: its enrolment, its heartbeats and the hub's clock. For any thread.
class Membership {
public:
    using Describe = std::function<api::Heartbeat()>;
    using Obey = std::function<void(const api::EndOrder&)>;

    /// Enrols unless this home already has, waiting for the hub if need be, and tries a first heartbeat.
    /// With no code among the options, it uses one that `warproom setup` has left.
    /// More follow on a thread of their own, and on destruction a last one says that the machine is leaving.
    /// Null if the service was asked to stop meanwhile. Throws Failure if the hub will not have it.
    static std::unique_ptr<Membership> join(const Service& service, MachineKind kind, JoinOptions options,
                                            const Describe& describe, const Obey& obey = {});

    /// Whether it enrolled just now.
    bool is_new() const { return is_new_; }
    /// It changes when the hub finds this machine to be a clone of the one that enrolled.
    api::Enrolment enrolment() const;
    HubAddress hub() const;
    /// The token of a measurement that the hub is waiting for this PC to begin.
    std::optional<std::string> errand() const;
    /// Signed in as this machine.
    HubClient connect() const { return connect(hub()); }
    /// This machine's own clock, until the hub has answered once.
    Timestamp hub_now() const;
    /// If the hub has not answered yet, tries it at once, and waits a second at most. Until it has, neither
    /// `enrolment` nor `hub_now` need be right.
    void await_contact();

private:
    Membership(const Service& service, const JoinOptions& options, HubAddress hub, api::Enrolment enrolment);

    void keep_beating(Describe describe, Obey obey);
    HubClient connect(const HubAddress& address) const;
    bool moves_to_offered();
    void check_in(const api::Heartbeat& heartbeat);
    /// As `beat`, but it waits while the hub cannot tell which machine this is.
    std::optional<Failure> first_beat(const Service& service, const Describe& describe);
    /// Empty if the hub took it.
    std::optional<Failure> beat(api::Heartbeat heartbeat);
    void log_change(const std::optional<Failure>& failure);

    Path file_;
    std::string name_; ///< that this computer would enrol under
    std::string instance_;
    double started_;
    std::optional<int> give_up_seconds_;
    double answered_; ///< by the hub, on the clock of `started_`
    bool checked_in_ = false;

    // Only the heartbeats' thread changes these, under the mutex; but for `wanted_`.
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    bool ever_in_touch_ = false;
    bool wanted_ = false;
    api::Enrolment enrolment_;
    HubAddress hub_;
    std::optional<std::string> errand_;

    /// Another address for the same hub, from a join code. It may be newer or older, so it has to prove
    /// itself.
    std::optional<HubAddress> offered_;
    HubClient client_;
    std::atomic<double> hub_time_at_boot_;
    bool is_new_ = false;
    std::string problem_;
    Obey obey_;
    std::jthread beating_;
};

} // namespace warproom

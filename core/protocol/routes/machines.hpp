#pragma once

#include "core/lab/hardware.hpp"
#include "core/lab/records.hpp"
#include "core/protocol/routes/replies.hpp"
#include "core/protocol/ticket.hpp"

namespace warproom::api {

struct MakeJoinCode {
    static constexpr std::string_view route = "POST /v1/join-codes";
    using Reply = Code;
    MachineKind kind = MachineKind::pc;
};
/// A join code's secret is not kept, so it cannot be shown again.
struct JoinCode {
    JoinCodeId id{};
    MachineKind kind = MachineKind::pc;
    Timestamp expires = 0;
    int uses = 0;
};
struct JoinCodes {
    std::vector<JoinCode> codes;
};
/// Those that still work.
struct ListJoinCodes {
    static constexpr std::string_view route = "GET /v1/join-codes";
    using Reply = JoinCodes;
};
/// Machines that have used it stay.
struct RevokeJoinCode {
    static constexpr std::string_view route = "DELETE /v1/join-codes/{id}";
    using Reply = Done;
    JoinCodeId id{};
};
struct RenameMachine {
    static constexpr std::string_view route = "POST /v1/machines/{id}";
    using Reply = Machine;
    MachineId id{};
    std::string name;
};
/// With its token, devices and assignments. Its runs stay.
struct RemoveMachine {
    static constexpr std::string_view route = "DELETE /v1/machines/{id}";
    using Reply = Done;
    MachineId id{};
};
struct Enrolment {
    MachineId machine{};
    std::string name;
    std::string token;
    SecretKey key{}; ///< opens a server's tickets, or seals a PC's vouchers
};
/// Needs no token. A name that is taken gets a number, unless it is that of the same hardware, now offline.
struct Enrol {
    static constexpr std::string_view route = "POST /v1/machines";
    using Reply = Enrolment;
    std::string secret;
    std::string name;
    MachineKind kind = MachineKind::pc;
    std::optional<Hardware> hardware;
};

struct CheckedIn {
    Timestamp now = 0;
    std::string name;
    std::optional<Enrolment> enrolment; ///< when the caller is another machine than its token's
};
/// With a machine's token, before a service's first heartbeat. The token may have come with a disk image, so
/// the hub works out which machine this is. conflict means: ask again in a moment.
struct CheckIn {
    static constexpr std::string_view route = "POST /v1/check-in";
    using Reply = CheckedIn;
    Hardware hardware;
    std::string instance; ///< no two services that are running share it
    double age_s = 0;     ///< how long the service has been running
};

struct DeviceState {
    DeviceDescription description;
    DeviceLoad load;
    std::optional<std::string> problem; ///< why the node refuses its runs
};
/// Repeated until the node no longer names the run.
struct EndOrder {
    RunId run{};
    std::string reason; ///< a sentence for its person
};
struct HubTime {
    Timestamp now = 0;
    std::vector<EndOrder> end;
    std::optional<std::string> errand; ///< for an agent: the token with which to measure overhead now
};
/// With a machine's token, every `heartbeat_seconds`. An agent leaves all but `leaving` empty.
struct Heartbeat {
    static constexpr std::string_view route = "POST /v1/heartbeat";
    using Reply = HubTime;
    std::optional<std::string> host; ///< where PCs reach the node; else the address this came from
    std::optional<int> port;
    std::vector<DeviceState> devices;
    std::vector<RunId> runs; ///< being served, or with a report still to be delivered
    bool leaving = false;
    std::optional<std::string> instance; ///< as it checked in. conflict means: check in again
};
inline constexpr int heartbeat_seconds = 2;

} // namespace warproom::api

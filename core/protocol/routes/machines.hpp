#pragma once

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
/// Needs no token. A name that is taken gets a number.
struct Enrol {
    static constexpr std::string_view route = "POST /v1/machines";
    using Reply = Enrolment;
    std::string secret;
    std::string name;
    MachineKind kind = MachineKind::pc;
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
};
inline constexpr int heartbeat_seconds = 2;

} // namespace warproom::api

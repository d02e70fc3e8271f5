#pragma once

// Machines whose part the test plays itself, so that it decides what the hub hears and when.

#include "core/protocol/voucher.hpp"
#include "tests/support/test_lab.hpp"

namespace warproom {

struct PlayedMachine {
    PlayedMachine(TestLab& lab, MachineKind kind, const std::string& name)
        : enrolment(
              HubClient(lab.address(), "")
                  .call(api::Enrol{parse_invitation(lab.admin().call(api::MakeJoinCode{kind}).code).secret,
                                   name, kind})),
          client(lab.address(), enrolment.token) {
        if (kind == MachineKind::server) {
            heartbeat.port = 7000;
            heartbeat.devices = {{{"GPU-a", DeviceKind::cuda, "H100", 1U << 30U, 90, 132}, {.busy = 0.5}}};
        }
        beat();
    }

    Timestamp beat() { return client.call(heartbeat).now; }
    std::string voucher(double lifetime_s = 60) {
        return seal_voucher({enrolment.machine, beat() + lifetime_s}, enrolment.key);
    }

    api::Enrolment enrolment;
    HubClient client;
    api::Heartbeat heartbeat;
};

} // namespace warproom

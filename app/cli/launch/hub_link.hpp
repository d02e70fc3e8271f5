#pragma once

#include "app/cli/lab/new_messages.hpp"
#include "app/cli/launch/outbox.hpp"
#include "app/lab_access/lab_access.hpp"

#include <mutex>

namespace warproom::cli {

/// The hub, for many threads at once. Connections are kept, so that a program does not wait for a TLS
/// handshake, nor behind another program's report.
class HubLink {
public:
    /// Starts the embedded lab if that is the one.
    explicit HubLink(Home home);

    HubAddress address() const { return access()->sign_in().hub; }

    /// Adds a fresh voucher to a request that takes one.
    template <class Request>
    typename Request::Reply call(Request request) {
        if constexpr (requires { request.voucher; }) {
            request.voucher = access()->voucher();
        }
        return send(request);
    }

    bool has_stopped() const { return access()->has_stopped(); }
    /// For a shell that has outlived `warproom stop`.
    void restart_lab_if_stopped();

    /// Tells the hub that a run has ended, or keeps the report for later. `key` is the one with which it
    /// asked for a slot, if it did.
    void report(std::optional<RunId> run, const std::string& program, const RunReport& report,
                const std::string& key = {}) noexcept;
    void deliver_kept_reports();

private:
    template <class Request>
    typename Request::Reply send(const Request& request) {
        const auto used = access();
        HubClient client = take_client();
        auto reply = client.call(request);
        give_back(std::move(client), used);
        if constexpr (std::same_as<Request, api::GetBuildTarget>) {
            show_new_messages(home_, used->sign_in(), reply.messages);
        }
        return reply;
    }

    std::shared_ptr<const LabAccess> access() const;
    HubClient take_client();
    void give_back(HubClient client, const std::shared_ptr<const LabAccess>& made_with);
    bool deliver(const EndedRun& ended);

    Home home_;
    mutable std::mutex mutex_;
    std::shared_ptr<const LabAccess> access_;
    std::vector<HubClient> idle_;
};

/// For a program that may speak either API: where CUDA would run, or else OpenCL. Throws CUDA's refusal.
api::BuildTarget find_any_target(HubLink& hub, DevicePreference device);

/// The hub's words for where runs go, never leaving it open whether that is a CPU.
std::string describe(const api::BuildTarget& target);

} // namespace warproom::cli

#pragma once

#include "core/protocol/invitation.hpp"
#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// The routes by which machines join the lab and leave it.
class Machines {
public:
    Machines(Store& store, Fleet& fleet, Announce announce, HubAddress address, bool embedded)
        : store_(store), fleet_(fleet), announce_(std::move(announce)), address_(std::move(address)),
          embedded_(embedded) {}

    /// As codes give it.
    const HubAddress& address() const { return address_; }

    api::Code handle(const api::MakeJoinCode& request, const Caller& caller);
    api::JoinCodes handle(const api::ListJoinCodes& request, const Caller& caller);
    api::Done handle(const api::RevokeJoinCode& request, const Caller& caller);

    api::Enrolment handle(const api::Enrol& request, const Caller& caller);
    api::CheckedIn handle(const api::CheckIn& request, const Caller& caller);
    Machine handle(const api::RenameMachine& request, const Caller& caller);
    api::Done handle(const api::RemoveMachine& request, const Caller& caller);

private:
    std::optional<EnrolledMachine> enrolled_before(const api::Enrol& request) const;
    MachineId add_clone(const EnrolledMachine& original, const Hardware& hardware, const Caller& caller);
    void save_identity(const EnrolledMachine& enrolled);
    api::Enrolment issue_token(const EnrolledMachine& enrolled);

    Store& store_;
    Fleet& fleet_;
    Announce announce_;
    HubAddress address_;
    bool embedded_;
};

} // namespace warproom

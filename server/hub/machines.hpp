#pragma once

#include "core/protocol/invitation.hpp"
#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// The routes by which machines join the lab and leave it.
class Machines {
public:
    Machines(Store& store, Fleet& fleet, HubAddress address, bool embedded)
        : store_(store), fleet_(fleet), address_(std::move(address)), embedded_(embedded) {}

    api::Code handle(const api::MakeJoinCode& request, const Caller& caller);
    api::Enrolment handle(const api::Enrol& request, const Caller& caller);

private:
    Store& store_;
    Fleet& fleet_;
    HubAddress address_;
    bool embedded_;
};

} // namespace warproom

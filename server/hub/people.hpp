#pragma once

#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// The admin's routes that say who is in the lab, and what they have done there.
class People {
public:
    People(Store& store, Announce announce) : store_(store), announce_(std::move(announce)) {}

    Person handle(const api::AddPerson& request, const Caller& caller);
    api::AuditLog handle(const api::GetAuditLog& request, const Caller& caller);

private:
    Store& store_;
    Announce announce_;
};

} // namespace warproom

#pragma once

#include "server/hub/caller.hpp"
#include "server/hub/room.hpp"

namespace warproom {

/// The admin's routes that say who is in the lab, and what they have done there.
class People {
public:
    People(Store& store, Room& room, Announce announce)
        : store_(store), room_(room), announce_(std::move(announce)) {}

    Person handle(const api::AddPerson& request, const Caller& caller);
    Person handle(const api::ChangePerson& request, const Caller& caller);
    api::Done handle(const api::RemovePerson& request, const Caller& caller);
    api::AuditLog handle(const api::GetAuditLog& request, const Caller& caller);

private:
    Store& store_;
    Room& room_;
    Announce announce_;
};

} // namespace warproom

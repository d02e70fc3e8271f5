#pragma once

#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// Tells these people alone.
using AnnounceTo = std::function<void(api::Change, const std::vector<PersonId>&)>;

/// The routes of a class in session: where PCs stand, raised hands and messages.
class Room {
public:
    /// Someone who has done nothing for `seat_seconds` is taken to have left.
    Room(Store& store, Fleet& fleet, AnnounceTo announce_to, int seat_seconds)
        : store_(store), fleet_(fleet), announce_to_(std::move(announce_to)), seat_seconds_(seat_seconds) {}

    api::Done handle(const api::ArrangeSeats& request, const Caller& caller);
    api::Done handle(const api::RaiseHand& request, const Caller& caller);
    api::Done handle(const api::LowerHand& request, const Caller& caller);
    api::Delivery handle(const api::SendMessage& request, const Caller& caller);
    api::Messages handle(const api::ListMessages& request, const Caller& caller);

    /// Adds the hands, messages and failures that concern `lab.people`.
    void complete(api::Lab& lab, const Caller& caller);
    void notice_runs_of(PersonId person) { failures_.erase(person); }
    /// Frees their seats, and lowers their hand.
    void see_out(const Person& person);
    /// Every second.
    void tick();

private:
    std::vector<PersonId> audience(const api::SendMessage& request, const Caller& caller);
    int failures_of(PersonId person);

    Store& store_;
    Fleet& fleet_;
    AnnounceTo announce_to_;
    int seat_seconds_;
    std::map<PersonId, int> failures_; ///< counted since their runs last changed
    double next_recount_ = 0;
};

} // namespace warproom

#pragma once

#include "core/lab/throttle.hpp"
#include "core/protocol/invitation.hpp"
#include "server/hub/caller.hpp"
#include "server/hub/password_queue.hpp"
#include "server/hub/room.hpp"
#include "server/hub/upkeep/directory.hpp"

namespace warproom {

/// A reply that has to wait for a password's hash.
template <class Reply>
struct AfterHashing {
    PasswordWork work;
    std::function<Reply(const PasswordResult&)> finish;
};

/// The routes by which people get into their accounts and out of them.
class Accounts {
public:
    Accounts(Store& store, Fleet& fleet, Room& room, HubAddress address, PasswordQueue::Post post);

    PasswordQueue& passwords() { return passwords_; }
    /// Throws Failure (not_signed_in).
    void identify(Caller& caller);

    api::SignedIn handle(const api::SignIn& request, const Caller& caller);
    AfterHashing<api::SignedIn> handle(const api::SignInWithPassword& request, const Caller& caller);
    AfterHashing<api::SignedIn> handle(const api::SignInWithFirstCode& request, const Caller& caller);
    AfterHashing<api::Done> handle(const api::ChangePassword& request, const Caller& caller);
    api::Done handle(const api::SignOut& request, const Caller& caller);

    api::Code handle(const api::MakeSignInCode& request, const Caller& caller);
    api::FirstCode handle(const api::ResetPassword& request, const Caller& caller);
    api::FirstCodes handle(const api::MakeFirstCodes& request, const Caller& caller);
    api::Done handle(const api::RevokeTokens& request, const Caller& caller);

private:
    /// Counts the attempt, and returns its source.
    std::string admit(const std::string& login, const std::optional<std::string>& voucher,
                      const Caller& caller);
    api::SignedIn issue_token(const Person& person, double lifetime_s);
    void seat(const Person& person, const std::optional<std::string>& voucher);
    api::FirstCode issue_first_code(const Person& person, const std::optional<std::string>& section);

    Store& store_;
    Fleet& fleet_;
    Room& room_;
    HubAddress address_;
    Throttle throttle_;
    DirectoryPasswords directory_{store_};
    PasswordQueue passwords_;
};

} // namespace warproom

#include "app/lab_access/signing_in.hpp"

namespace warproom {
namespace {

/// Empty once the hub no longer takes the token.
std::optional<Failure> revoke(const SignIn& sign_in, bool staying = false) {
    try {
        HubClient(sign_in.hub, sign_in.token).call(api::SignOut{staying});
        return std::nullopt;
    } catch (const Failure& failure) {
        return failure.cause() == Cause::not_signed_in ? std::nullopt : std::optional(failure);
    }
}

template <class Request>
api::SignedIn sign_in(const Home& home, const HubAddress& hub, const Request& request) {
    // A code works once, so find out first whether its token could be kept.
    const std::optional<SignIn> before = read_sign_in(home);
    make_private_folder(home.settings_folder());
    HubClient client(hub, "");
    client.set_patience(password_patience);
    api::SignedIn signed_in = client.call(request);
    write_sign_in(home, {hub, signed_in.token, signed_in.person.login});
    if (before && before->hub.fingerprint == hub.fingerprint) {
        revoke({hub, before->token}, before->login == signed_in.person.login);
    }
    return signed_in;
}

} // namespace

HubAddress hub_for_password(const Home& home) {
    // The PC's comes first: whoever last used a shared home could have pointed it at a hub of their own.
    if (auto hub = read_machine_hub(home)) {
        return std::move(*hub);
    }
    if (auto before = read_sign_in(home)) {
        return std::move(before->hub);
    }
    throw Failure(Cause::not_signed_in,
                  "This machine is not a lab PC, so it does not know your lab. Ask your instructor for a "
                  "sign-in code, which starts with 'warproom:', and run 'warproom login CODE'.");
}

api::SignedIn sign_in_with_code(const Home& home, const std::string& code) {
    const Invitation invitation = parse_invitation(code);
    return sign_in(home, invitation.hub, api::SignIn{invitation.secret});
}

api::SignedIn sign_in_with_password(const Home& home, const Credentials& credentials,
                                    const std::optional<HubAddress>& named) {
    const HubAddress hub = named ? *named : hub_for_password(home);
    const auto voucher = fetch_voucher(home.agent_socket(), hub);
    const auto& [login, password, first_code, keep] = credentials;
    return first_code
               ? sign_in(home, hub, api::SignInWithFirstCode{login, *first_code, password, keep, voucher})
               : sign_in(home, hub, api::SignInWithPassword{login, password, keep, voucher});
}

SignedOut sign_out(const Home& home) {
    const std::optional<SignIn> before = read_sign_in(home);
    if (!before) {
        return SignedOut::already;
    }
    const std::optional<Failure> failure = revoke(*before);
    if (failure && failure->cause() == Cause::forbidden) {
        throw Failure(*failure);
    }
    remove_sign_in(home);
    return failure ? SignedOut::here_only : SignedOut::everywhere;
}

} // namespace warproom

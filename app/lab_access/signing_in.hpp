#pragma once

// How a home signs in to a hub, and out. These calls block, and throw Failure.

#include "app/lab_access/lab_access.hpp"

namespace warproom {

struct Credentials {
    std::string login;
    std::string password; ///< with a first code, the one being chosen
    std::optional<std::string> first_code;
    bool keep = false; ///< for 30 days, not 12 hours
};

/// Where a password goes: to the hub of this PC, else to the one that `home` last signed in to.
HubAddress hub_for_password(const Home& home);

/// These keep the new token in `home`, and revoke the one that it replaces.
api::SignedIn sign_in_with_code(const Home& home, const std::string& code);
api::SignedIn sign_in_with_password(const Home& home, const Credentials& credentials,
                                    const std::optional<HubAddress>& named = {});

/// How long to wait for a hash, since a whole class may be signing in at once.
inline constexpr std::chrono::seconds password_patience{60};

enum class SignedOut {
    already,
    everywhere, ///< the token is gone from the home, and the hub no longer takes it
    here_only,  ///< it is gone from the home, but the hub could not be told
};
SignedOut sign_out(const Home& home);

} // namespace warproom

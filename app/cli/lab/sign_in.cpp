#include "app/cli/lab/prompt.hpp"
#include "app/cli/lab/visit.hpp"
#include "app/lab_access/signing_in.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/first_code.hpp"

namespace warproom::cli {
namespace {

api::SignedIn ask_and_sign_in(const Home& home, const std::string& login, LoginOptions options) {
    // Whatever can be refused is, before the next thing is typed.
    check_login(login);
    hub_for_password(home);
    Credentials credentials{.login = login, .keep = options.keep};
    if (options.first_code) {
        credentials.first_code = parse_first_code(ask_word("First code"));
    }
    credentials.password = options.first_code ? ask_new_password() : ask_password("Password");
    return sign_in_with_password(home, credentials);
}

} // namespace

void log_in(std::string who, LoginOptions options, Format format) {
    if (who.empty() || who == "-") {
        who = ask_word("Login or sign-in code");
    }
    const Home home = Home::current();
    const bool is_code = who.find(':') != std::string::npos; // no login has one
    const api::SignedIn signed_in =
        is_code ? sign_in_with_code(home, who) : ask_and_sign_in(home, who, options);
    const HubAddress hub = read_sign_in(home).value().hub;
    const std::string address = hub.host + ":" + std::to_string(hub.port);
    const Person& person = signed_in.person;
    answer(format,
           JsonObject()
               .add("hub", address)
               .add("person", LabView::json(person))
               .add("expires", format_utc(signed_in.expires)),
           "Signed in to " + address + " as " + person.login + " (" + to_string(person.role) + "), until " +
               format_local(signed_in.expires).substr(0, 16) + ".");
}

void log_out(Format format) {
    const SignedOut result = sign_out(Home::current());
    if (result == SignedOut::here_only) {
        say("The hub could not be told. Your token is gone from this machine, but a copy of it would work "
            "until it expires or you change your password.");
    }
    const bool signed_out = result != SignedOut::already;
    answer(format, JsonObject().add("signed_out", signed_out).add("revoked", result == SignedOut::everywhere),
           signed_out ? "Signed out." : "You were not signed in.");
}

void change_password(Format format) {
    Visit visit;
    api::ChangePassword request;
    if (visit.hub.call(api::WhoAmI{}).has_password) {
        request.current = ask_password("Current password");
    }
    request.password = ask_new_password();
    request.voucher = visit.access.voucher();
    visit.hub.set_patience(password_patience);
    visit.hub.call(request);
    answer(format, JsonObject().add("changed", true),
           "Changed your password, and signed you out everywhere else.");
}

void stop(Format format) {
    const bool stopped = stop_embedded_lab(Home::current());
    print(format == Format::json ? JsonObject().add("stopped", stopped).text()
          : stopped              ? "Stopped the embedded lab."
                                 : "The embedded lab was not running.");
}

} // namespace warproom::cli

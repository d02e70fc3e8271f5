#include "app/cli/lab/prompt.hpp"
#include "app/cli/lab/visit.hpp"
#include "app/lab_access/signing_in.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/first_code.hpp"
#include "core/protocol/upkeep/routes.hpp"

#include <charconv>

namespace warproom::cli {
namespace {

/// Whatever can be refused is, before the next thing is typed.
Credentials ask_credentials(const std::string& login, LoginOptions options) {
    check_login(login);
    Credentials credentials{.login = login, .keep = options.keep};
    if (options.first_code) {
        credentials.first_code = parse_first_code(ask_word("First code"));
    }
    credentials.password = options.first_code ? ask_new_password() : ask_password("Password");
    return credentials;
}

/// "https://HOST[:PORT]", as a hub prints it.
HubAddress address_in(const std::string& url) {
    std::string rest = url.substr(url.find("//") + 2);
    rest.resize(std::min(rest.find('/'), rest.size()));
    HubAddress hub{rest, api::default_port};
    if (const std::size_t colon = rest.rfind(':'); colon != std::string::npos && !rest.ends_with(']')) {
        const char* end = rest.data() + rest.size();
        hub.host.resize(colon);
        hub.port = 0;
        if (std::from_chars(rest.data() + colon + 1, end, hub.port).ptr != end || hub.port < 1 ||
            hub.port > 65535) {
            throw Failure(Cause::bad_input,
                          "'" + url + "' has no port from 1 to 65535. Give https://HOST:PORT.");
        }
    }
    std::erase_if(hub.host, [](char letter) { return letter == '[' || letter == ']'; });
    check_host(hub.host);
    return hub;
}

/// Takes the sign-in along if the hub that it pins answers there. Else gives the hub that does.
std::optional<HubAddress> follow_or_meet(const Home& home, const std::string& url, Format format) {
    HubAddress hub = address_in(url);
    if (auto before = read_sign_in(home)) {
        hub.fingerprint = before->hub.fingerprint;
        try {
            const Person person = HubClient(hub, before->token).call(api::WhoAmI{}).person;
            before->hub = hub;
            write_sign_in(home, *before);
            const std::string address = hub.host + ":" + std::to_string(hub.port);
            answer(format, JsonObject().add("hub", address).add("person", LabView::json(person)),
                   "Your hub is now at " + address + ", and you are still signed in as " + person.login +
                       ".");
            return std::nullopt;
        } catch (const Failure& failure) {
            if (failure.cause() == Cause::not_signed_in) {
                return hub;
            }
            if (failure.cause() != Cause::wrong_certificate) {
                throw;
            }
        }
    }
    const std::string facts = HubClient::ask_unpinned(hub.host, hub.port, api::to_http(api::GetHub{}));
    hub.fingerprint = from_json<api::HubFacts>(facts).fingerprint;
    return hub;
}

} // namespace

void log_in(std::string who, LoginOptions options, Format format) {
    if (who.empty() || who == "-") {
        who = ask_word("Login or sign-in code");
    }
    const Home home = Home::current();
    api::SignedIn signed_in;
    if (who.starts_with("https://")) {
        const auto met = follow_or_meet(home, who, format);
        if (!met) {
            return;
        }
        signed_in = sign_in_with_password(home, ask_credentials(ask_word("Login"), options), met);
    } else if (who.find(':') != std::string::npos) { // no login has one
        signed_in = sign_in_with_code(home, who);
    } else {
        check_login(who);
        hub_for_password(home);
        signed_in = sign_in_with_password(home, ask_credentials(who, options));
    }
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

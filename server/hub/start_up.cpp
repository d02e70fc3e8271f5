#include "server/hub/start_up.hpp"

#include "core/home/settings.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/secret.hpp"
#include "core/store/upkeep/backup.hpp"
#include "server/hub/addresses.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"
#include "server/hub/routes.hpp"

namespace warproom {
namespace {

constexpr const char* loopback = "127.0.0.1";

LockFile lock_home(const Path& folder) {
    auto lock = LockFile::try_acquire(folder / hub_lock_file);
    if (!lock) {
        throw Failure(Cause::conflict,
                      "A hub is already running on " + folder.string() +
                          ". Stop it first, or set WARPROOM_HOME to another folder for a second lab.");
    }
    return std::move(*lock);
}

/// The embedded lab hands every device to its one person, which a real lab must never do.
void check_kind_of_lab(Store& store, bool embedded) {
    if (embedded && store.setting("lab") == "real") {
        throw Failure(Cause::conflict,
                      "This home holds a real lab's hub, which cannot be started with --embedded. "
                      "Leave the flag out, or set WARPROOM_HOME to another folder.");
    }
    store.save_setting("lab", embedded ? "embedded" : "real");
}

Person first_admin(Store& store) {
    for (const Person& person : store.people()) {
        if (person.role == Role::admin) {
            return person;
        }
    }
    const std::string login = login_from(unix_user_name());
    log_info("Made the admin '" + login + "'.");
    return store.add_person(login, login, Role::admin);
}

/// False, changing nothing, when the home is signed in to another hub.
bool sign_home_in(const Home& home, Store& store, const HubAddress& address, const Person& admin) {
    const std::optional<SignIn> before = read_sign_in(home);
    const auto holder = before ? store.token_holder(before->token, time_now()) : std::nullopt;
    const bool token_is_ours = holder.has_value();
    if (before && !token_is_ours && before->hub.fingerprint != address.fingerprint) {
        return false;
    }
    const SignIn after{address, token_is_ours ? before->token : random_secret()};
    if (!token_is_ours) {
        store.add_token(after.token, {.person = admin.id}, time_now());
        log_info("Signed this home in as '" + admin.login + "'.");
    }
    if (!token_is_ours || holder->person == admin.id) {
        store.make_home_token(after.token);
    }
    if (!token_is_ours || to_json(before->hub) != to_json(address)) {
        write_sign_in(home, after);
    }
    return true;
}

/// Someone else may have signed in here and out again, and the admin may have no other way in.
void sign_home_in_if_empty(const Home& home, Store& store, const HubAddress& address) noexcept {
    try {
        if (exists(home.settings_folder()) && !exists(sign_in_file(home))) {
            sign_home_in(home, store, address, first_admin(store));
        }
    } catch (const std::exception& failure) {
        log_warning(failure.what());
    }
}

/// A hub that starts before its network does still gives codes the address that it had last.
std::string lasting_address(Store& store) {
    const std::string address = outward_address();
    if (!is_loopback(address)) {
        store.save_setting("outward_address", address);
    }
    return store.setting("outward_address").value_or(address);
}

void warn_of_move(Store& store, const HubAddress& address) {
    const std::string now = url_of(address.host, address.port) + " (fingerprint " + address.fingerprint + ")";
    const std::string before = store.setting("address").value_or(now);
    if (before != now && !store.machines().empty()) {
        log_warning("This hub used to be " + before +
                    ". Machines and people who were given that may not find it: "
                    "start it as before, or give machines a join line again, which keeps their names and "
                    "assignments. People follow with `warproom login " +
                    url_of(address.host, address.port) + "`.");
    }
    store.save_setting("address", now);
}

/// Codes are logged at the first start alone, so that later logs hold no secret.
void explain_enrolment(Hub& hub, bool is_first_start) {
    for (const MachineKind kind : {MachineKind::server, MachineKind::pc}) {
        const bool server = kind == MachineKind::server;
        const std::string title = server ? "GPU server" : "lab PC";
        if (!is_first_start) {
            log_info("To enrol a " + title + ", get a code with `warproom machine join-code " +
                     to_string(kind) + "`.");
        } else {
            log_info("To enrol a " + title + ", run this on it within 7 days:\n    warproom " +
                     (server ? "node" : "agent") + " --join " +
                     hub.machines().handle(api::MakeJoinCode{kind}, {}).code);
        }
    }
    log_info("Add people with `warproom person add`, and give them devices with `warproom assign` or in "
             "`warproom desktop`.");
}

} // namespace

void run_hub(const HubOptions& options, const std::function<void(const std::string&)>& on_ready) {
    const std::string listen = options.listen.value_or(options.embedded ? loopback : "0.0.0.0");
    if (options.advertise) {
        check_host(*options.advertise);
    }
    const Home home = Home::current();
    const Path folder = home.service_folder("hub");
    const LockFile lock = lock_home(folder);
    Store store(folder / database_file);
    const Certificate certificate = load_certificate(folder);
    HttpsServer server(listen, options.port.value_or(options.embedded ? 0 : api::default_port), certificate,
                       options.connections);
    const bool is_first_start = store.setting("lab") != "real";
    check_kind_of_lab(store, options.embedded);

    const HubAddress own{is_wildcard(listen) ? loopback : listen, server.port(), certificate.fingerprint};
    HubAddress advertised = own;
    advertised.host = options.advertise.value_or(is_wildcard(listen) ? lasting_address(store) : listen);
    const std::string url = url_of(advertised.host, advertised.port);
    log_info("Warproom " WARPROOM_VERSION " hub at " + url + ", with its state in " + folder.string() + ".");
    log_info("Its certificate's fingerprint is " + certificate.fingerprint + ".");

    Hub hub(store, {advertised, options.embedded, options.ticket_seconds, options.seat_seconds},
            {[&server](api::Change change) { server.announce(change); },
             [&server](api::Change change, const std::vector<PersonId>& people) {
                 server.announce(change, people);
             },
             [&server](std::function<void()> work) { server.post(std::move(work)); }});
    const Person admin = first_admin(store);
    if (!sign_home_in(home, store, own, admin)) {
        const std::string left =
            sign_in_file(home).string() + " is a sign-in to another hub, and was left alone. ";
        if (options.embedded) {
            throw Failure(Cause::conflict, left + "Set WARPROOM_HOME to another folder for an embedded lab.");
        }
        const api::MakeSignInCode way_in{admin.id};
        log_warning(left + (is_first_start
                                ? "To use this hub as '" + admin.login + "', run:\n    warproom login " +
                                      hub.accounts().handle(way_in, {admin}).code
                                : "Move it away, and this home is signed in as '" + admin.login + "'."));
    }
    if (options.embedded) {
        std::vector<DeviceId> devices;
        for (const Device& device : store.devices()) {
            devices.push_back(device.id);
        }
        hub.pools().share_locally(devices);
    } else {
        warn_of_move(store, advertised);
        if (!options.advertise && is_wildcard(listen)) {
            log_info("Codes give its address as " + advertised.host +
                     ". If that may change, or other machines "
                     "know it by another, start it with --advertise HOST.");
        }
        explain_enrolment(hub, is_first_start);
    }

    on_ready(url);
    const auto tick = [&] {
        hub.tick();
        if (!options.embedded) {
            sign_home_in_if_empty(home, store, own);
        }
    };
    server.serve([&hub](const Call& call, const AnswerLater& later) { return dispatch(hub, call, later); },
                 tick);
    log_info("Stopped.");
}

} // namespace warproom

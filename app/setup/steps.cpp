#include "app/setup/steps.hpp"

#include "core/home/installation.hpp"
#include "core/home/settings.hpp"
#include "core/lab/naming.hpp"
#include "core/process/capture.hpp"
#include "gpu/transport/hub/hub_client.hpp"

#include <pwd.h>

#include <algorithm>
#include <sstream>
#include <thread>

namespace warproom::setup {
namespace {

using namespace std::chrono_literals;

/// A hub may have a large database to migrate, and a driver many GPUs to wake.
constexpr auto longest_start = 120s;
/// A line that would stop working sooner than this is not shown again.
constexpr double least_code_seconds = 24 * 3600;

/// The last thing that the service said, without the time and level before it.
std::string last_words(const Keeper& keeper) {
    std::string last;
    std::istringstream lines(keeper.log());
    for (std::string line; std::getline(lines, line);) {
        last = line.empty() || line.starts_with("Run with --help") ? last : line;
    }
    const std::size_t level = last.rfind("] [error] ");
    return level == std::string::npos ? last : last.substr(level + 10);
}

/// False if it is still starting after `limit`.
bool await(Keeper& keeper, const std::function<bool()>& is_ready,
           std::chrono::seconds limit = longest_start) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (auto pause = 20ms; !is_ready(); pause = std::min(pause * 2, 250ms)) {
        if (!keeper.is_running()) {
            throw Failure(Cause::bad_input,
                          "The " + keeper.service() + " did not start. " + last_words(keeper));
        }
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(pause);
    }
    return true;
}

/// Enables the service with these flags and calls `start`. If that throws, all is as it was.
void change(Keeper& keeper, const Flags& flags, const std::function<void()>& start) {
    const Flags before = keeper.flags();
    const bool was_running = keeper.is_running();
    const bool was_enabled = keeper.enable();
    keeper.keep_flags(flags);
    try {
        start();
    } catch (const Failure&) {
        keeper.keep_flags(before);
        keeper.as_service([&] { std::filesystem::remove(left_code_file(keeper.folder())); });
        if (was_running || (was_enabled && keeper.starts_at_boot())) {
            keeper.restart();
        } else {
            keeper.stop();
        }
        throw;
    }
}

/// The hub signs its own home in as an admin. Empty until it serves.
std::optional<HubClient> reach_hub(const Keeper& keeper) {
    std::optional<SignIn> own;
    keeper.as_service([&] { own = read_sign_in(keeper.home()); });
    if (!own) {
        return std::nullopt;
    }
    try {
        HubClient hub(own->hub, own->token);
        hub.call(api::WhoAmI{});
        return hub;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

/// The hub keeps no join code, so its home does: running the step again then shows the same lines.
std::string join_code(const Keeper& keeper, HubClient& hub, MachineKind kind, bool may_reuse) {
    const Path file = keeper.folder() / ("join-code-" + to_string(kind));
    std::int64_t id = 0;
    std::string code;
    keeper.as_service([&] { std::istringstream(read_file(file).value_or("")) >> id >> code; });
    const Timestamp now = hub.call(api::WhoAmI{}).now;
    const auto still_works = [&](const api::JoinCode& listed) {
        return number(listed.id) == id && listed.kind == kind && listed.expires > now + least_code_seconds;
    };
    if (may_reuse && std::ranges::any_of(hub.call(api::ListJoinCodes{}).codes, still_works)) {
        return code;
    }
    code = hub.call(api::MakeJoinCode{kind}).code;
    id = 0;
    for (const api::JoinCode& listed : hub.call(api::ListJoinCodes{}).codes) {
        id = std::max(id, number(listed.id));
    }
    keeper.as_service([&] { write_file(file, std::to_string(id) + " " + code + "\n"); });
    return code;
}

/// Whoever asked sudo or pkexec for root.
std::string asking_user() {
    for (const char* variable : {"SUDO_UID", "PKEXEC_UID"}) {
        const char* id = std::getenv(variable);
        if (const passwd* user = id != nullptr ? ::getpwuid(std::strtoul(id, nullptr, 10)) : nullptr) {
            return user->pw_name;
        }
    }
    return unix_user_name();
}

Person find_or_add_admin(HubClient& hub, const std::string& login) {
    for (const Person& person : hub.call(api::GetLab{}).people) {
        if (folded(person.login) != folded(login)) {
            continue;
        }
        if (person.role != Role::admin) {
            throw Failure(Cause::conflict, "The hub is running, but its '" + login +
                                               "' is not an admin. Run this again with --admin LOGIN.");
        }
        return person;
    }
    return hub.call(api::AddPerson{login, login, Role::admin});
}

std::string sign_admin_in(const Keeper& keeper, HubClient& hub, const std::optional<std::string>& chosen) {
    if (!keeper.starts_at_boot() && !chosen) {
        return hub.call(api::WhoAmI{}).person.login; // the hub's home is this user's
    }
    const std::string user = keeper.starts_at_boot() ? asking_user() : unix_user_name();
    const Person admin = find_or_add_admin(hub, chosen.value_or(login_from(user)));
    // By the address that the hub's own home uses, which holds when the advertised one is not yet in DNS.
    Invitation invitation = parse_invitation(hub.call(api::MakeSignInCode{admin.id}).code);
    keeper.as_service([&] { invitation.hub = read_sign_in(keeper.home()).value().hub; });
    Command login{.program = installed_program("warproom"), .arguments = {"login"}};
    if (user != unix_user_name()) {
        login.arguments = {"-u", user, "--", login.program, "login"};
        login.program = find_program("runuser").value_or("/usr/sbin/runuser");
    }
    if (const Captured done = run_and_capture(login, format_invitation(invitation) + "\n");
        !done.status.succeeded()) {
        throw Failure(Cause::internal,
                      "The hub is running, but " + user + " could not be signed in. " + done.errors);
    }
    return admin.login;
}

/// Empty when the hub takes the token.
std::optional<Failure> knock(const HubAddress& hub, const std::string& token) {
    try {
        HubClient(hub, token).call(api::WhoAmI{});
        return std::nullopt;
    } catch (const Failure& failure) {
        return failure;
    }
}

bool is_cause(const std::optional<Failure>& failure, Cause cause) {
    return failure && failure->cause() == cause;
}

} // namespace

HubReady set_hub_up(Keeper& keeper, const std::optional<Flags>& flags,
                    const std::optional<std::string>& admin) {
    if (admin) {
        check_login(*admin);
    }
    if (!keeper.starts_at_boot() && !exists(keeper.folder())) {
        if (const auto other = read_sign_in(keeper.home())) {
            throw Failure(Cause::conflict, "You are signed in to the lab at " + other->hub.host +
                                               ". To start another here, first run 'warproom logout'.");
        }
    }
    const Flags wanted = flags.value_or(keeper.flags());
    const bool has_new_flags = wanted != keeper.flags();
    HubReady ready{.changed = has_new_flags || !keeper.is_running()};
    if (!keeper.can_start()) {
        change(keeper, wanted, [] {});
        return ready;
    }
    std::optional<HubClient> hub;
    const auto await_hub = [&] {
        if (!await(keeper, [&] { return (hub = reach_hub(keeper)).has_value(); })) {
            throw Failure(Cause::unreachable,
                          "The hub does not answer. Read its log: " + keeper.log_command());
        }
    };
    if (ready.changed) {
        change(keeper, wanted, [&] {
            keeper.restart();
            await_hub();
        });
    } else {
        keeper.enable();
        await_hub();
    }

    // After a start its address may be another, so the lines are made afresh.
    const std::string server_code = join_code(keeper, *hub, MachineKind::server, !ready.changed);
    const HubAddress advertised = parse_invitation(server_code).hub;
    ready.address = advertised.host + ":" + std::to_string(advertised.port);
    ready.server_line = "sudo warproom setup server " + server_code;
    ready.pc_line = "sudo warproom setup pc " + join_code(keeper, *hub, MachineKind::pc, !ready.changed);
    ready.admin = sign_admin_in(keeper, *hub, admin);
    return ready;
}

MachineReady set_machine_up(Keeper& keeper, const Invitation& invitation, const std::optional<Flags>& flags) {
    const Flags wanted = flags.value_or(keeper.flags());
    const Path code_file = left_code_file(keeper.folder());
    std::optional<KeptEnrolment> kept;
    const auto read_kept = [&] {
        keeper.as_service([&] { kept = read_enrolment(enrolment_file(keeper.folder())); });
    };
    read_kept();
    const bool is_same_lab = kept && kept->hub.fingerprint == invitation.hub.fingerprint;
    const bool is_same_address = is_same_lab && to_json(kept->hub) == to_json(invitation.hub);

    const auto answer = knock(invitation.hub, is_same_lab ? kept->enrolment.token : "");
    const bool is_away = is_cause(answer, Cause::unreachable);
    if (is_cause(answer, Cause::wrong_certificate) || is_cause(answer, Cause::protocol) ||
        (is_away && kept && !is_same_address)) {
        throw Failure(answer->cause(), answer->what() + std::string(" Nothing was changed."));
    }
    // A restart would end the runs that a node is serving.
    if (is_same_address && !is_cause(answer, Cause::not_signed_in) && wanted == keeper.flags() &&
        keeper.is_running()) {
        keeper.enable();
        return {.name = kept->enrolment.name};
    }

    MachineReady ready{.changed = true};
    change(keeper, wanted, [&] {
        keeper.as_service([&] { write_file(code_file, format_invitation(invitation) + "\n"); });
        if (!keeper.can_start()) {
            return;
        }
        keeper.restart();
        if (await(keeper, [&] { return !exists(code_file); }, is_away ? 1s : longest_start)) {
            read_kept();
            ready.name = kept.value().enrolment.name;
        } else {
            ready.obstacle = is_away ? answer->what() : last_words(keeper);
        }
    });
    return ready;
}

} // namespace warproom::setup

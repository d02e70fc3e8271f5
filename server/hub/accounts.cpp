#include "server/hub/accounts.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/first_code.hpp"
#include "core/protocol/secret.hpp"
#include "core/store/upkeep/term_store.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr double day = 24 * 3600;
constexpr double code_seconds = 14 * day;
// Someone who came in with a sign-in code may have no password to come back with.
constexpr double term_seconds = 180 * day;

double token_seconds(bool keep) {
    return keep ? 30 * day : day / 2;
}

const std::string& chosen_hash(const PasswordResult& result) {
    if (!result.chosen_hash) {
        throw Failure(Cause::internal, "There was not enough memory to hash a password.");
    }
    return *result.chosen_hash;
}

} // namespace

Accounts::Accounts(Store& store, Fleet& fleet, Room& room, HubAddress address, PasswordQueue::Post post)
    : store_(store), fleet_(fleet), room_(room), address_(std::move(address)), passwords_(std::move(post)) {}

void Accounts::identify(Caller& caller) {
    const auto holder = store_.token_holder(caller.token, time_now());
    if (!holder) {
        throw Failure(
            Cause::not_signed_in,
            caller.token.empty()
                ? "You are not signed in. Use `warproom login NAME`; other programs send the header "
                  "'Authorization: Bearer TOKEN'."
                : "The hub does not know this token: it may have expired or been revoked. Sign in "
                  "again with `warproom login NAME`, or ask your admin for a new code.");
    }
    caller.machine = holder->machine;
    if (holder->person) {
        caller.person = store_.person(*holder->person);
    }
}

std::string Accounts::admit(const std::string& login, const std::optional<std::string>& voucher,
                            const Caller& caller) {
    check_login(login);
    // A room of PCs may share one address, and their vouchers still tell them apart.
    const auto pc = fleet_.vouched_pc(voucher, time_now());
    std::string source = pc ? "PC " + std::to_string(number(*pc)) : caller.peer_address;
    passwords_.require_room(source);
    throttle_.admit(login, source, steady_now());
    return source;
}

api::SignedIn Accounts::issue_token(const Person& person, double lifetime_s) {
    if (const auto term = TermStore(store_).term_of(person.id)) {
        throw Failure(Cause::forbidden, "The account '" + person.login + "' ended with the term '" + *term +
                                            "'. It opens again when an instructor's roster lists you.");
    }
    api::SignedIn signed_in{random_secret(), person, time_now() + lifetime_s};
    store_.add_token(signed_in.token, {.person = person.id}, time_now(), signed_in.expires);
    log_info("'" + person.login + "' has signed in.");
    return signed_in;
}

/// The voucher was checked before the wait for the hash.
void Accounts::seat(const Person& person, const std::optional<std::string>& voucher) {
    if (const auto pc = fleet_.vouched_pc(voucher, 0)) {
        fleet_.seat(*pc, person.login);
    }
}

api::SignedIn Accounts::handle(const api::SignIn& request, const Caller&) {
    if (store_.join_code_kind(request.secret, time_now())) {
        throw Failure(Cause::not_signed_in, "This code enrols a machine. Ask your admin for a sign-in code.");
    }
    api::SignedIn signed_in;
    store_.atomically([&] {
        const auto person = store_.spend_sign_in_code(request.secret, time_now());
        if (!person) {
            throw Failure(Cause::not_signed_in,
                          "This sign-in code is incomplete, expired or already used: each "
                          "works once. Ask your admin for a new one.");
        }
        signed_in = issue_token(store_.person(*person), term_seconds);
    });
    return signed_in;
}

AfterHashing<api::SignedIn> Accounts::handle(const api::SignInWithPassword& request, const Caller& caller) {
    const std::string source = admit(request.login, request.voucher, caller);
    const auto person = store_.find_person(request.login);
    const auto hash = person ? store_.password_hash(person->id) : std::nullopt;
    const bool asks_directory = person && directory_.is_for(*person);
    const auto finish = [this, person, hash, source, asks_directory, keep = request.keep,
                         voucher = request.voucher](const PasswordResult& result) {
        if (result.thrown) {
            throttle_.take_back(person->login, source);
            std::rethrow_exception(result.thrown);
        }
        // It may have been reset while it was being checked.
        if (!result.matches || store_.password_hash(person->id) != hash ||
            asks_directory != directory_.is_for(store_.person(person->id))) {
            throw Failure(
                Cause::not_signed_in,
                std::string("The login or the password is wrong. ") +
                    (directory_.is_in_use()
                         ? "Use your university password, unless you have chosen one for this lab. Your "
                           "instructor's roster must list you."
                         : "If you have no password yet, sign in with your first code; if you have forgotten "
                           "it, ask your instructor to reset it."));
        }
        throttle_.forgive(person->login, source);
        api::SignedIn signed_in = issue_token(store_.person(person->id), token_seconds(keep));
        seat(*person, voucher);
        return signed_in;
    };
    const std::string given = request.password.substr(0, longest_password + 1);
    if (asks_directory) {
        return {{.source = source, .ask_directory = directory_.check(*person, given)}, finish};
    }
    return {{.source = source, .given = given, .hash = hash}, finish};
}

AfterHashing<api::SignedIn> Accounts::handle(const api::SignInWithFirstCode& request, const Caller& caller) {
    const std::string code = parse_first_code(request.code);
    check_password(request.password, request.login);
    const std::string source = admit(request.login, request.voucher, caller);
    // The code is looked at only after the hash, so a guess at it costs as much as one at a password.
    const auto finish = [this, code, source, caller, login = request.login, keep = request.keep,
                         voucher = request.voucher](const PasswordResult& result) {
        Caller owner = caller;
        owner.person = store_.find_person(login);
        api::SignedIn signed_in;
        audited(store_, owner, "password.choose", [&] {
            if (!owner.person || !store_.spend_first_code(code, owner.person->id, time_now())) {
                throw Failure(Cause::not_signed_in,
                              "The login or the first code is wrong, or the code has expired or was already "
                              "used. Check both, or ask your instructor for a new code.");
            }
            store_.revoke_access(owner.person->id);
            store_.save_password_hash(owner.person->id, chosen_hash(result));
            signed_in = issue_token(*owner.person, token_seconds(keep));
            return owner.person->login;
        });
        throttle_.forgive(login, source);
        seat(signed_in.person, voucher);
        return signed_in;
    };
    return {{.source = source, .chosen = request.password}, finish};
}

AfterHashing<api::Done> Accounts::handle(const api::ChangePassword& request, const Caller& caller) {
    if (directory_.is_for(*caller.person)) {
        throw Failure(Cause::forbidden, "You sign in with your university password. Change it there.");
    }
    check_password(request.password, caller.person->login);
    const std::string source = admit(caller.person->login, request.voucher, caller);
    const auto hash = store_.password_hash(caller.person->id);
    const auto finish = [this, hash, source, caller](const PasswordResult& result) {
        Caller still = caller;
        identify(still);
        const Person& person = *caller.person;
        if ((hash && !result.matches) || store_.password_hash(person.id) != hash) {
            throw Failure(Cause::forbidden,
                          "The current password is wrong, so nothing was changed. If you have "
                          "forgotten it, ask your instructor or an admin to reset it.");
        }
        audited(store_, caller, "password.change", [&] {
            store_.revoke_access(person.id, caller.token);
            store_.save_password_hash(person.id, chosen_hash(result));
            return person.login;
        });
        throttle_.forgive(person.login, source);
        return api::Done{};
    };
    const auto given = hash ? std::optional(request.current.substr(0, longest_password + 1)) : std::nullopt;
    return {{source, given, hash, request.password}, finish};
}

api::Done Accounts::handle(const api::SignOut& request, const Caller& caller) {
    if (!store_.revoke_token(caller.token)) {
        throw Failure(Cause::forbidden,
                      "This is the hub's own home, which stays signed in so that the lab always "
                      "has an admin. To be someone else, set WARPROOM_HOME to another folder.");
    }
    if (!request.staying) {
        room_.see_out(*caller.person);
    }
    return {};
}

api::Code Accounts::handle(const api::MakeSignInCode& request, const Caller& caller) {
    const Person person = held_account(store_, caller, request.id);
    const std::string secret = random_secret();
    audited(store_, caller, "person.code", [&] {
        store_.add_sign_in_code(secret, person.id, time_now() + code_seconds);
        return person.login;
    });
    return {format_invitation({address_, secret})};
}

api::FirstCode Accounts::issue_first_code(const Person& person, const std::optional<std::string>& section) {
    api::FirstCode made{person, section, random_first_code(), time_now() + code_seconds};
    store_.add_first_code(made.code, person.id, made.expires);
    return made;
}

api::FirstCode Accounts::handle(const api::ResetPassword& request, const Caller& caller) {
    const Person person = held_account(store_, caller, request.id);
    api::FirstCode made;
    audited(store_, caller, "person.reset", [&] {
        store_.revoke_access(person.id);
        store_.save_password_hash(person.id, std::nullopt);
        made = issue_first_code(person, std::nullopt);
        return person.login;
    });
    throttle_.forgive(person.login);
    return made;
}

api::FirstCodes Accounts::handle(const api::MakeFirstCodes& request, const Caller& caller) {
    Course course = course_in_reach(store_, caller, request.id);
    if (request.section) {
        std::erase_if(course.students,
                      [&](const Student& student) { return student.section != request.section; });
        if (course.students.empty()) {
            throw Failure(Cause::not_found, "'" + course.name + "' has no section '" +
                                                plain_text(*request.section, 80) +
                                                "'. `warproom course list` shows its sections.");
        }
    }
    std::erase_if(course.students, [](const Student& student) { return student.has_password; });
    api::FirstCodes sheet{course.name};
    audited(store_, caller, "course.codes", [&] {
        for (const Student& student : course.students) {
            // A class's sheet passes through many hands, so it never opens an instructor's or admin's
            // account.
            if (student.person.role != Role::student || !holds_account(store_, caller, student.person.id)) {
                sheet.withheld.push_back(student.person);
            } else if (!request.renew && store_.has_first_code(student.person.id, time_now())) {
                sheet.unused.push_back(student.person);
            } else {
                sheet.codes.push_back(issue_first_code(student.person, student.section));
            }
        }
        return course.name + ": " + std::to_string(sheet.codes.size()) + " made";
    });
    return sheet;
}

api::Done Accounts::handle(const api::RevokeTokens& request, const Caller& caller) {
    const Person person =
        caller.person->id == request.id ? *caller.person : held_account(store_, caller, request.id);
    audited(store_, caller, "person.sign-out", [&] {
        store_.revoke_access(person.id);
        return person.login;
    });
    room_.see_out(person);
    return {};
}

} // namespace warproom

#include "server/hub/upkeep/directory.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"
#include "server/hub/upkeep/ldap.hpp"
#include "server/hub/upkeep/parts.hpp"

namespace warproom {
namespace {

constexpr const char* setting_name = "directory";

std::optional<DirectorySettings> saved_settings(Store& store) {
    const std::string saved = store.setting(setting_name).value_or("");
    return saved.empty() ? std::nullopt : std::optional(from_json<DirectorySettings>(saved));
}

void check_settings(const DirectorySettings& settings) {
    for (const std::string& line :
         {settings.url, settings.base, settings.filter.value_or("x"), settings.search_as.value_or("x")}) {
        require(!line.empty() && plain_text(line, 2000) == line,
                "The directory's address, base, filter and searcher must each be one line, and not empty.");
    }
    require(settings.search_as.has_value() == !settings.password.value_or("").empty(),
            "The account that searches needs both its name and its password.");
    require(!settings.authorities || settings.authorities->find("-BEGIN CERTIFICATE-") != std::string::npos,
            "The authorities must be certificates in PEM. `openssl x509` converts other forms.");
}

class DirectoryPart : public HubPart {
public:
    explicit DirectoryPart(const HubCore& core) : store_(core.store), chores_(core) {}

    std::vector<PartRoute> routes() override {
        return {route_to<api::GetDirectory>(*this, Least::admin),
                route_to<api::RemoveDirectory>(*this, Least::admin),
                route_to<api::AdoptDirectory>(*this, Least::admin),
                {api::SetDirectory::route, Least::admin, std::bind_front(&DirectoryPart::set, this)},
                {api::FindInDirectory::route, Least::admin, std::bind_front(&DirectoryPart::find, this)}};
    }

    api::DirectoryState handle(const api::GetDirectory&, const Caller&) { return state(); }

    api::DirectoryState handle(const api::RemoveDirectory&, const Caller& caller) {
        if (const auto settings = saved_settings(store_)) {
            audited(store_, caller, "directory.remove", [&] {
                store_.save_setting(setting_name, "");
                return settings->url;
            });
        }
        return state();
    }

    api::DirectoryState handle(const api::AdoptDirectory& request, const Caller& caller) {
        required_settings();
        require(!request.logins.empty(), "Name at least one login.");
        audited(store_, caller, "directory.adopt", [&] {
            std::string logins;
            for (const std::string& login : request.logins) {
                const auto person = store_.find_person(login);
                if (!person || person->role == Role::admin) {
                    throw Failure(Cause::bad_input, "'" + plain_text(login, 80) + "' is " +
                                                        (person ? "an admin, and keeps a password at the hub"
                                                                : "nobody's login") +
                                                        ". Nothing was changed; leave it out.");
                }
                store_.save_password_hash(person->id, std::nullopt);
                store_.revoke_codes(person->id);
                logins += (logins.empty() ? "" : " ") + person->login;
            }
            return logins;
        });
        return state();
    }

private:
    api::DirectoryState state() {
        api::DirectoryState now{saved_settings(store_)};
        if (now.settings) {
            now.settings->password.reset();
        }
        for (const Person& person : store_.people()) {
            const bool is_admin = person.role == Role::admin;
            if (store_.password_hash(person.id).has_value() != is_admin) {
                (is_admin ? now.admins_without_password : now.own_passwords).push_back(person.login);
            }
        }
        return now;
    }

    DirectorySettings required_settings() {
        auto settings = saved_settings(store_);
        require(settings.has_value(), "This lab uses no directory. `warproom directory use` names one.");
        return std::move(*settings);
    }

    /// `reply` gives the answer's body, on the server's thread.
    Answer after(Chores::Work work, std::function<std::string()> reply, const AnswerLater& later) {
        if (chores_.count() >= 4) {
            throw Failure(Cause::conflict, "The directory is being tried already. Wait a few seconds.");
        }
        chores_.start(std::move(work), [reply = std::move(reply), later](const std::exception_ptr& thrown) {
            later(or_refusal([&] {
                if (thrown) {
                    std::rethrow_exception(thrown);
                }
                return Answer{.body = reply()};
            }));
        });
        return {.comes_later = true};
    }

    Answer set(const api::HttpRequest& http, const Caller& caller, const AnswerLater& later) {
        const DirectorySettings settings = api::from_http<api::SetDirectory>(http).settings;
        check_settings(settings);
        return after([settings](const std::stop_token& stop) { try_directory(settings, stop); },
                     [this, settings, caller] {
                         audited(store_, caller, "directory.use", [&] {
                             store_.save_setting(setting_name, to_json(settings));
                             return settings.url + ", " + settings.base;
                         });
                         return to_json(state());
                     },
                     later);
    }

    Answer find(const api::HttpRequest& http, const Caller&, const AnswerLater& later) {
        const std::string login = api::from_http<api::FindInDirectory>(http).login;
        const auto dn = std::make_shared<std::optional<std::string>>();
        return after([dn, login, settings = required_settings()](
                         const std::stop_token& stop) { *dn = find_in_directory(settings, login, stop); },
                     [dn, login] {
                         if (!*dn) {
                             throw Failure(Cause::not_found,
                                           "The directory answers, but no entry fits the login '" +
                                               plain_text(login, 80) +
                                               "'. Check it, the base and the filter.");
                         }
                         return to_json(api::DirectoryEntry{plain_text(**dn, 1000)});
                     },
                     later);
    }

    Store& store_;
    Chores chores_;
};

} // namespace

bool DirectoryPasswords::is_in_use() const {
    return saved_settings(store_).has_value();
}

bool DirectoryPasswords::is_for(const Person& person) const {
    return person.role != Role::admin && !store_.password_hash(person.id) && is_in_use();
}

DirectoryPasswords::Check DirectoryPasswords::check(const Person& person, const std::string& password) {
    return [this, settings = saved_settings(store_).value(), login = person.login,
            password](const std::stop_token& stop) {
        const double started = steady_now();
        try {
            if (started >= down_until_) {
                return directory_takes(settings, login, password, stop);
            }
        } catch (const Failure& failure) {
            log_warning("'" + login + "' could not sign in. " + failure.what());
            // A class that is waiting should not sit out the time limit one by one.
            if (steady_now() > started + 2.5) {
                down_until_ = steady_now() + 2;
            }
        }
        throw Failure(Cause::unreachable,
                      "The university's directory could not check your password. Try again in a minute; if "
                      "it lasts, ask your instructor for a sign-in code. The hub's log says why.");
    };
}

std::unique_ptr<HubPart> make_directory(const HubCore& core) {
    return std::make_unique<DirectoryPart>(core);
}

} // namespace warproom

#include "core/lab/roster_match.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <map>
#include <set>

namespace warproom {
namespace {

using Text = std::optional<std::string>;

bool same(const Text& one, const Text& other) {
    return one && other && folded(*one) == folded(*other);
}

/// "the login 'ana'": readable in a refusal, and equal for two that name the same person.
std::vector<std::string> identifiers(const Text& login, const Text& student_id, const Text& email) {
    std::vector<std::string> all;
    for (const auto& [kind, value] :
         {std::pair{"the login '", &login}, {"the student id '", &student_id}, {"the email '", &email}}) {
        if (*value) {
            all.push_back(kind + folded(**value) + "'");
        }
    }
    return all;
}

RosterEntry checked(RosterEntry entry) {
    for (const auto& [field, check] : {std::pair{&entry.name, &check_person_name},
                                       {&entry.login, &check_login},
                                       {&entry.email, &check_email},
                                       {&entry.student_id, &check_student_id},
                                       {&entry.section, &check_section_name}}) {
        if (*field == "") {
            field->reset();
        } else if (*field) {
            check(**field);
        }
    }
    if (!entry.login && !entry.student_id && !entry.email) {
        throw Failure(Cause::bad_input, "It has no login, student id or email. Give it one of them.");
    }
    return entry;
}

class Matcher {
public:
    explicit Matcher(const std::vector<KnownPerson>& people) {
        for (const KnownPerson& known : people) {
            for (const std::string& key : identifiers(known.person.login, known.student_id, known.email)) {
                people_[key] = &known;
            }
            logins_.insert(folded(known.person.login));
        }
    }

    RosterMatch match(const RosterEntry& entry, std::size_t place) {
        const auto keys = identifiers(entry.login, entry.student_id, entry.email);
        for (const std::string& key : keys) {
            claim("has " + key, place);
        }
        if (entry.login) {
            logins_.insert(folded(*entry.login));
        }
        const KnownPerson* known = find(keys);
        if (known == nullptr) {
            return {entry, std::nullopt};
        }
        // Another student id means another student, unless all else says that the id was corrected.
        if (entry.student_id && known->student_id && !same(entry.student_id, known->student_id) &&
            !(same(entry.login, known->person.login) && same(entry.email, known->email))) {
            throw Failure(Cause::conflict,
                          "It fits '" + known->person.login +
                              "', who has another student id. If this is someone else, give "
                              "them a login and an email of their own; if not, leave the id out.");
        }
        claim("is '" + known->person.login + "'", place);
        return {entry, known->person};
    }

    /// Only after every `match`, so that it takes no login that a later entry asks for.
    std::string make_login(const RosterEntry& entry) {
        const std::string source =
            entry.email ? entry.email->substr(0, entry.email->find('@')) : *entry.student_id;
        const std::string stem = folded(login_from(source.substr(0, 56), "student"));
        std::string login = stem;
        for (int suffix = 2; !logins_.insert(login).second; ++suffix) {
            login = stem + "-" + std::to_string(suffix);
        }
        return login;
    }

private:
    void claim(const std::string& fact, std::size_t place) {
        if (const auto [earlier, fresh] = claims_.emplace(fact, place); !fresh) {
            throw Failure(Cause::bad_input, "Entry " + std::to_string(earlier->second) + " also " + fact +
                                                ". Remove or correct one of the two.");
        }
    }

    const KnownPerson* find(const std::vector<std::string>& keys) const {
        auto first = people_.end();
        for (const std::string& key : keys) {
            const auto found = people_.find(key);
            if (first == people_.end()) {
                first = found;
            } else if (found != people_.end() && found->second != first->second) {
                throw Failure(Cause::conflict, "It fits two people: '" + first->second->person.login +
                                                   "' has " + first->first + ", and '" +
                                                   found->second->person.login + "' has " + key +
                                                   ". Correct the one that is wrong.");
            }
        }
        return first == people_.end() ? nullptr : first->second;
    }

    std::map<std::string, const KnownPerson*> people_;
    std::map<std::string, std::size_t> claims_;
    std::set<std::string> logins_;
};

std::string title(const RosterEntry& entry, std::size_t place) {
    const std::string label =
        entry.name.value_or(entry.login.value_or(entry.email.value_or(entry.student_id.value_or(""))));
    return "Entry " + std::to_string(place) + (label.empty() ? "" : " (" + plain_text(label, 80) + ")");
}

} // namespace

std::vector<RosterMatch> match_roster(const std::vector<RosterEntry>& entries,
                                      const std::vector<KnownPerson>& people) {
    if (entries.empty()) {
        throw Failure(Cause::bad_input, "The roster names nobody, so nothing was changed. Check the file.");
    }
    Matcher matcher(people);
    std::vector<RosterMatch> matches;
    for (const RosterEntry& entry : entries) {
        const std::size_t place = matches.size() + 1;
        try {
            matches.push_back(matcher.match(checked(entry), place));
        } catch (const Failure& failure) {
            throw Failure(failure.cause(),
                          title(entry, place) + ": " + failure.what() + " Nothing was changed.");
        }
    }
    for (auto& [entry, known] : matches) {
        if (!known) {
            entry.login = entry.login ? *entry.login : matcher.make_login(entry);
            entry.name = entry.name.value_or(*entry.login);
        }
    }
    return matches;
}

} // namespace warproom

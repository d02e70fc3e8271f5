#include "server/hub/errands.hpp"

#include "core/protocol/overhead/routes.hpp"
#include "core/protocol/secret.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {

void Errands::add(std::int64_t id, PersonId person, ErrandRoute route) {
    errands_.push_back(
        {.id = id, .person = person, .route = route, .token = random_secret(), .heard = steady_now()});
}

void Errands::remove(std::int64_t id) {
    errands_.remove_if([id](const Errand& errand) { return errand.id == id; });
}

std::optional<std::string> Errands::token_for(MachineId machine) const {
    for (const Errand& errand : errands_) {
        if (errand.route.machine == machine && !errand.has_begun) {
            return errand.token;
        }
    }
    return std::nullopt;
}

bool Errands::identify(Caller& caller) {
    if (errands_.empty()) {
        return false;
    }
    // By their hashes, so that the time taken says nothing of a token.
    const auto found = std::ranges::find(errands_, sha256_hex(caller.token),
                                         [](const Errand& errand) { return sha256_hex(errand.token); });
    if (found == errands_.end()) {
        return false;
    }
    caller.person = store_.person(found->person);
    caller.person->role = Role::student;
    caller.is_errand = true;
    caller.errand_route = found->route;
    found->has_begun = true;
    found->heard = steady_now();
    return true;
}

const Errands::Errand& Errands::errand_of(const Caller& caller) const {
    return *std::ranges::find(errands_, caller.token, &Errand::token);
}

bool Errands::admits(std::string_view pattern) {
    constexpr std::string_view admitted[] = {
        api::GetBuildTarget::route, api::QueueRun::route,   api::ReportRun::route,   api::RecordRun::route,
        api::GetErrand::route,      api::ReportPair::route, api::GiveUpErrand::route};
    return std::ranges::find(admitted, pattern) != std::end(admitted);
}

} // namespace warproom

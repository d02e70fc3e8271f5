#include "core/lab/naming.hpp"
#include "core/store/coursework/coursework_store.hpp"
#include "core/store/upkeep/term_store.hpp"
#include "server/hub/assignments.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/room.hpp"
#include "server/hub/upkeep/parts.hpp"

#include <algorithm>

namespace warproom {
namespace {

void check_term_name(const std::string& name) {
    if (name.empty() || name.front() == '-' || name.front() == ' ' || name.back() == ' ' ||
        plain_text(name, 64) != name) {
        throw Failure(Cause::bad_input, "'" + plain_text(name, 80) +
                                            "' cannot be a term's name. Use one line of 1 to 64 bytes, such "
                                            "as '2026 autumn', with no space at either end.");
    }
}

class TermPart : public HubPart {
public:
    explicit TermPart(HubCore core) : core_(std::move(core)), terms_(core_.store) {}

    std::vector<PartRoute> routes() override {
        return {route_to<api::ListTerms>(*this, Least::instructor),
                route_to<api::ListArchivedReleases>(*this, Least::instructor),
                route_to<api::ArchiveTerm>(*this, Least::admin),
                route_to<api::RecallStudent>(*this, Least::admin)};
    }

    api::ArchivedTerms handle(const api::ListTerms&, const Caller&) { return {terms_.terms()}; }

    api::Releases handle(const api::ListArchivedReleases& request, const Caller& caller) {
        const TermId term = terms_.term(request.id).id;
        const std::vector<CourseId> taught = core_.store.courses_taught(caller.person->id);
        api::Releases list{.now = time_now(), .time_zone = core_.assignments.time_zone()};
        for (const ReleaseId id : terms_.releases_of(term)) {
            Release release = CourseworkStore(core_.store).find_release(id).value();
            if (caller.is_admin() || std::ranges::count(taught, release.course) > 0) {
                list.releases.push_back(std::move(release));
            }
        }
        return list;
    }

    api::TermEnding handle(const api::ArchiveTerm& request, const Caller& caller) {
        check_term_name(request.name);
        if (request.dry_run) {
            return terms_.archive(request, time_now());
        }
        api::TermEnding ending;
        audited(core_.store, caller, "term.archive", [&] {
            ending = terms_.archive(request, time_now());
            for (const Person& person : terms_.archived_people(ending.term.id)) {
                core_.room.see_out(person);
            }
            return request.name + ": " + std::to_string(ending.term.courses.size()) + " courses";
        });
        for (const auto change : {api::Change::lab, api::Change::runs, api::Change::exercises}) {
            core_.announce(change);
        }
        return ending;
    }

    Person handle(const api::RecallStudent& request, const Caller& caller) {
        check_login(request.login);
        const auto person = core_.store.find_person(request.login);
        if (!person || !terms_.term_of(person->id)) {
            throw Failure(Cause::not_found, "Nobody with the login '" + request.login +
                                                "' has left with a term. `warproom person list` shows who "
                                                "is here.");
        }
        audited(core_.store, caller, "term.recall", [&] {
            terms_.recall(person->id);
            return person->login;
        });
        core_.announce(api::Change::lab);
        return *person;
    }

private:
    HubCore core_;
    TermStore terms_;
};

} // namespace

std::unique_ptr<HubPart> make_terms(const HubCore& core) {
    return std::make_unique<TermPart>(core);
}

} // namespace warproom

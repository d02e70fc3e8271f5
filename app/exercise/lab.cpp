#include "app/exercise/lab.hpp"

#include "app/terminal/output.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/upkeep/routes.hpp"

#include <algorithm>
#include <thread>

namespace warproom::exercise {
namespace {

constexpr int most_tries = 60;

struct Candidate {
    ReleaseId release{};
    std::string course;
};

/// Of releases that have one exercise's id. A course's comes before the embedded lab's own.
std::optional<ReleaseId> choose(std::vector<Candidate> candidates, const std::string& id,
                                const Options& options) {
    const auto course = options.text("--course");
    const auto release = options.whole_number("--release");
    std::erase_if(candidates, [&](const Candidate& one) {
        return (course && folded(one.course) != folded(*course)) ||
               (release && number(one.release) != release);
    });
    if (candidates.size() > 1) {
        std::erase_if(candidates, [](const Candidate& one) { return one.course.empty(); });
    }
    if (candidates.size() > 1) {
        std::vector<std::string> choices;
        choices.reserve(candidates.size());
        for (const Candidate& one : candidates) {
            choices.push_back("'" + one.course + "' (release " + std::to_string(number(one.release)) + ")");
        }
        throw Failure(Cause::conflict, "'" + id + "' is in " + cli::join(choices) +
                                           ". Choose with --course NAME or --release NUMBER.");
    }
    return candidates.empty() ? std::nullopt : std::optional(candidates.front().release);
}

} // namespace

Lab::Lab()
    : access_(LabAccess::open(Home::current(), [] { cli::say("starting the embedded lab"); })),
      client_(access_.client()) {
    client_.set_patience(std::chrono::seconds(30)); // it waits for its disk
}

Lab::Lab(const Options& options) : Lab() {
    if (const auto name = options.text("--term")) {
        const ArchivedTerm term = term_named(call(api::ListTerms{}).terms, *name);
        releases_ = call(api::ListArchivedReleases{term.id});
        for (Release& release : releases_->releases) {
            release.course_name = term.own_name(release.course_name);
        }
    }
}

void Lab::pause_after(const Failure& failure, int failures) const {
    if (!insists_ || failure.cause() != Cause::unreachable || failures == most_tries) {
        throw failure;
    }
    if (failures == 0) {
        cli::say(std::string(failure.what()) + " Trying again for a minute.");
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
}

const std::string& Lab::account() {
    if (account_.empty()) {
        account_ =
            access_.sign_in().hub.fingerprint + "/" + std::to_string(number(call(api::WhoAmI{}).person.id));
    }
    return account_;
}

const api::MyExercises& Lab::my_exercises() {
    return mine_ ? *mine_ : mine_.emplace(call(api::ListMyExercises{}));
}

std::optional<api::MyExercise> Lab::find_mine(const std::string& id, const Options& options) {
    const auto& all = my_exercises().exercises;
    std::vector<Candidate> candidates;
    for (const api::MyExercise& one : all) {
        if (one.id == id) {
            candidates.push_back({one.release, one.course});
        }
    }
    const auto chosen = choose(candidates, id, options);
    return chosen ? std::optional(*std::ranges::find(all, *chosen, &api::MyExercise::release)) : std::nullopt;
}

const api::Releases& Lab::releases() {
    return releases_ ? *releases_ : releases_.emplace(call(api::ListReleases{}));
}

std::optional<Release> Lab::find_release(const std::string& id, const Options& options) {
    const auto& all = releases().releases;
    std::vector<Candidate> candidates;
    for (const Release& one : all) {
        if (one.exercise == id) {
            candidates.push_back({one.id, one.course_name});
        }
    }
    const auto chosen = choose(candidates, id, options);
    return chosen ? std::optional(*std::ranges::find(all, *chosen, &Release::id)) : std::nullopt;
}

Release Lab::release(const Options& options) {
    const std::string& id = options.operands.at(0);
    if (auto found = find_release(id, options)) {
        return std::move(*found);
    }
    const auto course = options.text("--course");
    throw Failure(Cause::not_found, "'" + id + "' is not released in " +
                                        (course ? "'" + *course + "'" : "any course of yours") +
                                        ". `warproom exercise releases` lists what is.");
}

const MarkRow& row_of(const api::Grid& grid, const std::string& login) {
    for (const MarkRow& row : grid.rows) {
        if (folded(row.person.login) == folded(login)) {
            return row;
        }
    }
    throw Failure(Cause::not_found, "'" + grid.release.exercise + "' goes to nobody with the login '" +
                                        login + "'. `warproom marks show " + grid.release.exercise +
                                        "` lists its students.");
}

std::optional<std::int64_t> whole_seconds(std::optional<Timestamp> time) {
    return time ? std::optional(static_cast<std::int64_t>(*time)) : std::nullopt;
}

} // namespace warproom::exercise

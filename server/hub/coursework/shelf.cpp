#include "server/hub/coursework/shelf.hpp"

#include "core/formats/exercise_files.hpp"
#include "core/home/installation.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>
#include <sstream>

namespace warproom {
namespace {

Files installed_files(const Path& folder) {
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = read_file(entry.path()).value_or("");
        }
    }
    return files;
}

bool is_marked_alike(const Exercise& one, const Exercise& other) {
    const bool is_timed =
        std::ranges::any_of(one.tests, [](const ExerciseTest& test) { return test.time_goal.has_value(); });
    return one.tests == other.tests && one.given == other.given && one.sources == other.sources &&
           one.flags == other.flags && (!is_timed || reference_work(one) == reference_work(other));
}

} // namespace

Failure no_such_release(ReleaseId id) {
    return {Cause::not_found, "You have no release with the id " + std::to_string(number(id)) +
                                  ". `warproom exercise list` shows yours."};
}

std::vector<Release> Shelf::releases() {
    if (core_.embedded && !has_bundled_course_) {
        release_bundled_course();
        has_bundled_course_ = true;
    }
    return store_.present_releases();
}

void Shelf::release_bundled_course() {
    const Path folder = shared_data_folder() / "exercises";
    const std::vector<Release> known = store_.releases();
    std::istringstream ids(read_file(folder / "course.txt").value_or(""));
    core_.store.atomically([&] {
        for (std::string id; ids >> id;) {
            const auto found = std::ranges::find_if(known, [&](const Release& release) {
                return release.course_name.empty() && release.exercise == id;
            });
            put(found != known.end() ? *found : Release{.terms = {Terms{}}}, installed_files(folder / id));
        }
    });
}

std::shared_ptr<const Exercise> Shelf::exercise_of(const Release& release) {
    Cached& cached = exercises_[release.id];
    if (cached.version != release.version) {
        cached = {release.version,
                  std::make_shared<Exercise>(read_exercise(store_.release_files(release), ""))};
    }
    return cached.exercise;
}

ReleaseId Shelf::put(Release release, const Files& files) {
    const Exercise exercise = read_exercise(files, "");
    const auto before = release.id != ReleaseId{} ? exercise_of(release) : nullptr;
    if (before && *before == exercise) {
        return release.id;
    }
    release.exercise = exercise.id;
    release.title = exercise.title;
    release.version = before ? release.version + 1 : 1;
    release.released = time_now();
    release.tests.clear();
    for (const ExerciseTest& test : exercise.tests) {
        release.tests.push_back({test.name, test.hidden, test.points, test.time_goal.has_value()});
    }
    core_.store.atomically([&] {
        release.id = store_.save_version(release, files);
        if (before && !is_marked_alike(*before, exercise)) {
            store_.ask_for_marking(release.id, std::nullopt);
        }
    });
    return release.id;
}

bool Shelf::is_taught_by(const Release& release, const Caller& caller) {
    return caller.is_admin() ||
           std::ranges::count(core_.store.courses_taught(caller.person->id), release.course) > 0;
}

Release Shelf::taught_release(ReleaseId id, const Caller& caller) {
    auto release = store_.find_release(id);
    if (!release || !is_taught_by(*release, caller)) {
        throw no_such_release(id);
    }
    return std::move(*release);
}

std::optional<Terms> Shelf::terms_of(const Release& release, PersonId person) {
    if (release.course_name.empty()) {
        return core_.embedded ? terms_for(release, person, std::nullopt) : std::nullopt;
    }
    const auto sections = store_.sections_of(person);
    const auto taken = release.course ? sections.find(*release.course) : sections.end();
    return taken != sections.end() ? terms_for(release, person, taken->second) : std::nullopt;
}

Mark Shelf::mark_of(const Release& release, PersonId person, std::vector<Submission>& attempts) {
    return settle_mark(release, terms_of(release, person), attempts, store_.override_of(release.id, person));
}

void Shelf::announce_work_of(PersonId person) {
    core_.announce_to(api::Change::exercises, core_.store.people_who_reach(person));
}

} // namespace warproom

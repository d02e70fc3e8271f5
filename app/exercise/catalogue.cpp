#include "app/exercise/catalogue.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"

#include <algorithm>
#include <sstream>

namespace warproom::exercise {
namespace {

Path course_folder() {
    return shared_data_folder() / "exercises";
}

} // namespace

std::vector<std::string> BundledCourse::ids() {
    const Path file = course_folder() / "course.txt";
    const auto text = read_file(file);
    if (!text) {
        throw Failure(Cause::not_found,
                      file.string() + " is missing. Build or install this part of Warproom.");
    }
    std::vector<std::string> ids;
    std::istringstream words(*text);
    for (std::string id; words >> id;) {
        ids.push_back(id);
    }
    return ids;
}

std::vector<Listing> BundledCourse::list() {
    std::vector<Listing> listings;
    for (const std::string& id : ids()) {
        listings.push_back({id, load_exercise(course_folder() / id).title});
    }
    return listings;
}

std::optional<Path> BundledCourse::folder_of(const std::string& id) {
    return std::ranges::count(ids(), id) > 0 ? std::optional(course_folder() / id) : std::nullopt;
}

std::optional<Exercise> BundledCourse::handout(const std::string& id) {
    const auto folder = folder_of(id);
    return folder ? std::optional(handout_of(load_exercise(*folder))) : std::nullopt;
}

Path BundledCourse::template_folder() {
    return course_folder() / "template";
}

} // namespace warproom::exercise

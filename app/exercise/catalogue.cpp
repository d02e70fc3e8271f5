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

std::vector<std::string> course_ids() {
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

} // namespace

std::vector<Listing> BundledCourse::list() const {
    std::vector<Listing> listings;
    for (const std::string& id : course_ids()) {
        listings.push_back({id, load_exercise(course_folder() / id).title});
    }
    return listings;
}

std::optional<Exercise> BundledCourse::handout(const std::string& id) const {
    if (std::ranges::count(course_ids(), id) == 0) {
        return std::nullopt;
    }
    return handout_of(load_exercise(course_folder() / id));
}

Path BundledCourse::template_folder() {
    return course_folder() / "template";
}

} // namespace warproom::exercise

#include "core/protocol/upkeep/routes.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

namespace warproom {

std::string ArchivedTerm::own_name(const std::string& course) const {
    const std::string ending = " (" + name + ")";
    return course.ends_with(ending) ? course.substr(0, course.size() - ending.size()) : course;
}

ArchivedTerm term_named(const std::vector<ArchivedTerm>& terms, const std::string& name) {
    for (const ArchivedTerm& term : terms) {
        if (folded(term.name) == folded(name)) {
            return term;
        }
    }
    throw Failure(Cause::not_found,
                  "No term '" + name + "' is archived. `warproom term list` shows those that are.");
}

} // namespace warproom

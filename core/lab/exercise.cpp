#include "core/lab/exercise.hpp"

#include <algorithm>

namespace warproom {

Exercise handout_of(const Exercise& exercise) {
    Exercise handout = exercise;
    handout.solution.clear();
    std::erase_if(handout.tests, [](const ExerciseTest& test) { return test.hidden; });
    return handout;
}

Files program_files(const Exercise& exercise, Files work) {
    for (const auto& [path, content] : exercise.given) {
        work[path] = content;
    }
    return work;
}

Files reference_work(const Exercise& exercise) {
    Files work = exercise.solution;
    work.insert(exercise.starter.begin(), exercise.starter.end());
    return work;
}

bool stays_inside(std::string_view path) {
    if (std::ranges::any_of(path, [](unsigned char byte) { return byte < ' ' || byte == '\\'; })) {
        return false;
    }
    for (std::size_t start = 0; start <= path.size();) {
        const std::string_view part = path.substr(start, path.find('/', start) - start);
        if (part.empty() || part == "." || part == "..") {
            return false;
        }
        start += part.size() + 1;
    }
    return true;
}

} // namespace warproom

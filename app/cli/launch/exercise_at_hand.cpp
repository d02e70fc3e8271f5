#include "app/cli/launch/exercise_at_hand.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace warproom::cli {

std::optional<std::string> exercise_at_hand(const Path& folder) {
    if (const char* named = std::getenv("WARPROOM_EXERCISE"); named != nullptr && *named != '\0') {
        return named;
    }
    const Path file = folder / "exercise.toml";
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
        return std::nullopt;
    }
    std::ifstream settings(file);
    for (std::string line; std::getline(settings, line);) {
        line.erase(0, line.find_first_not_of(" \t\xEF\xBB\xBF")); // a byte order mark too
        if (line.starts_with('[')) {
            break; // what follows belongs to a test
        }
        if (char id[65]{}; std::sscanf(line.c_str(), "id%*[= \t\xC2\xA0]%*[\"']%64[-_a-z0-9]", id) == 1) {
            return id;
        }
    }
    return std::nullopt;
}

} // namespace warproom::cli

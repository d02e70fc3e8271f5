#pragma once

#include "core/failure/failure.hpp"

#include <unistd.h>

#include <vector>

namespace warproom {

/// This process goes on as that command, whose first word is a path.
[[noreturn]] inline void become(std::vector<std::string> words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) {
        pointers[index] = words[index].data();
    }
    ::execv(pointers.front(), pointers.data());
    throw system_failure(Cause::internal, "Could not start " + words.front());
}

} // namespace warproom

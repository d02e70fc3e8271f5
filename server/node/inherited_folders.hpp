#pragma once

#include "core/home/installation.hpp"

#include <cstdlib>
#include <sstream>

namespace warproom::node {

/// The folders in a variable such as PATH, each followed by ':'. An embedded lab may have been started inside
/// a Warproom shell, whose stand-ins would hide NVIDIA's libraries and tools, so those are left out.
inline std::string inherited_folders(const char* variable) {
    const char* value = std::getenv(variable);
    std::istringstream folders(value != nullptr ? value : "");
    std::string kept;
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (folder.starts_with('/') && folder != library_folder() &&
            !folder.ends_with("/warproom/shell/bin")) {
            kept += folder + ":";
        }
    }
    return kept;
}

} // namespace warproom::node

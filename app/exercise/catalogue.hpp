#pragma once

#include "app/exercise/folders.hpp"

namespace warproom::exercise {

struct Listing {
    std::string id;
    std::string title;
};

/// The course that is installed with Warproom. It needs no lab.
class BundledCourse {
public:
    /// In the order in which they are taught.
    static std::vector<std::string> ids();
    static std::vector<Listing> list();
    /// Empty if there is none of that id, as is `handout`.
    static std::optional<Path> folder_of(const std::string& id);
    static std::optional<Exercise> handout(const std::string& id);

    /// The folder that `exercise new` copies.
    static Path template_folder();
};

} // namespace warproom::exercise

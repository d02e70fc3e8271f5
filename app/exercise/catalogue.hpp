#pragma once

#include "app/exercise/folders.hpp"

namespace warproom::exercise {

struct Listing {
    std::string id;
    std::string title;
};

/// Where students' exercises come from.
class Catalogue {
public:
    virtual ~Catalogue() = default;

    /// In the order in which they are taught.
    virtual std::vector<Listing> list() const = 0;
    /// Without the solution and the hidden tests. Empty if there is none of that id.
    virtual std::optional<Exercise> handout(const std::string& id) const = 0;
};

/// The course that is installed with Warproom. It needs no lab.
class BundledCourse : public Catalogue {
public:
    std::vector<Listing> list() const override;
    std::optional<Exercise> handout(const std::string& id) const override;

    /// The folder that `exercise new` copies.
    static Path template_folder();
};

} // namespace warproom::exercise

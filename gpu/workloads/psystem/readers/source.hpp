#pragma once

#include "core/failure/failure.hpp"

#include <string_view>

namespace warproom::psystem {

/// A file's bytes. Readers keep views into them, and a view is all that a message needs to name the place.
class Source {
public:
    Source(std::string name, std::string_view bytes);

    std::string_view text() const { return text_; }

    /// "FILE:LINE:COLUMN", for a view into `text`.
    std::string place(std::string_view part) const;
    /// The place and `message`, then the line with a mark under `part`.
    Failure mistake(std::string_view part, const std::string& message) const;

private:
    std::string_view line_before(std::string_view part) const;

    std::string name_;
    std::string_view text_;
};

/// Short, printable and in quotes; "the end of the file" if it is empty.
std::string in_quotes(std::string_view part);

} // namespace warproom::psystem

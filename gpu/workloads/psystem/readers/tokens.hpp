#pragma once

#include "gpu/workloads/psystem/readers/source.hpp"

namespace warproom::psystem {

/// P-Lingua's words and signs, one at a time. Each is a view into the source, and empty at its end.
/// A copy keeps its own place, which is how the parser looks ahead.
class Tokens {
public:
    explicit Tokens(const Source& source);

    std::string_view peek() const { return token_; }
    bool at(std::string_view text) const { return token_ == text; }
    bool at_name() const;
    bool at_number() const;

    std::string_view take();
    bool take_if(std::string_view text);
    /// These throw Failure if the next token is another.
    std::string_view expect(std::string_view text);
    std::string_view expect_name(const std::string& what);

    /// "Expected `what`, but found ..."
    Failure unexpected(const std::string& what) const;

private:
    void skip_space();
    std::size_t token_length() const;

    const Source* source_;
    std::string_view token_;
    std::string_view rest_;
};

} // namespace warproom::psystem

#pragma once

// Each function takes valid UTF-8.

#include <string>
#include <string_view>

namespace warproom {

/// As a person sees it: accents composed, invisible characters gone, and single plain spaces between words.
std::string tidy_text(std::string_view text);

/// The letters and digits alone, in lower case and without accents: "Prénom " and "PRENOM" give "prenom".
std::string fold_text(std::string_view text);

/// Short and in quotes, for a message.
std::string quote_text(std::string_view text);

} // namespace warproom

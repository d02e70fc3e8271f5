#include "core/protocol/first_code.hpp"

#include "core/protocol/secret.hpp"

#include <cctype>

namespace warproom {
namespace {

// Crockford's base 32.
constexpr std::string_view alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
constexpr std::size_t length = 12;

std::string grouped(const std::string& symbols) {
    return symbols.substr(0, 4) + "-" + symbols.substr(4, 4) + "-" + symbols.substr(8);
}

} // namespace

std::string random_first_code() {
    const SecretKey random = random_key();
    std::string symbols;
    for (const std::byte byte : std::span(random).first(length)) {
        symbols += alphabet[std::to_integer<std::size_t>(byte) % alphabet.size()];
    }
    return grouped(symbols);
}

std::string parse_first_code(std::string_view typed) {
    std::string symbols;
    for (const unsigned char letter : typed) {
        const auto capital = static_cast<char>(std::toupper(letter));
        if (capital == 'O') {
            symbols += '0';
        } else if (capital == 'I' || capital == 'L') {
            symbols += '1';
        } else if (capital != '-' && std::isspace(letter) == 0) {
            symbols += capital;
        }
    }
    if (symbols.size() != length || symbols.find_first_not_of(alphabet) != std::string::npos) {
        throw Failure(Cause::bad_input, "This is not a first code. Type the 12 letters and digits from your "
                                        "slip, which look like 7KQ4-M9XA-2TDF.");
    }
    return grouped(symbols);
}

} // namespace warproom

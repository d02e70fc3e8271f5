#pragma once

// A generator is plain data, so `=` and cudaMemcpy keep its place. These two keep it as a line of text.

#include "rules.hpp"

#include <cstring>
#include <string>

namespace warproom::random {

/// The generator's name, its words in hexadecimal, and a checksum of them.
template <class G>
std::string save(const G& generator) {
    static_assert(follows_the_rules<G>());
    std::uint32_t words[sizeof(G) / 4 + 1]{};
    std::memcpy(words, &generator, sizeof(G));
    std::uint32_t checksum = 1;
    for (const std::uint32_t word : words) {
        checksum = checksum * 0x01000193U + word;
    }
    words[sizeof(G) / 4] = checksum;

    std::string text = G::name;
    for (const std::uint32_t word : words) {
        char digits[10];
        std::snprintf(digits, sizeof digits, " %08x", word);
        text += digits;
    }
    return text;
}

/// Goes on where the saved generator stood. Space around the text is ignored; any other change is refused.
template <class G>
G resume(const std::string& text) {
    static_assert(follows_the_rules<G>());
    const char* const space = " \t\r\n";
    std::string line = text.substr(0, text.find_last_not_of(space) + 1);
    line.erase(0, line.find_first_not_of(space));

    std::uint32_t words[sizeof(G) / 4]{};
    std::size_t at = std::strlen(G::name);
    for (std::uint32_t& word : words) {
        word = at < line.size() ? static_cast<std::uint32_t>(std::strtoul(&line[at], nullptr, 16)) : 0;
        at += 9;
    }
    G generator(1, 0);
    std::memcpy(static_cast<void*>(&generator), words, sizeof(G));
    if (random::save(generator) != line) {
        throw std::invalid_argument(std::string("This is not a saved state of ") + G::name +
                                    ", or it has been changed. Give resume() the whole line from save().");
    }
    return generator;
}

} // namespace warproom::random

#include "core/formats/unicode.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace warproom {
namespace {

/// utf8proc's callback cannot remove a character, so it gives this soft hyphen, which is removed afterwards.
constexpr utf8proc_int32_t nothing = 0xAD;

/// Ordering a run of accents takes quadratic time. No name or heading comes near this.
constexpr std::size_t longest_text = 1024;

std::string convert(std::string_view text, int options, utf8proc_custom_func replace = nullptr) {
    if (text.empty()) {
        return {};
    }
    utf8proc_uint8_t* converted = nullptr;
    const utf8proc_ssize_t size = utf8proc_map_custom(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
        &converted, static_cast<utf8proc_option_t>(options), replace, nullptr);
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(converted, std::free);
    if (size < 0) {
        throw Failure(Cause::internal, std::string("Could not convert a text: ") + utf8proc_errmsg(size));
    }
    return {reinterpret_cast<const char*>(converted), static_cast<std::size_t>(size)};
}

utf8proc_int32_t visible(utf8proc_int32_t character, void* /*unused*/) {
    switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return ' ';
    case UTF8PROC_CATEGORY_CF:
        // The two joiners are part of the spelling of Persian and Indic names.
        return character == 0x200C || character == 0x200D ? character : nothing;
    default:
        // A word processor's apostrophes and hyphens.
        if (character == 0x2018 || character == 0x2019) {
            return '\'';
        }
        return character >= 0x2010 && character <= 0x2014 ? '-' : character;
    }
}

utf8proc_int32_t letter_or_digit(utf8proc_int32_t character, void* /*unused*/) {
    const utf8proc_category_t category = utf8proc_category(character);
    const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
    return is_letter || category == UTF8PROC_CATEGORY_ND ? character : nothing;
}

} // namespace

std::string tidy_text(std::string_view text) {
    const std::string seen = convert(text, 0, visible);
    std::string tidy;
    for (std::size_t index = 0; index < seen.size(); ++index) {
        if (seen.compare(index, 2, "\xC2\xAD") == 0) {
            ++index;
        } else if (seen[index] != ' ' || (!tidy.empty() && tidy.back() != ' ')) {
            tidy += seen[index];
        }
    }
    if (tidy.ends_with(' ')) {
        tidy.pop_back();
    }
    return tidy.size() > longest_text ? tidy : convert(tidy, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string fold_text(std::string_view text) {
    return convert(plain_text(text, longest_text),
                   UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK |
                       UTF8PROC_IGNORE,
                   letter_or_digit);
}

std::string quote_text(std::string_view text) {
    const std::string tidy = tidy_text(text);
    const std::string start = plain_text(tidy, 60);
    return "'" + start + (start.size() < tidy.size() ? "...'" : "'");
}

} // namespace warproom

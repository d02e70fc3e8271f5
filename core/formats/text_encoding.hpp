#pragma once

#include <string>
#include <string_view>

namespace warproom {

struct DecodedText {
    std::string text;     ///< valid UTF-8, without a byte-order mark
    std::string encoding; ///< the file's, by a name that iconv knows: "UTF-8", "UTF-16LE", "Windows-1252"
    bool has_byte_order_mark = false;
};

/// Reads UTF-8, UTF-16, UTF-32 or Windows-1252. Throws Failure (bad_input) for any other encoding that it can
/// tell from these, and for a file that is not text, such as a workbook.
DecodedText decode_text(std::string_view bytes);

/// The reverse, for text that its encoding can hold.
std::string encode_text(const DecodedText& decoded);

} // namespace warproom

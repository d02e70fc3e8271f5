#include "core/formats/text_encoding.hpp"

#include "core/failure/failure.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <optional>

namespace warproom {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::string_view start;
    const char* name;
};

// UTF-32LE's mark begins with UTF-16LE's, so it comes first.
constexpr Signature byte_order_marks[] = {{"\xEF\xBB\xBF", "UTF-8"},
                                          {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                          {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                          {"\xFF\xFE", "UTF-16LE"},
                                          {"\xFE\xFF", "UTF-16BE"}};

constexpr Signature other_formats[] = {
    {"PK\x03\x04", "a workbook (.xlsx, .ods, .numbers) or a ZIP archive"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls, or one with a password)"},
    {"%PDF-", "a PDF document"},
    {"{\\rtf", "a rich-text document"},
    {"\x1F\x8B", "a gzip archive"}};

Failure refusal(const std::string& cause) {
    return {Cause::bad_input, cause + ". Open it in a spreadsheet, and save it as 'CSV UTF-8'."};
}

/// Names the line on which `before` ends.
Failure refusal_after(std::string_view before, const std::string& cause) {
    const auto line = 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
    return refusal("Line " + std::to_string(line) + " " + cause);
}

enum class Direction { to_utf8, from_utf8 };

std::string convert(std::string_view bytes, const std::string& encoding,
                    Direction direction = Direction::to_utf8) {
    // No character is more than four times as long in one of these encodings as in another.
    std::string text(4 * bytes.size(), '\0');
    iconv_t converter = direction == Direction::to_utf8 ? ::iconv_open("UTF-8", encoding.c_str())
                                                        : ::iconv_open(encoding.c_str(), "UTF-8");
    if (converter == reinterpret_cast<iconv_t>(-1)) {
        throw refusal("The file is in " + encoding + ", which this system's C library cannot convert");
    }
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    ::iconv(converter, &in, &in_left, &out, &out_left);
    ::iconv_close(converter);
    text.resize(text.size() - out_left);
    if (in_left != 0) {
        throw refusal_after(text,
                            "is not valid " + encoding + ": the file is damaged, or in another encoding");
    }
    return text;
}

struct Utf8Survey {
    std::optional<std::size_t> first_invalid;
    std::size_t invalid_bytes = 0;
    std::size_t long_characters = 0;
};

Utf8Survey survey_utf8(std::string_view bytes) {
    Utf8Survey survey;
    for (std::size_t index = 0; index < bytes.size();) {
        utf8proc_int32_t character = 0;
        const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data() + index),
                                           static_cast<utf8proc_ssize_t>(bytes.size() - index), &character);
        if (size < 1) {
            survey.first_invalid = survey.first_invalid.value_or(index);
            ++survey.invalid_bytes;
        }
        survey.long_characters += size > 1 ? 1 : 0;
        index += size < 1 ? 1 : static_cast<std::size_t>(size);
    }
    return survey;
}

/// Nearly any bytes are valid Windows-1252, so this looks for what Western text does not hold: the first
/// four accented letters in a row (a Cyrillic, Greek or Asian code page), or a stray symbol or capital in
/// a word (the Macintosh's, the DOS one, or Central Europe's).
std::optional<std::size_t> find_foreign_encoding(std::string_view bytes) {
    constexpr std::string_view symbols = "\x82\x83\x86\x87\x88\x89\x8B\x98\x9B\xA2\xA4\xB3\xB9";
    constexpr std::string_view capitals = "\x8A\x8C\x8E\x9F";
    const auto is_small_letter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
    std::size_t run = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        const char byte = bytes[index];
        run = static_cast<unsigned char>(byte) > 0xA0 || byte == '\x83' ? run + 1 : 0;
        const bool follows_letter = index > 0 && is_small_letter(bytes[index - 1]);
        const bool precedes_letter = index + 1 < bytes.size() && is_small_letter(bytes[index + 1]);
        if (run == 4 || (follows_letter && capitals.find(byte) != std::string_view::npos) ||
            (precedes_letter && symbols.find(byte) != std::string_view::npos)) {
            return index;
        }
    }
    return std::nullopt;
}

/// Separators and most headings are ASCII, whose every other byte is zero in UTF-16.
const char* find_unmarked_utf16(std::string_view bytes) {
    const std::string_view start = bytes.substr(0, 1024);
    std::size_t zeros[2] = {};
    for (std::size_t index = 0; index < start.size(); ++index) {
        zeros[index % 2] += start[index] == '\0' ? 1 : 0;
    }
    if (std::max(zeros[0], zeros[1]) <= start.size() / 4 ||
        std::min(zeros[0], zeros[1]) > start.size() / 32) {
        return nullptr;
    }
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

void require_text(std::string_view bytes) {
    const auto is_control = [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); };
    const auto controls = static_cast<std::size_t>(std::ranges::count_if(bytes, is_control));
    if (controls > 4 && controls > bytes.size() / 16) {
        throw refusal("The file is not text");
    }
    const std::string_view start = bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
    for (const std::string_view tag : {"<?xml", "<!DOCTYPE", "<!doctype", "<html", "<HTML", "<table"}) {
        if (start.starts_with(tag)) {
            throw refusal("The file is a web page or an XML document, whatever its name says");
        }
    }
}

} // namespace

DecodedText decode_text(std::string_view bytes) {
    for (const auto& [start, name] : other_formats) {
        if (bytes.starts_with(start)) {
            throw refusal(std::string("The file is ") + name + ", not text");
        }
    }
    DecodedText decoded{.encoding = "UTF-8"};
    const auto* mark = std::ranges::find_if(
        byte_order_marks, [&](const Signature& candidate) { return bytes.starts_with(candidate.start); });
    if (mark != std::end(byte_order_marks)) {
        bytes.remove_prefix(mark->start.size());
        decoded = {.encoding = mark->name, .has_byte_order_mark = true};
    } else if (const char* unmarked = find_unmarked_utf16(bytes)) {
        decoded.encoding = unmarked;
    }
    decoded.text = decoded.encoding == "UTF-8" ? std::string(bytes) : convert(bytes, decoded.encoding);
    require_text(decoded.text);

    const Utf8Survey survey = survey_utf8(decoded.text);
    if (!survey.first_invalid) {
        return decoded;
    }
    // A pair of Windows-1252 characters is valid UTF-8 now and then, but not as a rule.
    if (decoded.has_byte_order_mark || survey.long_characters * 8 > survey.invalid_bytes) {
        throw refusal_after(bytes.substr(0, *survey.first_invalid),
                            "is not UTF-8, though other parts are: the file mixes encodings, or is damaged");
    }
    if (const auto foreign = find_foreign_encoding(bytes)) {
        throw refusal_after(bytes.substr(0, *foreign),
                            "is in an encoding other than UTF-8, UTF-16 and Windows-1252");
    }
    decoded.encoding = "Windows-1252";
    decoded.text = convert(bytes, decoded.encoding);
    return decoded;
}

std::string encode_text(const DecodedText& decoded) {
    return convert((decoded.has_byte_order_mark ? "\uFEFF" : "") + decoded.text, decoded.encoding,
                   Direction::from_utf8);
}

} // namespace warproom

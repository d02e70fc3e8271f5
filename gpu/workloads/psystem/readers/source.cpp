#include "gpu/workloads/psystem/readers/source.hpp"

namespace warproom::psystem {
namespace {

constexpr std::size_t context = 40;

/// One ASCII character for each of the file's, be they UTF-8 or Latin-1.
std::string printable(std::string_view bytes) {
    std::string text;
    bool in_sequence = false;
    for (const unsigned char byte : bytes) {
        if (in_sequence && (byte & 0xC0U) == 0x80U) {
            continue;
        }
        in_sequence = byte >= 0xC0U;
        text += byte == '\t' ? ' ' : byte < ' ' || byte > '~' ? '?' : static_cast<char>(byte);
    }
    return text;
}

} // namespace

Source::Source(std::string name, std::string_view bytes) : name_(std::move(name)), text_(bytes) {
    if (text_.starts_with("\xEF\xBB\xBF")) {
        text_.remove_prefix(3);
    }
    // DOS's end-of-file mark, which old benchmark archives still have.
    if (text_.ends_with('\x1A')) {
        text_.remove_suffix(1);
    }
}

std::string_view Source::line_before(std::string_view part) const {
    const std::string_view before(text_.begin(), part.begin());
    return before.substr(before.find_last_of("\r\n") + 1);
}

std::string Source::place(std::string_view part) const {
    std::size_t line = 1;
    char previous = 0;
    for (const char character : std::string_view(text_.begin(), part.begin())) {
        line += character == '\r' || (character == '\n' && previous != '\r') ? 1 : 0;
        previous = character;
    }
    const std::size_t column = printable(line_before(part)).size() + 1;
    return name_ + ":" + std::to_string(line) + ":" + std::to_string(column);
}

Failure Source::mistake(std::string_view part, const std::string& message) const {
    std::string before = printable(line_before(part));
    if (before.size() > context) {
        before.erase(0, before.size() - context).insert(0, 3, '.');
    }
    const std::string_view rest(part.begin(), text_.end());
    std::string after = printable(rest.substr(0, rest.find_first_of("\r\n")));
    if (after.size() > context) {
        after.erase(context).append(3, '.');
    }
    std::string text = place(part) + ": " + message;
    if (!before.empty() || !after.empty()) {
        text += "\n    " + before + after + "\n    " + std::string(before.size(), ' ') + "^";
    }
    return {Cause::bad_input, text};
}

std::string in_quotes(std::string_view part) {
    if (part.empty()) {
        return "the end of the file";
    }
    const char quote = part == "'" ? '"' : '\'';
    return quote + printable(part.substr(0, context)) + (part.size() > context ? "..." : "") + quote;
}

} // namespace warproom::psystem

#include "app/terminal/output.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

namespace warproom::cli {
namespace {

std::size_t count_characters(const std::string& text) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

} // namespace

void say(const std::string& message) {
    std::fputs(("warproom: " + message + "\n").c_str(), stderr);
}

void print(const std::string& line) {
    std::puts(line.c_str());
}

std::string join(const std::vector<std::string>& words, const std::string& last_separator) {
    std::string text;
    for (std::size_t index = 0; index < words.size(); ++index) {
        text += index == 0 ? "" : index + 1 == words.size() ? last_separator : ", ";
        text += words[index];
    }
    return text;
}

std::string format_number(double value) {
    if (!std::isfinite(value)) {
        return "null";
    }
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), value, std::chars_format::general, 6).ptr};
}

void print_table(const Row& headings, std::vector<Row> rows, const std::string& when_empty) {
    if (rows.empty()) {
        print(when_empty);
        return;
    }
    rows.insert(rows.begin(), headings);
    std::vector<std::size_t> widths(headings.size());
    for (Row& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            // Other people choose these names, and a terminal obeys control characters.
            std::ranges::replace_if(row[column], [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
            widths[column] = std::max(widths[column], count_characters(row[column]));
        }
    }
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += row[column] + std::string(widths[column] - count_characters(row[column]) + 2, ' ');
        }
        print(line.erase(line.find_last_not_of(' ') + 1));
    }
}

} // namespace warproom::cli

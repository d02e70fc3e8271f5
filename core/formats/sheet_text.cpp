#include "core/formats/sheet_text.hpp"

namespace warproom {

std::string inert_text(std::string_view text) {
    const auto starts_formula = [](std::string_view rest) {
        rest.remove_prefix(std::min(rest.find_first_not_of(" \"\t\r\n"), rest.size()));
        // Some spreadsheets take the full-width signs too.
        for (const std::string_view sign : {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"}) {
            if (rest.starts_with(sign)) {
                return true;
            }
        }
        return false;
    };
    std::string inert;
    for (std::size_t at = 0; at < text.size(); ++at) {
        // Where the semicolon is the separator, our quotes count for nothing and a cell can begin after one.
        const bool may_begin_cell =
            at == 0 || std::string_view(";\t\r\n").find(text[at - 1]) != std::string::npos;
        inert += may_begin_cell && starts_formula(text.substr(at)) ? "'" : "";
        inert += text[at];
    }
    return inert;
}

std::string csv_line(const std::vector<std::string>& cells) {
    std::string line;
    for (const std::string& cell : cells) {
        line += &cell == cells.data() ? "" : ",";
        const char* quote = cell.find_first_of(",;\"\t\r\n") != std::string::npos ? "\"" : "";
        line += quote;
        for (const char character : cell) {
            line.append(character == '"' ? 2 : 1, character);
        }
        line += quote;
    }
    return line + "\r\n";
}

} // namespace warproom

#include "app/bench/same_results.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace warproom::bench {
namespace {

using Lines = std::multiset<std::string>;

Lines lines_of(const std::string& text) {
    Lines lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.insert(line);
    }
    return lines;
}

std::string without_numbers(const std::string& line) {
    std::string masked;
    for (std::size_t at = 0; at < line.size();) {
        const bool is_number = line[at] >= '0' && line[at] <= '9';
        masked += is_number ? '#' : line[at];
        at = is_number ? line.find_first_not_of("0123456789.e+-", at) : at + 1;
    }
    return masked;
}

Lines comparable(const Lines& lines, const Lines& steady) {
    Lines result;
    for (const std::string& line : lines) {
        result.insert(steady.contains(line) ? line : without_numbers(line));
    }
    return result;
}

} // namespace

std::optional<std::string> find_difference(const std::vector<std::string>& references,
                                           const std::string& output) {
    const Lines first = lines_of(references.at(0));
    Lines steady = first;
    for (const std::string& reference : references) {
        const Lines lines = lines_of(reference);
        std::erase_if(steady, [&](const std::string& line) { return !lines.contains(line); });
    }
    const Lines expected = comparable(first, steady);
    const Lines actual = comparable(lines_of(output), steady);
    std::vector<std::string> differing;
    std::ranges::set_difference(expected, actual, std::back_inserter(differing));
    if (!differing.empty()) {
        return "missing: " + differing.front();
    }
    std::ranges::set_difference(actual, expected, std::back_inserter(differing));
    return differing.empty() ? std::nullopt : std::optional("unexpected: " + differing.front());
}

} // namespace warproom::bench

#include "core/statistics/planning/quantities.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"

#include <charconv>
#include <set>

namespace warproom::planning {
namespace {

struct Quantity {
    double value = -1; ///< when there is no number
    std::string unit;
};

Quantity split(std::string text) {
    text.erase(0, text.find_first_not_of(' '));
    Quantity quantity;
    const char* end = text.data() + text.size();
    quantity.unit.assign(std::from_chars(text.data(), end, quantity.value, std::chars_format::fixed).ptr,
                         end);
    std::erase(quantity.unit, ' ');
    return quantity;
}

Failure refusal(const std::string& what, const std::string& wanted, const std::string& text) {
    return {Cause::bad_input, what + " takes " + wanted + ", not '" + text + "'."};
}

template <class Parse>
double zero_or(const Parse& parse, const std::string& what, const char* wanted, const std::string& text) {
    try {
        const Quantity quantity = split(text);
        const bool is_zero = quantity.value == 0;
        const auto value = static_cast<double>(parse(is_zero ? "1" + quantity.unit : text));
        return is_zero ? 0 : value;
    } catch (const Failure&) {
        throw refusal(what, wanted, text);
    }
}

} // namespace

int parse_count(const std::string& what, const std::string& text, int least, int most) {
    int count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size() || count < least || count > most) {
        throw refusal(what, "a number from " + std::to_string(least) + " to " + std::to_string(most), text);
    }
    return count;
}

double parse_time(const std::string& what, const std::string& text) {
    return zero_or(parse_duration, what, "a time such as 0, 250ms, 30s, 5min or 2h", text);
}

double parse_bytes(const std::string& what, const std::string& text) {
    return text == "0" ? 0 : zero_or(parse_memory, what, "a size such as 0, 8MiB or 1.5GiB", text);
}

double parse_rate(const std::string& what, const std::string& text) {
    const auto [value, typed] = split(text);
    const std::string unit = folded(typed);
    // A capital B means bytes.
    const bool is_bytes = typed.ends_with("B/s") || typed.ends_with("Bps") || typed.ends_with('B');
    const std::set<std::string> endings{"", "b", "b/s", "bit", "bit/s", "bps", "be"};
    const double rate = value * (unit.starts_with('g') ? 1e9 : unit.starts_with('m') ? 1e6 : 0);
    if (!(rate >= 1e6 && rate <= 1e12) || is_bytes || !endings.contains(unit.substr(1))) {
        throw refusal(what, "a rate in bits, from 1Mb/s to 1000Gb/s", text);
    }
    return rate;
}

double parse_price(const std::string& what, const std::string& text) {
    const auto [value, unit] = split(text);
    // In much of the world, 1.299 is over a thousand.
    const bool has_three_decimals = text.size() > 4 && text[text.size() - 4] == '.';
    if (!(value >= 0 && value <= 1e12) || !unit.empty() || has_three_decimals) {
        throw refusal(what, "a plain number such as 1299.99, with no currency or thousands separator", text);
    }
    return value;
}

} // namespace warproom::planning

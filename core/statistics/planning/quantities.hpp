#pragma once

// The figures of a plan as people type them. Each throws Failure (bad_input), naming the figure as `what`.

#include <string>

namespace warproom::planning {

int parse_count(const std::string& what, const std::string& text, int least, int most);
/// As `parse_duration`, but also 0.
double parse_time(const std::string& what, const std::string& text);
/// As `parse_memory`, but also 0.
double parse_bytes(const std::string& what, const std::string& text);
/// Bits a second: "1Gb/s", "2.5 Gbit/s", "100Mbps", "10G".
double parse_rate(const std::string& what, const std::string& text);
/// In any currency, without its sign: "450", "1299.99".
double parse_price(const std::string& what, const std::string& text);

} // namespace warproom::planning

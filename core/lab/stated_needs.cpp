#include "core/lab/stated_needs.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"

#include <algorithm>
#include <charconv>

namespace warproom {
namespace {

std::string trimmed(const std::string& text) {
    const char* blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

/// "80", "8.0" or "sm_80".
std::optional<int> read_architecture(std::string text) {
    text.erase(0, text.starts_with("sm_") ? 3 : 0);
    if (text.size() >= 3 && text[text.size() - 2] == '.') {
        text.erase(text.size() - 2, 1);
    }
    int number = 0;
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, number);
    return read.ec == std::errc() && read.ptr == end && number >= 10 && number < 1000 ? std::optional(number)
                                                                                      : std::nullopt;
}

bool add_need(Needs& needs, const std::string& item) {
    const std::size_t sign = item.find('=');
    const std::string name = folded(trimmed(item.substr(0, sign)));
    if (sign == std::string::npos) {
        needs.double_precision |= name == "double";
        return name == "double" || name.empty();
    }
    const std::string value = trimmed(item.substr(sign + 1));
    if (name == "memory") {
        needs.memory_bytes = parse_memory(value);
        return true;
    }
    if (name == "sm") {
        needs.architecture = read_architecture(folded(value));
        return needs.architecture.has_value();
    }
    needs.device = value;
    return name == "device" && !value.empty();
}

} // namespace

Needs parse_needs(const std::string& text) {
    Needs needs;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        const std::string item = text.substr(start, end - start);
        const std::string complaint =
            std::string(needs_variable) + " holds '" + plain_text(trimmed(item), 80) + "'. ";
        bool is_known = false;
        try {
            is_known = add_need(needs, item);
        } catch (const Failure& failure) {
            throw Failure(Cause::bad_input, complaint + failure.what());
        }
        if (!is_known) {
            throw Failure(Cause::bad_input, complaint +
                                                "Write any of these, with commas between them: double, "
                                                "memory=2GiB, sm=80, device=north/gpu0.");
        }
        start = end + 1;
    }
    return needs;
}

} // namespace warproom

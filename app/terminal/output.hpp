#pragma once

#include "core/protocol/json.hpp"

#include <optional>
#include <string>
#include <vector>

namespace warproom::cli {

/// One line of progress or trouble, on stderr.
void say(const std::string& message);

/// One line of results, on stdout.
void print(const std::string& line);

/// "a, b and c"
std::string join(const std::vector<std::string>& words, const std::string& last_separator = " and ");

/// To six digits, which is finer than anything here is measured.
std::string format_number(double value);

/// The answer to `--json`, with keys in the order in which they are added.
class JsonObject {
public:
    template <class Value>
    JsonObject& add(const std::string& key, const Value& value) {
        members_ += (members_.empty() ? "\"" : ", \"") + key + "\": " + encode(value);
        return *this;
    }

    std::string text() const { return "{" + members_ + "}"; }

private:
    template <class Value>
    static std::string encode(const Value& value) {
        if constexpr (std::same_as<Value, JsonObject>) {
            return value.text();
        } else if constexpr (std::same_as<Value, std::string>) {
            return to_json(value);
        } else if constexpr (std::same_as<Value, bool>) {
            return value ? "true" : "false";
        } else if constexpr (std::integral<Value>) {
            return std::to_string(value);
        } else if constexpr (std::floating_point<Value>) {
            return format_number(value);
        } else if constexpr (requires { value.has_value(); }) {
            return value ? encode(*value) : "null";
        } else {
            std::string elements;
            for (const auto& element : value) {
                elements += (elements.empty() ? "" : ", ") + encode(element);
            }
            return "[" + elements + "]";
        }
    }

    std::string members_;
};

using Row = std::vector<std::string>;

/// In aligned columns, or `when_empty` if there are no rows.
void print_table(const Row& headings, std::vector<Row> rows, const std::string& when_empty);

} // namespace warproom::cli

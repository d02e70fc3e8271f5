#include "core/protocol/json_fields.hpp"
#include "core/protocol/secret.hpp"

#include <boost/describe/members.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace warproom {
namespace {

namespace json = boost::json;

/// Enums without a word for each value are ids.
template <class T>
concept Worded = std::is_enum_v<T> && requires(T value) { to_string(value); };

template <class T, class Visit>
void for_each_field(Visit visit) {
    using Fields = boost::describe::describe_members<T, boost::describe::mod_public>;
    if constexpr (!std::is_empty_v<T>) {
        static_assert(boost::mp11::mp_size<Fields>::value == boost::pfr::tuple_size_v<T>,
                      "List every field in json_fields.hpp.");
        boost::mp11::mp_for_each<Fields>(visit);
    }
}

/// Removes and returns the text up to the next separator.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    return part;
}

/// The length of the UTF-8 sequence that starts the text, or 0 if it is not one.
std::size_t sequence_length(std::string_view text) {
    const auto first = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(first));
    if (length == 0) {
        return 1;
    }
    if (length == 1 || length > 4 || length > text.size()) {
        return 0;
    }
    unsigned code = first & (0x7fU >> length);
    for (const unsigned char next : text.substr(1, length - 1)) {
        if (std::countl_one(next) != 1) {
            return 0;
        }
        code = code << 6U | (next & 0x3fU);
    }
    constexpr unsigned least[] = {0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

// A file name may be any bytes, and the parser at the other end refuses what is not UTF-8.
void write_text(std::string& out, std::string_view text) {
    // Nearly all text is, and the lab's answer holds thousands of pieces.
    const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
    if (std::ranges::all_of(text, is_plain)) {
        out += '"';
        out += text;
        out += '"';
        return;
    }
    std::string valid;
    while (!text.empty()) {
        const std::size_t length = sequence_length(text);
        valid += length == 0 ? "\uFFFD" : text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    out += json::serialize(json::string_view(valid));
}

// Boost.JSON would write 0.25 as 2.5E-1.
template <class Number>
void write_number(std::string& out, Number value) {
    char digits[32];
    out.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
}

void separate(std::string& out) {
    if (out.back() != '{' && out.back() != '[') {
        out += ',';
    }
}

void write_key(std::string& out, std::string_view key) {
    separate(out);
    out += '"';
    out += key;
    out += '"';
    out += ':';
}

template <class T>
void write(std::string& out, const T& value) {
    if constexpr (std::same_as<T, bool>) {
        out += value ? "true" : "false";
    } else if constexpr (std::integral<T>) {
        write_number(out, value);
    } else if constexpr (std::floating_point<T>) {
        std::isfinite(value) ? write_number(out, value) : void(out += "null");
    } else if constexpr (std::same_as<T, std::string>) {
        write_text(out, value);
    } else if constexpr (std::same_as<T, SecretKey>) {
        write_text(out, to_hex(value));
    } else if constexpr (Worded<T>) {
        write_text(out, to_string(value));
    } else if constexpr (std::is_enum_v<T>) {
        write_number(out, number(value));
    } else if constexpr (wire::is_a<T, std::optional>) {
        value ? write(out, *value) : void(out += "null");
    } else if constexpr (wire::is_a<T, std::vector>) {
        out += '[';
        for (const auto& element : value) {
            separate(out);
            write(out, element);
        }
        out += ']';
    } else {
        out += '{';
        for_each_field<T>([&](auto field) {
            write_key(out, field.name);
            write(out, value.*field.pointer);
        });
        out += '}';
    }
}

/// Where a value sits in its document. It becomes text only on failure.
struct Place {
    const Place* parent = nullptr;
    const char* key = nullptr;
    std::size_t index = 0;

    std::string path() const {
        if (parent == nullptr) {
            return "";
        }
        const std::string above = parent->path();
        return key == nullptr ? above + "[" + std::to_string(index) + "]"
                              : above + (above.empty() ? "" : ".") + key;
    }
    [[noreturn]] void refuse(std::string_view complaint) const {
        const std::string subject = parent == nullptr ? "The JSON " : "The field '" + path() + "' ";
        throw Failure(Cause::bad_input, subject + std::string(complaint) + ".");
    }
    void require(bool holds, const char* complaint) const {
        if (!holds) {
            refuse(complaint);
        }
    }
};

template <class Number>
Number read_number(const json::value& from, const Place& place) {
    json::error_code error;
    const auto value = from.to_number<Number>(error);
    place.require(!error && std::isfinite(value), std::floating_point<Number> ? "must be a number"
                                                  : from.is_int64()           ? "is out of range"
                                                                              : "must be a whole number");
    return value;
}

/// Null for a field that is absent and keeps its default.
const json::value* find_field(const json::object& object, const Place& place, bool optional,
                              std::string_view defaulted) {
    const json::value* found = object.if_contains(place.key);
    while (found == nullptr && !optional) {
        place.require(!defaulted.empty(), "is missing");
        optional = take_until(defaulted, ' ') == place.key;
    }
    return found;
}

template <class T>
void read(const json::value& from, const Place& place, T& value) {
    if constexpr (std::same_as<T, bool>) {
        place.require(from.is_bool(), "must be true or false");
        value = from.get_bool();
    } else if constexpr (std::is_arithmetic_v<T>) {
        value = read_number<T>(from, place);
    } else if constexpr (std::same_as<T, std::string>) {
        place.require(from.is_string(), "must be a string");
        value = std::string_view(from.get_string());
    } else if constexpr (std::same_as<T, SecretKey>) {
        const auto bytes = from.is_string() ? from_hex(from.get_string()) : std::nullopt;
        place.require(bytes && bytes->size() == value.size(), "must be 64 hexadecimal digits");
        value = wire::decode<SecretKey>(*bytes);
    } else if constexpr (Worded<T>) {
        const auto named = from.is_string() ? from_string<T>(from.get_string()) : std::nullopt;
        if (!named) {
            place.refuse("must be " + list_choices<T>());
        }
        value = *named;
    } else if constexpr (std::is_enum_v<T>) {
        value = T{read_number<std::int64_t>(from, place)};
    } else if constexpr (wire::is_a<T, std::optional>) {
        from.is_null() ? value.reset() : read(from, place, value.emplace());
    } else if constexpr (wire::is_a<T, std::vector>) {
        place.require(from.is_array(), "must be an array");
        for (const json::value& element : from.get_array()) {
            const Place inner{&place, nullptr, value.size()};
            read(element, inner, value.emplace_back());
        }
    } else {
        place.require(from.is_object(), "must be an object");
        for_each_field<T>([&](auto field) {
            auto& member = value.*field.pointer;
            constexpr bool optional = wire::is_a<std::remove_cvref_t<decltype(member)>, std::optional>;
            const Place inner{&place, field.name};
            if (const auto* found = find_field(from.get_object(), inner, optional, defaulted_fields<T>)) {
                read(*found, inner, member);
            }
        });
    }
}

json::value parse(std::string_view text) {
    json::error_code error;
    json::value parsed = json::parse(text, error);
    if (error) {
        throw Failure(Cause::bad_input, "The text is not valid JSON: " + error.message() + ".");
    }
    return parsed;
}

/// Paths and queries hold only numbers. Anything else stays text, for `read` to name in its refusal.
json::value parse_parameter(std::string_view text) {
    json::error_code error;
    const json::value parsed = json::parse(text, error);
    return error ? json::value(text) : parsed;
}

/// The body, query and path together, as the one object that a request's struct describes.
json::value gather_fields(std::string_view route, const api::HttpRequest& http) {
    json::value fields = http.body.empty() ? json::value(json::object_kind) : parse(http.body);
    Place{}.require(fields.is_object(), "must be an object");
    std::string_view query = http.target;
    std::string_view path = take_until(query, '?');
    while (http.method == "GET" && !query.empty()) {
        std::string_view value = take_until(query, '&');
        const std::string_view key = take_until(value, '=');
        fields.get_object()[key] = parse_parameter(value);
    }
    take_until(route, ' ');
    if (const std::size_t id = route.find("{id}"); id != std::string_view::npos) {
        path.remove_prefix(id);
        fields.get_object()["id"] = parse_parameter(take_until(path, '/'));
    }
    return fields;
}

api::HttpRequest spread_fields(std::string_view route, const std::string& fields) {
    const std::string_view method = take_until(route, ' ');
    api::HttpRequest http{std::string(method), std::string(route), method == "POST" ? fields : ""};
    if (const std::size_t id = route.find("{id}"); id != std::string_view::npos) {
        http.target.replace(id, 4, json::serialize(parse(fields).at("id")));
    }
    return http;
}

void add_to_query(std::string& target, const char* key, std::string value) {
    if (value != "null") {
        std::erase(value, '+'); // of "1e+09"; in a query it would mean a space
        target.append(target.find('?') == std::string::npos ? "?" : "&")
            .append(key)
            .append("=")
            .append(value);
    }
}

} // namespace

template <class T>
std::string to_json(const T& value) {
    std::string out;
    write(out, value);
    return out;
}

template <class T>
T from_json(std::string_view text) {
    T value{};
    read(parse(text), Place{}, value);
    return value;
}

bool api::matches(std::string_view route, std::string_view method, std::string_view target) {
    std::string_view path = take_until(target, '?');
    bool same = take_until(route, ' ') == method;
    while (same && !(route.empty() && path.empty())) {
        const std::string_view wanted = take_until(route, '/');
        const std::string_view given = take_until(path, '/');
        same = wanted == "{id}" ? !given.empty() : wanted == given;
    }
    return same;
}

template <class Request>
api::HttpRequest api::to_http(const Request& request) {
    HttpRequest http = spread_fields(Request::route, to_json(request));
    if constexpr (Request::route.starts_with("GET")) {
        for_each_field<Request>(
            [&](auto field) { add_to_query(http.target, field.name, to_json(request.*field.pointer)); });
    }
    return http;
}

template <class Request>
Request api::from_http(const HttpRequest& http) {
    Request request{};
    read(gather_fields(Request::route, http), Place{}, request);
    return request;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WARPROOM_JSON(Type, ...)                                                                             \
    template std::string to_json(const Type&);                                                               \
    template Type from_json<Type>(std::string_view);
#define WARPROOM_API_JSON(Type, ...) WARPROOM_JSON(api::Type)
#define WARPROOM_HTTP(Type, ...)                                                                             \
    template api::HttpRequest api::to_http(const api::Type&);                                                \
    template api::Type api::from_http<api::Type>(const api::HttpRequest&);
// NOLINTEND(bugprone-macro-parentheses)

WARPROOM_JSON(std::string)
WARPROOM_RECORDS(WARPROOM_JSON)
WARPROOM_API_RECORDS(WARPROOM_API_JSON)
WARPROOM_API_REQUESTS(WARPROOM_API_JSON)
WARPROOM_API_REQUESTS(WARPROOM_HTTP)

} // namespace warproom

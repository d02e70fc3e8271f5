#pragma once

// The templates of json.hpp, for the few source files that instantiate them for a list of types.

#include "core/protocol/json_description.hpp"
#include "core/protocol/secret.hpp"

#include <boost/describe/members.hpp>
#include <boost/json/value.hpp>
#include <boost/mp11/algorithm.hpp>

#include <charconv>
#include <cmath>
#include <map>

namespace warproom {
namespace codec {

namespace json = boost::json;

/// A file may hold any bytes, so this is an object of paths whose values are in base64.
using FileContents = std::map<std::string, std::string>;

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

void write_text(std::string& out, std::string_view text);
void write_files(std::string& out, const FileContents& files);
void separate(std::string& out);
void write_key(std::string& out, std::string_view key);
FileContents read_files(const json::value& from, const Place& place);
/// Null for a field that is absent and keeps its default.
const json::value* find_field(const json::object& object, const Place& place, bool optional,
                              std::string_view defaulted);
json::value parse(std::string_view text);
/// The body, query and path together, as the one object that a request's struct describes.
json::value gather_fields(std::string_view route, const api::HttpRequest& http);
api::HttpRequest spread_fields(std::string_view route, const std::string& fields);
void add_to_query(std::string& target, const char* key, std::string value);

/// Enums without a word for each value are ids.
template <class T>
concept Worded = std::is_enum_v<T> && requires(T value) { to_string(value); };

template <class T, class Visit>
void for_each_field(Visit visit) {
    using Fields = boost::describe::describe_members<T, boost::describe::mod_public>;
    if constexpr (!std::is_empty_v<T>) {
        static_assert(boost::mp11::mp_size<Fields>::value == boost::pfr::tuple_size_v<T>,
                      "List every field in its description.");
        boost::mp11::mp_for_each<Fields>(visit);
    }
}

// Boost.JSON would write 0.25 as 2.5E-1.
template <class Number>
void write_number(std::string& out, Number value) {
    char digits[32];
    out.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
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
    } else if constexpr (std::same_as<T, FileContents>) {
        write_files(out, value);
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

template <class Number>
Number read_number(const json::value& from, const Place& place) {
    json::error_code error;
    const auto value = from.to_number<Number>(error);
    place.require(!error && std::isfinite(value), std::floating_point<Number> ? "must be a number"
                                                  : from.is_int64()           ? "is out of range"
                                                                              : "must be a whole number");
    return value;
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
    } else if constexpr (std::same_as<T, FileContents>) {
        value = read_files(from, place);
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

} // namespace codec

template <class T>
std::string to_json(const T& value) {
    std::string out;
    codec::write(out, value);
    return out;
}

template <class T>
T from_json(std::string_view text) {
    T value{};
    codec::read(codec::parse(text), codec::Place{}, value);
    return value;
}

template <class Request>
api::HttpRequest api::to_http(const Request& request) {
    HttpRequest http = codec::spread_fields(Request::route, to_json(request));
    if constexpr (Request::route.starts_with("GET")) {
        codec::for_each_field<Request>([&](auto field) {
            codec::add_to_query(http.target, field.name, to_json(request.*field.pointer));
        });
    }
    return http;
}

template <class Request>
Request api::from_http(const HttpRequest& http) {
    Request request{};
    codec::read(codec::gather_fields(Request::route, http), codec::Place{}, request);
    return request;
}

} // namespace warproom

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WARPROOM_JSON(Type, ...)                                                                             \
    template std::string to_json(const Type&);                                                               \
    template Type from_json<Type>(std::string_view);
#define WARPROOM_API_JSON(Type, ...) WARPROOM_JSON(api::Type)
#define WARPROOM_HTTP(Type, ...)                                                                             \
    template api::HttpRequest api::to_http(const api::Type&);                                                \
    template api::Type api::from_http<api::Type>(const api::HttpRequest&);
// NOLINTEND(bugprone-macro-parentheses)

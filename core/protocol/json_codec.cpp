#include "core/protocol/json_codec.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <openssl/evp.h>

#include <algorithm>
#include <utility>

namespace warproom::codec {
namespace {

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

/// Paths and queries hold only numbers. Anything else stays text, for `read` to name in its refusal.
json::value parse_parameter(std::string_view text) {
    json::error_code error;
    const json::value parsed = json::parse(text, error);
    return error ? json::value(text) : parsed;
}

const unsigned char* unsigned_bytes(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

std::string to_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), unsigned_bytes(bytes),
                    static_cast<int>(bytes.size()));
    return text;
}

std::optional<std::string> from_base64(std::string_view text) {
    const std::size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
    std::string bytes(text.size() / 4 * 3, '\0');
    // OpenSSL skips spaces at either end, and takes '=' anywhere for zero.
    if (text.size() % 4 != 0 || text.find('=') < text.size() - padding ||
        std::cmp_not_equal(EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                           unsigned_bytes(text), static_cast<int>(text.size())),
                           bytes.size())) {
        return std::nullopt;
    }
    bytes.erase(bytes.size() - padding);
    return bytes;
}

} // namespace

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

void write_files(std::string& out, const FileContents& files) {
    out += '{';
    for (const auto& [path, content] : files) {
        separate(out);
        write_text(out, path);
        out += ':';
        write_text(out, to_base64(content));
    }
    out += '}';
}

FileContents read_files(const json::value& from, const Place& place) {
    place.require(from.is_object(), "must be an object");
    FileContents files;
    for (const auto& file : from.get_object()) {
        auto content = file.value().is_string() ? from_base64(file.value().get_string()) : std::nullopt;
        Place{&place, file.key_c_str()}.require(content.has_value(), "must be in base64");
        files.emplace(std::string_view(file.key()), std::move(*content));
    }
    return files;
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

const json::value* find_field(const json::object& object, const Place& place, bool optional,
                              std::string_view defaulted) {
    const json::value* found = object.if_contains(place.key);
    while (found == nullptr && !optional) {
        place.require(!defaulted.empty(), "is missing");
        optional = take_until(defaulted, ' ') == place.key;
    }
    return found;
}

json::value parse(std::string_view text) {
    json::error_code error;
    json::value parsed = json::parse(text, error);
    if (error) {
        throw Failure(Cause::bad_input, "The text is not valid JSON: " + error.message() + ".");
    }
    return parsed;
}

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

} // namespace warproom::codec

namespace warproom {

bool api::matches(std::string_view route, std::string_view method, std::string_view target) {
    using codec::take_until;
    std::string_view path = take_until(target, '?');
    bool same = take_until(route, ' ') == method;
    while (same && !(route.empty() && path.empty())) {
        const std::string_view wanted = take_until(route, '/');
        const std::string_view given = take_until(path, '/');
        same = wanted == "{id}" ? !given.empty() : wanted == given;
    }
    return same;
}

} // namespace warproom

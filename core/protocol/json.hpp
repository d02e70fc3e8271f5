#pragma once

// The JSON form of records and routes. Keys are the field names, an unknown figure is null, an enum is its
// word from names.hpp and a key is hexadecimal. The templates exist for the types in json_fields.hpp, and
// in the lists like it in the folders below.

#include "core/protocol/invitation.hpp"
#include "core/protocol/names.hpp"

namespace warproom {

/// Also quotes a std::string. Bytes that are not UTF-8 become U+FFFD.
template <class T>
std::string to_json(const T& value);

/// Throws Failure (bad_input), naming the field that is missing or wrong. Unknown keys are ignored.
template <class T>
T from_json(std::string_view text);

namespace api {

struct Error {
    Cause cause = Cause::internal;
    std::string message;
};
/// The body of every refusal.
struct ErrorReply {
    Error error;
};

struct HttpRequest {
    std::string method;
    std::string target; ///< path and query
    std::string body;
};

/// Whether method and path fit a route such as "POST /v1/runs/{id}/report".
bool matches(std::string_view route, std::string_view method, std::string_view target);

template <class Request>
HttpRequest to_http(const Request& request);

/// For one that `matches` the request's route. Throws as from_json does.
template <class Request>
Request from_http(const HttpRequest& http);

} // namespace api
} // namespace warproom

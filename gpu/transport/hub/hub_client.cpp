#include "gpu/transport/hub/hub_client.hpp"

#include "core/protocol/upkeep/versions.hpp"
#include "gpu/transport/hub/pinned_stream.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace warproom {
namespace {

using namespace std::chrono_literals;
namespace http = boost::beast::http;
using Clock = std::chrono::steady_clock;

constexpr Socket::Timeout longest_connect = 5s;

/// An HTTP response as it arrives.
class Response {
public:
    Response() {
        parser_.eager(true);
        parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    }

    void read_more(PinnedStream& stream, Socket::Timeout limit) {
        stream.read_into(unparsed_, limit);
        boost::system::error_code error;
        while (!error && !unparsed_.empty() && !parser_.is_done()) {
            unparsed_.erase(0, parser_.put(boost::asio::buffer(unparsed_), error));
        }
        if (error && error != http::error::need_more) {
            throw Failure(Cause::unreachable, "Its answer is not HTTP: " + error.message() + ".");
        }
    }

    bool is_complete() const { return parser_.is_done(); }
    bool is_accepted() const { return parser_.is_header_done() && parser_.get().result_int() == 200; }
    void check_version() const {
        const std::string named(parser_.get()[hub_protocol_header]);
        if (!named.empty()) {
            require_same_version(
                "hub protocol", {"This machine", hub_protocol_version},
                {"the hub", static_cast<std::uint32_t>(std::strtoul(named.c_str(), nullptr, 10))});
        }
    }
    bool keeps_alive() const { return parser_.keep_alive(); }
    std::string& body() { return parser_.get().body(); }

    Failure refusal() {
        try {
            const api::Error error = from_json<api::ErrorReply>(body()).error;
            return {error.cause, error.message};
        } catch (const Failure&) {
            check_version();
            return {Cause::protocol, "The hub refused with HTTP status " +
                                         std::to_string(parser_.get().result_int()) +
                                         ". Check that it runs the same Warproom version."};
        }
    }

private:
    http::response_parser<http::string_body> parser_;
    std::string unparsed_;
};

/// Takes the whole lines off the front of an event stream, and returns the changes that they name.
std::vector<api::Change> take_changes(std::string& stream) {
    constexpr std::string_view field = "event: ";
    std::vector<api::Change> changes;
    for (std::size_t end = 0; (end = stream.find('\n')) != std::string::npos; stream.erase(0, end + 1)) {
        const std::string_view line(stream.data(), end);
        if (line.starts_with(field)) {
            if (const auto change = from_string<api::Change>(line.substr(field.size()))) {
                changes.push_back(*change);
            }
        }
    }
    return changes;
}

} // namespace

class HubClient::Connection {
public:
    Connection(HubAddress hub, std::string token, Trust trust = Trust::pinned_key)
        : hub_(std::move(hub)), token_(std::move(token)), trust_(trust) {}

    void set_patience(Socket::Timeout limit) { patience_ = limit; }

    std::string exchange(const api::HttpRequest& request) {
        const std::string message = format(request);
        // Leaving well before the hub's idle limit keeps a request from crossing its hang-up.
        if (stream_ && (stream_->has_hung_up() || Clock::now() - last_used_ > api::idle_seconds * 500ms)) {
            stream_.reset();
        }
        std::optional<Response> response;
        for (bool may_repeat = stream_ && request.method == "GET";; may_repeat = false) {
            try {
                converse(message, response.emplace());
                break;
            } catch (const Failure& failure) {
                stream_.reset();
                if (!may_repeat) {
                    throw explained(failure);
                }
            }
        }
        if (!response->is_accepted()) {
            throw response->refusal();
        }
        response->check_version();
        return std::move(response->body());
    }

    void watch(const std::function<void(api::Change)>& on_change, const std::stop_token& stop) const {
        const std::string message = format({"GET", "/v1/events", ""});
        std::optional<PinnedStream> stream;
        Response response;
        // False once asked to stop. What `on_change` throws stays outside, so that it is not reworded.
        const auto attempt = [&](const auto& step) {
            try {
                step();
            } catch (const Failure& failure) {
                if (!stop.stop_requested()) {
                    throw explained(failure);
                }
            }
            return !stop.stop_requested();
        };
        if (!attempt([&] { stream.emplace(hub_, connect_limit()).write(message, patience_); })) {
            return;
        }
        const std::stop_callback interrupter(stop, [&] { stream->interrupt(); });
        while (attempt([&] { response.read_more(*stream, api::event_pulse_seconds * 3s); })) {
            if (response.is_complete()) {
                throw response.refusal();
            }
            if (response.is_accepted()) {
                for (const api::Change change : take_changes(response.body())) {
                    on_change(change);
                }
            }
        }
    }

private:
    Socket::Timeout connect_limit() const { return std::min(patience_, longest_connect); }

    std::string authority() const {
        const bool ipv6 = hub_.host.find(':') != std::string::npos;
        return (ipv6 ? "[" + hub_.host + "]" : hub_.host) + ":" + std::to_string(hub_.port);
    }

    std::string format(const api::HttpRequest& request) const {
        if (token_.find_first_of("\r\n") != std::string::npos) {
            throw Failure(Cause::not_signed_in,
                          "The saved token is damaged. Sign in again with `warproom login`.");
        }
        std::string message = request.method + " " + request.target + " HTTP/1.1\r\nHost: " + authority() +
                              "\r\n" + hub_protocol_header + ": " + std::to_string(hub_protocol_version);
        if (!token_.empty()) {
            message += "\r\nAuthorization: Bearer " + token_;
        }
        if (request.method == "POST") {
            message += "\r\nContent-Type: application/json\r\nContent-Length: ";
            message += std::to_string(request.body.size());
        }
        return message + "\r\n\r\n" + request.body;
    }

    void converse(const std::string& message, Response& response) {
        if (!stream_) {
            stream_.emplace(hub_, connect_limit(), trust_);
        }
        stream_->write(message, patience_);
        while (!response.is_complete()) {
            response.read_more(*stream_, patience_);
        }
        last_used_ = Clock::now();
        if (!response.keeps_alive()) {
            stream_.reset();
        }
    }

    Failure explained(const Failure& failure) const {
        if (failure.cause() != Cause::unreachable) {
            return failure;
        }
        return {Cause::unreachable, "The hub at " + authority() + " cannot be reached. " + failure.what() +
                                        " Check the network, and that `warproom hub` is running there."};
    }

    HubAddress hub_;
    std::string token_;
    Trust trust_;
    Socket::Timeout patience_ = 10s;
    std::optional<PinnedStream> stream_;
    Clock::time_point last_used_;
};

HubClient::HubClient(HubAddress hub, std::string token)
    : connection_(std::make_unique<Connection>(std::move(hub), std::move(token))) {}
HubClient::HubClient(HubClient&&) noexcept = default;
HubClient& HubClient::operator=(HubClient&&) noexcept = default;
HubClient::~HubClient() = default;

std::string HubClient::ask_unpinned(const std::string& host, int port, const api::HttpRequest& request) {
    return Connection({host, port}, "", Trust::authorities).exchange(request);
}

void HubClient::set_patience(std::chrono::milliseconds limit) {
    connection_->set_patience(limit);
}

std::string HubClient::exchange(const api::HttpRequest& request) {
    return connection_->exchange(request);
}

void HubClient::watch(const std::function<void(api::Change)>& on_change, const std::stop_token& stop) {
    connection_->watch(on_change, stop);
}

Failure HubClient::not_understood(const std::string& detail) {
    return {Cause::protocol, "The hub's answer was not understood. " + detail +
                                 " Check that the hub runs the same Warproom version."};
}

} // namespace warproom

#pragma once

#include "core/protocol/hub_routes.hpp"
#include "core/protocol/invitation.hpp"
#include "core/protocol/json.hpp"

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

namespace warproom {

/// Blocking calls to the hub over one kept-alive HTTPS connection, made on first use and again when it has
/// broken. Every wait has a limit. A refusal is thrown as a Failure with the hub's cause and message.
/// Only a GET is ever repeated, so after Failure (unreachable) the hub may or may not have acted.
/// For one thread at a time.
class HubClient {
public:
    HubClient(HubAddress hub, std::string token);
    HubClient(HubClient&&) noexcept;
    HubClient& operator=(HubClient&&) noexcept;
    ~HubClient();

    /// How long the hub may stay silent during a call: 10 s unless set. Connecting gets at most 5 s.
    void set_patience(std::chrono::milliseconds limit);

    /// For the requests of hub_routes.hpp.
    template <class Request>
    typename Request::Reply call(const Request& request) {
        const std::string reply = exchange(api::to_http(request));
        try {
            return from_json<typename Request::Reply>(reply);
        } catch (const Failure& failure) {
            throw not_understood(failure.what());
        }
    }

    /// The body of the answer to any request.
    std::string exchange(const api::HttpRequest& request);

    /// As `exchange`, with no token, from a hub whose key is not known yet. Throws Failure
    /// (wrong_certificate) unless one of the system's authorities vouches for that host.
    static std::string ask_unpinned(const std::string& host, int port, const api::HttpRequest& request);

    /// Reports changes until asked to stop, starting with one of each kind. Throws when the stream breaks.
    /// The stream has a connection of its own, so `on_change` may use `call`.
    void watch(const std::function<void(api::Change)>& on_change, const std::stop_token& stop);

private:
    static Failure not_understood(const std::string& detail);

    class Connection;
    std::unique_ptr<Connection> connection_;
};

} // namespace warproom

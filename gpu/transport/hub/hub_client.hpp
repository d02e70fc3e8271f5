#pragma once

#include "core/protocol/hub_routes.hpp"
#include "core/protocol/invitation.hpp"

#include <functional>
#include <memory>
#include <stop_token>

namespace warproom {

/// Blocking calls to the hub over one kept-alive HTTPS connection, made on first use and again when it has
/// broken. Every wait has a limit. A refusal is thrown as a Failure with the hub's cause and message.
/// For one thread at a time.
class HubClient {
public:
    HubClient(HubAddress hub, std::string token);
    HubClient(HubClient&&) noexcept;
    HubClient& operator=(HubClient&&) noexcept;
    ~HubClient();

    /// For the requests of hub_routes.hpp.
    template <class Request>
    typename Request::Reply call(const Request& request);

    /// Reports changes until asked to stop, starting with one of each kind. Throws when the stream breaks.
    void watch(const std::function<void(api::Change)>& on_change, const std::stop_token& stop);

private:
    class Connection;
    std::unique_ptr<Connection> connection_;
};

} // namespace warproom

#pragma once

#include "core/protocol/json.hpp"
#include "server/hub/certificate.hpp"

#include <functional>
#include <memory>

namespace warproom {

struct Call {
    api::HttpRequest http;
    std::string token;         ///< empty when there is none
    std::string peer_address;  ///< where it came from
    std::string local_address; ///< which of this machine's addresses it came to
};

inline constexpr std::string_view binary_content = "application/octet-stream";

struct Answer {
    int status = 200;
    std::string body;
    std::optional<PersonId> events_for; ///< the connection becomes a stream of changes for this person
    bool comes_later = false;           ///< through the call's `AnswerLater`
    bool known_caller = false;          ///< only such a one may keep its connection
    bool is_urgent = false;             ///< for a stream: it is not slowed down when there are many
    std::string_view content_type = "application/json";
};
/// To be called once, on the server's thread.
using AnswerLater = std::function<void(const Answer&)>;

/// The error reply, with the cause's usual status unless one is given.
Answer refusal(const Failure& failure, int status = 0);

struct ConnectionLimits {
    int in_all = 4096;
    int per_address = 2048; ///< a thousand PCs may be behind one NAT
};

/// HTTPS with keep-alive and server-sent events, on one thread. All of Asio and Beast is behind it.
class HttpsServer {
public:
    /// Listens at once; port 0 picks a free one.
    HttpsServer(const std::string& address, int port, const Certificate& certificate,
                ConnectionLimits limits);
    ~HttpsServer();

    int port() const;

    /// Until SIGTERM or SIGINT. `tick` is called every second. Neither function may throw. An event stream's
    /// call is answered again before all that it sends, and the stream ends if that is refused.
    void serve(const std::function<Answer(const Call&, const AnswerLater&)>& answer,
               const std::function<void()>& tick);

    /// Tells every event stream. Changes that come in quick succession travel as one.
    void announce(api::Change change);
    void announce(api::Change change, const std::vector<PersonId>& audience);

    /// From any thread, to the server's.
    void post(std::function<void()> work);

private:
    struct Listener;
    class Connection;
    std::unique_ptr<Listener> listener_;
};

} // namespace warproom

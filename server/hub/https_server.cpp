#include "server/hub/https_server.hpp"

#include "core/protocol/upkeep/versions.hpp"
#include "server/hub/door.hpp"
#include "server/hub/log.hpp"
#include "server/hub/upkeep/chain.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include <netinet/tcp.h>

#include <algorithm>
#include <set>

namespace warproom {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using Duration = std::chrono::milliseconds;
// One type for every completion, so that each of Asio's operations is compiled once.
using Completion = std::function<void(error_code, std::size_t)>;

constexpr Duration first_request_limit = 10s;
constexpr Duration body_limit = 10s;
constexpr std::size_t slowest_bytes_a_millisecond = 256;
constexpr Duration refusal_limit = 2s;
constexpr Duration later_answer_limit = 60s;
constexpr Duration write_limit = 30s;
constexpr Duration event_spacing = 100ms;
/// Each event makes its reader fetch the lab, so students' streams together get at most 50 a second.
constexpr Duration event_spacing_per_stream = 20ms;

std::string text_of(const tcp::endpoint& endpoint) {
    const auto address = endpoint.address();
    const bool mapped = address.is_v6() && address.to_v6().is_v4_mapped();
    return mapped ? make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string() : address.to_string();
}

std::string bearer_token(std::string_view header) {
    constexpr std::string_view scheme = "Bearer ";
    const bool fits = boost::beast::iequals(header.substr(0, scheme.size()), scheme);
    return fits ? std::string(header.substr(scheme.size())) : "";
}

/// Text ends with a new line, for those who read it in a terminal.
std::string ending_of(const Answer& answer) {
    return answer.content_type == binary_content ? "" : "\n";
}

std::string response_head(const Answer& answer, bool keep_alive) {
    const std::string_view reason = http::obsolete_reason(http::int_to_status(answer.status));
    return "HTTP/1.1 " + std::to_string(answer.status) + " " + std::string(reason) +
           (answer.events_for
                ? "\r\nContent-Type: text/event-stream"
                : "\r\nContent-Type: " + std::string(answer.content_type) + "\r\nContent-Length: " +
                      std::to_string(answer.body.size() + ending_of(answer).size())) +
           (answer.status == 401 ? "\r\nWWW-Authenticate: Bearer" : "") + "\r\nCache-Control: no-store\r\n" +
           hub_protocol_header + ": " + std::to_string(hub_protocol_version) +
           (keep_alive ? "" : "\r\nConnection: close") + "\r\n\r\n";
}

/// Empty when the connection itself failed, so that there is nobody to tell.
std::optional<Answer> refusal_for(error_code error, std::size_t largest_body) {
    if (error == http::error::body_limit) {
        return refusal({Cause::bad_input, "The request's body is larger than " +
                                              std::to_string(largest_body >> 10U) +
                                              " KiB. Send less at a time."},
                       413);
    }
    if (error == http::error::header_limit) {
        return refusal({Cause::bad_input, "The request's headers are larger than 8 KiB."}, 431);
    }
    if (error.category() == make_error_code(http::error::bad_method).category() &&
        error != http::error::end_of_stream && error != http::error::partial_message) {
        return refusal({Cause::bad_input, "The request is not valid HTTP: " + error.message() + "."});
    }
    return std::nullopt;
}

} // namespace

struct HttpsServer::Listener {
    explicit Listener(ConnectionLimits limits) : door(limits) {}
    void accept();
    void keep_time();

    // First, because connections that die with `io` take themselves off these.
    std::set<Connection*> streams;
    Door door;
    asio::ssl::context tls{asio::ssl::context::tlsv13_server};
    std::optional<ChainChooser> chooser;

    asio::io_context io{1};
    asio::signal_set signals{io, SIGINT, SIGTERM};
    tcp::acceptor acceptor{io};
    asio::steady_timer clock{io};
    bool accepting = false;
    std::function<Answer(const Call&, const AnswerLater&)> answer;
    std::function<void()> tick;
};

/// Lives for as long as one of its operations is under way.
class HttpsServer::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Listener& listener, tcp::socket socket, std::string peer_address, Door::Entry entry)
        : listener_(listener), entry_(std::move(entry)), stream_(std::move(socket), listener.tls),
          deadline_(listener.io), pause_(listener.io), call_{.peer_address = std::move(peer_address)} {}
    ~Connection() { listener_.streams.erase(this); }

    void start() {
        error_code ignored;
        std::ignore = stream_.next_layer().set_option(tcp::no_delay(true), ignored);
        // An event stream's writes fit the kernel's buffer for hours after its peer has vanished.
        const auto unacknowledged_ms = static_cast<unsigned>(write_limit.count());
        ::setsockopt(stream_.next_layer().native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &unacknowledged_ms,
                     sizeof unacknowledged_ms);
        call_.local_address = text_of(stream_.next_layer().local_endpoint(ignored));
        close_after(entry_.refusal ? refusal_limit : first_request_limit);
        stream_.async_handshake(asio::ssl::stream_base::server,
                                [self = shared_from_this()](error_code error) {
                                    if (!error) {
                                        self->read_request();
                                    }
                                });
    }

    PersonId person() const { return person_; }

    /// `turn`, from 0 to 1, spreads a crowd's streams over their spacing. Told together, their windows would
    /// all fetch the lab at one moment, and keep runs waiting.
    void announce(api::Change change, double turn = 0) {
        changes_.insert(change);
        if (std::exchange(idle_, false)) {
            delay_ = std::chrono::duration_cast<Duration>((spacing_ - event_spacing) * turn);
            pause_.cancel();
        }
    }

private:
    using Step = void (Connection::*)();

    void close_after(Duration limit) {
        deadline_.expires_after(limit);
        deadline_.async_wait([weak = weak_from_this()](error_code error) {
            if (const auto self = weak.lock(); self && !error) {
                std::ignore = self->stream_.next_layer().close(error);
            }
        });
    }

    Completion then(Step next) {
        return [self = shared_from_this(), next](error_code error, std::size_t) {
            if (!error) {
                (*self.*next)();
            }
        };
    }

    void write(std::string text, Step next) {
        outgoing_ = std::move(text);
        close_after(write_limit);
        asio::async_write(stream_, asio::buffer(outgoing_), then(next));
    }

    Completion when_read(Step next) {
        return [self = shared_from_this(), next](error_code error, std::size_t) {
            if (!error) {
                (*self.*next)();
            } else if (const auto answer = refusal_for(error, self->largest_body_)) {
                self->send(*answer, false);
            }
        };
    }

    void read_request() {
        parser_.emplace();
        parser_->body_limit(std::numeric_limits<std::uint64_t>::max()); // until the route is known
        parser_->header_limit(Door::largest_header);
        http::async_read_header(stream_, incoming_, *parser_, when_read(&Connection::read_body));
    }

    void read_body() {
        if (entry_.refusal) {
            send(*entry_.refusal, false);
            return;
        }
        if (const auto refused = Door::check_version(parser_->get()[hub_protocol_header])) {
            send(*refused, false);
            return;
        }
        if (parser_->is_done()) {
            respond();
            return;
        }
        largest_body_ = Door::largest_body(parser_->get().method_string(), parser_->get().target());
        parser_->body_limit(largest_body_);
        const std::size_t size = parser_->content_length().value_or(largest_body_);
        const auto [pass, refused] = admit_body(size);
        if (refused) {
            send(*refused, false);
            return;
        }
        pass_ = pass;
        close_after(body_limit + Duration(size / slowest_bytes_a_millisecond));
        http::async_read(stream_, incoming_, *parser_, when_read(&Connection::respond));
    }

    /// Only someone who is signed in may send more than the usual.
    Door::Entry admit_body(std::size_t size) {
        if (size > largest_body_) {
            return {{}, refusal_for(http::error::body_limit, largest_body_)};
        }
        if (size > Door::usual_body) {
            const Call who{api::to_http(api::WhoAmI{}),
                           bearer_token(parser_->get()[http::field::authorization]), call_.peer_address};
            if (Answer answer = listener_.answer(who, {}); answer.status != 200) {
                return {{}, std::move(answer)};
            }
        }
        return listener_.door.admit_body(call_.peer_address, size);
    }

    void respond() {
        auto& request = parser_->get();
        call_.http = {std::string(request.method_string()), std::string(request.target()),
                      std::move(request.body())};
        call_.token = bearer_token(request[http::field::authorization]);
        keep_alive_ = request.version() == 11 && request.keep_alive() && request.method() != http::verb::head;
        const Answer answer = listener_.answer(
            call_, [self = shared_from_this()](const Answer& late) { self->send(late, self->keep_alive_); });
        std::string().swap(call_.http.body);
        pass_.reset();
        keep_alive_ = keep_alive_ && answer.known_caller;
        if (answer.comes_later) {
            close_after(later_answer_limit);
        } else if (answer.events_for) {
            start_stream(answer);
        } else {
            send(answer, keep_alive_);
        }
    }

    void start_stream(const Answer& answer) {
        const auto [pass, refused] = listener_.door.admit_stream(*answer.events_for);
        if (refused) {
            send(*refused, false);
            return;
        }
        pass_ = pass;
        person_ = *answer.events_for;
        changes_ = {api::Change::lab, api::Change::runs, api::Change::utilisation, api::Change::exercises};
        listener_.streams.insert(this);
        write(response_head(answer, false), &Connection::send_changes);
        // Its reader has nothing more to say, except by hanging up.
        stream_.next_layer().async_wait(tcp::socket::wait_read, [weak = weak_from_this()](error_code error) {
            if (const auto self = weak.lock(); self && !error) {
                std::ignore = self->stream_.next_layer().close(error);
                self->pause_.cancel();
            }
        });
    }

    void send(const Answer& answer, bool keep_alive) {
        write(response_head(answer, keep_alive) + answer.body + ending_of(answer),
              keep_alive ? &Connection::await_request : &Connection::hang_up);
    }

    void await_request() {
        std::string().swap(outgoing_);
        close_after(api::idle_seconds * 1s);
        read_request();
    }

    // Closing with input unread would reset the connection, and the peer would lose the answer.
    void hang_up() {
        error_code ignored;
        std::ignore = stream_.next_layer().shutdown(tcp::socket::shutdown_send, ignored);
        close_after(refusal_limit);
        discard_input();
    }

    void discard_input() {
        stream_.next_layer().async_read_some(incoming_.prepare(16 * 1024), then(&Connection::discard_input));
    }

    void pause(Duration length, Step next) {
        pause_.expires_after(length);
        pause_.async_wait([self = shared_from_this(), next](error_code) { (*self.*next)(); });
    }

    void send_changes() {
        const Answer answer = listener_.answer(call_, {});
        if (!answer.events_for) {
            hang_up();
            return;
        }
        const auto crowd = static_cast<int>(answer.is_urgent ? 0 : listener_.streams.size());
        spacing_ = std::clamp<Duration>(crowd * event_spacing_per_stream, event_spacing,
                                        api::event_pulse_seconds * 1s);
        std::string text = changes_.empty() ? ":\n\n" : "";
        for (const api::Change change : std::exchange(changes_, {})) {
            text += "event: " + to_string(change) + "\ndata: {}\n\n";
        }
        write(std::move(text), &Connection::space_changes);
    }

    void space_changes() { pause(spacing_, &Connection::await_change); }

    void await_change() {
        idle_ = changes_.empty();
        pause(idle_ ? api::event_pulse_seconds * 1s - spacing_ : 0ms, &Connection::await_turn);
    }

    void await_turn() {
        idle_ = false;
        pause(std::exchange(delay_, 0ms), &Connection::send_changes);
    }

    Listener& listener_;
    Door::Entry entry_;
    Door::Pass pass_; ///< for the body that is being read, or the event stream
    asio::ssl::stream<tcp::socket> stream_;
    asio::steady_timer deadline_;
    asio::steady_timer pause_;
    boost::beast::flat_buffer incoming_;
    std::optional<http::request_parser<http::string_body>> parser_;
    std::size_t largest_body_ = Door::usual_body;
    std::string outgoing_;
    Call call_;
    PersonId person_{};
    std::set<api::Change> changes_;
    Duration spacing_ = event_spacing;
    Duration delay_{};
    bool keep_alive_ = false;
    bool idle_ = false;
};

void HttpsServer::Listener::accept() {
    accepting = true;
    acceptor.async_accept([this](error_code error, tcp::socket socket) {
        if (error) {
            // The next tick tries again; trying at once would spin.
            accepting = false;
            log_warning("Could not take a connection: " + error.message() + ".");
            return;
        }
        std::string peer = text_of(socket.remote_endpoint(error));
        if (Door::Entry entry = door.admit_connection(peer); entry.pass) {
            std::make_shared<Connection>(*this, std::move(socket), std::move(peer), std::move(entry))
                ->start();
        }
        accept();
    });
}

void HttpsServer::Listener::keep_time() {
    if (!accepting) {
        accept();
    }
    clock.expires_after(1s);
    clock.async_wait([this](error_code) {
        tick();
        keep_time();
    });
}

HttpsServer::HttpsServer(const std::string& address, int port, const Certificate& certificate,
                         ConnectionLimits limits)
    : listener_(std::make_unique<Listener>(limits)) {
    listener_->tls.use_certificate_chain(asio::buffer(certificate.certificate_pem));
    listener_->tls.use_private_key(asio::buffer(certificate.key_pem), asio::ssl::context::pem);
    listener_->chooser.emplace(listener_->tls.native_handle(), certificate);
    // No client resumes a session, and a silent connection is how HubClient knows that it is still open.
    SSL_CTX_set_num_tickets(listener_->tls.native_handle(), 0);

    error_code error;
    const tcp::endpoint endpoint(asio::ip::make_address(address, error), static_cast<std::uint16_t>(port));
    if (error) {
        throw Failure(Cause::bad_input, "'" + address +
                                            "' is not an IP address. Give --listen one of this "
                                            "machine's, or 0.0.0.0 for all of them.");
    }
    try {
        listener_->acceptor = tcp::acceptor(listener_->io, endpoint);
    } catch (const boost::system::system_error& failure) {
        throw Failure(Cause::unreachable, "Could not listen on " + address + ", port " +
                                              std::to_string(port) + ": " + failure.code().message() +
                                              (failure.code().value() == EADDRNOTAVAIL
                                                   ? ". Give --listen one of this machine's addresses."
                                                   : ". Choose another with --port."));
    }
}

HttpsServer::~HttpsServer() = default;

int HttpsServer::port() const {
    return listener_->acceptor.local_endpoint().port();
}

void HttpsServer::serve(const std::function<Answer(const Call&, const AnswerLater&)>& answer,
                        const std::function<void()>& tick) {
    listener_->answer = answer;
    listener_->tick = tick;
    listener_->signals.async_wait([this](error_code, int) { listener_->io.stop(); });
    listener_->keep_time();
    listener_->io.run();
}

void HttpsServer::post(std::function<void()> work) {
    asio::post(listener_->io, std::move(work));
}

void HttpsServer::announce(api::Change change, const std::vector<PersonId>& audience) {
    for (Connection* stream : listener_->streams) {
        if (std::ranges::count(audience, stream->person()) > 0) {
            stream->announce(change);
        }
    }
}

void HttpsServer::announce(api::Change change) {
    double told = 0;
    for (Connection* stream : listener_->streams) {
        stream->announce(change, told++ / static_cast<double>(listener_->streams.size()));
    }
}

} // namespace warproom

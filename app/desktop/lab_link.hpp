#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QPointer>
#include <QTimer>

#include "app/lab_access/signing_in.hpp"
#include "core/failure/failure.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace warproom::desktop {

/// The window's one way to the hub. It finds or starts the lab, keeps a copy of it up to date from the hub's
/// events, and reconnects by itself. All waiting happens on its own two threads; its members are for the
/// GUI thread, where its signals and replies arrive.
class LabLink : public QObject {
    Q_OBJECT

public:
    enum class State {
        connecting,
        starting, ///< the embedded lab is being started
        connected,
        away,
        stopped, ///< the embedded lab has ended, and `retry` starts it
        signed_out,
    };
    using OnFailure = std::function<void(const Failure&)>;

    /// How many of the newest finished runs are kept.
    static constexpr int kept_runs = 500;

    explicit LabLink(Home home, QObject* parent = nullptr);
    ~LabLink() override;

    const Home& home() const { return home_; }
    State state() const { return state_; }
    /// Why it is not connected.
    const QString& reason() const { return reason_; }

    /// These hold what was last heard, so they outlast a connection.
    const api::Identity& identity() const { return identity_; }
    const HubAddress& hub() const { return hub_; }
    const api::Lab& lab() const { return lab_; }
    const std::vector<Run>& runs() const { return runs_; }
    /// Fetched for instructors and admins alone.
    const std::vector<Course>& courses() const { return courses_; }
    /// By the hub's clock, which may not be this machine's.
    Timestamp now() const { return lab_.now + static_cast<double>(lab_age_.elapsed()) / 1000; }

    /// Tries at once, rather than at the next automatic attempt.
    void retry();
    void sign_in(const QString& code, OnFailure on_failure);
    void sign_in(const Credentials& credentials, OnFailure on_failure);
    /// A failure is reported through `refused`.
    void sign_out();

    /// Sends a request. The answer is dropped if `receiver` has gone. Without `on_failure`, a refusal is
    /// reported through `refused`.
    template <class Request>
    void ask(Request request, QObject* receiver, std::function<void(typename Request::Reply)> on_reply = {},
             OnFailure on_failure = {}) {
        enqueue(receiver, std::move(on_failure),
                [this, request = std::move(request), on_reply = std::move(on_reply)]() mutable -> Delivery {
                    return [on_reply, reply = call(request)]() mutable {
                        if (on_reply) {
                            on_reply(std::move(reply));
                        }
                    };
                });
    }

    /// As `ask`, for requests that change the lab. They are sent in order, up to the first that is refused,
    /// and `on_reply` gets the last answer. Then everything is fetched again, and `acted` is emitted.
    template <class Request>
    void change(std::vector<Request> requests, QObject* receiver,
                std::function<void(typename Request::Reply)> on_reply = {}, OnFailure on_failure = {}) {
        enqueue(receiver, std::move(on_failure),
                [this, requests = std::move(requests), on_reply = std::move(on_reply)]() mutable -> Delivery {
                    // Handled on the GUI thread, whose fetches then queue up behind these requests.
                    post([this] { note_own_act(); });
                    typename Request::Reply reply;
                    for (Request& request : requests) {
                        reply = call(request);
                    }
                    return [on_reply, reply]() mutable {
                        if (on_reply) {
                            on_reply(std::move(reply));
                        }
                    };
                });
    }

signals:
    void state_changed();
    void lab_changed();
    void runs_changed();
    void courses_changed();
    /// A release, a submission or a mark; at most twice a second.
    void exercises_changed();
    void acted();
    void utilisation_changed();
    void refused(const QString& message);

private:
    static constexpr std::chrono::seconds usual_patience{10};

    using Delivery = std::function<void()>;
    struct Connection {
        std::shared_ptr<const LabAccess> access;
        HubClient client;
    };
    /// Keeps a burst of events from queueing a fetch each.
    struct Fetch {
        bool wanted = false;
        bool under_way = false;
    };

    void note(api::Change change);
    void note_own_act();
    void keep_lab(api::Lab lab);
    void fetch_changes();
    template <class Request, class Keep>
    void fetch(Fetch& progress, Request request, Keep keep);
    void enqueue(QObject* receiver, OnFailure on_failure, std::function<Delivery()> work);
    /// From any thread, to the GUI's.
    void post(Delivery delivery);
    void post_state(State state, const QString& reason = {});

    // On the calling thread.
    void serve_requests(const std::stop_token& stop);
    Connection& current_connection();
    template <class Request>
    typename Request::Reply call(Request& request) {
        Connection& connection = current_connection();
        if constexpr (requires { request.voucher; }) {
            request.voucher = connection.access->voucher();
        }
        constexpr bool hashes = requires { request.password; };
        connection.client.set_patience(hashes ? password_patience : usual_patience);
        return connection.client.call(request);
    }

    // On the watching thread.
    void keep_connected(const std::stop_token& stop);
    void connect_and_watch(bool may_start, const std::stop_token& stop);

    const Home home_;
    State state_ = State::connecting;
    QString reason_;
    api::Identity identity_;
    HubAddress hub_;
    api::Lab lab_;
    std::vector<Run> runs_;
    std::vector<Course> courses_;
    QElapsedTimer lab_age_;
    Fetch lab_fetch_;
    Fetch runs_fetch_;
    Fetch courses_fetch_;
    QTimer fetch_timer_;
    QTimer courses_timer_;
    QTimer exercises_timer_;

    std::optional<Connection> connection_; ///< the calling thread's

    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::shared_ptr<const LabAccess> access_;
    std::deque<std::function<void()>> requests_;
    std::stop_source attempt_; ///< ends the present connection, or the pause after it
    bool may_start_ = true;

    std::jthread caller_;
    std::jthread watcher_;
};

} // namespace warproom::desktop

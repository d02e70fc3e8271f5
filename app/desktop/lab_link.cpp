#include "app/desktop/lab_link.hpp"

namespace warproom::desktop {
namespace {

constexpr std::chrono::seconds retry_pause{2};
constexpr std::chrono::milliseconds fetch_pause{100};
/// The event that announces a changed course also announces every new reading of a device.
constexpr std::chrono::seconds courses_pause{3};
constexpr std::chrono::milliseconds exercises_pause{500};

} // namespace

LabLink::LabLink(Home home, QObject* parent) : QObject(parent), home_(std::move(home)) {
    fetch_timer_.setSingleShot(true);
    fetch_timer_.setInterval(fetch_pause);
    connect(&fetch_timer_, &QTimer::timeout, this, &LabLink::fetch_changes);
    courses_timer_.setSingleShot(true);
    courses_timer_.setInterval(courses_pause);
    connect(&courses_timer_, &QTimer::timeout, this, [this] {
        courses_fetch_.wanted = true;
        fetch_changes();
    });
    exercises_timer_.setSingleShot(true);
    exercises_timer_.setInterval(exercises_pause);
    connect(&exercises_timer_, &QTimer::timeout, this, &LabLink::exercises_changed);
    lab_age_.start();
    caller_ = std::jthread([this](const std::stop_token& stop) { serve_requests(stop); });
    watcher_ = std::jthread([this](const std::stop_token& stop) { keep_connected(stop); });
}

LabLink::~LabLink() {
    // Both are told before either is waited for.
    caller_.request_stop();
    watcher_.request_stop();
}

void LabLink::retry() {
    std::unique_lock lock(mutex_);
    may_start_ = true;
    std::stop_source attempt = attempt_;
    lock.unlock();
    attempt.request_stop();
}

void LabLink::sign_in(const QString& code, OnFailure on_failure) {
    enqueue(this, std::move(on_failure), [this, code]() -> Delivery {
        sign_in_with_code(home_, code.toStdString());
        return [this] { retry(); };
    });
}

void LabLink::sign_in(const Credentials& credentials, OnFailure on_failure) {
    enqueue(this, std::move(on_failure), [this, credentials]() -> Delivery {
        sign_in_with_password(home_, credentials);
        return [this] { retry(); };
    });
}

void LabLink::sign_out() {
    enqueue(this, {}, [this]() -> Delivery {
        const SignedOut result = warproom::sign_out(home_);
        return [this, result] {
            retry();
            if (result == SignedOut::here_only) {
                emit refused(tr("You are signed out of this machine, but the hub could not be told."));
            }
        };
    });
}

void LabLink::note(api::Change change) {
    if (change == api::Change::utilisation) {
        emit utilisation_changed();
        return;
    }
    if (change == api::Change::exercises) {
        if (!exercises_timer_.isActive()) {
            exercises_timer_.start();
        }
        return;
    }
    (change == api::Change::lab ? lab_fetch_ : runs_fetch_).wanted = true;
    if (!fetch_timer_.isActive()) {
        fetch_timer_.start();
    }
    if (change == api::Change::lab && !courses_timer_.isActive()) {
        courses_timer_.start();
    }
}

void LabLink::note_own_act() {
    lab_fetch_.wanted = courses_fetch_.wanted = true;
    fetch_changes();
    emit acted();
}

void LabLink::keep_lab(api::Lab lab) {
    lab_ = std::move(lab);
    lab_age_.start();
    // The pages are made for a role, so a new one needs a new connection.
    const auto self = std::ranges::find(lab_.people, identity_.person.id, &Person::id);
    if (self != lab_.people.end() && self->role != identity_.person.role) {
        post_state(State::connecting);
        retry();
    }
}

template <class Request, class Keep>
void LabLink::fetch(Fetch& progress, Request request, Keep keep) {
    if (!progress.wanted || progress.under_way || state_ != State::connected) {
        return;
    }
    progress = {.wanted = false, .under_way = true};
    const auto on_reply = [this, &progress, keep](typename Request::Reply reply) {
        progress.under_way = false;
        fetch_timer_.start();
        keep(std::move(reply));
    };
    // The watching thread finds out what is wrong, and says so.
    const auto on_failure = [this, &progress](const Failure&) {
        progress = {.wanted = true, .under_way = false};
        QTimer::singleShot(retry_pause, this, &LabLink::fetch_changes);
    };
    ask(request, this, on_reply, on_failure);
}

void LabLink::fetch_changes() {
    fetch(lab_fetch_, api::GetLab{}, [this](api::Lab reply) {
        keep_lab(std::move(reply));
        emit lab_changed();
    });
    fetch(runs_fetch_, api::ListRuns{.last = kept_runs}, [this](api::Runs reply) {
        runs_ = std::move(reply.runs);
        emit runs_changed();
    });
    if (identity_.person.role != Role::student) {
        fetch(courses_fetch_, api::ListCourses{}, [this](api::CourseList reply) {
            courses_ = std::move(reply.courses);
            emit courses_changed();
        });
    }
}

void LabLink::enqueue(QObject* receiver, OnFailure on_failure, std::function<Delivery()> work) {
    if (!on_failure) {
        on_failure = [this](const Failure& failure) { emit refused(failure.what()); };
    }
    const std::scoped_lock lock(mutex_);
    requests_.emplace_back([this, alive = QPointer(receiver), on_failure, work = std::move(work)] {
        Delivery delivery;
        try {
            delivery = work();
        } catch (const Failure& failure) {
            delivery = [on_failure, failure] { on_failure(failure); };
        } catch (const std::exception& error) {
            delivery = [on_failure, failure = Failure(Cause::internal, error.what())] {
                on_failure(failure);
            };
        }
        post([alive, delivery = std::move(delivery)] {
            if (alive) {
                delivery();
            }
        });
    });
    wake_.notify_all();
}

void LabLink::post(Delivery delivery) {
    QMetaObject::invokeMethod(this, std::move(delivery), Qt::QueuedConnection);
}

void LabLink::post_state(State state, const QString& reason) {
    post([this, state, reason] {
        if (state != state_ || reason != reason_) {
            state_ = state;
            reason_ = reason;
            emit state_changed();
        }
    });
}

void LabLink::serve_requests(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [this] { return !requests_.empty(); }) && !stop.stop_requested()) {
        const auto request = std::move(requests_.front());
        requests_.pop_front();
        lock.unlock();
        request();
        lock.lock();
    }
}

LabLink::Connection& LabLink::current_connection() {
    const std::scoped_lock lock(mutex_);
    if (!access_) {
        const QString message = tr("The hub is away, so nothing was changed. Try again when it is back.");
        throw Failure(Cause::unreachable, message.toStdString());
    }
    if (!connection_ || connection_->access != access_) {
        connection_.emplace(Connection{access_, access_->client()});
    }
    return *connection_;
}

void LabLink::keep_connected(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
        std::stop_source attempt = attempt_ = {};
        // Only a person starts the embedded lab, so that `warproom stop` is not undone by an open window.
        const bool may_start = std::exchange(may_start_, false);
        lock.unlock();

        const std::stop_callback end_attempt(stop, [&attempt] { attempt.request_stop(); });
        try {
            connect_and_watch(may_start, attempt.get_token());
        } catch (const Failure& failure) {
            post_state(failure.cause() == Cause::not_signed_in ? State::signed_out : State::away,
                       failure.what());
        } catch (const std::exception& error) {
            post_state(State::away, error.what());
        }

        lock.lock();
        access_.reset();
        wake_.wait_for(lock, attempt.get_token(), retry_pause, [] { return false; });
    }
}

void LabLink::connect_and_watch(bool may_start, const std::stop_token& stop) {
    auto found =
        may_start ? LabAccess::open(home_, [this] { post_state(State::starting); }) : LabAccess::find(home_);
    if (!found) {
        post([this] {
            // A lab that never started keeps the reason for that.
            if (!hub_.host.empty() && state_ != State::stopped) {
                post_state(State::stopped);
            }
        });
        return;
    }
    const auto access = std::make_shared<const LabAccess>(std::move(*found));
    HubClient client = access->client();
    api::Identity identity = client.call(api::WhoAmI{});
    api::Lab lab = client.call(api::GetLab{});
    api::Runs runs = client.call(api::ListRuns{.last = kept_runs});
    const api::CourseList courses =
        identity.person.role == Role::student ? api::CourseList{} : client.call(api::ListCourses{});
    {
        const std::scoped_lock lock(mutex_);
        access_ = access;
    }
    post([this, hub = access->sign_in().hub, identity, lab, runs, courses] {
        // So that a move straight from one hub to another is announced.
        state_ = hub.fingerprint == hub_.fingerprint ? state_ : State::connecting;
        hub_ = hub;
        identity_ = identity;
        keep_lab(lab);
        courses_ = courses.courses;
        runs_ = runs.runs;
    });
    post_state(State::connected);
    client.watch([this](api::Change change) { post([this, change] { note(change); }); }, stop);
}

} // namespace warproom::desktop

#include "app/cli/launch/slot_request.hpp"

#include "app/cli/launch/exercise_at_hand.hpp"
#include "app/cli/launch/program_needs.hpp"
#include "app/lab_access/peer.hpp"
#include "app/terminal/output.hpp"

#include <poll.h>

#include <cmath>

namespace warproom::cli {
namespace {

using namespace std::chrono_literals;

/// How long the hub may be away: for a new run, and for one with a place to lose.
constexpr auto new_patience = 2s;
constexpr auto queued_patience = 10min;

bool is_final(const std::optional<api::Turn>& turn) {
    return turn && (turn->admission || turn->ended);
}

std::string mismatch(const std::string& program, DeviceKind built_for) {
    return program +
           (built_for == DeviceKind::cuda ? " was built by nvcc, for a GPU, and cannot run on the CPU device."
                                          : " was built for the CPU device, and cannot run on a GPU.") +
           " Give its source to 'warproom run', which builds it for the device at hand.";
}

} // namespace

SlotRequest::SlotRequest(HubLink& hub, api::QueueRun request, std::optional<DeviceKind> built_for)
    : hub_(hub), request_(std::move(request)), built_for_(built_for) {
    if (built_for == DeviceKind::opencl) {
        request_.opencl = true;
        built_for_.reset();
    } else if (built_for) {
        const auto needed = built_for == DeviceKind::cuda ? DevicePreference::gpu : DevicePreference::cpu;
        if (request_.device != DevicePreference::automatic && request_.device != needed) {
            throw Failure(Cause::bad_input, mismatch(request_.program, *built_for));
        }
        request_.device = needed;
    }
}

std::optional<api::Turn> SlotRequest::await(const Socket& program) {
    // In a shell, the program's folder and environment are not ours.
    const auto process = own_peer(program);
    const Path about = process ? "/proc/" + std::to_string(*process) : "/proc/self";
    if (!request_.exercise) {
        request_.exercise = exercise_at_hand(about / "cwd");
    }
    describe_for_placement(request_, about);
    hub_.restart_lab_if_stopped();
    if (auto first = ask(); is_final(first)) {
        return first;
    }
    // The hub holds each further request, and the program may be ended meanwhile.
    auto [ours, askers] = Socket::make_pair();
    asker_ = std::jthread([this, end = std::move(askers)](const std::stop_token& stop) mutable {
        keep_asking(stop);
        end = {};
    });
    pollfd watched[]{{program.descriptor(), POLLRDHUP, 0}, {ours.descriptor(), POLLRDHUP, 0}};
    while (::poll(watched, 2, -1) <= 0) {
    }
    if (watched[0].revents != 0) {
        asker_.request_stop();
        return std::nullopt;
    }
    asker_.join();
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return last_;
}

void SlotRequest::keep_asking(const std::stop_token& stop) {
    try {
        while (!stop.stop_requested() && !is_final(last_ = ask())) {
            if (!last_) {
                std::this_thread::sleep_for(250ms);
            }
        }
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
}

std::optional<api::Turn> SlotRequest::ask() {
    api::QueueRun request = request_;
    request.age_s += std::chrono::duration<double>(Clock::now() - began_).count();
    try {
        api::Turn turn = hub_.call(request);
        answered_ = Clock::now();
        run_ = turn.run;
        if (!turn.admission && !turn.ended) {
            was_queued_ = true;
            tell(turn);
        }
        return turn;
    } catch (const Failure& failure) {
        const bool may_pass =
            failure.cause() == Cause::unreachable || (was_queued_ && failure.cause() == Cause::internal);
        if (!may_pass || hub_.has_stopped() ||
            Clock::now() - answered_ > (was_queued_ ? queued_patience : new_patience)) {
            explain(failure);
            throw;
        }
        if (was_queued_ && !std::exchange(has_told_of_absence_, true)) {
            say("The hub is not answering. This run keeps its place, and waits for it to come back.");
        }
        return std::nullopt;
    }
}

/// Throws a better failure, if there is one.
void SlotRequest::explain(const Failure& refusal) const {
    // With no device of the other kind either, the call says so.
    if (refusal.cause() == Cause::no_device && built_for_ &&
        hub_.call(api::GetBuildTarget{}).kind != built_for_) {
        throw Failure(Cause::no_device, mismatch(request_.program, *built_for_) + " " + refusal.what());
    }
}

void SlotRequest::tell(const api::Turn& turn) {
    const bool is_new_cause = turn.cause && turn.cause != told_.cause;
    if (turn.place != told_.place || turn.wait_s.has_value() != told_.wait_s.has_value()) {
        say("waiting for a slot: " + describe_place(turn.place, turn.wait_s));
    }
    if (is_new_cause) {
        say(*turn.cause);
    }
    told_ = turn;
}

std::optional<RunId> SlotRequest::run() const {
    const RunId id = run_;
    return id != RunId{} ? std::optional(id) : std::nullopt;
}

std::optional<double> SlotRequest::waited_s() const {
    return was_queued_ ? std::optional(std::chrono::duration<double>(Clock::now() - began_).count())
                       : std::nullopt;
}

std::string describe_place(int place, std::optional<double> wait_s) {
    return "place " + std::to_string(place) +
           (wait_s ? ", about " + std::to_string(std::max(1L, std::lround(*wait_s))) + " s"
                   : ", wait unknown");
}

} // namespace warproom::cli

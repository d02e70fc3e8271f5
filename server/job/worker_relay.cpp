#include "server/job/worker_relay.hpp"

#include "core/placement/fitness.hpp"
#include "core/protocol/secret.hpp"

#include <sys/socket.h>

namespace warproom::job {
namespace {

using namespace std::chrono_literals;
using node::Clock;

constexpr std::size_t most_callers = 128;

template <class Figure>
void add(std::optional<Figure>& sum, const std::optional<Figure>& part) {
    if (part) {
        sum = sum.value_or(0) + *part;
    }
}

/// With no sandbox, any user of the machine can reach the launcher's socket.
bool is_our_user(const Socket& socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == ::geteuid();
}

} // namespace

void add_figures(RunReport& sum, const RunReport& part) {
    add(sum.forwarding_s, part.forwarding_s);
    add(sum.gpu_s, part.gpu_s);
    add(sum.calls, part.calls);
    add(sum.round_trips, part.round_trips);
    add(sum.bytes_in, part.bytes_in);
    add(sum.bytes_out, part.bytes_out);
}

WorkerRelay::WorkerRelay(const Socket& node, const DeviceDescription& device, const StepProcess& step,
                         bool is_fresh)
    : node_(node), device_(device), step_(step), is_fresh_(is_fresh), admission_{.host = "127.0.0.1",
                                                                                 .port = step.port_number,
                                                                                 .device = device.name,
                                                                                 .ticket = random_secret(),
                                                                                 .run_key = random_key()},
      opencl_ticket_(random_secret()) {}

void WorkerRelay::prepare(node::PollRound& round) {
    const bool reminds = Clock::now() >= remind_at_;
    remind_at_ = reminds ? Clock::now() + 1s : remind_at_;
    for (Caller& caller : callers_) {
        if (!caller.is_at_port || !caller.has_asked || !caller.socket.is_open()) {
            continue;
        }
        if (!has_worker_) {
            pass_on(caller, false);
        } else if (reminds) {
            try {
                caller.socket.send(KnockReply(StillWaiting{}), 0ms);
            } catch (const Failure&) {
                caller.socket = {};
            }
        }
    }
    callers_.remove_if([](const Caller& caller) { return !caller.socket.is_open(); });
    for (Caller& caller : callers_) {
        round.watch(caller.socket.descriptor(), POLLIN, [this, &caller] { listen_to(caller); });
    }
    if (!is_closed_ && callers_.size() < most_callers) {
        round.watch(step_.launcher.descriptor(), POLLIN, [this] { accept(step_.launcher, false); });
        round.watch(step_.port.descriptor(), POLLIN, [this] { accept(step_.port, true); });
    }
    round.wake_by(remind_at_);
}

void WorkerRelay::accept(const Socket& listener, bool is_at_port) {
    if (std::optional<Socket> socket = listener.accept(0ms); socket && (is_at_port || is_our_user(*socket))) {
        socket->send_at_once();
        callers_.push_back({std::move(*socket), is_at_port});
    }
}

/// False if it had nothing whole to say.
bool WorkerRelay::listen_to(Caller& caller) {
    try {
        if (std::byte carrier{}; caller.owes_descriptor) {
            caller.owes_descriptor = caller.socket.read_some({&carrier, 1}) == 0;
            return !caller.owes_descriptor;
        }
        const std::optional<Bytes> message = caller.reader.read(caller.socket);
        if (message) {
            answer(caller, *message);
        }
        return message.has_value();
    } catch (const Failure&) {
        caller.socket = {};
        return false;
    }
}

void WorkerRelay::answer(Caller& caller, ByteView message) {
    const bool is_first = !std::exchange(caller.has_asked, true);
    if (caller.is_at_port) {
        const auto knock = wire::decode<Knock>(message);
        caller.is_opencl = knock.ticket == opencl_ticket_ && device_.opencl;
        if (!is_first || (knock.ticket != admission_.ticket && !caller.is_opencl)) {
            caller.socket = {};
        } else if (knock.is_lane) {
            pass_on(caller, true);
        }
    } else if (!is_first) {
        if (const auto report = wire::decode<RunReport>(message); report.outcome == Outcome::lab_failure) {
            complaint_ = report.detail;
        }
    } else {
        answer_request(caller, wire::decode<AdmissionRequest>(message));
    }
}

void WorkerRelay::answer_request(Caller& caller, const AdmissionRequest& request) const {
    caller.owes_descriptor = request.has_trace;
    // One without kernels speaks CUDA, in whichever way the device does.
    const DeviceKind cuda = device_.kind == DeviceKind::cpu ? DeviceKind::cpu : DeviceKind::cuda;
    const DeviceKind only = caller.build.value_or(request.built_for.value_or(cuda));
    const AdmissionReply reply =
        reply_to(request.builds.empty() ? std::vector{only} : request.builds, request.device);
    if (const auto* admission = std::get_if<Admission>(&reply);
        admission != nullptr && !request.builds.empty()) {
        caller.build = admission->built_for;
        caller.has_asked = false; // that build asks again
    }
    caller.socket.send(reply, 0ms);
}

AdmissionReply WorkerRelay::reply_to(const std::vector<DeviceKind>& builds, DevicePreference type) const {
    if (type != DevicePreference::automatic && (type == DevicePreference::gpu) != device_.is_gpu()) {
        return Refusal{"The program asks for another type of device than " + device_.name +
                       ", which is the one that this run has. Let it take any type."};
    }
    if (const DeviceKind build = placement::build_for({.kind = builds.front(), .builds = builds}, device_);
        device_.runs(build)) {
        Admission admission = admission_;
        admission.built_for = build;
        admission.ticket = build == DeviceKind::opencl ? opencl_ticket_ : admission.ticket;
        return admission;
    }
    if (builds == std::vector{DeviceKind::opencl}) {
        return Refusal{device_.name + ", which this run has, runs no OpenCL. Give the program's source to "
                                      "'warproom run', which then asks for a device that does."};
    }
    return Refusal{std::string("The program was built for another kind of device. Run it with '--device ") +
                   (device_.kind == DeviceKind::cpu ? "gpu" : "cpu") +
                   "', or give its source to 'warproom run'."};
}

void WorkerRelay::pass_on(Caller& caller, bool is_lane) {
    node_.send(Notice(WantWorker{admission_.run_key, is_fresh_, is_lane, caller.is_opencl}));
    node_.send_descriptor(caller.socket.descriptor());
    caller.socket = {};
    if (!is_lane) {
        has_worker_ = true;
        waiting_since_ = Clock::now();
    }
}

void WorkerRelay::hear(const WorkerGiven& /*given*/) {
    waited_ = waited();
    waiting_since_.reset();
}

void WorkerRelay::hear(const WorkerDone& done) {
    hear(WorkerGiven{});
    has_worker_ = false;
    add_figures(report_, done.report);
    const Outcome outcome = done.report.outcome;
    connection_broke_ = connection_broke_ || outcome == Outcome::crashed;
    // How a program ended by itself is for the keeper to say.
    const bool is_from_outside = outcome == Outcome::gpu_fault || outcome == Outcome::time_limit ||
                                 outcome == Outcome::memory_limit || outcome == Outcome::lab_failure;
    if (is_from_outside && report_.outcome == Outcome::ok) {
        report_.outcome = outcome;
        report_.detail = done.report.detail;
    }
}

void WorkerRelay::close() {
    is_closed_ = true;
    for (Caller& caller : callers_) {
        while (!caller.is_at_port && caller.socket.is_open() && listen_to(caller)) {
        }
        caller.socket = {};
    }
}

node::Duration WorkerRelay::waited() const {
    return waited_ + (waiting_since_ ? Clock::now() - *waiting_since_ : node::Duration{});
}

RunReport WorkerRelay::report() const {
    RunReport report = report_;
    // A library gives up on a stalled worker before the node does. That must not count against the program.
    if (report.outcome == Outcome::ok && complaint_ && connection_broke_) {
        report.outcome = Outcome::lab_failure;
        report.detail = *complaint_;
    }
    return report;
}

} // namespace warproom::job

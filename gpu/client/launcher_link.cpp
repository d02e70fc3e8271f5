#include "gpu/client/launcher_link.hpp"

#include "gpu/calls/frames.hpp"

#include <cstdlib>

namespace warproom::gpu {
namespace {

Socket reach_launcher(const char* path) {
    return *path == '&' ? Socket(static_cast<int>(std::strtol(path + 1, nullptr, 10)))
                        : Socket::connect_unix(path);
}

std::pair<Socket, Admitted> knock(const Admission& admission, bool is_lane) {
    Socket socket = Socket::connect_tcp(admission.host, admission.port, silence_limit);
    socket.send(Knock{.ticket = admission.ticket, .is_lane = is_lane});
    for (;;) {
        const auto reply = socket.receive<KnockReply>(silence_limit);
        if (const auto* refusal = std::get_if<Refusal>(&reply)) {
            throw Failure(Cause::bad_ticket, refusal->reason);
        }
        if (const auto* admitted = std::get_if<Admitted>(&reply)) {
            return {std::move(socket), *admitted};
        }
    }
}

} // namespace

std::optional<Socket> knock_for_lane(const Admission& admission) {
    try {
        return knock(admission, true).first;
    } catch (const Failure& failure) {
        // After any other failure the two ends might not agree on which lanes there are.
        if (failure.cause() != Cause::bad_ticket) {
            throw;
        }
        return std::nullopt;
    }
}

Admission LauncherLink::ask_for_admission(AdmissionRequest request, int trace_descriptor) {
    const char* path = std::getenv(launcher_variable);
    if (!socket_.is_open() && (path == nullptr || *path == '\0')) {
        throw Failure(Cause::unassigned,
                      std::string("This program has loaded Warproom's ") +
                          (request.built_for == DeviceKind::opencl ? "OpenCL platform" : "CUDA runtime") +
                          " outside Warproom. Start it with 'warproom run', or inside 'warproom shell'.");
    }
    AdmissionReply reply;
    try {
        if (!socket_.is_open()) {
            socket_ = reach_launcher(path);
        }
        request.program = program_invocation_short_name;
        request.has_trace = trace_descriptor >= 0;
        socket_.send(request);
        if (trace_descriptor >= 0) {
            socket_.send_descriptor(trace_descriptor);
        }
        Channel::prepare(Channel::Side::program);
        // The launcher's own waits are bounded, and its end closes the socket.
        reply = socket_.receive<AdmissionReply>(Socket::no_limit);
        while (std::holds_alternative<FurtherDevice>(reply)) {
            further_.emplace_back().socket_ = socket_.receive_socket(Socket::no_limit);
            reply = socket_.receive<AdmissionReply>(Socket::no_limit);
        }
    } catch (const Failure&) {
        throw Failure(Cause::unassigned, "The 'warproom run' or 'warproom shell' that started this program "
                                         "has ended. Start the program again from a new one.");
    }
    if (const auto* refusal = std::get_if<Refusal>(&reply)) {
        throw Failure(Cause::unassigned, refusal->reason);
    }
    return std::get<Admission>(std::move(reply));
}

std::optional<std::string> LauncherLink::ask_for_opencl_device(DevicePreference device) {
    // A connection that is inherited has been admitted already.
    if (const char* path = std::getenv(launcher_variable); path != nullptr && *path == '&') {
        return std::nullopt;
    }
    try {
        LauncherLink().ask_for_admission(
            {.built_for = DeviceKind::opencl, .device = device, .only_asks = true}, -1);
        return std::nullopt;
    } catch (const Failure& refusal) {
        return refusal.what();
    }
}

Entry LauncherLink::enter(std::optional<DeviceKind> built_for, int trace_descriptor,
                          DevicePreference device) {
    const Admission admission =
        ask_for_admission({.built_for = built_for, .device = device}, trace_descriptor);
    try {
        auto [socket, admitted] = knock(admission, false);
        return {std::make_unique<Channel>(Channel::Side::program, std::move(socket), admission.run_key,
                                          silence_limit),
                admission, admission.queue_s + admitted.queue_s};
    } catch (const Failure& failure) {
        const bool was_refused = failure.cause() == Cause::bad_ticket;
        throw Failure(failure.cause(),
                      "Could not start on " + admission.device + ". " + failure.what() +
                          (was_refused ? "" : " Try again; if it keeps happening, tell your instructor."));
    }
}

void LauncherLink::report(const RunReport& report) noexcept {
    try {
        if (socket_.is_open()) {
            socket_.send(report);
        }
    } catch (const std::exception&) {
        socket_ = {};
    }
}

} // namespace warproom::gpu

#include "server/calibration/calibrator.hpp"

#include "core/home/installation.hpp"
#include "core/process/process.hpp"
#include "core/protocol/placement/routes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

/// Also before the first look, when the node is warming its workers.
constexpr auto pause = 10s;
constexpr auto time_limit = 60s;

/// Without waiting, as a vendor's library may have left a process that keeps the pipe open.
std::string last_line(const Descriptor& pipe) {
    std::array<char, 16384> buffer{};
    ::fcntl(pipe.get(), F_SETFL, O_NONBLOCK);
    const ssize_t size = ::read(pipe.get(), buffer.data(), buffer.size());
    std::string text(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    text.erase(text.find_last_not_of('\n') + 1);
    return text.substr(text.rfind('\n') + 1);
}

/// Empty if it gave way.
std::optional<api::ReportCalibration> calibrate(const std::string& key,
                                                const std::function<bool()>& may_go_on) {
    api::ReportCalibration report{.key = key};
    try {
        const TemporaryFolder cache; // a service may have no home in which PoCL could build
        Process process({.program = installed_program("warproom-calibrate"),
                         .arguments = {key},
                         .environment = {{"POCL_CACHE_DIR", cache.path().string()}},
                         .input = Redirect::null(),
                         .output = Redirect::pipe(),
                         .errors = Redirect::pipe(),
                         .parent_death_signal = SIGKILL});
        const auto deadline = std::chrono::steady_clock::now() + time_limit;
        std::optional<ExitStatus> status;
        while (!(status = process.wait_for(5ms)) && std::chrono::steady_clock::now() < deadline) {
            if (!may_go_on()) {
                return std::nullopt;
            }
        }
        if (!status) {
            report.failure = "It did not finish within a minute.";
        } else if (status->succeeded()) {
            report.calibration = from_json<Calibration>(last_line(process.output()));
        } else {
            report.failure = "warproom-calibrate " + status->describe() + ". " + last_line(process.errors());
        }
    } catch (const Failure& failure) {
        report.failure = failure.what();
    }
    return report;
}

} // namespace

void calibrate_when_idle(const Membership& membership, const std::function<bool()>& is_idle,
                         const std::stop_token& stop) {
    const auto may_go_on = [&] { return !stop.stop_requested() && is_idle(); };
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
        if (!is_idle()) {
            continue;
        }
        try {
            HubClient hub = membership.connect();
            hub.set_patience(2s); // a node that is stopping waits for this thread
            for (const std::string& key : hub.call(api::ListDueDevices{}).keys) {
                if (const auto report = may_go_on() ? calibrate(key, may_go_on) : std::nullopt) {
                    hub.call(*report);
                }
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): heartbeats log that the hub is away.
        }
    }
}

} // namespace warproom::node

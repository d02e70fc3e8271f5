// The session's opening, sending and closing. listener.cpp has what it receives.

#include "gpu/client/opencl/session.hpp"

#include "gpu/client/opencl/events.hpp"
#include "gpu/client/opencl/unlocked.hpp"
#include "gpu/transport/lane.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

namespace warproom::gpu::opencl {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t full_batch = 16 * 1024;

/// Set while a thread is inside a call of the program's.
thread_local std::vector<std::function<void()>>* own_callbacks = nullptr;

double seconds(Nanoseconds duration) {
    return std::chrono::duration<double>(duration).count();
}

/// Empty for types that no lab offers by name.
std::optional<DevicePreference> preference_for(cl_device_type types) {
    const bool gpu = (types & CL_DEVICE_TYPE_GPU) != 0;
    const bool cpu = (types & CL_DEVICE_TYPE_CPU) != 0;
    if ((types & CL_DEVICE_TYPE_DEFAULT) != 0 || (gpu && cpu)) {
        return DevicePreference::automatic;
    }
    return gpu ? DevicePreference::gpu : cpu ? std::optional(DevicePreference::cpu) : std::nullopt;
}

} // namespace

Session& Session::instance() {
    // Never destroyed: static destructors may still make calls.
    static auto* const session = new Session;
    return *session;
}

cl_int Session::run_erased(void (*body)(const void*), const void* erased) noexcept {
    std::vector<std::function<void()>> due;
    cl_int status = CL_SUCCESS;
    {
        const std::lock_guard lock(mutex_);
        own_callbacks = &due;
        ++tally_.calls;
        try {
            body(erased);
        } catch (const Refused& refused) {
            status = refused.status;
        } catch (const Failure& failure) {
            lose(failure.what());
            status = CL_OUT_OF_RESOURCES;
        } catch (const std::exception&) {
            status = CL_OUT_OF_HOST_MEMORY;
        }
        own_callbacks = nullptr;
    }
    for (const auto& callback : due) {
        callback();
    }
    if (!due.empty()) {
        const std::lock_guard lock(mutex_); // they may hold the last of an object
        due.clear();
    }
    return status;
}

void Session::call_back(std::function<void()> callback) {
    if (own_callbacks != nullptr) {
        own_callbacks->push_back(std::move(callback));
        return;
    }
    callbacks_.push_back(std::move(callback));
    if (!std::exchange(has_callback_thread_, true)) {
        start_thread_without_signals([this] { serve_callbacks(); }).detach();
    }
    callback_due_.notify_one();
}

void Session::say_once(const std::string& message) {
    if (said_.insert(message).second) {
        static_cast<void>(std::fprintf(stderr, "warproom: %s\n", message.c_str()));
    }
}

bool Session::is_offered(DevicePreference preference) {
    if (!refusals_.contains(preference)) {
        std::optional<std::string> refusal = LauncherLink::ask_for_opencl_device(preference);
        refusals_[preference] = std::move(refusal);
    }
    // That there is no GPU is an answer; that there is nothing at all needs its reason.
    if (refusals_[preference] && preference == DevicePreference::automatic) {
        say_once(*refusals_[preference]);
    }
    return !refusals_[preference];
}

std::uint64_t Session::number(cl_device_info fact) const {
    std::uint64_t value = 0;
    if (const auto found = facts_.find(fact); found != facts_.end() && found->second.size() <= sizeof value) {
        std::memcpy(&value, found->second.data(), found->second.size());
    }
    return value;
}

bool Session::has_device(cl_device_type types) {
    if (!facts_.empty() || fault_) {
        return !facts_.empty() && (types & (number(CL_DEVICE_TYPE) | CL_DEVICE_TYPE_DEFAULT)) != 0;
    }
    const std::optional<DevicePreference> preference = preference_for(types);
    return preference && is_offered(*preference);
}

bool Session::take_device(cl_device_type types) {
    // Opening waits for an answer, during which another thread could come this way.
    std::unique_lock opening(opening_, std::defer_lock);
    {
        const Unlocked unlocked(mutex_);
        opening.lock();
    }
    if (!channel_ && has_device(types)) {
        open(*preference_for(types));
    } else if (!channel_ && types == CL_DEVICE_TYPE_GPU && has_device(CL_DEVICE_TYPE_CPU)) {
        say_once("The program asked OpenCL for a GPU, and this run can have only a CPU. With "
                 "CL_DEVICE_TYPE_DEFAULT it takes either.");
    }
    return has_device(types);
}

void Session::open(DevicePreference preference) {
    const Clock::time_point start = Clock::now();
    std::optional<Entry> entry;
    try {
        entry = launcher_.enter(DeviceKind::opencl, -1, preference);
    } catch (const Failure& failure) {
        end_with({.outcome = Outcome::lab_failure, .detail = failure.what()});
    }
    // Registered once OpenSSL has started, this runs before any clean-up of OpenSSL's.
    ::on_exit([](int status, void*) { instance().close(status); }, nullptr);
    if (!entry) {
        return;
    }
    ::pthread_atfork(nullptr, nullptr, [] { instance().disown(); });
    device_label_ = entry->admission.device;
    channel_ = std::move(entry->channel);
    tally_.queue_s = entry->queue_s;
    tally_.forwarding = Clock::now() - start;
    start_thread_without_signals([this] { listen(); }).detach();
    courier_.emplace([this] {
        const std::lock_guard lock(mutex_);
        send_some();
    });
    std::vector<Fact> described;
    ask(calls::describe, &described);
    tally_.round_trips = 0;
    for (Fact& fact : described) {
        facts_[fact.name] = std::move(fact.value);
    }
}

void Session::post_message(std::uint32_t number) {
    check(message_.size() <= largest_message, CL_OUT_OF_HOST_MEMORY);
    if (is_running()) {
        CallHeader header{number, static_cast<std::uint32_t>(message_.size())};
        channel_->queue(bytes_of(header));
        channel_->queue(message_);
        courier_->watch(batch_);
    }
}

/// True once nothing is left to send.
bool Session::send_some() {
    try {
        if (is_running() && !channel_->send_some()) {
            return false;
        }
    } catch (const Failure& failure) {
        // The worker may have said why before it closed.
        try {
            while (is_running() && receive_frame()) {
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): there is no more to read
        }
        lose(failure.what());
    }
    batch_ = batch_ % UINT32_MAX + 1;
    courier_->watch(0);
    return true;
}

void Session::require_running() const {
    check(is_running(), CL_OUT_OF_RESOURCES);
}

void Session::flush(bool all) {
    if (!is_running() || (!all && channel_->backlog() < full_batch)) {
        return;
    }
    const Clock::time_point start = Clock::now();
    const std::int64_t device_ns = tally_.held_ns + tally_.in_device_ns;
    while (!send_some()) {
        const Unlocked unlocked(mutex_);
        channel_->socket().wait(POLLOUT, 20ms);
    }
    count_wait(start, device_ns);
}

void Session::wait_until(const std::function<bool()>& holds) {
    if (holds()) {
        return;
    }
    flush();
    const Clock::time_point start = Clock::now();
    const std::int64_t device_ns = tally_.held_ns + tally_.in_device_ns;
    heard_.wait(mutex_, [&] { return !is_running() || holds(); });
    ++tally_.round_trips;
    count_wait(start, device_ns);
    require_running();
}

void Session::count_wait(Clock::time_point start, std::int64_t device_ns_at_start) {
    const Nanoseconds on_device(tally_.held_ns + tally_.in_device_ns - device_ns_at_start);
    tally_.forwarding += std::max(Clock::now() - start - on_device, 0ns);
}

Bytes Session::await_answer() {
    const std::uint64_t mine = asked_++;
    wait_until([&] { return answered_ > mine; });
    return std::move(answers_.extract(mine).mapped());
}

void Session::count_copy(std::uint64_t bytes_in, std::uint64_t bytes_out) {
    tally_.bytes_in += bytes_in;
    tally_.bytes_out += bytes_out;
}

void Session::lose(const std::string& cause) {
    end_with({.outcome = Outcome::lab_failure,
              .detail = "Lost the connection to " + device_label_ + ". " + cause +
                        " This is no fault of the program: run it again, and tell your instructor if it "
                        "keeps happening."});
}

void Session::end_with(const Fault& fault) {
    if (fault_) {
        return;
    }
    fault_ = fault;
    say_once(fault.detail);
    launcher_.report(report(fault.outcome));
    abandon_events();
    heard_.notify_all();
}

RunReport Session::report(Outcome own_outcome) const {
    RunReport report{.outcome = own_outcome, .calls = tally_.calls};
    if (fault_) {
        report.outcome = fault_->outcome;
        report.detail = fault_->detail;
    }
    if (shortage_) {
        shortage_->explain(report);
    }
    if (channel_) {
        report.queue_s = tally_.queue_s;
        report.forwarding_s = std::max(seconds(tally_.forwarding) - tally_.queue_s, 0.0);
        report.gpu_s = seconds(Nanoseconds(tally_.busy_ns));
        report.round_trips = tally_.round_trips;
        report.bytes_in = tally_.bytes_in;
        report.bytes_out = tally_.bytes_out;
    }
    return report;
}

void Session::close(int exit_status) {
    const int exit_code = exit_status & 0xFF;
    RunReport last{.outcome = exit_code == 0 ? Outcome::ok : Outcome::failed};
    // This thread may be in a signal handler.
    std::unique_lock lock(mutex_, std::defer_lock);
    for (int tries = 0; tries < 100 && !lock.try_lock(); ++tries) {
        std::this_thread::sleep_for(1ms);
    }
    last = lock ? report(last.outcome) : last;
    last.exit_code = exit_code;
    launcher_.report(last);
    if (lock) {
        post(calls::finish, last);
        if (is_running()) {
            send_some();
        }
        fault_ = Fault{};
    }
}

// In a forked child, which must neither speak on its parent's sockets nor keep them open.
void Session::disown() {
    std::construct_at(&mutex_);
    std::construct_at(&opening_);
    if (is_running()) {
        ::close(channel_->socket().descriptor());
    }
    launcher_ = {};
    fault_ = Fault{};
}

} // namespace warproom::gpu::opencl

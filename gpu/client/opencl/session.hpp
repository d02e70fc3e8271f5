#pragma once

#include "gpu/calls/opencl/table.hpp"
#include "gpu/client/courier.hpp"
#include "gpu/client/launcher_link.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

namespace warproom::gpu::opencl {

/// The program's one run: its connection, the lock under which all of the ICD works, and its figures.
/// A thread of its own takes whatever the worker sends. Members that wait let go of the lock meanwhile.
class Session {
public:
    using Clock = std::chrono::steady_clock;

    static Session& instance();

    /// Runs `body` under the lock, as one call of the program's, and gives the status that it throws.
    template <class Body>
    static cl_int run(const Body& body) noexcept {
        return instance().run_erased([](const void* erased) { (*static_cast<const Body*>(erased))(); },
                                     &body);
    }

    /// Whether the run has, or would get, a device of one of these types. It takes no slot.
    bool has_device(cl_device_type types);
    /// The same, but the run begins if it has not.
    bool take_device(cl_device_type types);
    const std::map<cl_device_info, Bytes>& facts() const { return facts_; }
    std::uint64_t number(cl_device_info fact) const;

    Id new_id() { return Id{++last_id_}; }

    /// Adds a call to the batch. It never waits, and does nothing once the run has ended.
    template <std::uint32_t Number, Effect CallEffect, class... Parameters>
    void post(Call<Number, CallEffect, Parameters...> /*call*/,
              const typename Parameters::Api&... arguments) {
        message_.clear();
        (write_argument<Parameters>(arguments), ...);
        post_message(Number);
    }

    /// Sends a call that is answered, and waits. Throws Refused, after filling in its Out parameters.
    template <std::uint32_t Number, class... Parameters>
    void ask(Call<Number, Effect::asks, Parameters...> call, const typename Parameters::Api&... arguments) {
        post(call, arguments...);
        const Bytes answer = await_answer();
        wire::Reader results(answer);
        const cl_int status = results.read<Reply>().status;
        (read_result<Parameters>(results, arguments), ...);
        check(status);
    }

    /// Throws Refused once the run has ended.
    void require_running() const;
    /// Waits until the batch has left, or unless `all`, until the batch is small.
    void flush(bool all = true);
    /// Throws Refused if the run ends first.
    void wait_until(const std::function<bool()>& holds);
    /// For a change that did not come from the worker.
    void wake_waiters() { heard_.notify_all(); }

    /// Has a function of the program's called, without the lock: before this call of the program's returns,
    /// or on a thread that does nothing else.
    void call_back(std::function<void()> callback);
    /// Programs expect the callbacks of what they waited for to have been called. Waits briefly at most.
    void await_callbacks();

    void count_copy(std::uint64_t bytes_in, std::uint64_t bytes_out);
    /// Ends the run's use of its device.
    void end_with(const Fault& fault);
    /// On stderr.
    void say_once(const std::string& message);

private:
    Session() = default;

    template <class Parameter>
    void write_argument(const typename Parameter::Api& argument) {
        if constexpr (!is_out<Parameter>) {
            wire::write(message_, argument);
        }
    }
    template <class Parameter>
    static void read_result(wire::Reader& results, const typename Parameter::Api& argument) {
        if constexpr (is_out<Parameter>) {
            *argument = results.read<typename Parameter::Wire>();
        }
    }

    cl_int run_erased(void (*body)(const void*), const void* erased) noexcept;
    bool is_offered(DevicePreference preference);
    void open(DevicePreference preference);
    void post_message(std::uint32_t number);
    Bytes await_answer();
    bool is_running() const { return channel_ && !fault_; }
    bool send_some();
    void count_wait(Clock::time_point start, std::int64_t device_ns_at_start);

    void listen();
    bool receive_frame();
    void take_frame();
    [[noreturn]] void serve_callbacks();
    void lose(const std::string& cause);

    RunReport report(Outcome own_outcome) const;
    void close(int exit_status);
    void disown();

    std::mutex mutex_;
    std::condition_variable_any heard_;
    std::mutex opening_;
    std::map<DevicePreference, std::optional<std::string>> refusals_; ///< of the types that were asked about
    LauncherLink launcher_;
    std::string device_label_;
    std::unique_ptr<Channel> channel_;
    std::optional<Courier> courier_;
    std::uint32_t batch_ = 1;
    std::map<cl_device_info, Bytes> facts_;
    std::uint64_t last_id_ = 0;
    Bytes message_;

    FrameHeader header_;
    Bytes frame_;
    std::size_t received_ = 0; ///< of the header and the frame together
    std::uint64_t asked_ = 0;
    std::uint64_t answered_ = 0;
    std::map<std::uint64_t, Bytes> answers_;

    std::deque<std::function<void()>> callbacks_; ///< the first is being called
    std::condition_variable_any callback_due_;
    bool has_callback_thread_ = false;

    std::optional<Fault> fault_;
    std::optional<Shortage> shortage_;
    std::set<std::string> said_;
    struct {
        std::uint64_t calls = 0;
        std::uint64_t round_trips = 0;
        std::uint64_t bytes_in = 0;
        std::uint64_t bytes_out = 0;
        std::int64_t busy_ns = 0;
        std::int64_t held_ns = 0;
        std::int64_t in_device_ns = 0; ///< building programs, above all
        Nanoseconds forwarding{};
        double queue_s = 0;
    } tally_;
};

inline Session& session() {
    return Session::instance();
}

} // namespace warproom::gpu::opencl

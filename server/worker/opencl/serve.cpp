#include "server/worker/opencl/serve.hpp"

#include "server/worker/confinement.hpp"
#include "server/worker/opencl/executor.hpp"
#include "server/worker/watchdog.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include <filesystem>

namespace warproom::gpu::opencl {
namespace {

using namespace std::chrono_literals;

/// OpenCL cannot say what a context holds of a card's memory. NVIDIA's, the largest, is about this.
constexpr std::uint64_t gpu_context_bytes = std::uint64_t{528} << 20;
/// The same for a CPU platform, with its compiler.
constexpr std::uint64_t cpu_context_bytes = std::uint64_t{192} << 20;

/// Waking from sleep costs as much as a round trip.
constexpr Nanoseconds spin_limit = 300us;
/// How long the device may go unwatched while calls keep coming.
constexpr Nanoseconds longest_neglect = 200us;

/// Reads a run's calls and watches its device, on one thread.
class Run {
public:
    Run(const Context& context, ProgramLink& link, std::uint64_t share_bytes, Turns& turns, int bell)
        : link_(link), turns_(turns), bell_(bell),
          executor_(
              context, share_bytes,
              [&link](FrameKind kind, ByteView head, ByteView body) { link.send(kind, head, body); }, bell) {}

    RunReport serve(const Socket& control) {
        const Watchdog watchdog(link_, executor_, control);
        try {
            while (!executor_.has_finished()) {
                may_take_call() && link_.await_input(0ns, {}) ? serve_call() : rest();
            }
        } catch (const Failure& failure) {
            // A broken connection is the program's end; its launcher knows whether it was the program's
            // doing.
            if (failure.cause() != Cause::unreachable) {
                return {.outcome = Outcome::lab_failure, .detail = failure.what()};
            }
        }
        return executor_.report();
    }

    bool has_left_device_clean() const {
        return executor_.commands().is_idle() && !executor_.commands().is_spoilt();
    }

private:
    /// A CUDA run that is timing its work gets the device once this run's queues have drained.
    bool may_take_call() {
        const Commands& commands = executor_.commands();
        return !commands.is_full() && !(commands.is_busy() && turns_.is_wanted() && turns_.held_for() < 1s);
    }

    void serve_call() {
        const auto without_limit = [] { return std::optional<Nanoseconds>(); };
        CallHeader header;
        link_.read(bytes_of(header), without_limit);
        if (header.size > largest_message) {
            throw wire::Reader::malformed();
        }
        arguments_.resize(header.size);
        link_.read(arguments_, without_limit);
        if (!turns_.is_held() || turns_.is_wanted()) {
            turns_.take(false);
        }
        executor_.carry_out(header.number, arguments_);
        active_ = real_now();
        if (active_ - collected_ > longest_neglect) {
            collect();
        }
    }

    void collect() {
        const bool has_any_ended = executor_.collect();
        link_.flush();
        collected_ = real_now();
        active_ = has_any_ended ? collected_ : active_;
    }

    void rest() {
        collect();
        const Commands& commands = executor_.commands();
        if (!commands.is_busy()) {
            turns_.release();
        }
        const Nanoseconds quiet = collected_ - active_;
        // A CPU's kernels, and other runs', need the core.
        if (quiet < spin_limit && bell_ < 0) {
            std::this_thread::yield();
            return;
        }
        const bool takes_call = may_take_call();
        if (takes_call && link_.await_input(0ns, {})) {
            return;
        }
        // GPUs' libraries call back late, so they are polled, often enough to lose under 1% of a kernel's
        // time.
        const timespec nap{0, (bell_ >= 0 ? 20ms : std::clamp<Nanoseconds>(quiet / 256, 10us, 1ms)).count()};
        pollfd watched[]{{takes_call ? link_.socket().descriptor() : -1, POLLIN, 0}, {bell_, POLLIN, 0}};
        ::ppoll(watched, 2, commands.is_idle() ? nullptr : &nap, nullptr);
        if (eventfd_t rings = 0; watched[1].revents != 0) {
            ::eventfd_read(bell_, &rings);
        }
    }

    ProgramLink& link_;
    Turns& turns_;
    int bell_;
    Executor executor_;
    Bytes arguments_;
    Nanoseconds active_ = real_now();
    Nanoseconds collected_ = active_;
};

/// Nothing that a kernel has started is left, and there is room for the next run's builds.
bool is_sandbox_clean() {
    std::error_code ignored;
    const std::filesystem::space_info scratch = std::filesystem::space("/tmp", ignored);
    return ::waitpid(-1, nullptr, WNOHANG) < 0 && scratch.available > scratch.capacity / 2;
}

Context open_context(const std::string& device_key) {
    try {
        return Context(open_device(device_key));
    } catch (const Refused& refused) {
        throw Failure(Cause::no_device, "OpenCL could not make a context on the device (error " +
                                            std::to_string(refused.status) + ").");
    }
}

} // namespace

void serve_runs(const std::string& device_key, bool is_confined, const Socket& control, Turns turns) {
    // Never destroyed: that would wait for a kernel that may not end, and the process's exit frees it all.
    const Context& context = *new Context(open_context(device_key));
    const int bell = context.is_cpu ? ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1;
    if (is_confined) {
        confine_process(context.is_cpu ? Children::allowed : Children::forbidden);
    }
    Watchdog::blame_runs_for_crashes();
    Channel::prepare(Channel::Side::worker);
    const std::uint64_t own_bytes = context.is_cpu ? cpu_context_bytes : gpu_context_bytes;
    do {
        control.send(WorkerNotice(WorkerReady{own_bytes, own_bytes}));
        auto [order, socket] = await_run(control);
        std::optional<ProgramLink> link;
        try {
            link.emplace(std::move(socket), order.run_key);
        } catch (const Failure& failure) {
            control.send(WorkerNotice(RunEnded{{.outcome = Outcome::crashed, .detail = failure.what()}}));
            continue;
        }
        turns.begin_run();
        Run run(context, *link, order.memory_bytes, turns, bell);
        control.send(WorkerNotice(RunEnded{run.serve(control)}));
        if (!run.has_left_device_clean()) {
            std::_Exit(EXIT_SUCCESS);
        }
        turns.release();
    } while (!is_confined || is_sandbox_clean());
}

} // namespace warproom::gpu::opencl

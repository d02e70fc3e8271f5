#pragma once

#include "core/lab/run_report.hpp"
#include "core/process/process.hpp"

#include <atomic>
#include <mutex>

namespace warproom::cli {

/// Holds back Ctrl-C, SIGTERM and the like for the rest of this process, so that a run can be ended and
/// recorded. Make it before any thread.
class Interruptions {
public:
    struct Signal {
        int number = 0;
        bool from_terminal = false; ///< and so has reached our children too
    };

    Interruptions();

    int descriptor() const { return signals_.get(); }
    /// Empty when none is waiting.
    std::optional<Signal> take() const;

private:
    Descriptor signals_;
};

/// How a child ended, and whether we made it.
struct Ending {
    ExitStatus status;
    double wall_s = 0;
    int interruption = 0; ///< the signal that we were sent
    bool timed_out = false;
};

/// A child that shares our terminal and process group, so it can read the keyboard and Ctrl-Z works.
class Child {
public:
    enum class Kind {
        program,           ///< Ctrl-C ends it, even if it does not want to
        script,            ///< may run a debugger, which has its own use for Ctrl-C
        interactive_shell, ///< as a script, and ended as by closing its terminal
    };

    /// While any lives, the child's time does not count towards its limit. For other threads.
    class Pause {
    public:
        explicit Pause(Child& child);
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause();

    private:
        Child& child_;
    };

    explicit Child(Command command);

    pid_t id() const { return process_.id(); }

    /// When it is interrupted or runs out of time, it is ended together with all that it started.
    Ending wait(const Interruptions& interruptions, std::optional<double> time_limit_s = std::nullopt,
                Kind kind = Kind::program);

    /// `cancelled` or `time_limit` from the moment that we begin to end it, else `ok`. For any thread.
    Outcome cut_short() const { return cut_short_; }

private:
    double elapsed_s() const;
    void end_family(Outcome reason, int first_signal);
    void reap_orphans() const;

    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    std::atomic<Outcome> cut_short_ = Outcome::ok;
    std::mutex pausing_;
    int pauses_ = 0;
    double paused_since_s_ = 0;
    std::atomic<bool> is_paused_ = false;
    std::atomic<double> paused_s_ = 0;
    Process process_;
};

} // namespace warproom::cli

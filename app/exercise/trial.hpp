#pragma once

#include "app/exercise/folders.hpp"
#include "core/lab/device_kind.hpp"
#include "core/lab/judge.hpp"

#include <functional>

namespace warproom::exercise {

/// How much of what a program prints is kept to be shown.
inline constexpr std::size_t most_shown_output = 16 << 10;

struct RunOptions {
    DevicePreference device = DevicePreference::automatic;
    bool explain = false; ///< under `run --check`
};

/// The words after "warproom" that run `test` in the program's folder, as a person would type them.
std::vector<std::string> run_command(const Exercise& exercise, const ExerciseTest& test,
                                     const RunOptions& options);

/// Runs one program on an exercise's tests, each through a child `warproom run`.
class Trial {
public:
    /// `folder` holds the program's files. It and `exercise` must outlive this.
    /// Throws Failure (bad_input) if it cannot be run with those options.
    Trial(const Exercise& exercise, const Path& folder, RunOptions options);

    enum class News { progress, output, errors };
    /// `listener` hears of the queue and the device, and the start of what the program prints, as they come.
    void on_news(std::function<void(News, std::string_view)> listener) { on_news_ = std::move(listener); }

    /// Once it has failed to compile, or the lab has failed, every later test gets that same answer.
    TestRun run(const ExerciseTest& test);

    /// Its label, once a test has run there.
    const std::optional<std::string>& device() const { return device_; }
    bool is_on_cpu_device() const {
        return options_.device == DevicePreference::cpu || (device_ && device_->ends_with("/cpu"));
    }
    /// What the compiler printed, if it refused the program.
    const std::string& compiler_errors() const { return compiler_errors_; }

private:
    static constexpr double explaining_slowdown = 10;

    /// A line that `warproom run` prints about itself. False if it belongs with the test's errors.
    bool take_remark(const std::string& remark);
    void tell_progress(const std::string& remark);
    void note_ending(TestRun& run, int status);

    const Exercise& exercise_;
    const Path& folder_;
    RunOptions options_;
    std::function<void(News, std::string_view)> on_news_ = [](News, std::string_view) {};
    std::optional<std::string> device_;
    std::string last_remark_;
    bool is_waiting_ = false; ///< in the queue, where every remark is news
    std::string compiler_errors_;
    std::optional<TestRun> obstacle_;
};

} // namespace warproom::exercise

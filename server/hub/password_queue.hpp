#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace warproom {

struct PasswordWork {
    std::string source;                ///< the PC or address that asked
    std::optional<std::string> given;  ///< to check against `hash`
    std::optional<std::string> hash;   ///< without one nothing matches, and it takes as long
    std::optional<std::string> chosen; ///< to hash, unless `given` is wrong
    std::function<bool(const std::stop_token&)> ask_directory; ///< in place of all that
};

struct PasswordResult {
    bool matches = false;
    std::optional<std::string> chosen_hash; ///< empty too when memory ran out
    std::exception_ptr thrown;              ///< by `ask_directory`
};

/// Argon2id on a thread of its own, one hash at a time, so that it takes one core and 64 MiB at most. Sources
/// take turns: a flood from one delays each other source by one hash. Questions to the directory have
/// threads of their own, so that a silent one holds up no hash.
class PasswordQueue {
public:
    using Post = std::function<void(std::function<void()>)>;
    using OnResult = std::function<void(const PasswordResult&)>;

    /// `post` takes results to the thread that `push` is called on.
    explicit PasswordQueue(Post post);

    /// Throws Failure (forbidden) if too much from this source is waiting.
    void require_room(const std::string& source);
    void push(PasswordWork work, OnResult on_result);

private:
    struct Job {
        PasswordWork work;
        OnResult on_result;
    };
    using Line = std::deque<Job>;

    /// A line for each source, never empty.
    using Lines = std::list<Line>;

    static Lines::iterator line_of(Lines& lines, const std::string& source);
    void serve(Lines& lines, const std::stop_token& stop);

    Post post_;
    std::mutex mutex_;
    std::condition_variable_any wake_;
    Lines for_hashing_;
    Lines for_directory_;
    std::vector<std::jthread> threads_; ///< the first hashes
};

} // namespace warproom

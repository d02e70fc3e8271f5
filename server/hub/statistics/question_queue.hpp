#pragma once

#include "server/hub/hub_part.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace warproom {

class Analyst;

/// Puts questions to the Analyst on a thread of its own, so that none holds up the admission of runs.
class QuestionQueue {
public:
    using Post = std::function<void(std::function<void()>)>;
    using Question = std::function<Answer(Analyst&)>;

    /// `post` takes answers to the thread that asks. `file` and `revision` are the Analyst's.
    QuestionQueue(Post post, Path file, std::int64_t revision);

    /// The one who has the fewest waiting goes first. Throws Failure (forbidden) if they have too many.
    Answer ask(std::optional<PersonId> asker, Question question, AnswerLater later);
    /// Before any question, and with no answer.
    void tell(std::function<void(Analyst&)> news);

private:
    struct Job {
        std::optional<PersonId> asker;
        std::ptrdiff_t rank = 0; ///< how many of theirs were waiting
        Question question;
        AnswerLater later;
    };

    void push(Job job);
    void serve(const std::stop_token& stop);

    Post post_;
    Path file_;
    std::int64_t revision_;
    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::deque<Job> jobs_;
    std::jthread thread_;
};

} // namespace warproom

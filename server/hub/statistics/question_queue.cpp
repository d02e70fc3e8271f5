#include "server/hub/statistics/question_queue.hpp"

#include "server/hub/statistics/analyst.hpp"

namespace warproom {
namespace {

constexpr std::ptrdiff_t most_waiting = 64;

} // namespace

QuestionQueue::QuestionQueue(Post post, Path file, std::int64_t revision)
    : post_(std::move(post)), file_(std::move(file)), revision_(revision),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

Answer QuestionQueue::ask(std::optional<PersonId> asker, Question question, AnswerLater later) {
    const std::scoped_lock lock(mutex_);
    const auto waiting = std::ranges::count(jobs_, asker, &Job::asker);
    if (waiting >= most_waiting) {
        throw Failure(Cause::forbidden,
                      "Too many of your requests for statistics are waiting. Try again once "
                      "they have been answered.");
    }
    push({asker, waiting, std::move(question), std::move(later)});
    return {.comes_later = true};
}

void QuestionQueue::tell(std::function<void(Analyst&)> news) {
    const std::scoped_lock lock(mutex_);
    const auto question = [news = std::move(news)](Analyst& analyst) {
        news(analyst);
        return Answer{};
    };
    push({std::nullopt, -1, question, [](const Answer&) {}});
}

void QuestionQueue::push(Job job) {
    const auto place = std::ranges::upper_bound(jobs_, job.rank, {}, &Job::rank);
    jobs_.insert(place, std::move(job));
    wake_.notify_one();
}

void QuestionQueue::serve(const std::stop_token& stop) {
    std::optional<Analyst> analyst;
    for (std::unique_lock lock(mutex_);
         wake_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested(); lock.lock()) {
        Job job = std::move(jobs_.front());
        jobs_.pop_front();
        // Those behind move up, or a stream of first questions would keep a second one waiting for ever.
        for (Job& waiting : jobs_) {
            waiting.rank -= job.rank >= 0 && waiting.rank > 0 ? 1 : 0;
        }
        lock.unlock();
        Answer answer;
        std::exception_ptr failure;
        try {
            if (!analyst) {
                analyst.emplace(file_, revision_);
            }
            analyst->catch_up();
            answer = job.question(*analyst);
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        // `later` holds a connection, which only the hub's own thread may let go of.
        post_([later = std::exchange(job.later, {}), answer = std::move(answer),
               failure = std::move(failure)]() mutable {
            later(or_refusal([&] {
                if (failure) {
                    std::rethrow_exception(failure);
                }
                return std::move(answer);
            }));
        });
    }
}

} // namespace warproom
